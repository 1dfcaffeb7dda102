// Starts Pyodide from the first message, and hands each later one to course/site/runtime.

const PACKAGES = "/packages";

/** @type {(request: string) => string} */
let answer;

/** @param {string} kind @param {string} text */
const send = (kind, text) => postMessage([kind, text]);

onmessage = async ({ data }) => {
  try {
    if (typeof data === "string") return send("reply", answer(data));
    answer = await start(data);
    send("reply", "");
  } catch (error) {
    send("crash", String(error).trim().split("\n").at(-1) ?? "");
  }
};

/** @param {import("./download.js").Download & {folder: string, entry?: string}} download */
async function start({ parts, data, folder, entry = "course.site.runtime.starting" }) {
  const load = (/** @type {string} */ name) =>
    import(URL.createObjectURL(new Blob([parts[name]], { type: "text/javascript" })));

  // Pyodide always fetches its WebAssembly and its standard library, which are here already.
  const { fetch } = globalThis;
  const headers = { "Content-Type": "application/wasm" };
  globalThis.fetch = (url, options) => {
    const part = parts[String(url).replace(folder, "")];
    return part ? Promise.resolve(new Response(part, { headers })) : fetch(url, options);
  };

  /** @type {typeof import("pyodide")} */
  const { loadPyodide } = await load("pyodide.mjs");
  const pyodide = await loadPyodide({
    indexURL: folder,
    packageBaseUrl: folder,
    lockFileContents: new TextDecoder().decode(parts["lock.json"]),
    stdLibURL: `${folder}stdlib.zip`,
    createPyodideModule: (await load("pyodide.asm.mjs")).default,
    env: { PYTHONDONTWRITEBYTECODE: "1" },
  });
  for (const name of ["numpy.zip", "course.zip"]) {
    pyodide.unpackArchive(parts[name], "zip", { extractDir: PACKAGES });
  }
  for (const [path, file] of Object.entries(data)) {
    const cut = path.lastIndexOf("/");
    const parent = `${PACKAGES}/${path.slice(0, cut)}`;
    pyodide.FS.mkdirTree(parent);
    // A data set is fetched when a cell first reads it.
    pyodide.FS.createLazyFile(parent, path.slice(cut + 1), folder + file, true, false);
  }
  pyodide.runPython(`import sys; sys.path.append("${PACKAGES}")`);
  return pyodide.pyimport(entry).start(send).answer;
}
