// Starts the deck, and sets each slide in the largest type that fits.
"use strict";

function fit(slide) {
  const content = slide.querySelector(".content");
  if (!content) return;
  const title = slide.querySelector("h2");
  for (let size = 40; title.scrollWidth > title.clientWidth && size > 12; ) title.style.fontSize = `${--size}px`;
  const overflows = () => content.scrollHeight > content.clientHeight || content.scrollWidth > content.clientWidth;
  const answers = content.querySelectorAll(".feedback");
  const longest = [...answers].sort((a, b) => b.textContent.length - a.textContent.length)[0];
  if (longest) longest.style.display = "block";
  for (let size = content.querySelector("figure") ? 28 : 34; size >= 12; size--) {
    content.style.fontSize = `${size}px`;
    if (!overflows()) break;
  }
  if (longest) longest.style.display = "";
}

// The controls follow from the step alone, whichever way it was reached.
function showStep() {
  const slide = Reveal.getCurrentSlide();
  const answer = slide.querySelector(".option:has(.right) input");
  if (answer) {
    answer.form.reset();
    answer.checked = Boolean(slide.querySelector(".step.visible"));
  }
  const settings = [...slide.querySelectorAll("[data-setting]")];
  const now = settings.findLast((step) => step.matches(".visible")) ?? settings[0];
  if (!now) return;
  slide.querySelectorAll(".explore .control").forEach((control, i) => {
    const stop = JSON.parse(now.dataset.setting)[i];
    const input = control.querySelector(`[type=range], [value="${stop}"]`);
    Object.assign(input, input.type === "range" ? { value: stop } : { checked: true });
    input.dispatchEvent(new Event("input", { bubbles: true }));
  });
}

// The up and down arrows move the slide's main control, so a lecturer needs no mouse.
function nudge(step) {
  const slide = Reveal.getCurrentSlide();
  const slider = slide.querySelector("[type=range]");
  if (slider) {
    slider.stepUp(step);
    slider.dispatchEvent(new Event("input", { bubbles: true }));
    return;
  }
  const options = [...slide.querySelectorAll("[type=radio]")].filter((option, _, all) => option.name === all[0].name);
  const now = options.findIndex((option) => option.checked);
  options.at(now < 0 && step > 0 ? -1 : (now - step) % options.length)?.click();
}

window.deckReady = Promise.all([
  Reveal.initialize({
    width: 1280,
    height: 720,
    margin: 0.03,
    center: false,
    controlsTutorial: false,
    hash: true,
    slideNumber: "c/t",
    transition: "none",
    scrollActivationWidth: null,
    keyboard: { 38: () => nudge(1), 40: () => nudge(-1) },
    plugins: [RevealNotes],
  }),
  mathsReady,
]).then(async () => {
  await document.fonts.ready;
  Reveal.on("slidechanged", (event) => fit(event.currentSlide));
  fit(Reveal.getCurrentSlide());
  for (const event of ["slidechanged", "fragmentshown", "fragmenthidden"]) Reveal.on(event, showStep);
  showStep();
});

for (const form of document.forms) form.dataset.preventSwipe = "";
// A focused control keeps the arrow keys, so hand them back to the deck after a click or a drag.
document.addEventListener("pointerup", () => setTimeout(() => document.activeElement.blur()));
// A clicker sends Page Up and Page Down, which always turn the slide. Escape only leaves a control.
addEventListener("keydown", (event) => {
  if (!event.target.closest("form") || !["PageUp", "PageDown", "Escape"].includes(event.key)) return;
  event.target.blur();
  if (event.key === "Escape") event.stopPropagation();
}, true);
