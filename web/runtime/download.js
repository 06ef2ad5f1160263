import {
  createDownloadError,
  createMissingAssetError,
  createUnsupportedBrowserError,
  GlyphspotError,
  OutdatedPageError,
} from "./errors.js";
import { fetchFile } from "./host.js";

/**
 * @typedef {object} Asset
 * @property {string} url
 * @property {number} size In bytes, after decompression.
 * @property {boolean} [gzip] Whether the file is precompressed, for servers that do not compress.
 * @property {boolean} [startup] Required for the first detection.
 * @typedef {Record<string, Asset>} Assets
 *
 * @typedef {object} DownloadOptions
 * @property {(byteCount: number) => void} [onChunk] Called for each received chunk.
 * @property {Promise<unknown>} [readAfter] Delays reading the body, but not the request.
 * @property {AbortSignal} [signal]
 */

/** A connection that delivers no data for this long is considered lost. */
const STALL_TIMEOUT_MS = 30_000;

/**
 * Fetches the map from asset names to content-hashed files, and makes their URLs absolute.
 * @param {string} baseUrl The URL of the asset directory, or of a file in it.
 * @returns {Promise<Assets>}
 */
export async function fetchAssetManifest(baseUrl) {
  try {
    const url = new URL("assets.json", baseUrl).href;
    /** @type {Assets} */
    const assets = await (await fetchUncached(url)).json();
    for (const asset of Object.values(assets)) asset.url = new URL(asset.url, baseUrl).href;
    return assets;
  } catch (cause) {
    throw toDownloadError(cause);
  }
}

/** @param {Asset} module */
export function importAsset({ url }) {
  return import(/* webpackIgnore: true */ /* @vite-ignore */ url).catch(async (cause) => {
    throw await diagnoseLoadFailure(url, cause);
  });
}

/**
 * Browsers do not report why a script failed to load, so this fetches it again to find the error.
 * @param {string} url
 * @param {unknown} [cause]
 */
export function diagnoseLoadFailure(url, cause = url) {
  return fetchUncached(url).then(() => createDownloadError(cause), toDownloadError);
}

/**
 * @param {Asset} asset
 * @param {DownloadOptions} [options]
 */
export async function downloadAsset(asset, options) {
  const bytes = new Uint8Array(asset.size);
  await streamAsset(asset, (chunk, offset) => bytes.set(chunk, offset), options);
  return bytes;
}

/**
 * Compiles a WebAssembly module while it downloads.
 * @param {Asset} asset
 * @param {DownloadOptions} [options]
 */
export async function downloadWasmModule(asset, options) {
  /** @type {ReadableStreamDefaultController<Uint8Array> | undefined} */
  let streamController;
  const body = new ReadableStream({ start: (controller) => void (streamController = controller) });
  const response = new Response(body, { headers: { "Content-Type": "application/wasm" } });
  const [module] = await Promise.all([
    WebAssembly.compileStreaming(response).catch((cause) =>
      Promise.reject(createUnsupportedBrowserError(cause)),
    ),
    streamAsset(asset, (chunk) => streamController?.enqueue(chunk), options).then(() =>
      streamController?.close(),
    ),
  ]);
  return module;
}

/**
 * @param {Asset} asset
 * @param {(chunk: Uint8Array, offset: number) => void} consumeChunk
 * @param {DownloadOptions} [options]
 */
async function streamAsset({ url, size, gzip }, consumeChunk, { onChunk, readAfter, signal } = {}) {
  const abortController = new AbortController();
  const abortFetch = () => abortController.abort();
  /** @type {<T>(promise: Promise<T>) => Promise<T>} */
  const withStallTimeout = (promise) => {
    const timer = setTimeout(abortFetch, STALL_TIMEOUT_MS);
    return promise.finally(() => clearTimeout(timer));
  };
  signal?.addEventListener("abort", abortFetch);
  try {
    const responsePromise = fetchFile(url, { signal: abortController.signal });
    responsePromise.catch(() => {}); // It is awaited below.
    await readAfter;
    const body = getResponseBody(await withStallTimeout(responsePromise), url);
    const reader = (gzip ? body.pipeThrough(new DecompressionStream("gzip")) : body).getReader();
    let offset = 0;
    for (
      let chunk;
      (chunk = (await withStallTimeout(reader.read())).value);
      offset += chunk.length
    ) {
      consumeChunk(chunk, offset);
      onChunk?.(chunk.length);
    }
    if (offset !== size) throw new Error(`${url} ended after ${offset} of ${size} bytes`);
  } catch (cause) {
    abortFetch();
    throw signal?.reason ?? toDownloadError(cause);
  } finally {
    signal?.removeEventListener("abort", abortFetch);
  }
}

/** @param {string} url */
async function fetchUncached(url) {
  const response = await fetchFile(url, {
    cache: "no-cache",
    signal: AbortSignal.timeout(STALL_TIMEOUT_MS),
  });
  return new Response(getResponseBody(response, url));
}

/**
 * @param {Response} response
 * @param {string} url
 */
function getResponseBody({ ok, status, headers, body }, url) {
  // The service worker answers so for a file that a newer release has removed.
  if (status === 410) throw new OutdatedPageError(url);
  // For a missing file, single-page app servers return their index page, and object stores 403.
  if (ok && headers.get("Content-Type")?.startsWith("text/html"))
    throw createMissingAssetError(url, "a web page");
  if (status === 403 || status === 404) throw createMissingAssetError(url, `status ${status}`);
  if (!ok || !body) throw new Error(`${url} returned status ${status}`);
  return body;
}

/** @param {unknown} cause */
function toDownloadError(cause) {
  return cause instanceof GlyphspotError ? cause : createDownloadError(cause);
}
