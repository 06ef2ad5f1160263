// Decodes what the host cannot: TIFF, animations without ImageDecoder, and under Node all images.
import {
  ColorProfile,
  ColorSpace,
  FilterType,
  initializeImageMagick,
  MagickError,
  MagickErrorSeverity,
  MagickGeometry,
  MagickImage,
  MagickImageCollection,
  MagickReadSettings,
} from "@imagemagick/magick-wasm";

import { checkSize, MAX_MEGAPIXELS } from "../bitmaps.js";
import { createDamagedImageError, GlyphspotError } from "../errors.js";
import { exposeMethods } from "../worker-rpc.js";
import { compositeApngFrames, readApngFrames } from "./apng.js";
import { SRGB_PROFILE } from "./srgb-profile.js";

/** @import { IMagickImage, IMagickImageCollection } from "@imagemagick/magick-wasm" */
/** @import { RgbaImage } from "../source-transfer.js" */

/** The TIFF subfile types of thumbnails and masks. */
const NON_PAGE_SUBFILE_TYPES = ["REDUCEDIMAGE", "MASK"];
/** Fax modes have up to 4 times the resolution along one axis. Other ratios are faulty metadata. */
const [MIN_STRETCH, MAX_STRETCH] = [1.02, 4.5];

/** @type {(() => RgbaImage)[]} */
let pageLoaders;
/** @type {IMagickImage[]} What `pageLoaders` use, which the next file frees. */
const retainedImages = [];

exposeMethods({
  /** @param {{file: Blob, format: string, wasm?: Uint8Array}} request `wasm` comes only once. */
  async openFile({ file, format, wasm }) {
    if (wasm) await initializeImageMagick(wasm);
    for (const image of retainedImages.splice(0)) image.dispose();
    const bytes = new Uint8Array(await file.arrayBuffer());
    const headers = MagickImageCollection.create();
    translateErrors(() => headers.ping(bytes));
    retainedImages.push(...headers);
    const isAnimation = format === "apng" || (format !== "tif" && headers.length > 1);
    pageLoaders = isAnimation
      ? await createFrameLoaders(bytes, format, headers)
      : createPageLoaders(bytes, format, headers);
    return pageLoaders.length;
  },

  /** @param {number} index */
  decodePage(index, transfer) {
    const image = translateErrors(pageLoaders[index]);
    transfer.push(image.buffer);
    return image;
  },
});

/**
 * Pages are independent, so each is decoded on demand.
 * @param {Uint8Array} bytes
 * @param {string} format
 * @param {IMagickImageCollection} headers
 */
function createPageLoaders(bytes, format, headers) {
  const indices = [...headers.keys()].filter(
    (index) =>
      !NON_PAGE_SUBFILE_TYPES.includes(headers[index].getAttribute("tiff:subfiletype") ?? ""),
  );
  return (indices.length > 0 ? indices : [0]).map((frameIndex) => () => {
    checkSize(headers[frameIndex]);
    const page = MagickImage.create();
    page.read(bytes, new MagickReadSettings({ frameIndex, frameCount: 1 }));
    if (format === "tif") stretchToSquarePixels(page);
    page.autoOrient();
    const pixels = toRgbaImage(page);
    page.dispose();
    return pixels;
  });
}

/**
 * As `_stretch_to_square_pixels` in glyphspot/platforms/pillow/page.py.
 * @param {IMagickImage} image
 */
function stretchToSquarePixels(image) {
  const { x, y } = image.density;
  const [xScale, yScale] = [Math.max(y / x, 1), Math.max(x / y, 1)];
  if (!(xScale * yScale >= MIN_STRETCH && xScale * yScale <= MAX_STRETCH)) return;
  const size = new MagickGeometry(
    Math.round(image.width * xScale),
    Math.round(image.height * yScale),
  );
  checkSize(size);
  size.ignoreAspectRatio = true;
  image.resize(size, FilterType.Triangle);
}

/**
 * Each frame is composited over the previous ones, so all are decoded at once.
 * @param {Uint8Array<ArrayBuffer>} bytes
 * @param {string} format
 * @param {IMagickImageCollection} headers
 */
async function createFrameLoaders(bytes, format, headers) {
  const apngFrames = format === "apng" ? await readApngFrames(bytes.buffer) : undefined;
  const [{ width, height }] = headers;
  if ((apngFrames ?? headers).length * width * height > MAX_MEGAPIXELS * 1e6) {
    const message =
      `An animation can have at most ${MAX_MEGAPIXELS} megapixels in all here. ` +
      "Shorten it, or use Chrome or Firefox.";
    throw new GlyphspotError("too-large", message);
  }
  const frames = translateErrors(() => {
    if (apngFrames) return compositeApngFrames(apngFrames, headers[0]);
    const collection = MagickImageCollection.create(bytes);
    collection.coalesce();
    return collection;
  });
  retainedImages.push(...frames);
  return Array.from(frames, (frame) => () => toRgbaImage(frame));
}

/**
 * @param {IMagickImage} image
 * @returns {RgbaImage}
 */
function toRgbaImage(image) {
  const { width, height } = image;
  if (image.getColorProfile()) image.transformColorSpace(new ColorProfile(SRGB_PROFILE));
  image.colorSpace = ColorSpace.sRGB;
  return image.getPixels((pixels) => {
    const rgba = /** @type {Uint8Array} */ (pixels.toByteArray(0, 0, width, height, "RGBA"));
    return { width, height, buffer: new Uint8Array(rgba).buffer };
  });
}

/**
 * Reports decode errors as "damaged". Other errors, such as out of memory, are reported as a crash.
 * @template T
 * @param {() => T} operation
 */
function translateErrors(operation) {
  try {
    return operation();
  } catch (error) {
    const { ResourceLimitError, CacheError } = MagickErrorSeverity;
    const isFileError =
      error instanceof MagickError &&
      error.severity !== ResourceLimitError &&
      error.severity !== CacheError;
    throw isFileError ? createDamagedImageError(error) : error;
  }
}
