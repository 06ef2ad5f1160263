// Reads the pixels of a bitmap or a VideoFrame through a canvas of bounded size.

/**
 * Below every browser's maximum canvas side, and below the 16.7-megapixel limit of iOS:
 * https://bugs.webkit.org/show_bug.cgi?id=271002
 */
const MAX_CANVAS_SIDE = 4080;

/** @type {OffscreenCanvasRenderingContext2D | undefined} */
let context;

/**
 * @param {ImageBitmap | VideoFrame} image
 * @param {DOMMatrix} transform Maps image coordinates to output coordinates.
 * @param {number} width
 * @param {number} height
 * @returns {Uint8ClampedArray<ArrayBuffer>} Row-major RGBA.
 */
export function readPixels(image, transform, width, height) {
  if (Math.max(width, height) <= MAX_CANVAS_SIDE)
    return drawAndRead(image, transform, width, height);
  const pixels = new Uint8ClampedArray(width * height * 4);
  for (let top = 0; top < height; top += MAX_CANVAS_SIDE) {
    for (let left = 0; left < width; left += MAX_CANVAS_SIDE) {
      const columnCount = Math.min(MAX_CANVAS_SIDE, width - left);
      const rowCount = Math.min(MAX_CANVAS_SIDE, height - top);
      const tileTransform = translateToOrigin(left, top).multiply(transform);
      const tile = drawAndRead(image, tileTransform, columnCount, rowCount);
      for (let row = 0; row < rowCount; row++) {
        const rowPixels = tile.subarray(row * columnCount * 4, (row + 1) * columnCount * 4);
        pixels.set(rowPixels, ((top + row) * width + left) * 4);
      }
    }
  }
  return pixels;
}

/**
 * Returns the transform that maps (x, y) to the origin.
 * @param {number} x
 * @param {number} y
 */
export function translateToOrigin(x, y) {
  return new DOMMatrix([1, 0, 0, 1, -x, -y]);
}

/** @type {typeof readPixels} */
function drawAndRead(image, transform, width, height) {
  context ??= /** @type {OffscreenCanvasRenderingContext2D} */ (
    new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true })
  );
  const { canvas } = context;
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  context.globalCompositeOperation = "copy";
  context.setTransform(transform);
  context.drawImage(image, 0, 0);
  return context.getImageData(0, 0, width, height).data;
}
