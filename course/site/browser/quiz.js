// Keeps the reader's answers to quiz questions, in a lesson and on the review page.
import * as store from "./store.js";

/** @typedef {{choice: string, isSolved: boolean, isMissed: boolean, time: number}} Answer */

const ARROWS = new Map([["ArrowDown", 1], ["ArrowRight", 1], ["ArrowUp", -1], ["ArrowLeft", -1]]);

/** @param {string} page @param {string} key @returns {Answer | undefined} */
export const answerTo = (page, key) => store.get(`quiz/${page}#${key}`);

/** @param {HTMLElement} question a `fieldset` */
const optionsOf = (question) => [...question.querySelectorAll("input")];

/**
 * A question is missed if the first choice is wrong. Later choices only show their feedback.
 * @param {HTMLElement} question @param {string} page @param {string} key
 */
export function recordAnswers(question, page, key) {
  const options = optionsOf(question);
  question.addEventListener("change", () => {
    const chosen = options.find((option) => option.checked);
    const isRight = Boolean(chosen?.closest(".option")?.querySelector(".feedback.right"));
    const before = answerTo(page, key);
    const isMissed = question.dataset.answered ? before?.isMissed : !isRight;
    question.dataset.answered = "true";
    store.set(`quiz/${page}#${key}`, {
      choice: chosen?.value,
      isSolved: isRight || Boolean(before?.isSolved),
      isMissed,
      time: Date.now(),
    });
  });
  // An arrow key would choose each option on the way to the wanted one, and so miss the question.
  question.addEventListener("keydown", (event) => {
    const at = options.findIndex((option) => option === event.target);
    const step = ARROWS.get(event.key);
    if (at < 0 || event.altKey || event.metaKey) return;
    if (event.key === "Enter") options[at].click();
    else if (step && !question.dataset.answered) options.at((at + step) % options.length)?.focus();
    else return;
    event.preventDefault();
  });
}

/** Show the stored choice, now and when it changes. @param {HTMLElement} question @param {string} page @param {string} key */
export function restoreAnswers(question, page, key) {
  function show() {
    const options = optionsOf(question), choice = answerTo(page, key)?.choice;
    for (const option of options) option.checked = option.value === choice;
    question.dataset.answered = options.some((option) => option.checked) ? "true" : "";
  }
  store.watch(`quiz/${page}#${key}`, show);
  if (answerTo(page, key)) show();
}
