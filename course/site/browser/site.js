// Where the site is, and small helpers that every module uses.

/** The address of the site's top folder. */
export const ROOT = new URL(document.documentElement.dataset.content_root ?? "", location.href);

/** The name of the page at an address, such as "chapters/kmeans/lab". @param {string} address */
export const pageAt = (address) =>
  decodeURIComponent(new URL(address).pathname.slice(ROOT.pathname.length))
    .replace(/\.html$/, "").replace(/(^|\/)$/, "$1index");

/** This page's name. */
export const PAGE = pageAt(location.href);

/** What the page's plain scripts define. @type {any} */
const globals = globalThis;

/** Resolves when the page's own formulas are typeset. @returns {Promise<void>} */
export async function mathsReady() {
  // A module can run before maths.js has.
  if (document.readyState !== "complete") {
    await new Promise((resolve) => addEventListener("load", resolve));
  }
  await globals.mathsReady;
}

/** Typeset the formulas in what a script has added. @param {HTMLElement} added */
export async function typeset(added) {
  await mathsReady();
  await globals.MathJax.typesetPromise([added]);
  globals.finishFormulas(added);
}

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

/** A value that course/site/data.py wrote. This works from file:// too. @param {string} name @returns {Promise<any>} */
export const loadData = (name) =>
  new Promise((resolve, reject) => {
    const script = element("script", { src: `${ROOT}_data/${name}.js` });
    script.onload = () => resolve(Reflect.get(script, "data"));
    script.onerror = () => reject(new Error(`${script.src} could not be fetched.`));
    document.head.append(script);
  });
