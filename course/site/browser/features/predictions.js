// Holds back the answer to each **Predict** paragraph until the reader has typed a prediction.
import { element, findAll, PAGE } from "../site.js";
import * as store from "../store.js";

/** The element that the address points to. */
const target = () => document.querySelector(":target");

/** Whether a link from another page led here, for what one section says. */
function cameForSection() {
  const [arrival] = /** @type {PerformanceNavigationTiming[]} */ (
    performance.getEntriesByType("navigation")
  );
  return arrival?.type === "navigate" && location.search !== "?continue";
}

/** @param {string} label @param {() => void} onclick */
const button = (label, onclick) => element("button", { type: "button", onclick }, label);

/** @param {HTMLElement} place an empty `.prediction` */
function wire(place) {
  const name = `prediction/${PAGE}#${place.dataset.key}`;
  const answer = findAll(`[class~="answer-${place.dataset.key}"]`);
  const input = element("input", { type: "text", maxLength: 500, enterKeyHint: "done" });
  const form = element(
    "form",
    { autocomplete: "off" },
    element("label", {}, element("span", {}, "Your prediction"), input),
    element("button", { className: "main" }, "Save"),
  );
  const saved = element("p", { tabIndex: -1 });
  const beside = element("p", { className: "beside-answer", tabIndex: -1 });
  let isLinked = cameForSection() && Boolean(target()) &&
    (place.closest("section") === target() || answer.some((part) => part.contains(target())));

  function show() {
    const prediction = store.get(name);
    const isOpen = prediction !== undefined || isLinked;
    // Unlike plain `hidden`, this lets the browser's own search find the text.
    for (const part of answer) {
      if (isOpen) part.removeAttribute("hidden");
      else part.setAttribute("hidden", "until-found");
    }
    saved.replaceChildren("Saved. Compare it with what follows. ", button("Predict again", retry));
    place.replaceChildren(prediction ? saved : form);
    beside.classList.toggle("waiting", !isOpen);
    beside.hidden = isOpen && !prediction;
    if (isOpen) beside.replaceChildren(element("b", {}, "You predicted:"), ` ${prediction ?? ""}`);
    else {
      const text = "The answer appears here when you have saved a prediction. ";
      beside.replaceChildren(text, button("Show me anyway", skip));
    }
  }

  function skip() {
    store.set(name, "");
    answer[0].tabIndex = -1;
    answer[0].focus();
  }

  function retry() {
    input.value = store.get(name);
    isLinked = false;
    store.set(name, undefined);
    input.focus();
  }

  input.required = true;
  input.pattern = ".*\\S.*";
  form.onsubmit = (event) => {
    event.preventDefault();
    store.set(name, input.value.trim());
    saved.focus();
  };
  for (const part of answer) part.addEventListener("beforematch", () => (isLinked = true, show()));
  // Running a cell replaces its printed output, so the note stays outside the cell.
  const cell = answer[0].closest(".cell");
  if (cell) cell.after(beside);
  else answer[0].before(beside);
  store.watch(name, show);
  show();
}

const places = findAll(".prediction");
places.forEach(wire);
if (places.length && cameForSection()) target()?.scrollIntoView({ behavior: "instant" });
