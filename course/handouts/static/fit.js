// Sets a slide in the largest type that fits.
"use strict";

function shrink(element, largest, isTooLarge) {
  for (let size = largest; size >= 12; size--) {
    element.style.fontSize = `${size}px`;
    if (!isTooLarge(size)) break;
  }
}

const overflows = (box) => box.scrollHeight > box.clientHeight || box.scrollWidth > box.clientWidth;

function fit(slide) {
  const [title, content, picture] = ["h2", ".content", ".course-picture, .panels"].map((part) => slide.querySelector(part));
  shrink(title, slide.matches(".title") ? 76 : 40, () => overflows(title));
  // A quiz needs room for its longest reply.
  const replies = [...content.querySelectorAll(".feedback")].sort((a, b) => b.textContent.length - a.textContent.length);
  replies.forEach((reply, i) => reply.style.display = i ? "none" : "block");
  // Words give way to a small picture, as long as they stay easy to read.
  const isCrowded = (size) => size > 25 && picture?.clientHeight < 400 && !picture.querySelector(":scope > :only-child");
  shrink(content, picture || slide.matches(".title") ? 28 : 34, (size) => overflows(content) || isCrowded(size));
  for (const reply of replies) reply.style.display = "";
}

async function fitAll(slides) {
  await mathsReady;
  await Promise.allSettled([...document.images].map((image) => Object.assign(image, { loading: "eager" }).decode()));
  await document.fonts.ready;
  slides.forEach(fit);
}
