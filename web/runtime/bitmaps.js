// Creates bitmaps, enforcing the size limit and detecting silent allocation failures.
import { GlyphspotError } from "./errors.js";

/** @typedef {{width: number, height: number}} Size */

export const MAX_MEGAPIXELS = 200;

/** @param {Size} size */
export function checkSize({ width, height }) {
  if (width * height <= MAX_MEGAPIXELS * 1e6) return;
  throw new GlyphspotError(
    "too-large",
    `The picture is ${width} × ${height} pixels, over the limit of ${MAX_MEGAPIXELS} megapixels. ` +
      "Shrink or crop it first.",
  );
}

/**
 * When allocation fails, WebKit returns a blank 1 × 1 bitmap, which would be reported as no text:
 * `createBlankImageBuffer` in its ImageBitmap.cpp, and https://github.com/whatwg/html/issues/3323
 * @param {ImageBitmapSource} source
 * @param {Size} size The dimensions of `source`.
 */
export async function createBitmap(source, { width, height }) {
  checkSize({ width, height });
  const bitmap = await createImageBitmap(source);
  if (bitmap.width * bitmap.height > 1 || width * height <= 1) return bitmap;
  throw new GlyphspotError(
    "too-large",
    `This device has too little memory for a picture of ${width} × ${height} pixels. ` +
      "Close other tabs, or shrink or crop it first.",
  );
}
