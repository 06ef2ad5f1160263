// The entry point of every worker thread in Node. It provides the few globals of a web worker that
// the worker scripts use, so that the package ships each of them once.
import process from "node:process";
import { parentPort, workerData } from "node:worker_threads";

const port = /** @type {import("node:worker_threads").MessagePort} */ (parentPort);
/** @type {any} */
const scope = globalThis;

Object.assign(scope, {
  self: scope,
  name: workerData.name,
  location: new URL(workerData.url),
  WorkerGlobalScope: Object,
  /** @type {(message: unknown, options?: {transfer?: ArrayBuffer[]}) => void} */
  postMessage: (message, options) => port.postMessage(message, options?.transfer ?? []),
  close: () => process.exit(), // In a worker, this ends only the thread.
});
// Pyodide and Emscripten would otherwise load Node modules, and their files by fixed paths.
delete scope.process;
// Decoders log their failures, which are reported as errors too. The output is the caller's.
console.log = console.warn = console.error = () => {};

await import(workerData.url);
port.on("message", (data) => scope.onmessage({ data }));
