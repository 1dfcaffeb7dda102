// Where the site is, and small helpers that every module uses.

/** The address of the site's top folder. */
export const ROOT = new URL("../../", import.meta.url);

/** This page's name, such as "chapters/kmeans/lab". */
export const PAGE = decodeURIComponent(location.pathname.slice(ROOT.pathname.length))
  .replace(/\.html$/, "").replace(/(^|\/)$/, "$1index");

/**
 * A new element. Strings among the children stay text.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** The first match, which the markup guarantees. @param {ParentNode} parent @param {string} selector */
export const find = (
  parent,
  selector,
) => /** @type {HTMLElement} */ (parent.querySelector(selector));

/** Every match in the page. @param {string} selector */
export const findAll = (
  selector,
) => /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);

/** The message of whatever was thrown. @param {unknown} error */
export const messageOf = (error) => error instanceof Error ? error.message : String(error);

/** Fetch one of the site's files. @param {string} path @param {RequestCache} cache */
export async function fetchFile(path, cache = "no-cache") {
  const response = await fetch(new URL(path, ROOT), { cache });
  if (!response.ok) throw new Error(`${path} could not be fetched (${response.status}).`);
  return response;
}
