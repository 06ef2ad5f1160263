// Node's version of host-decode.js: a library decodes every file, in a worker thread.
import { createDecodeError, isSupportedFormat } from "./formats.js";

/** @type {typeof import("./host-decode.js").decodeFile} */
export async function decodeFile(_file, { format }, decodeWithLibrary) {
  if (format !== "pdf" && !isSupportedFormat(format)) throw createDecodeError(format);
  return decodeWithLibrary();
}

/** @param {import("./source-transfer.js").RgbaImage} image */
export async function toDisplayImage({ width, height, buffer }) {
  return { width, height, data: new Uint8ClampedArray(buffer) };
}
