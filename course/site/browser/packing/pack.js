// Writes the parts of the browser's Python into a folder: pack.js NUMPY_WHEEL FOLDER
import { loadPyodide } from "pyodide";

const [wheel, folder] = Deno.args;
const shipped = (/** @type {string} */ name) =>
  Deno.readFileSync(new URL(name, import.meta.resolve("pyodide")));

const pyodide = await loadPyodide();
pyodide.FS.writeFile("numpy.whl", Deno.readFileSync(wheel));
pyodide.FS.writeFile("python_stdlib.zip", shipped("python_stdlib.zip"));
pyodide.runPython(Deno.readTextFileSync(new URL("pack.py", import.meta.url)));

for (const name of ["stdlib.zip", "numpy.zip"]) {
  Deno.writeFileSync(`${folder}/${name}`, pyodide.FS.readFile(name));
}
for (const name of ["pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm"]) {
  Deno.writeFileSync(`${folder}/${name}`, shipped(name));
}
// With no packages listed, Pyodide has nothing to fetch from elsewhere.
const { info } = JSON.parse(new TextDecoder().decode(shipped("pyodide-lock.json")));
Deno.writeTextFileSync(`${folder}/lock.json`, JSON.stringify({ info, packages: {} }));
