// Shows a notebook from the reader's disk. Nothing in it runs until they press Run.
import { wireCell, wireWritten } from "./cell.js";
import { playgroundsIn } from "./features/playgrounds.js";
import { isAnswer, Notebook } from "./notebook.js";
import { element, find, ROOT } from "./site.js";
import { safeHtml } from "./vendor/markdown.js";

const MOST_CELLS = 1000;
const MOST_CHARACTERS = 2_000_000;

/**
 * A notebook file without its outputs, or an error that says what is wrong with it.
 * @param {any} file @returns {import("./notebook.js").NotebookFile}
 */
export function bareNotebook(file) {
  const isCell = (/** @type {any} */ cell) => ["code", "markdown", "raw"].includes(cell?.cell_type);
  if (!Array.isArray(file?.cells) || !file.cells.length || !file.cells.every(isCell)) {
    throw new Error("It is not a Jupyter notebook with cells.");
  }
  if (file.cells.length > MOST_CELLS) throw new Error(`It has more than ${MOST_CELLS} cells.`);
  const cells = file.cells.map((/** @type {any} */ cell) => ({
    ...cell,
    source: [cell.source ?? ""].flat().join("").replaceAll("\r\n", "\n"),
    ...(cell.cell_type === "code" && { outputs: [], execution_count: null }),
  }));
  const bare = { ...file, cells, metadata: { ...file.metadata, widgets: undefined } };
  if (JSON.stringify(bare).length > MOST_CHARACTERS) {
    throw new Error("It has more than 2 MB of text.");
  }
  return bare;
}

/**
 * @param {string} name its name in the store @param {any} file
 * @param {DocumentFragment} parts a `.run-bar` and a `.written` to copy
 */
export function showNotebook(name, file, parts) {
  const bare = bareNotebook(file);
  const notebook = new Notebook(name, bare, bare.cells.map((_, index) => String(index)));
  const checks = new Set(notebook.keys.map((key) => notebook.checkOf(key)));

  /** @param {string} selector @param {string} key */
  function copy(selector, key) {
    const part = /** @type {HTMLElement} */ (find(parts, selector).cloneNode(true));
    part.dataset.key = key;
    return part;
  }

  /** @param {string} key */
  function show(key) {
    const cell = notebook.cell(key);
    if (cell.cell_type === "code") {
      const input = element("div", { className: "cell_input" });
      const box = element("div", { className: "cell runnable" }, input, copy(".run-bar", key));
      if (notebook.checkOf(key)) find(box, ".run").textContent = "Run and check";
      wireCell(box, notebook);
      const isFolded = /(remove|hide)-input/.test(String(cell.metadata?.tags));
      return isFolded ? element("details", {}, element("summary", {}, "Show the code"), box) : box;
    }
    if (!isAnswer(cell)) return prose(cell.source);
    const box = copy(".written", key);
    wireWritten(box, notebook);
    return box;
  }

  const shown = notebook.keys.filter((key) => !checks.has(key))
    .flatMap((key) => [show(key), ...playgroundsIn(notebook.cell(key).source, notebook)]);
  // MathJax could turn the file's text into links and styles, so it is kept out.
  const className = "opened tex2jax_ignore mathjax_ignore";
  return { notebook, view: element("section", { className }, ...shown) };
}

/** Markdown, in which a plain `<details>` with its summary is the only HTML. @param {string} text @returns {HTMLElement} */
function prose(text) {
  const [, summary, inside] =
    text.trim().match(/^<details>\s*<summary>(.*)<\/summary>([^]*)<\/details>$/) ?? [];
  const box = element("div", { innerHTML: safeHtml(inside ?? text) });
  for (const link of box.querySelectorAll("a")) {
    if (link.href.startsWith(ROOT.href)) link.href = link.href.replace(/\.ipynb(?=#|$)/, ".html");
  }
  return summary ? element("details", {}, element("summary", {}, summary), box) : box;
}
