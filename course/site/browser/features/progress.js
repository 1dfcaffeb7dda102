// Records what the reader has solved, and shows it in the contents, under each lesson and on the
// landing page.
import { answerTo, recordAnswers, restoreAnswers } from "../quiz.js";
import { element, find, findAll, loadData, PAGE, pageAt, ROOT } from "../site.js";
import * as store from "../store.js";

/** @typedef {Record<string, {title: string, questions: string[], checks: string[], hasWritten: boolean}>} Outline */

const VERDICT = /([✓●✗○]) (\w+):/g; // as lib.labs.selfcheck prints it

/** @param {string} page @param {string} name */
const isSolved = (page, name) => store.get(`solved/${page}#${name}`) === true;

/** A lesson is finished when all is solved, unless the reader has said otherwise. @param {Outline} outline @param {string} page */
function progressOf(outline, page) {
  const { questions, checks, hasWritten } = outline[page];
  const written = Number(hasWritten && Boolean(store.get(`code/${page}#written`)?.trim()));
  const answered = questions.filter((key) => answerTo(page, key)?.isSolved).length;
  const solved = checks.filter((name) => isSolved(page, name)).length;
  const done = answered + solved + written;
  const all = questions.length + checks.length + Number(hasWritten);
  return {
    answered,
    solved,
    written,
    done,
    all,
    isFinished: store.get(`finished/${page}`) ?? done === all,
  };
}

/** @param {Event} event a "cellran" */
function recordVerdicts(event) {
  const { target, detail } = /** @type {CustomEvent} */ (event);
  if (/** @type {HTMLElement} */ (target).closest(".opened")) return;
  for (const [, sign, name] of detail.output.matchAll(VERDICT)) {
    store.set(`solved/${PAGE}#${name}`, "✓●".includes(sign) || undefined);
  }
}

function markSolvedCells() {
  for (const bar of findAll(".run-bar[data-checks]")) {
    const names = bar.dataset.checks?.split(" ").filter(Boolean) ?? [];
    bar.classList.toggle("solved", names.length > 0 && names.every((name) => isSolved(PAGE, name)));
  }
}

/** @param {Outline} outline */
function markContents(outline) {
  for (const link of document.querySelectorAll(".bd-docs-nav a")) {
    const page = pageAt(/** @type {HTMLAnchorElement} */ (link).href);
    link.querySelector(".progress-mark")?.remove();
    if (!outline[page]) continue;
    const { done, all, isFinished } = progressOf(outline, page);
    if (!done && !isFinished) continue;
    const ariaLabel = isFinished ? "finished" : `${done} of ${all} solved`;
    const className = `progress-mark ${isFinished ? "finished" : ""}`;
    const text = isFinished ? "✓" : `${done}/${all}`;
    link.append(element("span", { className, role: "img", ariaLabel, title: ariaLabel }, text));
  }
}

/** Adds the line under a lesson, and returns what updates it. @param {Outline} outline */
function lessonFoot(outline) {
  const box = element("input", { type: "checkbox" }), count = element("span");
  box.onchange = () => store.set(`finished/${PAGE}`, box.checked);
  const label = element("label", {}, box, "I have finished this page");
  findAll("article.bd-article > section:not(.opened)").at(-1)
    ?.append(element("div", { className: "lesson-progress" }, label, count));
  return () => {
    const { answered, solved, written, isFinished } = progressOf(outline, PAGE);
    const { questions, checks, hasWritten } = outline[PAGE];
    box.checked = isFinished;
    count.textContent = [
      questions.length ? `Quiz: ${answered} of ${questions.length} right.` : "",
      checks.length ? `Checks: ${solved} of ${checks.length} passed.` : "",
      hasWritten && !written ? "The written answer is still empty." : "",
    ].join(" ");
  };
}

/** Adds the landing page's offer, and returns what updates it. @param {Outline} outline */
function offerToContinue(outline) {
  const offer = element("p", { className: "continue" });
  find(document, "article.bd-article h1").after(offer);
  return () => {
    const pages = Object.keys(outline), place = store.lastPlace();
    const open = pages.filter((page) => !progressOf(outline, page).isFinished);
    const begun = pages.filter((page) => !open.includes(page) || progressOf(outline, page).done);
    // Imported work has no place, so the last lesson with progress stands in.
    const at = pages.indexOf(place && outline[place.page] ? place.page : begun.at(-1) ?? "");
    const next = open.find((page) => pages.indexOf(page) >= at) ?? open[0];
    const section = next === place?.page ? `?continue#${place.section}` : "";
    const link = element("a", { href: `${ROOT}${next}.html${section}` }, outline[next]?.title);
    const finished = pages.length - open.length;
    offer.hidden = at < 0;
    offer.replaceChildren(
      ...next ? ["Continue with ", link, ". "] : [],
      finished ? `You have finished ${finished} of ${pages.length} lessons and labs.` : "",
    );
  };
}

function rememberPlace() {
  const sections = findAll("article.bd-article section[id]");
  const remember = () => {
    const reached = sections.findLast((one) => one.getBoundingClientRect().top < innerHeight / 3);
    store.setLastPlace({ page: PAGE, section: reached?.id ?? "" });
  };
  addEventListener("scroll", remember, { passive: true });
  remember();
}

for (const question of findAll(".course-quiz fieldset[data-key]")) {
  recordAnswers(question, PAGE, question.dataset.key ?? "");
  restoreAnswers(question, PAGE, question.dataset.key ?? "");
}
document.addEventListener("cellran", recordVerdicts);

loadData("outline").then((/** @type {Outline} */ outline) => {
  const views = [markSolvedCells, () => markContents(outline)];
  if (PAGE === "index") views.push(offerToContinue(outline));
  if (outline[PAGE]) {
    views.push(lessonFoot(outline));
    rememberPlace();
  }
  const show = () => views.forEach((view) => view());
  for (const kind of ["quiz/", "solved/", "finished/", `code/${PAGE}#written`, store.PLACE]) {
    store.watch(kind, show);
  }
  addEventListener("pageshow", show); // Back can restore a page that missed the changes
  show();
});
