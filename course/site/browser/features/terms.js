// Shows a glossary term's definition beside it, on hover, focus or tap.
// The terms of a section share one Tab stop, and the arrow keys move between them.
import { element, findAll, typeset } from "../site.js";

const DELAY = 250; // milliseconds, so that a passing pointer opens nothing and can reach the card
const MARGIN = 8; // pixels
const terms = findAll("a.term");
const card = element("span", { className: "term-card", id: "term-card", popover: "manual" });
/** @type {HTMLElement | undefined} */
let shown;
let timer = 0;

/** @param {HTMLElement} term */
function show(term) {
  clearTimeout(timer);
  if (shown === term) return;
  hide();
  const { name = "", translation = "", language, definition = "", lesson, section } = term.dataset;
  const links = [element("a", { href: term.getAttribute("href") ?? "" }, "Glossary")];
  if (lesson) links.unshift(element("a", { href: section }, `Lesson: ${lesson}`));
  const sentence = definition.replace(/\$(.+?)\$/g, "\\($1\\)");
  card.replaceChildren(
    element("strong", {}, name),
    " ",
    element("span", { lang: language, className: "translation" }, translation),
    element("span", { className: "definition" }, sentence),
    element("span", { className: "links" }, ...links),
  );
  term.after(card); // so that Tab leads from the term to its links
  card.showPopover();
  term.setAttribute("aria-describedby", card.id);
  shown = term;
  place();
  if (sentence !== definition) typeset(card).then(place);
}

function hide() {
  clearTimeout(timer);
  const term = shown;
  shown = undefined; // first, since removing the card can move the focus
  term?.removeAttribute("aria-describedby");
  if (term) card.remove();
}

/** Below the term if there is room, and never beyond the window's sides. */
function place() {
  if (!shown) return;
  const word = shown.getBoundingClientRect(), box = card.getBoundingClientRect();
  const right = document.documentElement.clientWidth - box.width - MARGIN;
  const fitsBelow = word.bottom + box.height + MARGIN < innerHeight;
  card.style.left = `${Math.max(MARGIN, Math.min(word.left, right))}px`;
  card.style.top = `${fitsBelow ? word.bottom + 2 : word.top - box.height - 2}px`;
}

/** @param {() => void} action */
function later(action) {
  clearTimeout(timer);
  timer = setTimeout(action, DELAY);
}

/** The terms that can be seen in a term's section. @param {HTMLElement} term */
const neighboursOf = (term) =>
  terms.filter((one) =>
    one.closest("section") === term.closest("section") && one.checkVisibility()
  );

/** Done at each Tab, since answers and solutions unfold. */
function chooseTabStops() {
  for (const term of terms) {
    const neighbours = neighboursOf(term);
    term.tabIndex = term === (neighbours.find((one) => one === shown) ?? neighbours[0]) ? 0 : -1;
  }
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const term = terms.find((one) => one === document.activeElement);
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (event.key === "Tab") chooseTabStops();
  if (event.key === "Escape" && shown) {
    if (card.contains(document.activeElement)) shown.focus();
    hide();
  }
  if (term && step && !event.altKey && !event.metaKey) {
    event.preventDefault();
    const neighbours = neighboursOf(term);
    neighbours.at((neighbours.indexOf(term) + step) % neighbours.length)?.focus();
  }
}

/** @param {EventTarget | null} target */
const isInside = (target) =>
  target instanceof Node && (card.contains(target) || shown?.contains(target));

/** @param {PointerEvent} event */
function onLeave({ pointerType }) {
  if (pointerType === "touch") return;
  later(() => isInside(document.activeElement) || hide());
}

for (const term of terms) {
  term.addEventListener("pointerenter", (event) => {
    if (event.pointerType !== "touch") later(() => show(term));
  });
  term.addEventListener("pointerleave", onLeave);
  term.addEventListener("focus", () => show(term));
  term.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    show(term);
  });
}
card.addEventListener("pointerenter", () => clearTimeout(timer));
card.addEventListener("pointerleave", onLeave);
card.addEventListener("click", ({ target }) => target instanceof HTMLAnchorElement && later(hide));
for (const type of ["pointerdown", "focusin"]) {
  addEventListener(type, ({ target }) => isInside(target) || hide());
}
addEventListener("keydown", onKey);
addEventListener("scroll", place, { capture: true, passive: true });
addEventListener("resize", place);
chooseTabStops();
