// Adjusts the formulas that MathJax has typeset.
"use strict";

function finishFormulas(parent = document) {
  // MathJax makes each a Tab stop for its menu, which is off. page.js adds those that scroll.
  for (const container of parent.querySelectorAll("mjx-container")) container.removeAttribute("tabindex");
  keepPunctuation(parent);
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
