// The page's one Python, in a worker. Requests take turns, and it starts with the first of them.
import { downloadPython } from "./download.js";
import { ROOT } from "./site.js";

/**
 * @typedef {(kind: "text" | "note" | "error", text: string) => void} OnOutput
 * @typedef {object} Options
 * @property {OnOutput} [onOutput] what the code prints, as it prints it
 * @property {(text: string) => void} [onStatus] progress, in words for the reader
 * @property {number} [seconds] how long the code may run
 * @property {AbortSignal} [signal] stops this request alone
 */

const CELL_SECONDS = 300;
const CALL_SECONDS = 10;
const SLOW_SECONDS = 5;

/** @type {Promise<Worker> | undefined} */
let started;
/** @type {Promise<unknown>} */
let queue = Promise.resolve();
/** @type {Set<(text: string) => void>} */
const waiting = new Set();
let progress = "";

/** Changes each time that Python is ended, and its variables with it. */
export let generation = 0;

/**
 * Run `cells[index]`, after whatever it needs from the cells above. A Python error is output.
 * @param {string[]} cells @param {number} index @param {Options} options
 * @returns {Promise<string>} why it failed, or ""
 */
export const run = (cells, index, options = {}) =>
  request("run", [cells, index], { seconds: CELL_SECONDS, ...options });

/**
 * Call "module:function" or a page's "variable.method", with JSON in and out. A Python error rejects.
 * @param {string} target @param {unknown[]} args @param {Options} options
 */
export const call = (target, args = [], options = {}) =>
  request("call", [target, args], { seconds: CALL_SECONDS, ...options });

/** Start Python now, because it will soon be wanted. A failure shows at the first request. */
export function warmUp() {
  start().catch(() => {});
}

function start() {
  return started ??= launch().catch((error) => {
    started = undefined;
    throw error;
  }).finally(() => progress = "");
}

async function launch() {
  const report = (/** @type {string} */ text) => {
    if (text !== progress) waiting.forEach((onStatus) => onStatus(text));
    progress = text;
  };
  report("Starting Python…");
  const download = await downloadPython(report);
  report("Starting Python…");
  const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  await exchange(worker, { ...download, folder: new URL("_python/", ROOT).href }).catch((error) => {
    worker.terminate();
    throw new Error(`Python could not start in this browser. ${error.message}`);
  });
  return worker;
}

/** @param {string} method @param {unknown[]} args @param {Options} options @returns {Promise<any>} */
function request(method, args, options) {
  const { onStatus = () => {}, signal } = options;
  /** @type {Promise<never>} */
  const stopped = new Promise((_, reject) =>
    signal?.addEventListener("abort", () => reject(new Error("Stopped. Your code is kept.")))
  );
  waiting.add(onStatus);
  onStatus(progress || "Waiting for Python…");
  const turn = queue.then(async () => {
    const worker = await start().finally(() => waiting.delete(onStatus));
    signal?.throwIfAborted();
    const reply = JSON.parse(
      await supervise(worker, JSON.stringify([method, args]), options, stopped),
    );
    if ("error" in reply) throw new Error(reply.error);
    return reply.value;
  });
  queue = turn.catch(() => {});
  return Promise.race([turn, stopped]).finally(() => waiting.delete(onStatus));
}

/**
 * Only ending the worker stops every kind of loop. The next request starts another.
 * @param {Worker} worker @param {string} message @param {Options} options @param {Promise<never>} stopped
 */
async function supervise(worker, message, { onOutput, onStatus, seconds = 0 }, stopped) {
  onStatus?.("Running…");
  const slow = "Still running. If a loop never ends, press Stop: your code is kept.";
  const timers = [setTimeout(() => onStatus?.(slow), SLOW_SECONDS * 1000)];
  /** @type {Promise<never>} */
  const late = new Promise((_, reject) => {
    const error =
      `Stopped after ${seconds} seconds. Look for a loop that never ends. Your code is kept.`;
    timers.push(setTimeout(() => reject(new Error(error)), seconds * 1000));
  });
  try {
    return await Promise.race([exchange(worker, message, onOutput), stopped, late]);
  } catch (error) {
    worker.onmessage = null;
    worker.terminate();
    started = undefined;
    generation++;
    throw error;
  } finally {
    timers.forEach(clearTimeout);
  }
}

/** @param {Worker} worker @param {unknown} message @param {OnOutput} [onOutput] @returns {Promise<string>} */
function exchange(worker, message, onOutput) {
  return new Promise((resolve, reject) => {
    // The worker reports its own failures. Other errors are harmless: WebKit raises one if it
    // collects garbage while a data set is being fetched.
    worker.onerror = (event) => {
      if (typeof message !== "string") {
        reject(new Error(event.message ?? "Its script did not load."));
      }
    };
    worker.onmessage = ({ data: [kind, text] }) => {
      if (kind === "reply") resolve(text);
      else if (kind === "crash") {
        reject(new Error(`Python ended unexpectedly (${text}). Your code is kept.`));
      } else onOutput?.(kind, String(text));
    };
    worker.postMessage(message);
  });
}
