// Shows what Python printed. It is always text, except that a hint's section becomes a link.
import { element, ROOT } from "./site.js";

const SECTION = /See “(.+)”: (?:\.\.|https?:\S+\/chapters)\/([\w-]+\/[\w-]+)\.(?:ipynb|html)#(\S+)/;
const VERDICTS = { "✓": "right", "✗": "wrong" };

/** @param {HTMLElement} output @param {string} kind @param {string} text */
export function appendOutput(output, kind, text) {
  const section = text.match(SECTION);
  const verdict = VERDICTS[/** @type {keyof VERDICTS} */ (text[0])];
  const part = element("span", { className: `output-${verdict ?? kind}` }, text);
  if (section) {
    const [whole, title, page, heading] = section;
    const anchor = heading.toLowerCase().normalize("NFKD").replace(/[^\x20-\x7e]/g, "")
      .replace(/[^a-z0-9]+/g, "-").replace(/^[\d-]+|-+$/g, "");
    const link = element("a", { href: `${ROOT}chapters/${page}.html#${anchor}` }, title);
    const [before, ...after] = text.split(whole);
    part.replaceChildren(before, "See: ", link, after.join(whole));
  }
  output.append(part);
}
