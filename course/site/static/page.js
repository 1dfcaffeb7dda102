// Adapts every page to the keyboard and to touch.
"use strict";

// Lets a keyboard reach whatever scrolls sideways: long formulas, tables and outputs.
function markScrollers() {
  for (const box of document.querySelectorAll("article :is(div.math, mjx-container[display], pre, .pst-scrollable-table-container)")) {
    if (box.scrollWidth > box.clientWidth + 1) box.tabIndex = 0;
  }
}

mathsReady.then(markScrollers);
addEventListener("resize", markScrollers);
document.addEventListener("toggle", markScrollers, true);

// On a phone the contents cover the page, and the theme leaves them open after a link within it.
document.addEventListener("click", ({ target }) => target.closest("dialog a[href]")?.closest("dialog").close());

// The list of pages is longer than the screen.
function showPlaceInContents() {
  const link = document.querySelector(".bd-docs-nav a.current");
  const top = link?.getBoundingClientRect().top;
  if (top > innerHeight * 0.8) link.closest("nav").scrollTop += top - innerHeight / 2;
}

showPlaceInContents();
document.querySelector("#pst-primary-sidebar-modal")?.addEventListener("toggle", showPlaceInContents);

// A slider jumps to a finger at once, even one that goes on to scroll the page. So its input is held
// back until the touch proves to be a tap or a sideways drag.
function holdInputOfTouch({ target: slider, targetTouches: [start] }) {
  if (!slider.matches("input[type=range]")) return;
  const SLOP = 10; // pixels that a tap may move
  const touching = new AbortController();
  const listen = (type, listener) => addEventListener(type, listener, { capture: true, signal: touching.signal });
  const before = slider.value;
  let wanted = before;
  let isScrolling = false;

  function release() {
    touching.abort();
    if (isScrolling || wanted === before) return;
    slider.value = wanted;
    slider.dispatchEvent(new Event("input", { bubbles: true }));
  }

  listen("input", (event) => {
    if (event.target !== slider || !event.isTrusted) return;
    event.stopPropagation();
    [wanted, slider.value] = [slider.value, before];
  });
  listen("touchmove", ({ changedTouches: [now] }) => {
    const [across, down] = [Math.abs(now.clientX - start.clientX), Math.abs(now.clientY - start.clientY)];
    if (down > Math.max(across, SLOP)) isScrolling = true;
    else if (across > SLOP && !isScrolling) release();
  });
  listen("touchend", release);
  listen("touchcancel", () => touching.abort());
}

addEventListener("touchstart", holdInputOfTouch, { capture: true, passive: true });
