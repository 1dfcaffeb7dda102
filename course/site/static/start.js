// Loads each module of browser/features. A browser loads no modules from file://, so there
// one bundle has the features that need no Python, and the Run buttons say why they do not work.
"use strict";

{
  const { src, dataset } = document.currentScript;
  let trouble = "";
  if (location.protocol === "file:") {
    trouble = "To run code, serve the site: run “make serve”, or “python -m http.server” in its folder.";
    document.head.append(Object.assign(document.createElement("script"), { src: new URL("browser/disk.js", src) }));
  } else {
    // Fetched together, since each would otherwise wait for the module that imports it.
    const editing = "vendor/editor cell output notebook python download store site".split(" ");
    for (const name of document.querySelector(".runnable") ? editing : []) {
      const href = new URL(`browser/${name}.js`, src);
      document.head.append(Object.assign(document.createElement("link"), { rel: "modulepreload", href }));
    }
    for (const name of dataset.features.split(" ")) {
      import(new URL(`browser/features/${name}.js`, src)).catch((error) => {
        trouble = "Part of this page did not load. Check your connection, and reload it.";
        console.error(error);
      });
    }
  }

  document.addEventListener("click", ({ target }) => {
    const bar = target.closest("button")?.closest(".run-bar, .lab-bar");
    const cell = bar?.closest(".runnable");
    if (!bar || cell?.dataset.ready) return;
    if (trouble) bar.querySelector(".run-status").textContent = trouble;
    else if (cell) cell.dataset.waiting = "true";
  });
}
