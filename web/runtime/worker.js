// The worker that runs Pyodide. It forwards tasks to glyphspot/platforms/bridge.py.
// The same script runs the compute threads.
import { readBytes } from "./blobs.js";
import { importAsset } from "./download.js";
import { createPixelReader } from "./pixels.js";
import { bootPython, installFiles } from "./python.js";
import { getTransferable } from "./source-transfer.js";
import { createJobLoop, createSharedState, createThreadRunner } from "./wasm-threads.js";
import { exposeMethods } from "./worker-rpc.js";

/**
 * @typedef {import("./source-transfer.js").TransferableImage} TransferableImage
 * @typedef {object} TaskRequest
 * @property {string} argumentsJson
 * @property {string} contextJson
 * @property {Blob[]} blobs The binary values that `argumentsJson` refers to by index.
 * @property {TransferableImage} [image]
 *
 * @typedef {object} TaskResponse
 * @property {string} json
 * @property {Uint8Array[]} attachments The binary values that `json` refers to by index.
 * @property {number} heapBytes
 * @property {TransferableImage} [image] Transferred back, in case the task must be resumed.
 */

/** @type {unknown} */
let createPyodideModule;
/** @type {import("pyodide").PyodideAPI} */
let pyodide;
/** @type {Function} */
let handleRequest;
/** @type {() => void} */
let runJobLoop;

const BRIDGE_MODULE = "glyphspot.platforms.bridge";
const THREADS_MODULE_PATH = "/packages/glyphspot/kernels/threads.wasm";

/** @returns {Uint8Array} */
// @ts-expect-error Pyodide has no public API for its heap.
const getHeap = () => pyodide._module.HEAPU8;

exposeMethods({
  async importPyodide({ script, maxTouchPoints }) {
    // Pyodide avoids wasm-gc on iOS, where it crashes: https://bugs.webkit.org/show_bug.cgi?id=293113
    // Only `maxTouchPoints` distinguishes an iPad from a Mac, and a worker's navigator lacks it.
    Object.assign(navigator, { maxTouchPoints });
    createPyodideModule = (await importAsset(script)).default;
  },

  async bootPython({ module, stdlib }) {
    pyodide = await bootPython(createPyodideModule, module, stdlib);
  },

  installFiles: (files) => installFiles(pyodide, files),

  importNumpy: () => void pyodide.pyimport("numpy"),

  importBridge() {
    handleRequest = pyodide.pyimport(`${BRIDGE_MODULE}.handle_request`);
  },

  /** Returns the state to share with the compute threads, or undefined if it cannot be allocated. */
  async enableThreads() {
    const file = /** @type {Uint8Array<ArrayBuffer>} */ (pyodide.FS.readFile(THREADS_MODULE_PATH));
    try {
      const sharedState = await createSharedState(file);
      const threadRunner = await createThreadRunner(sharedState, getHeap);
      pyodide.pyimport(`${BRIDGE_MODULE}.set_thread_runner`)(threadRunner);
      return sharedState;
    } catch {
      return undefined;
    }
  },

  /**
   * @param {TaskRequest} request
   * @returns {Promise<TaskResponse>}
   */
  async runTask({ argumentsJson, contextJson, blobs, image }, transfer) {
    const inputs = await Promise.all(blobs.map(readBytes));
    /** @type {Uint8Array[]} */
    const attachments = [];
    /** @param {import("pyodide/ffi").PyBuffer} view */
    const attachBytes = (view) => attachments.push(view.toJs()) - 1;
    const pixelReader = image && (await createPixelReader(image));
    const json = handleRequest(argumentsJson, contextJson, inputs, attachBytes, pixelReader);
    for (const { buffer } of attachments) transfer.push(buffer);
    if (image) transfer.push(getTransferable(image));
    return { json, attachments, image, heapBytes: getHeap().length };
  },

  async joinPool({ sharedState, threadIndex }) {
    runJobLoop = await createJobLoop(sharedState, threadIndex);
  },
  runJobs: () => runJobLoop(),
  close: () => self.close(),
});
