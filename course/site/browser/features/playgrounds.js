// Connects each playground to the page's Python, which starts when the reader first moves something.
import { pageNotebook } from "../notebook.js";
import { element, find, findAll, ROOT } from "../site.js";

/** @typedef {import("../notebook.js").Notebook} Notebook */

const RESPOND = "lib.widgets.playgrounds.showing:respond";
const figures = findAll(".playground");
const untouched = figures.map(copyOf);
/** @type {typeof import("../../../../lib/widgets/playgrounds/playground.js")} */
const front = figures.length && await import(new URL("_static/browser/playground.js", ROOT).href);

/** @param {HTMLElement} figure */
function copyOf(figure) {
  return /** @type {HTMLElement} */ (figure.cloneNode(true));
}

/** @param {string} source @param {HTMLElement} figure */
const defines = (source, figure) => source.includes(`def ${figure.dataset.name}(`);

/** @param {HTMLElement} figure @param {Notebook} notebook @param {unknown} state */
async function respond(figure, notebook, state) {
  const key = notebook.keys.find((key) => defines(notebook.cell(key).source, figure)) ?? "";
  const sign = element("p", { className: "starting", role: "status" });
  const onStatus = (/** @type {string} */ text) => {
    if (!/^(Downloading|Starting)/.test(text)) return;
    sign.textContent = text;
    if (!sign.isConnected) find(figure, ".panel").append(sign);
  };
  const [{ pictures, caption }, { safePicture }] = await Promise.all([
    notebook.call(key, RESPOND, [figure.dataset.name, state], { onStatus }),
    import("../vendor/picture.js"),
  ]).finally(() => sign.remove());
  return { pictures: pictures.map(safePicture), caption };
}

/** @param {HTMLElement} figure @param {() => Notebook | Promise<Notebook>} notebook */
function connect(figure, notebook) {
  const redraw = front.mount(figure, async (state) => respond(figure, await notebook(), state));
  // A lab's playground runs on the student's functions, and follows each new answer.
  document.addEventListener("cellran", (event) => {
    const { failure } = /** @type {CustomEvent} */ (event).detail;
    if (!failure && document.querySelector(".lab-bar") && figure.offsetParent) redraw();
  });
}

/**
 * Copies of this page's playgrounds that a cell of another notebook defines too, drawn by that notebook.
 * @param {string} source @param {Notebook} notebook
 */
export function playgroundsIn(source, notebook) {
  const copies = untouched.filter((figure) => defines(source, figure)).map(copyOf);
  for (const figure of copies) {
    find(figure, ".caption").textContent = "Move a point to draw this with your answers.";
    connect(figure, () => notebook);
  }
  return copies;
}

for (const figure of figures) connect(figure, pageNotebook);
