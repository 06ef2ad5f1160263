// Keeps one file's decoder open, for as long as its pages are being requested.
import { createDamagedImageError, GlyphspotError } from "../errors.js";
import { startIdleTimer } from "./idle-timer.js";
import { openDecoder } from "./open.js";

/** @import { AssetsUrl } from "../assets.js" */
/**
 * @typedef {object} PageDecoder
 * @property {number} pageCount
 * @property {(index: number) => Promise<import("../decode.js").DecodedImage>} decodePage
 * @property {() => void} close
 */

/** @type {{file: Blob, decoder: PageDecoder} | undefined} */
let openFile;
/** @type {ReturnType<typeof setTimeout> | undefined} */
let idleTimer;
/** @type {Promise<unknown>} */
let queueTail = Promise.resolve();

/**
 * Runs `job` with a decoder for `file`. Jobs are serialized, so that one file is open at a time.
 * @template T
 * @param {Blob} file
 * @param {string} format
 * @param {AssetsUrl} assetsUrl
 * @param {(decoder: PageDecoder) => T | Promise<T>} job
 * @returns {Promise<T>}
 */
export function withDecoder(file, format, assetsUrl, job) {
  const jobPromise = queueTail.then(async () => {
    clearTimeout(idleTimer);
    if (openFile?.file !== file) closeDecoder();
    try {
      openFile ??= { file, decoder: await openDecoder(file, format, assetsUrl) };
      return await job(openFile.decoder);
    } catch (error) {
      closeDecoder();
      throw error instanceof GlyphspotError ? error : createDamagedImageError(error);
    } finally {
      idleTimer = startIdleTimer(closeDecoder);
    }
  });
  queueTail = jobPromise.catch(() => {});
  return jobPromise;
}

function closeDecoder() {
  openFile?.decoder.close();
  openFile = undefined;
}
