// Animated PNG, which ImageMagick does not read: https://www.w3.org/TR/png-3/#fcTL-chunk
import { CompositeOperator, MagickColors, MagickImage, Point } from "@imagemagick/magick-wasm";
import apngJs from "apng-js";

import { createDamagedImageError } from "../errors.js";

const [DISPOSE_BACKGROUND, DISPOSE_PREVIOUS] = [1, 2];
const BLEND_OVER = 1;

/** The package is CommonJS, so its default export is nested under `default`. */
const parseApng = /** @type {{default: typeof apngJs}} */ (/** @type {unknown} */ (apngJs)).default;

/**
 * Splits `file` into frames, each with its own `png` file.
 * @param {ArrayBuffer} file
 */
export function readApngFrames(file) {
  const animation = parseApng(file);
  if (animation instanceof Error) throw createDamagedImageError(animation);
  return Promise.all(
    animation.frames.map(async (frame) => {
      const png = new Uint8Array(await /** @type {Blob} */ (frame.imageData).arrayBuffer());
      return { ...frame, png };
    }),
  );
}

/**
 * Returns the canvas as it is displayed at each of `frames`.
 * @param {Awaited<ReturnType<typeof readApngFrames>>} frames
 * @param {import("../bitmaps.js").Size} size
 */
export function compositeApngFrames(frames, size) {
  const canvas = createTransparentImage(size);
  const displayedFrames = frames.map((frame) => {
    const origin = new Point(frame.left, frame.top);
    const [displayed, blank] = [size, frame].map(createTransparentImage);
    const image = MagickImage.create(frame.png);
    displayed.composite(canvas, CompositeOperator.Copy);
    if (frame.blendOp !== BLEND_OVER) displayed.composite(blank, CompositeOperator.Copy, origin);
    displayed.composite(image, CompositeOperator.Over, origin);
    if (frame.disposeOp !== DISPOSE_PREVIOUS) canvas.composite(displayed, CompositeOperator.Copy);
    if (frame.disposeOp === DISPOSE_BACKGROUND)
      canvas.composite(blank, CompositeOperator.Copy, origin);
    image.dispose();
    blank.dispose();
    return displayed;
  });
  canvas.dispose();
  return displayedFrames;
}

/** @param {import("../bitmaps.js").Size} size */
function createTransparentImage({ width, height }) {
  return MagickImage.create(MagickColors.Transparent, width, height);
}
