// Starts Pyodide from files that the page has downloaded.
import { unzipSync } from "fflate";

import { info } from "../../node_modules/pyodide/pyodide-lock.json";

/** @import { PyodideAPI } from "pyodide" */
/** @typedef {Record<string, Uint8Array<ArrayBuffer>>} Files File contents by asset name. */

const PACKAGE_DIRECTORY = "/packages";

/**
 * @param {any} createPyodideModule
 * @param {WebAssembly.Module} module
 * @param {Uint8Array<ArrayBuffer>} stdlib
 * @returns {Promise<PyodideAPI>}
 */
export async function bootPython(createPyodideModule, module, stdlib) {
  // Imported late: it detects iOS on load, which needs `navigator.maxTouchPoints` to be set.
  const { loadPyodide } = await import("pyodide");
  // Pyodide would fetch its two files by fixed names, and hang if either failed to download or
  // instantiate. The stubs also remove the real `fetch` from this worker, which handles the images.
  self.fetch = async (url) => new Response(String(url).endsWith("/stdlib.zip") ? stdlib : "");
  return new Promise((resolve, reject) => {
    WebAssembly.instantiateStreaming = async (_response, imports) => {
      const instancePromise = WebAssembly.instantiate(module, imports);
      instancePromise.catch(reject);
      return { module, instance: await instancePromise };
    };
    loadPyodide({
      createPyodideModule,
      indexURL: "/",
      stdLibURL: "/stdlib.zip",
      lockFileContents: JSON.stringify({ info, packages: {} }),
      env: { PYTHONPATH: PACKAGE_DIRECTORY },
      fsInit: async (FS) => FS.mkdirTree(PACKAGE_DIRECTORY),
    }).then(resolve, reject);
  });
}

/**
 * Extracts package archives into Python's module search path, and writes models/ into glyphspot.
 * @param {PyodideAPI} pyodide
 * @param {Files} files
 */
export function installFiles({ FS, PATH }, files) {
  for (const [name, file] of Object.entries(files)) {
    const contents = name.startsWith("models/") ? { [`glyphspot/${name}`]: file } : unzipSync(file);
    for (const [path, content] of Object.entries(contents)) {
      FS.mkdirTree(PATH.dirname(`${PACKAGE_DIRECTORY}/${path}`));
      FS.writeFile(`${PACKAGE_DIRECTORY}/${path}`, content, { canOwn: true });
    }
  }
}
