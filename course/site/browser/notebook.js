// A notebook's cells with the reader's edits, which live in the store.
import * as python from "./python.js";
import { fetchFile, PAGE } from "./site.js";
import * as store from "./store.js";

/**
 * @typedef {{cell_type: string, source: string, metadata: {tags?: string[]}}} Cell
 * @typedef {{cells: Cell[], metadata?: object}} NotebookFile
 */

const LONE_CHECK = /^check\(["']\w+["']\)$/; // as in cells.py

export class Notebook {
  /** For each cell that `call` has run, the Python and the code that it ran with. @type {Map<string, string>} */
  #ran = new Map();

  /** @param {string} name @param {NotebookFile} file @param {string[]} keys one for each cell */
  constructor(name, file, keys) {
    this.name = name;
    this.file = file;
    this.keys = keys;
  }

  /** A cell as it was published. @param {string} key */
  cell(key) {
    return this.file.cells[this.keys.indexOf(key)];
  }

  /** A cell's text now. @param {string} key @returns {string} */
  source(key) {
    const edited = store.get(this.#entry(key));
    return typeof edited === "string" ? edited : this.cell(key).source;
  }

  /** @param {string} key @param {string} text */
  edit(key, text) {
    store.set(this.#entry(key), text === this.cell(key).source ? undefined : text);
  }

  /** Call `listener` when a cell's text changes, in any tab. @param {string} key @param {() => void} listener */
  watch(key, listener) {
    store.watch(this.#entry(key), (name) => name === this.#entry(key) && listener());
  }

  /** The key of the `check("name")` cell that belongs to an answer, if any. @param {string} key */
  checkOf(key) {
    const next = this.keys[this.keys.indexOf(key) + 1];
    const isCheck = this.cell(next)?.cell_type === "code" &&
      LONE_CHECK.test(this.cell(next).source.trim());
    return isCheck && this.cell(key).cell_type === "code" && isAnswer(this.cell(key))
      ? next
      : undefined;
  }

  /**
   * Run a cell, hidden or not, and then its check. Returns why it failed, or "".
   * @param {string} key @param {python.Options} options @returns {Promise<string>}
   */
  async run(key, options = {}) {
    const failure = await python.run(this.#code(), this.keys.indexOf(key), options);
    const check = this.checkOf(key);
    // After a syntax error there is no function to check.
    return check && !/^(Syntax|Indentation|Tab)Error/.test(failure)
      ? this.run(check, options)
      : failure;
  }

  /**
   * Call "variable.method" on what a cell defines. The cell runs first if it has not yet, or if
   * any code has been edited since.
   * @param {string} key @param {string} target @param {unknown[]} args @param {python.Options} options
   */
  async call(key, target, args = [], options = {}) {
    const state = JSON.stringify([python.generation, this.#code()]);
    if (this.#ran.get(key) !== state) {
      let errors = "";
      /** @type {python.OnOutput} */
      const onOutput = (kind, text) => void (errors += kind === "error" ? text : "");
      if (await this.run(key, { ...options, seconds: 60, onOutput })) throw new Error(errors);
      this.#ran.set(key, state);
    }
    return python.call(target, args, options);
  }

  /** The notebook with the reader's edits, to save as an .ipynb file. */
  edited() {
    const cells = this.keys.map((key) => ({ ...this.cell(key), source: this.source(key) }));
    return { ...this.file, cells };
  }

  #code() {
    return this.keys.map((key) => this.cell(key).cell_type === "code" ? this.source(key) : "");
  }

  /** @param {string} key */
  #entry(key) {
    return `code/${this.name}#${key}`;
  }
}

/** @param {Cell} cell */
export const isAnswer = (cell) => String(cell.metadata?.tags).includes("otter_answer_cell");

/** @type {Promise<Notebook> | undefined} */
let own;

/** This page's notebook, fetched once. */
export function pageNotebook() {
  return own ??= fetchFile(`_cells/${PAGE}.json`).then((response) => response.json())
    .then(({ notebook, keys }) => new Notebook(PAGE, notebook, keys));
}
