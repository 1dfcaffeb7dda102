// Fills `.review` with a round of questions from all the quizzes, missed questions first.
import { answerTo, recordAnswers } from "../quiz.js";
import { element, find, findAll, loadData, ROOT, typeset } from "../site.js";
import * as store from "../store.js";

/** @typedef {{page: string, key: string, text: string, options: string}} Question the last two are HTML */

const ROUND = 10;
const OPENED_AT = Date.now();

/** Missed; then from lessons that are begun; then from the others; then those just answered. @param {Question[]} questions */
function draw(questions) {
  const answered = questions.filter(({ page, key }) => answerTo(page, key));
  const begun = new Set(answered.map(({ page }) => page));
  const ranked = questions.map((question) => {
    const { isMissed = false, time = 0 } = answerTo(question.page, question.key) ?? {};
    const isBegun = begun.has(question.page) || store.get(`finished/${question.page}`);
    const rank = isMissed ? 0 : time > OPENED_AT ? 3 : isBegun ? 1 : 2;
    return { question, rank, time, lot: Math.random() };
  });
  ranked.sort((a, b) => a.rank - b.rank || a.time - b.time || a.lot - b.lot);
  return ranked.slice(0, ROUND).map(({ question }) => question);
}

/** @param {Question} question @param {number} index @param {string} lesson */
function fieldOf({ page, key, text, options }, index, lesson) {
  const field = element("fieldset", {
    innerHTML: `<legend>${index + 1}. ${text}</legend>${options}`,
  });
  for (const option of field.querySelectorAll("input")) option.name = `question-${index}`;
  const link = element("a", { href: `${ROOT}${page}.html` }, lesson);
  const missed = answerTo(page, key)?.isMissed ? "You missed it last time. " : "";
  field.append(element("p", { className: "origin" }, missed, "Lesson: ", link));
  recordAnswers(field, page, key);
  return field;
}

/** @param {HTMLElement} box */
async function fill(box) {
  const [outline, quizzes] = await Promise.all([loadData("outline"), loadData("quizzes")]);
  const /** @type {Question[]} */ questions = quizzes.questions;
  const form = element("form", { className: "course-quiz mathjax_process", autocomplete: "off" });
  const count = element("p");
  const more = element("button", { type: "button", className: "main" }, "Draw the next round");

  function showCount() {
    const answers = questions.map(({ page, key }) => answerTo(page, key)).filter(Boolean);
    const missed = answers.filter((answer) => answer?.isMissed).length;
    count.textContent = `Of the ${questions.length} questions, you have answered ` +
      `${answers.length}, and have ${missed} to try again.`;
  }

  function showRound() {
    const fields = draw(questions).map((one, i) => fieldOf(one, i, outline[one.page].title));
    form.replaceChildren(...fields);
    form.ariaBusy = "true";
    typeset(form).then(() => form.ariaBusy = "false");
  }

  more.onclick = () => (showRound(), find(form, "input")?.focus());
  box.replaceChildren(element("style", {}, quizzes.style), count, form, element("p", {}, more));
  store.watch("quiz/", showCount);
  // Erased or imported answers change what is due. Answers in this round leave it as it is.
  store.watch("quiz/", () => document.activeElement?.closest(".saved-work") && showRound());
  showCount();
  showRound();
}

findAll(".review").forEach(fill);
