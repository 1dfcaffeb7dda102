// Connects each playground to the page's Python, which starts when the reader first moves something.
import { pageNotebook } from "../notebook.js";
import { find, findAll, ROOT } from "../site.js";

const RESPOND = "lib.widgets.playgrounds.showing:respond";

/** @param {HTMLElement} figure @param {unknown} state */
async function respond(figure, state) {
  const notebook = await pageNotebook(), { name } = figure.dataset;
  const key = notebook.keys.find((key) => notebook.cell(key).source.includes(`def ${name}(`));
  const status = find(figure, ".status");
  const onStatus = (/** @type {string} */ text) => {
    if (/^(Downloading|Starting)/.test(text)) status.textContent = text;
  };
  const reply = await notebook.call(key ?? "", RESPOND, [name, state], { onStatus });
  if (/^(Downloading|Starting)/.test(status.textContent ?? "")) status.textContent = "";
  return reply;
}

const figures = findAll(".playground");
if (figures.length) {
  /** @type {typeof import("../../../../lib/widgets/playgrounds/playground.js")} */
  const { mount } = await import(new URL("_static/browser/playground.js", ROOT).href);
  for (const figure of figures) {
    const redraw = mount(figure, (state) => respond(figure, state));
    // A lab's playground runs on the student's functions, and follows each new answer.
    document.addEventListener("cellran", (event) => {
      const { failure } = /** @type {CustomEvent} */ (event).detail;
      if (!failure && document.querySelector("body:not(.has-opened) .lab-bar")) redraw();
    });
  }
}
