// Node's version of host.js: assets are files, and workers are worker threads.
import { openAsBlob } from "node:fs";
import { fileURLToPath } from "node:url";
import { Worker } from "node:worker_threads";

import { GlyphspotError } from "./errors.js";

/** The build writes the script next to this bundle. A variable base keeps bundlers from copying it. */
const [WORKER_SCOPE_SCRIPT, BUNDLE_URL] = ["worker-scope.node.js", import.meta.url];

export async function checkHostSupport() {}

export function canShareMemory() {
  return true;
}

/** @param {string} url A file URL. */
export async function fetchFile(url) {
  try {
    return new Response(await openAsBlob(new URL(url)));
  } catch (cause) {
    const message =
      `One of the detector's files cannot be read: ${fileURLToPath(url)}. Install the package ` +
      "again, or pass the directory that holds assets.json as the option `assets`.";
    throw new GlyphspotError("download-failed", message, { cause });
  }
}

/**
 * Returns a worker thread with the event handler properties of a web worker.
 * @param {string} url
 * @param {string} name
 */
export function createWorker(url, name) {
  // The parent's flags, such as `--input-type` or a loader, are not meant for this script.
  const options = { name, workerData: { url, name }, execArgv: [], env: {} };
  const thread = new Worker(new URL(WORKER_SCOPE_SCRIPT, BUNDLE_URL), options);
  /** @type {any} */
  const worker = thread;
  thread.on("message", (data) => worker.onmessage({ data }));
  thread.on("messageerror", () => worker.onmessageerror());
  thread.on("error", (error) => worker.onerror({ message: String(error), preventDefault() {} }));
  return worker;
}
