// Opens a file with a library in a worker, so that terminating the worker frees its memory.
import { listAssets } from "../assets.js";
import { downloadAsset } from "../download.js";
import { WorkerClient } from "../worker-rpc.js";
import { startIdleTimer } from "./idle-timer.js";

/** @import { Asset, Assets } from "../download.js" */
/** @import { PageDecoder } from "./index.js" */

/** A WebAssembly heap never shrinks, so a worker is not reused after a file of more pixels. */
const MAX_REUSE_PIXELS = 30_000_000;

/** @type {WorkerClient | undefined} */
let idleMagickWorker;
/** @type {ReturnType<typeof setTimeout> | undefined} */
let magickIdleTimer;

/**
 * @param {Blob} file
 * @param {string} format
 * @param {import("../assets.js").AssetsUrl} assetsUrl
 * @returns {Promise<PageDecoder>}
 */
export async function openWithLibrary(file, format, assetsUrl) {
  const assets = await listAssets(assetsUrl);
  if (format === "pdf") return openPdf(file, assets);
  if (format === "heic")
    return openInWorker(assets["heic-worker.js"], assets["libheif.wasm"], { file });
  return openWithMagick(file, format, assets);
}

/**
 * Starting ImageMagick takes far longer than decoding an image, so a batch reuses one worker.
 * @param {Blob} file
 * @param {string} format
 * @param {Assets} assets
 * @returns {Promise<PageDecoder>}
 */
async function openWithMagick(file, format, assets) {
  const reusableWorker = idleMagickWorker?.terminationSignal.aborted ? undefined : idleMagickWorker;
  idleMagickWorker = undefined;
  clearTimeout(magickIdleTimer);
  const wasm = reusableWorker ? undefined : await downloadAsset(assets["magick.wasm"]);
  const worker = reusableWorker ?? new WorkerClient(assets["magick-worker.js"].url);
  const pageCount = await worker.call("openFile", { file, format, wasm }, wasm && [wasm.buffer]);
  let maxPagePixels = 0;
  return {
    pageCount,
    async decodePage(index) {
      const image = await worker.call("decodePage", index);
      maxPagePixels = Math.max(maxPagePixels, image.width * image.height);
      return image;
    },
    close() {
      if (pageCount * maxPagePixels > MAX_REUSE_PIXELS) return worker.terminate();
      idleMagickWorker = worker;
      magickIdleTimer = startIdleTimer(() => worker.terminate());
    },
  };
}

/**
 * The few pages that need the fallback font go to a second worker, so that no page's pixels depend
 * on which pages were decoded before it.
 * @param {Blob} file
 * @param {Assets} assets
 * @returns {Promise<PageDecoder>}
 */
async function openPdf(file, assets) {
  /** @param {Uint8Array} [fallbackFont] */
  const open = (fallbackFont) =>
    openInWorker(assets["pdf-worker.js"], assets["pdfium.wasm"], { file, fallbackFont });
  const decoder = await open();
  /** @type {PageDecoder | undefined} */
  let fallbackDecoder;
  return {
    pageCount: decoder.pageCount,
    async decodePage(index) {
      const image = await decoder.decodePage(index);
      if (image) return image;
      fallbackDecoder ??= await open(await downloadAsset(assets["pdf-fallback-font.woff"]));
      return fallbackDecoder.decodePage(index);
    },
    close() {
      decoder.close();
      fallbackDecoder?.close();
    },
  };
}

/**
 * @param {Asset} script
 * @param {Asset} module
 * @param {object} request The other arguments of the worker's `openFile`.
 * @returns {Promise<PageDecoder>}
 */
async function openInWorker(script, module, request) {
  const wasm = await downloadAsset(module);
  const worker = new WorkerClient(script.url);
  return {
    pageCount: await worker.call("openFile", { ...request, wasm }, [wasm.buffer]),
    decodePage: (index) => worker.call("decodePage", index),
    close: () => worker.terminate(),
  };
}
