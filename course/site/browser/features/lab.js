// A lab's buttons: download the notebook, or work on one from the disk in place of the page's own.
import { openJsonOnClick, saveJson } from "../files.js";
import { pageNotebook } from "../notebook.js";
import { element, find, findAll, PAGE } from "../site.js";
import * as store from "../store.js";

const OPENED = `opened/${PAGE}`;
const bars = findAll(".lab-bar");
/** The notebook that is shown in place of the page's. @type {{name: string, notebook: import("../notebook.js").Notebook} | undefined} */
let opened;

async function download() {
  const notebook = opened?.notebook ?? await pageNotebook();
  saveJson(opened?.name ?? `${PAGE.split("/").at(-2)}.ipynb`, notebook.edited());
}

/** @param {unknown} file @param {string} name */
async function open(file, name) {
  const notebook = (await import("../opened.js")).bareNotebook(file);
  const hasEdits = Object.keys(store.entries(`code/${OPENED}#`)).length;
  const question =
    "This replaces the notebook that you opened before, and your changes to it. Go on?";
  if (hasEdits && !confirm(question)) return;
  store.erase(`code/${OPENED}#`);
  store.set(OPENED, { name, notebook, isShown: true });
}

/** The page's own lab stays in the document, hidden, with the reader's answers in it. */
async function show() {
  const stored = store.get(OPENED);
  const parts = /** @type {HTMLTemplateElement} */ (find(bars[0], "template")).content;
  const shown = stored?.isShown &&
    (await import("../opened.js")).showNotebook(OPENED, stored.notebook, parts);
  findAll(".opened, .lab-bar .switch").forEach((old) => old.remove());
  opened = shown ? { name: String(stored.name), notebook: shown.notebook } : undefined;
  homes.forEach((home, i) => home.after(bars[i]));
  document.body.classList.toggle("has-opened", Boolean(shown));
  if (shown) {
    shown.view.prepend(bars[0]);
    shown.view.append(...bars.slice(1));
    find(document, "article.bd-article").prepend(shown.view);
  }
  for (const bar of stored ? bars : []) {
    const onclick = () => store.set(OPENED, { ...stored, isShown: !shown });
    const label = shown ? "Back to the site's own lab" : `Back to ${stored.name}`;
    find(bar, ".run-status").before(element("button", { className: "switch", onclick }, label));
  }
  for (const bar of bars) {
    find(bar, ".run-status").textContent = shown ? `You are working on ${stored.name}.` : "";
  }
}

/** Where each bar stands in the page's own lab. */
const homes = bars.map((bar) => bar.parentNode?.insertBefore(new Text(), bar) ?? new Text());

for (const bar of bars) {
  find(bar, ".download").addEventListener("click", download);
  openJsonOnClick(find(bar, ".open"), find(bar, ".run-status"), open);
}
/** The published outputs are those of a blank lab, so they would contradict a reader's answers. */
function hideBlankOutputs() {
  const hasAnswers = Object.keys(store.entries(`code/${PAGE}#`)).length > 0;
  for (const output of findAll(".runnable .cell_output")) output.hidden = hasAnswers;
  for (const caption of hasAnswers ? findAll(".playground:not([aria-busy]) .caption") : []) {
    caption.textContent = "Move a point to draw this with your answers.";
  }
}

if (bars.length) {
  hideBlankOutputs();
  store.watch(`code/${PAGE}#`, hideBlankOutputs);
  // The theme's own button would give the blank lab, which a student could hand in by mistake.
  for (const link of findAll(".btn-download-source-button")) {
    link.addEventListener("click", (event) => (event.preventDefault(), download()));
  }
  store.watch(OPENED, () => show().then(() => document.hasFocus() && scrollTo(0, 0)));
  await show();
}
