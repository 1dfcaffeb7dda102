// Adjusts the formulas that MathJax has typeset.
"use strict";

function finishFormulas(parent = document) {
  // MathJax makes each a Tab stop for its menu, which is off. page.js adds those that scroll.
  for (const container of parent.querySelectorAll("mjx-container")) container.removeAttribute("tabindex");
  keepPunctuation(parent);
  joinWhereTheyFit(parent);
}

// The pages break long formulas with `aligned`, for phones. This undoes those breaks: a row with no
// left-hand side goes on the end of the row before. Anything more elaborate comes back unchanged.
function joinedRows(tex) {
  const [, before, body, after] = tex.match(/^(.*?)\\begin\{aligned\}(.*)\\end\{aligned\}(.*)$/s) ?? [];
  if (!body || /\\(begin|substack|tag)\b|%/.test(body)) return tex;
  const rows = body.split(/\\\\(?:\[[^\]]*\])?/).filter((row) => row.trim()).map((row) => row.split(/(?:\{\}\s*)?&/));
  if (rows.some((cells) => cells.length !== 2)) return tex;

  const lines = [];
  let last = null;
  for (const [index, [left, right]] of rows.entries()) {
    const sign = left.match(/^\s*([+-]?)(?:\\[,;]|\s)*$/)?.[1];
    if (index === 0 || sign === undefined) lines.push(last = { left, right });
    else last.right += gapAfter(last.left + last.right) + sign + right.replace(/^(\s|\\q?quad\b)*/, " ");
  }
  if (lines.length === rows.length) return tex;
  if (lines.length === 1) return `${before}${last.left} ${last.right}${after}`;
  const aligned = lines.map(({ left, right }) => `${left}{}&${right}`).join("\\\\");
  return `${before}\\begin{aligned}${aligned}\\end{aligned}${after}`;
}

// A comma outside all brackets separates two statements.
function gapAfter(tex) {
  const isClosed = tex.split(/[([{]/).length === tex.split(/[)\]}]/).length;
  return isClosed && /(?<!\\),\s*$/.test(tex) ? "\\qquad " : " ";
}

// Each formula that can be joined is typeset both ways, and shows the joined form whenever that fits.
function joinWhereTheyFit(parent) {
  const typeset = window.MathJax?.startup?.document;
  for (const { math, typesetRoot: container } of typeset?.getMathItemsWithin([parent.body ?? parent]) ?? []) {
    const tex = container.hasAttribute("display") ? joinedRows(math) : math;
    if (tex === math || container.dataset.form) continue;
    const broken = container.querySelector("mjx-math");
    const joined = MathJax.tex2chtml(tex).querySelector("mjx-math");
    if (joined.querySelector("mjx-merror")) continue;
    const choose = () => {
      broken.replaceWith(joined);
      const fits = joined.offsetWidth <= container.parentElement.clientWidth;
      if (!fits) joined.replaceWith(broken);
      container.dataset.form = fits ? "joined" : "broken";
    };
    choose();
    new ResizeObserver(() => requestAnimationFrame(choose)).observe(container.parentElement);
  }
  typeset?.reset().updateDocument(); // adds the styles that only a joined form needs
}

// A line may break on either side of a formula. This keeps a comma or a bracket with its formula.
function keepPunctuation(parent) {
  for (const container of parent.querySelectorAll("mjx-container:not([display])")) {
    const formula = container.closest("span.math") ?? container;
    const { previousSibling: before, nextSibling: after } = formula;
    const opening = before?.nodeValue?.match(/\($/)?.[0] ?? "";
    const closing = after?.nodeValue?.match(/^([,.;:?!)]+|th\b)/)?.[0] ?? "";
    if (!opening && !closing) continue;
    if (opening) before.nodeValue = before.nodeValue.slice(0, -1);
    if (closing) after.nodeValue = after.nodeValue.slice(closing.length);
    const whole = document.createElement("span");
    whole.style.whiteSpace = "nowrap";
    formula.replaceWith(whole);
    whole.append(opening, formula, closing);
  }
}

window.mathsReady = new Promise((resolve) => addEventListener("load", resolve))
  .then(() => window.MathJax?.startup?.promise)
  .then(() => finishFormulas());
