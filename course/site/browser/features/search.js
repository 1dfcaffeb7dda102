// Lists the sections that match search.html?q=…, and highlights the match in the one that is opened.
import { element, findAll, loadData, mathsReady, ROOT } from "../site.js";

/** @typedef {{page: string, id: string, lesson: string, title: string, terms: string[], teaches: string[], prose: string, code: string}} Section */

const MOST_RESULTS = 30;
const EXCERPT = { before: 80, after: 160 }; // characters
/** Sections that use terms, and leave the teaching to others. */
const ONLY_USES = /\/lab#|\/reference\/|^index#|#exercises$/;
const JOINT = "s?[\\s\\p{Pd}]+"; // between the words of a phrase
/** Parts of a word that readers spell in more than one way, and a pattern for all of them. */
const SPELLINGS = /** @type {const} */ ([
  [/(?<=\p{L}{3})i[sz](?=e|ing|ation)/giu, "i[sz]"],
  [/(?<=\p{L}{3})ou?r/giu, "ou?r"],
  [/cent(er|re)/giu, "cent(?:er|re)"],
  [/[oö]/giu, "[oö]"],
  [/['’]/gu, "['’]"],
]);
const parameters = new URLSearchParams(location.search);

/** Words without their plural endings. Hyphens and spaces count as the same. @param {string} query */
const wordsOf = (query) =>
  query.split(/[\s\p{Pd}"“”?,]+/u).filter(Boolean).slice(0, 20).map((word) =>
    SPELLINGS.reduce(
      (pattern, [part, variants]) => pattern.replace(part, variants),
      word.replace(/(?<=\p{L}{3})(?<![su])s$/u, "").replace(/[\\^$.*+()[\]{}|/]/g, "\\$&"),
    )
  );

/** Matches the words in a row, from the start of a word to the end of one. @param {string[]} words */
function patternOf(words) {
  // One or two letters begin too many words, so they must stand alone.
  const ending = words.join("").replace(/\[.*?\]/g, "_").length > 2 ? "\\p{L}*" : "(?![a-z])";
  return new RegExp(`(?<![a-z])${words.join(JOINT)}${ending}`, "giu");
}

/** A section teaches a term if its heading names it, or its prose defines it in bold. @param {Section} section @param {RegExp} pattern */
function scoreOf({ title, terms, prose, code }, pattern) {
  const count = (/** @type {string} */ text) => text.match(pattern)?.length ?? 0;
  // The less else a heading or a term says, the more it is about this.
  const naming = (/** @type {string} */ text) =>
    count(text) && 1 + (text.match(pattern)?.[0].length ?? 0) / text.length;
  return 3 * naming(title) + 3 * Math.max(0, ...terms.map(naming)) + Math.log2(1 + count(prose)) +
    Math.min(count(code), 1) / 2;
}

/** @param {Section[]} sections @param {string[]} words */
function search(sections, words) {
  const phrase = patternOf(words), each = words.map((word) => patternOf([word]));
  const whole = new RegExp(`^${words.join(JOINT)}s?$`, "iu");
  const hits = sections.map((section) => {
    const score = scoreOf(section, phrase);
    const scattered = Math.min(...each.map((pattern) => scoreOf(section, pattern)));
    const teaches = section.teaches.some((term) => term.search(phrase) >= 0);
    const weight = !teaches && ONLY_USES.test(`${section.page}#${section.id}`) ? 0.3 : 1;
    const isTaught = score > 0 && section.teaches.some((term) => whole.test(term));
    return { section, isTaught, isPhrase: score > 0, score: weight * (score || scattered) };
  }).filter(({ score }) => score);
  // First comes the section that the glossary names for the term.
  return hits.sort((a, b) =>
    Number(b.isTaught) - Number(a.isTaught) || Number(b.isPhrase) - Number(a.isPhrase) ||
    b.score - a.score
  );
}

/** The phrase if the text has it, and else any of its words. @param {string[]} words @param {string} text */
function patternIn(words, text) {
  const phrase = patternOf(words);
  if (text.search(phrase) >= 0) return phrase;
  return new RegExp(words.map((word) => patternOf([word]).source).join("|"), "giu");
}

/** @param {string} text @param {RegExp} pattern */
const marked = (text, pattern) =>
  text.split(new RegExp(`(${pattern.source})`, pattern.flags))
    .map((part, i) => i % 2 ? element("mark", { className: "found" }, part) : part);

/** @param {Section} section @param {string} query */
function resultOf({ page, id, lesson, title, prose, code }, query) {
  const pattern = patternIn(wordsOf(query), `${title} ${prose} ${code}`);
  const text = [prose, code].find((text) => text.search(pattern) >= 0) ?? prose;
  const at = Math.max(0, text.search(pattern));
  const [start, end] = [Math.max(0, at - EXCERPT.before), at + EXCERPT.after];
  let excerpt = text.slice(start, end);
  if (start) excerpt = excerpt.replace(/^\S*/, "…");
  if (end < text.length) excerpt = excerpt.replace(/ \S*$/, " …");
  const href = `${ROOT}${page}.html?${new URLSearchParams({ found: query })}#${id}`;
  return element(
    "li",
    {},
    element("a", { href }, ...marked(title, pattern)),
    element("span", { className: "lesson" }, title === lesson ? "" : ` in ${lesson}`),
    element("p", {}, ...marked(excerpt, pattern)),
  );
}

/** @param {HTMLElement} box @param {string} query */
async function showResults(box, query) {
  for (const input of findAll("input[name=q]")) input.setAttribute("value", query);
  const status = element("p", { role: "status" }, "Searching…");
  box.replaceChildren(status);
  const hits = search(await loadData("sections"), wordsOf(query));
  const shown = hits.slice(0, MOST_RESULTS);
  status.textContent = hits.length
    ? `${hits.length === 1 ? "One section matches" : `${hits.length} sections match`} “${query}”.` +
      (hits.length > shown.length ? ` These are the best ${shown.length}.` : "")
    : `No section matches “${query}”. Try fewer words, or another spelling.`;
  box.append(element("ol", {}, ...shown.map(({ section }) => resultOf(section, query))));
}

/** @param {Element} section @param {string} query */
function highlight(section, query) {
  const walker = document.createTreeWalker(section, NodeFilter.SHOW_TEXT), texts = [];
  while (walker.nextNode()) texts.push(/** @type {Text} */ (walker.currentNode));
  // A phrase that a link or a marked term divides is highlighted word by word.
  const pattern = patternIn(wordsOf(query), texts.map((text) => text.data).join("|"));
  for (const text of texts) {
    const parent = /** @type {HTMLElement} */ (text.parentElement);
    const isProse = !parent.closest(".math, .cell, textarea");
    if (isProse && parent.closest("section") === section && text.data.search(pattern) >= 0) {
      text.replaceWith(...marked(text.data, pattern));
    }
  }
  const first = section.querySelector("mark.found");
  first?.closest("details")?.setAttribute("open", "");
  return first;
}

const [query, found] = ["q", "found"].map((name) => parameters.get(name)?.trim() ?? "");
const results = document.getElementById("search-results");
const opened = document.getElementById(location.hash.slice(1));
if (results && wordsOf(query).length) showResults(results, query);
if (opened && wordsOf(found).length) {
  const first = highlight(opened, found);
  // Typesetting moves the text, so only then is it known whether the match is in view.
  mathsReady().then(() => {
    opened.scrollIntoView({ behavior: "instant" });
    const isBelow = first && first.getBoundingClientRect().bottom > innerHeight;
    if (isBelow) first.scrollIntoView({ block: "center", behavior: "instant" });
  });
}
