// Export, import and erase, in each `.saved-work` and under a page with work to do; and a warning
// when the browser will not store.
import { openJsonOnClick, saveJson } from "../files.js";
import { element, findAll } from "../site.js";
import * as store from "../store.js";

function controls() {
  const status = element("span", { className: "run-status", role: "status" });
  const [save, load, erase] = ["Export", "Import", "Erase"].map((label) =>
    element("button", { type: "button", className: label.toLowerCase() }, label)
  );
  const bar = element("div", { className: "work-bar" }, save, load, erase, status);
  save.onclick = exportWork;
  openJsonOnClick(load, status, (file) => {
    const mayReplace = (/** @type {number} */ count) =>
      confirm(`This replaces ${count} of the answers and edits that are saved here. Go on?`);
    if (store.importWork(file, mayReplace)) status.textContent = "Imported.";
  });
  erase.onclick = () => {
    if (!confirm("Erase all your code, answers and progress, on every page of this course?")) {
      return;
    }
    store.erase();
    status.textContent = "Erased.";
  };
  const text =
    "Your code and answers are saved in this browser alone. Export them to keep a copy, " +
    "or to move them to another browser.";
  return [element("p", {}, text), bar];
}

const exportWork = () => saveJson("course-work.json", store.exportWork());

function warn() {
  const text = "This browser will not store your work: its storage is blocked or full. " +
    "Before you leave this page, download your notebook or export your work. ";
  const save = element("button", { type: "button", onclick: exportWork }, "Export");
  document.body.append(element("p", { className: "not-stored", role: "alert" }, text, save));
  addEventListener("beforeunload", (event) => store.hasUnsaved() && event.preventDefault());
}

store.storage.addEventListener("refused", warn, { once: true });
for (const box of findAll(".saved-work")) box.append(...controls());
if (document.querySelector(".runnable, .prediction") && !document.querySelector(".saved-work")) {
  const summary = element("summary", {}, "Your saved work");
  document.querySelector("article.bd-article")?.append(
    element("details", {}, summary, ...controls()),
  );
}
