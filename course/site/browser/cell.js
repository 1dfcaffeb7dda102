// Makes one cell editable and runnable, or one written answer stored.
import { appendOutput } from "./output.js";
import { warmUp } from "./python.js";
import { element, find, messageOf } from "./site.js";
import { createEditor } from "./vendor/editor.js";

/**
 * After each run, the cell sends a bubbling "cellran" event, with `{key, failure, output}` as its detail.
 * @param {HTMLElement} cell a `.runnable` @param {import("./notebook.js").Notebook} notebook
 */
export function wireCell(cell, notebook) {
  const bar = find(cell, ".run-bar");
  const key = bar.dataset.key ?? "";
  const [runButton, stopButton, resetButton, status] = [".run", ".stop", ".reset", ".run-status"]
    .map((selector) => find(bar, selector));
  const published = cell.querySelector(".cell_output") ?? element("div");
  const output = element("pre", {
    className: "run-output",
    tabIndex: 0,
    role: "log",
    ariaLabel: "Output",
  });
  /** @type {AbortController | undefined} */
  let running;

  const input = find(cell, ".cell_input");
  input.replaceChildren();
  const editor = createEditor(input, {
    text: notebook.source(key),
    label: "Python code. Shift+Enter runs it. Escape and then Tab leaves it.",
    onEdit(text) {
      notebook.edit(key, text);
      warmUp();
    },
    onRun: run,
  });
  bar.after(published);

  function showEdits() {
    const isEdited = notebook.source(key) !== notebook.cell(key).source;
    editor.setText(notebook.source(key));
    resetButton.hidden = !isEdited && !output.isConnected;
    published.classList.toggle("outdated", isEdited);
  }

  async function run() {
    if (running) return;
    running = new AbortController();
    stopButton.hidden = false;
    cell.ariaBusy = runButton.ariaDisabled = "true";
    output.replaceChildren();
    published.replaceWith(output);
    let failure = "Stopped";
    try {
      failure = await notebook.run(key, {
        signal: running.signal,
        onStatus: (text) => status.textContent = text,
        onOutput: (kind, text) => appendOutput(output, kind, text),
      });
    } catch (error) {
      appendOutput(output, "error", messageOf(error));
    }
    running = undefined;
    status.textContent = output.textContent ? "" : "Done, with no output.";
    output.scrollTop = output.querySelector(".output-note") ? output.scrollHeight : 0;
    if (document.activeElement === stopButton) runButton.focus();
    stopButton.hidden = true;
    cell.ariaBusy = runButton.ariaDisabled = "false";
    showEdits();
    const detail = { key, failure, output: output.textContent };
    cell.dispatchEvent(new CustomEvent("cellran", { bubbles: true, detail }));
  }

  function reset() {
    running?.abort();
    const wasEdited = notebook.source(key) !== notebook.cell(key).source;
    output.replaceWith(published);
    notebook.edit(key, notebook.cell(key).source);
    status.textContent = wasEdited ? "Reset. " : "";
    if (wasEdited) status.append(element("button", { type: "button", onclick: undo }, "Undo"));
    runButton.focus();
  }

  /** The text before the last change, so that a Reset can be taken back. */
  let [before, now] = ["", notebook.source(key)];

  function undo() {
    notebook.edit(key, before);
    runButton.focus();
  }

  notebook.watch(key, () => {
    [before, now] = [now, notebook.source(key)];
    if (!running) status.textContent = "";
    showEdits();
  });
  runButton.addEventListener("click", run);
  stopButton.addEventListener("click", () => running?.abort());
  resetButton.addEventListener("click", reset);
  showEdits();
  if (cell.dataset.waiting) run(); // Run was pressed before this script had loaded
  cell.dataset.ready = "true";
}

/** @param {HTMLElement} box a `.written` @param {import("./notebook.js").Notebook} notebook */
export function wireWritten(box, notebook) {
  const key = box.dataset.key ?? "";
  const area = /** @type {HTMLTextAreaElement} */ (find(box, "textarea"));
  const isPlaceholder = (/** @type {string} */ text) =>
    /^_Type your answer here[^\n]*_$/.test(text.trim());
  const show = () => {
    const text = isPlaceholder(notebook.source(key)) ? "" : notebook.source(key);
    if (area.value !== text) area.value = text;
  };
  area.addEventListener("input", () => notebook.edit(key, area.value));
  notebook.watch(key, show);
  show();
  area.readOnly = false;
}
