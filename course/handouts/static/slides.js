// Starts the deck. What a slide shows follows from its step alone, whichever way that was reached.
"use strict";

const role = new URLSearchParams(location.search).get("window") ?? "projector";
document.documentElement.dataset.role = role;

// Gives an input a value as a user would, so that its figure follows.
function setInput(input, value) {
  const property = input.type === "radio" ? "checked" : "value";
  if (input[property] === value) return;
  input[property] = value;
  if (value) input.dispatchEvent(new Event("input", { bubbles: true }));
}

function stopPlaying() {
  for (const button of document.querySelectorAll("[data-play]")) if (button.textContent === "Pause") button.click();
}

function showStep(slide) {
  const isAnswered = Boolean(slide.querySelector(".step.visible"));
  for (const input of slide.querySelectorAll(".course-quiz input")) {
    input.checked = isAnswered && input.matches(".option:has(.right) input");
  }
  const settings = [...slide.querySelectorAll("[data-setting]")];
  const now = settings.findLast((step) => step.matches(".visible")) ?? settings[0];
  JSON.parse(now?.dataset.setting ?? "[]").forEach((stop, i) => {
    const input = slide.querySelectorAll(".explore .control")[i].querySelector(`[type=range], [value="${stop}"]`);
    setInput(input, input.type === "radio" || String(stop));
  });
}

function onStep() {
  stopPlaying();
  Reveal.getSlides().forEach(showStep); // so that a slide's picture is there before it is entered
  document.dispatchEvent(new Event("stepped"));
  // reveal.js would write the address up to a second late, and a reload would lose those steps.
  const { h, f = -1 } = Reveal.getIndices();
  if (role === "projector") history.replaceState(null, "", `#/${h}/0/${f}`);
}

// Page Up enters a slide at its end. A jump further back opens it afresh, unless an address names the step.
function onSlide({ previousSlide, indexh }) {
  const isJump = Reveal.getSlides().indexOf(previousSlide) > indexh + 1;
  if (isJump && !new RegExp(`^#/${indexh}/0/`).test(location.hash)) Reveal.navigateFragment(-1);
  onStep();
}

// The up and down arrows move the slide's main control, so a lecturer needs no mouse.
function nudge(step) {
  const inputs = [...Reveal.getCurrentSlide().querySelectorAll(".control input, .course-quiz input")]
    .filter((input) => input.checkVisibility({ visibilityProperty: true }));
  const slider = inputs.find((input) => input.type === "range");
  stopPlaying();
  if (slider) return setInput(slider, String(slider.valueAsNumber + step));
  const options = inputs.filter((option) => option.name === inputs[0].name);
  const now = options.findIndex((option) => option.checked);
  options.at(now < 0 && step > 0 ? -1 : (now - step) % options.length)?.click();
}

// A browser loads no modules from file://, so there a playground is a still picture.
async function startPlaygrounds() {
  if (!document.querySelector("[data-has-python]") || location.protocol === "file:") return;
  await import(new URL("_static/browser/features/playgrounds.js", location.href));
}

window.deckReady = Reveal.initialize({
  width: 1280,
  height: 720,
  margin: 0,
  maxScale: 8,
  minScale: 0.05,
  center: false,
  controls: false,
  progress: false,
  embedded: role === "speaker",
  transition: "none",
  backgroundTransition: "none",
  scrollActivationWidth: null,
  postMessage: false,
  viewDistance: Infinity,
  keyboard: role !== "preview" && { 38: () => nudge(1), 40: () => nudge(-1) },
}).then(async () => {
  await startPlaygrounds().catch(console.error); // the lecture can go on without them
  await fitAll(Reveal.getSlides());
  Reveal.on("slidechanged", onSlide);
  for (const event of ["fragmentshown", "fragmenthidden"]) Reveal.on(event, onStep);
  onStep();
  document.body.classList.add("is-ready");
});

for (const figure of document.querySelectorAll("form, .panels")) figure.dataset.preventSwipe = "";
// A focused control keeps the arrow keys, so hand them back to the deck after a click or a drag.
document.addEventListener("pointerup", () => setTimeout(() => document.activeElement.blur()));
// A clicker sends Page Up and Page Down, which always go to the deck. Escape only leaves a control.
addEventListener("keydown", (event) => {
  if (!event.target.closest("form, figure") || !["PageUp", "PageDown", "Escape"].includes(event.key)) return;
  event.target.blur();
  if (event.key === "Escape") event.stopPropagation();
}, true);
