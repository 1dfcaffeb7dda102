// JSON files to and from the reader's disk.
import { element } from "./site.js";

const MOST_MEGABYTES = 50;

/** @param {string} name @param {unknown} value */
export function saveJson(name, value) {
  const blob = new Blob([JSON.stringify(value, null, 1) + "\n"], {
    type: "application/octet-stream",
  });
  element("a", { href: URL.createObjectURL(blob), download: name }).click();
}

/**
 * Make a button ask for a file. Whatever goes wrong in reading or using it is shown in `status`.
 * @param {HTMLElement} button
 * @param {HTMLElement} status
 * @param {(value: any, name: string) => void | Promise<void>} use
 */
export function openJsonOnClick(button, status, use) {
  const input = element("input", { type: "file", hidden: true });
  button.after(input);
  button.addEventListener("click", () => input.click());
  input.addEventListener("change", async () => {
    const file = input.files?.[0];
    if (!file) return;
    status.textContent = "";
    try {
      if (file.size > MOST_MEGABYTES * 1e6) {
        throw new Error(`It is larger than ${MOST_MEGABYTES} MB.`);
      }
      await use(JSON.parse(await file.text()), file.name);
    } catch (error) {
      const cause = error instanceof SyntaxError
        ? "It is not valid JSON."
        : /** @type {Error} */ (error).message;
      status.textContent = `${file.name} was not opened. ${cause}`;
    }
    input.value = "";
  });
}
