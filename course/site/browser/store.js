// The reader's work, as JSON values under names such as "code/chapters/kmeans/lab#assign".
// Each is an entry of its own in localStorage, so two tabs never overwrite each other's other work.
import { ROOT } from "./site.js";

export const VERSION = 1;
const FORMAT = "unsupervised-course-work";
// Several sites can share an origin, as on GitHub Pages.
const PREFIX = `${FORMAT}:${ROOT.pathname}:${VERSION}:`;

/** The one name that is not work: it is neither listed nor exported. */
export const PLACE = "place";
/** @typedef {{page: string, section: string}} Place */

/** What the browser refused to store lasts until the page closes. @type {Map<string, string | null>} */
const unsaved = new Map();
/** @type {Set<{start: string, listener: (name: string) => void}>} */
const watchers = new Set();

/** Sends "refused" each time that the browser will not store something. */
export const storage = new EventTarget();

/** The stored value, or undefined. @param {string} name @returns {any} */
export function get(name) {
  try {
    const text = unsaved.has(name) ? unsaved.get(name) : localStorage.getItem(PREFIX + name);
    return text ? JSON.parse(text) : undefined;
  } catch {
    return undefined;
  }
}

/** Store a value, or remove it if it is undefined. @param {string} name @param {unknown} value */
export function set(name, value) {
  const text = value === undefined ? null : JSON.stringify(value);
  try {
    if (text === null) localStorage.removeItem(PREFIX + name);
    else localStorage.setItem(PREFIX + name, text);
    unsaved.delete(name);
  } catch {
    unsaved.set(name, text);
    storage.dispatchEvent(new Event("refused"));
  }
  announce(name);
}

/** The values whose names start like this. @returns {Record<string, any>} */
export function entries(start = "") {
  const names = [...storedNames(), ...unsaved.keys()].filter((name) => name.startsWith(start));
  return Object.fromEntries(
    names.map((name) => [name, get(name)]).filter(([, value]) => value !== undefined),
  );
}

/**
 * Call `listener` when a name that starts like this changes, in this tab or another.
 * @param {string} start @param {(name: string) => void} listener
 */
export function watch(start, listener) {
  watchers.add({ start, listener });
}

/** Whether some work would be lost if the page closed. */
export const hasUnsaved = () => [...unsaved.values()].some(Boolean);

/** Remove the values whose names start like this: by default, all. */
export function erase(start = "") {
  for (const name of Object.keys(entries(start))) set(name, undefined);
  if (!start) setLastPlace(undefined);
}

/** Where the reader last was. @returns {Place | undefined} */
export const lastPlace = () => get(PLACE);

/** @param {Place | undefined} place */
export function setLastPlace(place) {
  if (JSON.stringify(place) === JSON.stringify(lastPlace())) return;
  try {
    if (place) localStorage.setItem(PREFIX + PLACE, JSON.stringify(place));
    else localStorage.removeItem(PREFIX + PLACE);
    announce(PLACE);
  } catch {
    // Someone who only reads loses no work, and so needs no warning.
  }
}

/** Everything, in the form that `importWork` reads. */
export const exportWork = () => ({ format: FORMAT, version: VERSION, entries: entries() });

/**
 * Add exported work to what is stored. Returns whether it did.
 * @param {any} file
 * @param {(count: number) => boolean} mayReplace asked first, if stored values would be replaced
 */
export function importWork(file, mayReplace) {
  if (file?.format !== FORMAT || file.entries?.constructor !== Object) {
    throw new Error("It is not work that was exported from this course.");
  }
  if (file.version !== VERSION) throw new Error("It comes from a newer version of the course.");
  const added = Object.entries(file.entries);
  const replaced = added.filter(([name, value]) =>
    get(name) !== undefined && JSON.stringify(get(name)) !== JSON.stringify(value)
  );
  if (replaced.length && !mayReplace(replaced.length)) return false;
  for (const [name, value] of added) set(name, value);
  return true;
}

function storedNames() {
  try {
    const ours = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
    return ours.map((key) => key.slice(PREFIX.length)).filter((name) => name !== PLACE);
  } catch {
    return [];
  }
}

/** @param {string} name */
function announce(name) {
  for (const { start, listener } of watchers) if (name.startsWith(start)) listener(name);
}

addEventListener("storage", ({ key }) => {
  if (key?.startsWith(PREFIX)) announce(key.slice(PREFIX.length));
});
