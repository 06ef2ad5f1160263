// Detects a file's format from its content, and builds the errors for unsupported ones.
import { fileTypeFromBuffer } from "file-type";

import { createDamagedImageError, GlyphspotError } from "./errors.js";

const SUPPORTED_FORMATS = ["jpg", "png", "apng", "webp", "avif", "heic", "tif", "gif", "bmp"];
/** PDF viewers accept the signature anywhere in this many leading bytes. */
const PDF_HEADER_BYTES = 1024;
const FORMAT_HINT = "Use a JPEG, PNG, WebP, AVIF, HEIC, TIFF, GIF, BMP or PDF file.";

/** @param {Uint8Array} header The first bytes of a file. */
export async function detectFormat(header) {
  const type = await fileTypeFromBuffer(header).catch(() => undefined);
  if (type?.mime.startsWith("image/")) return type.ext;
  // file-type needs a TIFF's first IFD, which may be at the end of the file.
  if (!type && ["II*\0", "MM\0*"].includes(readFourCc(header, 0))) return "tif";
  if (String.fromCharCode(...header.subarray(0, PDF_HEADER_BYTES)).includes("%PDF-")) return "pdf";
  throw new GlyphspotError("not-a-picture", describeNonImage(type));
}

/** @param {string} format */
export function isSupportedFormat(format) {
  return SUPPORTED_FORMATS.includes(format);
}

/**
 * @param {string} format
 * @param {unknown} [cause]
 */
export function createDecodeError(format, cause) {
  if (isSupportedFormat(format)) return createDamagedImageError(cause);
  const message = `${format.toUpperCase()} files cannot be opened here. ${FORMAT_HINT}`;
  return new GlyphspotError("unsupported-format", message, { cause });
}

/**
 * A cheap check before opening a decoder to count the pages, which may require a download.
 * @param {Uint8Array} bytes
 * @param {string} format
 */
export function mayHaveMultiplePages(bytes, format) {
  if (format === "gif") return hasSecondImage(bytes);
  if (format === "webp") return readFourCc(bytes, 12) === "VP8X" && (bytes[20] & 0x02) !== 0;
  if (format === "avif") return readFourCc(bytes, 8) === "avis";
  return ["apng", "heic", "tif"].includes(format);
}

/** @param {import("file-type").FileTypeResult} [type] */
function describeNonImage(type) {
  if (type?.mime.startsWith("video/")) return "This is a video. Play it to search its frames.";
  return `This file is not a picture. ${FORMAT_HINT}`;
}

/**
 * Iterates over a GIF's blocks, each a header followed by length-prefixed sub-blocks.
 * @param {Uint8Array} gif
 */
function hasSecondImage(gif) {
  const [IMAGE_BLOCK, EXTENSION_BLOCK] = [0x2c, 0x21];
  /** @param {number} flags */
  const getPaletteBytes = (flags) => (flags & 0x80 ? 3 << ((flags & 7) + 1) : 0);
  let imageCount = 0;
  for (
    let offset = 13 + getPaletteBytes(gif[10]);
    gif[offset] === IMAGE_BLOCK || gif[offset] === EXTENSION_BLOCK;
    offset++
  ) {
    if (gif[offset] === IMAGE_BLOCK && ++imageCount > 1) return true;
    offset += gif[offset] === IMAGE_BLOCK ? 11 + getPaletteBytes(gif[offset + 9]) : 2;
    while (gif[offset]) offset += 1 + gif[offset];
  }
  return false;
}

/**
 * @param {Uint8Array} bytes
 * @param {number} offset
 */
function readFourCc(bytes, offset) {
  return String.fromCharCode(...bytes.subarray(offset, offset + 4));
}
