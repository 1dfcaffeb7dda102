// The page's editable cells and written answers.
import { pageNotebook } from "../notebook.js";
import { findAll } from "../site.js";

const [cells, answers] = [findAll(".runnable"), findAll(".written")];

if (cells.length || answers.length) {
  const [{ wireCell, wireWritten }, notebook] = await Promise.all([
    import("../cell.js"),
    pageNotebook(),
  ]);
  for (const cell of cells) wireCell(cell, notebook);
  for (const answer of answers) wireWritten(answer, notebook);
}
