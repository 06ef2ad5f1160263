// Converts the sources that Node accepts to those of the shared code.
import { readFile, stat } from "node:fs/promises";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";

import { readBytes } from "./blobs.js";
import { GlyphspotError } from "./errors.js";
import { hasBytePixels } from "./source-transfer.js";

/**
 * The last file that was opened by path. A loop over its pages then reuses one decoder.
 * @type {{key: string, file: WeakRef<Blob>} | undefined}
 */
let lastFile;
/** @type {WeakMap<Blob, Promise<Blob>>} */
const memoryCopies = new WeakMap();

/**
 * Returns a Blob or pixels. A mutable source is captured at once, without a promise.
 * @param {unknown} source
 * @returns {any}
 */
export function resolveSource(source) {
  if (hasBytePixels(source)) return source;
  if (source instanceof Blob) return copyToMemory(source);
  if (source instanceof Uint8Array || source instanceof ArrayBuffer) {
    return new Blob([/** @type {ArrayBuffer} */ (source)]);
  }
  if (isPath(source)) return openPath(source);
  const message =
    "source must be a path, a file URL, a Blob, a Uint8Array or an ArrayBuffer of an image or " +
    "a PDF, or RGBA pixels as { width, height, data }.";
  throw new GlyphspotError("not-a-picture", message);
}

/** @param {unknown} source */
export function getFileName(source) {
  return isPath(source) ? basename(toPath(source)) : undefined;
}

/**
 * @param {unknown} source
 * @returns {source is string | URL}
 */
function isPath(source) {
  return typeof source === "string" || (source instanceof URL && source.protocol === "file:");
}

/** @param {string | URL} location */
function toPath(location) {
  return location instanceof URL ? fileURLToPath(location) : location;
}

/**
 * A Blob from `fs.openAsBlob` cannot be sent to a worker.
 * @param {Blob} blob
 */
function copyToMemory(blob) {
  const copy = memoryCopies.get(blob) ?? readBytes(blob).then((bytes) => new Blob([bytes]));
  memoryCopies.set(blob, copy);
  return copy;
}

/** @param {string | URL} path */
async function openPath(path) {
  try {
    const stats = await stat(path, { bigint: true });
    const key = [stats.dev, stats.ino, stats.size, stats.mtimeNs, stats.ctimeNs].join();
    const cachedFile = stats.isFile() && lastFile?.key === key && lastFile.file.deref();
    const file = cachedFile || new Blob([await readFile(path)]);
    lastFile = { key, file: new WeakRef(file) };
    return file;
  } catch (cause) {
    const { code } = /** @type {NodeJS.ErrnoException} */ (cause);
    const message = `${toPath(path)} cannot be read (${code}). Pass the path of a local file.`;
    throw new GlyphspotError("not-a-picture", message, { cause });
  }
}
