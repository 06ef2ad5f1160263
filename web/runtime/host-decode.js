// Decodes with the browser where it can. The Node build takes host-decode.node.js instead.
import { createBitmap } from "./bitmaps.js";
import { GlyphspotError } from "./errors.js";
import { createDecodeError } from "./formats.js";
import { applyExifOrientation } from "./orientation.js";

/** @import { DecodedImage, FileInfo } from "./decode.js" */

/**
 * @param {Blob} file
 * @param {FileInfo} fileInfo
 * @param {() => Promise<DecodedImage>} decodeWithLibrary
 * @param {import("./assets.js").AssetsUrl} assetsUrl
 * @returns {Promise<DecodedImage>}
 */
export async function decodeFile(file, { format, size, pageCount }, decodeWithLibrary, assetsUrl) {
  // Color management stays enabled, since the page also displays and exports this bitmap.
  const imagePromise = size && pageCount === 1 ? createBitmap(file, size) : decodeWithLibrary();
  const image = await imagePromise.catch((cause) => {
    if (cause instanceof GlyphspotError) throw cause;
    if (format === "heic") return decodeWithLibrary(); // Only Safari decodes HEIC natively.
    throw createDecodeError(format, cause);
  });
  return "buffer" in image ? image : applyExifOrientation(image, file, format, assetsUrl);
}

/**
 * Converts a library's pixels to what `decodePicture` returns.
 * @param {import("./source-transfer.js").RgbaImage} image
 */
export function toDisplayImage({ width, height, buffer }) {
  const pixels = new ImageData(new Uint8ClampedArray(buffer), width, height);
  return createBitmap(pixels, pixels);
}
