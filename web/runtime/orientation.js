// Every browser applies EXIF orientation to JPEG. Most ignore it in WebP, and some in PNG:
// https://github.com/SixLabors/ImageSharp.Web/issues/259 and https://github.com/w3c/png/issues/310
import { listAssets } from "./assets.js";
import { createBitmap } from "./bitmaps.js";
import { readPixels } from "./canvas.js";
import { importAsset } from "./download.js";

/**
 * Base64 images stored as 2 × 1 pixels, with an EXIF orientation that makes them 1 × 2.
 * @type {Record<string, string>}
 */
const PROBE_IMAGES = {
  png: "iVBORw0KGgoAAAANSUhEUgAAAAIAAAABCAAAAADRSSBWAAAAGmVYSWZNTQAqAAAACAABARIAAwAAAAEABgAAAAAAANZnS2kAAAALSURBVHicY2BgAAAAAwABuK06YwAAAABJRU5ErkJggg==",
  webp: "UklGRk4AAABXRUJQVlA4WAoAAAAIAAAAAQAAAAAAVlA4TA4AAAAvAQAAAAcQEf0PRET/A0VYSUYaAAAATU0AKgAAAAgAAQESAAMAAAABAAYAAAAAAAA=",
};

/**
 * For each EXIF orientation, the 2 × 2 matrix from stored to display coordinates, column-major.
 * @type {Map<unknown, number[]>}
 */
const ORIENTATION_MATRICES = new Map([
  [2, [-1, 0, 0, 1]],
  [3, [-1, 0, 0, -1]],
  [4, [1, 0, 0, -1]],
  [5, [0, 1, 1, 0]],
  [6, [0, 1, -1, 0]],
  [7, [0, -1, -1, 0]],
  [8, [0, -1, 1, 0]],
]);

/**
 * @param {ImageBitmap} bitmap As the browser decoded it. It is closed if it has to be replaced.
 * @param {Blob} file
 * @param {string} format
 * @param {import("./assets.js").AssetsUrl} assetsUrl
 */
export async function applyExifOrientation(bitmap, file, format, assetsUrl) {
  if (!(await isOrientationIgnored(format))) return bitmap;
  /** @type {typeof import("./exif.js")} */
  const { readOrientation } = await importAsset((await listAssets(assetsUrl))["exif.js"]);
  const matrix = ORIENTATION_MATRICES.get(readOrientation(await file.arrayBuffer()));
  if (!matrix) return bitmap;
  const { x, y } = new DOMMatrix([...matrix, 0, 0]).transformPoint({
    x: bitmap.width,
    y: bitmap.height,
  });
  const transform = new DOMMatrix([...matrix, Math.max(0, -x), Math.max(0, -y)]);
  const [width, height] = [Math.abs(x), Math.abs(y)];
  const pixels = new ImageData(readPixels(bitmap, transform, width, height), width);
  bitmap.close();
  return createBitmap(pixels, pixels);
}

/** @param {string} format */
async function isOrientationIgnored(format) {
  if (!(format in PROBE_IMAGES)) return false;
  const probe = Uint8Array.from(atob(PROBE_IMAGES[format]), (byte) => byte.charCodeAt(0));
  return (await createImageBitmap(new Blob([probe]))).width === 2;
}
