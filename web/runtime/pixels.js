// The worker's side of the image transfer: Python copies one rectangle at a time into its heap.
import { readPixels, translateToOrigin } from "./canvas.js";
import { getImageSize } from "./source-transfer.js";
import { canCopyAsRgba } from "./video-frames.js";

/** @import { RgbaImage, TransferableImage } from "./source-transfer.js" */
/**
 * @typedef {object} PixelReader The backing store of Python's `JsPixelSource`.
 * @property {number} width
 * @property {number} height
 * @property {(x: number, y: number, width: number, height: number) => ArrayBufferView} crop
 *   Returns row-major RGBA, valid until the next call.
 */

const [getFrameBuffer, getCropBuffer] = [createScratchAllocator(), createScratchAllocator()];

/**
 * @param {TransferableImage} image
 * @returns {Promise<PixelReader>}
 */
export async function createPixelReader(image) {
  if ("buffer" in image) return createBufferReader(image);
  const { width, height } = getImageSize(image);
  if ("copyTo" in image && canCopyAsRgba(image)) {
    const { buffer } = getFrameBuffer(width * height * 4);
    await image.copyTo(buffer, { format: "RGBA" });
    return createBufferReader({ width, height, buffer });
  }
  return {
    width,
    height,
    crop: (x, y, columnCount, rowCount) =>
      readPixels(image, translateToOrigin(x, y), columnCount, rowCount),
  };
}

/** Reuses one buffer, since allocating memory costs more than copying into it. */
function createScratchAllocator() {
  let buffer = new ArrayBuffer(0);
  return (/** @type {number} */ size) => {
    if (buffer.byteLength < size) buffer = new ArrayBuffer(size);
    return new Uint8Array(buffer, 0, size);
  };
}

/**
 * @param {RgbaImage} image
 * @returns {PixelReader}
 */
function createBufferReader({ width, height, buffer }) {
  /** @type {(x: number, y: number, pixelCount: number) => Uint8Array} */
  const getSpan = (x, y, pixelCount) => new Uint8Array(buffer, (y * width + x) * 4, pixelCount * 4);
  return {
    width,
    height,
    crop(x, y, columnCount, rowCount) {
      if (columnCount === width) return getSpan(0, y, columnCount * rowCount);
      const cropped = getCropBuffer(columnCount * rowCount * 4);
      for (let row = 0; row < rowCount; row++)
        cropped.set(getSpan(x, y + row, columnCount), row * columnCount * 4);
      return cropped;
    },
  };
}
