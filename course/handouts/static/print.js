// What printing.py asks of the book: paper has no links to follow, so each gets a page number.
"use strict";

async function readyToPrint() {
  await mathsReady;
  const short = [...document.querySelectorAll("pre, details")].filter((block) => block.offsetHeight < 220);
  for (const block of short) block.classList.add("short");
  for (const link of document.querySelectorAll('a[href^="#"]')) {
    link.append(Object.assign(document.createElement("span"), { className: "page-number", textContent: "000" }));
  }
  for (const image of document.images) {
    image.loading = "eager";
    await image.decode();
  }
  await document.fonts.ready;
}

// Each number is padded to three digits' width, so that filling it in moves nothing.
function numberLinks(numbers) {
  for (const box of document.querySelectorAll(".page-number")) {
    box.textContent = numbers[box.parentNode.hash.slice(1)];
    box.style.setProperty("--spare", `${3 - box.textContent.length}ch`);
  }
}
