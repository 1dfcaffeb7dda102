// Fetches the parts of Python, once for each visit, and from the browser's cache after the first.
import { fetchFile } from "./site.js";

/** @typedef {{parts: Record<string, ArrayBuffer>, data: Record<string, string>}} Download */

/** @type {Promise<Download> | undefined} */
let download;

/** @param {(text: string) => void} onProgress */
export function downloadPython(onProgress) {
  return download ??= fetchAll(onProgress).catch((cause) => {
    download = undefined;
    throw new Error("Python could not be downloaded. Check your connection, and try again.", {
      cause,
    });
  });
}

/** @param {(text: string) => void} onProgress @returns {Promise<Download>} */
async function fetchAll(onProgress) {
  /** @type {{parts: Record<string, {file: string, bytes: number}>, data: Record<string, string>}} */
  const { parts, data } = await (await fetchFile("_python/manifest.json")).json();
  const total = Object.values(parts).reduce((sum, part) => sum + part.bytes, 0);
  let received = 0;
  const counter = () =>
    new TransformStream({
      transform(chunk, controller) {
        received += chunk.length;
        onProgress(
          `Downloading Python, once: ${Math.floor(received / 1e6)} of ${Math.ceil(total / 1e6)} MB`,
        );
        controller.enqueue(chunk);
      },
    });
  const unpacked = Object.entries(parts).map(async ([name, { file }]) => {
    const { body } = await fetchFile(`_python/${file}`, "force-cache");
    const stream = body?.pipeThrough(counter()).pipeThrough(new DecompressionStream("gzip"));
    return [name, await new Response(stream).arrayBuffer()];
  });
  return { parts: Object.fromEntries(await Promise.all(unpacked)), data };
}
