// Decodes one page of a file, with its EXIF orientation applied.
import { imageSize } from "image-size";

import { checkSize } from "./bitmaps.js";
import { readBytes } from "./blobs.js";
import { withDecoder } from "./decoders/index.js";
import { GlyphspotError } from "./errors.js";
import { createDecodeError, detectFormat, mayHaveMultiplePages } from "./formats.js";
import { decodeFile, toDisplayImage } from "./host-decode.js";
import { isTruncated } from "./truncation.js";

/** @import { AssetsUrl } from "./assets.js" */
/** @import { RgbaImage } from "./source-transfer.js" */
/**
 * @typedef {{format: string, size?: import("./bitmaps.js").Size, pageCount: number}} FileInfo
 * @typedef {ImageBitmap | (RgbaImage & {pdfPage?: object})} DecodedImage
 * @typedef {object} PageAttributes Attributes of Python's `PixelSource`.
 * @property {number} [page_number]
 * @property {number} [page_count]
 * @property {object} [pdf_page]
 */

/** Holds the type and dimensions of nearly every file, so that invalid ones are rejected early. */
const HEADER_BYTES = 1 << 20;

/** @type {WeakMap<Blob, FileInfo>} Avoids reading a whole file again for each of its pages. */
const fileInfoCache = new WeakMap();
/** @type {WeakMap<object, PageAttributes>} For the images that `decodePicture` has returned. */
export const pageAttributesByImage = new WeakMap();

/** @type {typeof import("../glyphspot.js").countPages} */
export async function countPages(file, { assets } = {}) {
  return (await getFileInfo(file, assets)).pageCount;
}

/**
 * @param {Blob} file
 * @param {AssetsUrl} assetsUrl
 */
export async function isPdf(file, assetsUrl) {
  return (await getFileInfo(file, assetsUrl)).format === "pdf";
}

/** @type {typeof import("../glyphspot.js").decodePicture} */
export async function decodePicture(file, options) {
  const { image, pageAttributes } = await decodePage(file, options);
  const displayImage = "buffer" in image ? await toDisplayImage(image) : image;
  // Without the page number, which the results of a bitmap do not have either.
  pageAttributesByImage.set(displayImage, { pdf_page: pageAttributes.pdf_page });
  return displayImage;
}

/**
 * @param {Blob} file
 * @param {{page?: number, assets?: AssetsUrl}} options
 * @returns {Promise<{image: ImageBitmap | RgbaImage, pageAttributes: PageAttributes}>}
 */
export async function decodePage(file, { page, assets } = {}) {
  const fileInfo = await getFileInfo(file, assets);
  const pageNumber = validatePage(page, fileInfo.pageCount);
  const decodeWithLibrary = () =>
    withDecoder(file, fileInfo.format, assets, (decoder) => decoder.decodePage(pageNumber - 1));
  const image = await decodeFile(file, fileInfo, decodeWithLibrary, assets);
  const pageAttributes = { page_number: pageNumber, page_count: fileInfo.pageCount };
  if (!("buffer" in image)) return { image, pageAttributes };
  const { pdfPage, ...pixels } = image;
  return { image: pixels, pageAttributes: { ...pageAttributes, pdf_page: pdfPage } };
}

/**
 * Returns the 1-based page number, which defaults to 1. Throws if it is out of range.
 * @param {number | undefined} page
 * @param {number} pageCount
 */
export function validatePage(page, pageCount) {
  page ??= 1;
  if (Number.isInteger(page) && page >= 1 && page <= pageCount) return page;
  const expected = pageCount > 1 ? `an integer from 1 to ${pageCount}` : "1";
  throw new GlyphspotError("bad-option", `page must be ${expected} for this image, got ${page}.`);
}

/**
 * @param {Blob} file
 * @param {AssetsUrl} assetsUrl
 */
async function getFileInfo(file, assetsUrl) {
  const fileInfo = fileInfoCache.get(file) ?? (await probeFile(file, assetsUrl));
  fileInfoCache.set(file, fileInfo);
  return fileInfo;
}

/**
 * @param {Blob} file
 * @param {AssetsUrl} assetsUrl
 * @returns {Promise<FileInfo>} `size` is undefined if only a decoder can determine it.
 */
async function probeFile(file, assetsUrl) {
  if (file.size === 0) {
    throw new GlyphspotError("empty", "The file is empty. Save or download it again.");
  }
  const header = await readBytes(file.slice(0, HEADER_BYTES));
  const format = await detectFormat(header);
  const readPageCount = () => withDecoder(file, format, assetsUrl, ({ pageCount }) => pageCount);
  if (format === "tif" || format === "pdf") return { format, pageCount: await readPageCount() };

  const size = parseImageSize(header) ?? parseImageSize(await readBytes(file));
  if (size) checkSize(size);
  const bytes = await readBytes(file);
  const mayBeMultipage = mayHaveMultiplePages(bytes, format);
  if (!(size || mayBeMultipage) || isTruncated(bytes, format)) throw createDecodeError(format);
  return { format, size, pageCount: mayBeMultipage ? await readPageCount() : 1 };
}

/** @param {Uint8Array} bytes */
function parseImageSize(bytes) {
  try {
    return imageSize(bytes);
  } catch {
    return undefined;
  }
}
