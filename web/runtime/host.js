// What the library needs from a browser. The Node build takes host.node.js instead.
import { simd } from "wasm-feature-detect";

import { createNoBrowserError, createUnsupportedBrowserError } from "./errors.js";

export async function checkHostSupport() {
  if (!("origin" in globalThis)) throw createNoBrowserError();
  if (!("WebAssembly" in self && "OffscreenCanvas" in self && (await simd())))
    throw createUnsupportedBrowserError();
}

export function canShareMemory() {
  return crossOriginIsolated;
}

/**
 * @param {string} url
 * @param {RequestInit} options
 */
export function fetchFile(url, options) {
  return fetch(url, options);
}

/**
 * `ref` and `unref` exist only in Node, where they say whether the worker keeps the process alive.
 * @param {string} url
 * @param {string} name
 * @returns {Pick<Worker, "onmessage" | "onmessageerror" | "postMessage" | "terminate"> & {
 *   onerror: ((event: ErrorEvent) => unknown) | null, ref?: () => void, unref?: () => void }}
 */
export function createWorker(url, name) {
  return new Worker(url, { type: "module", name });
}
