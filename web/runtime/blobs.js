import { GlyphspotError } from "./errors.js";

/** @param {Blob} file */
export async function readBytes(file) {
  try {
    return new Uint8Array(await file.arrayBuffer());
  } catch (cause) {
    const message = "The file could not be read. If it was moved or changed, choose it again.";
    throw new GlyphspotError("damaged", message, { cause });
  }
}
