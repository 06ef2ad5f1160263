// The main thread's side of the image transfer: converts any source to a transferable object.
// The caller's object is never detached or closed.
import { checkSize, createBitmap } from "./bitmaps.js";
import { GlyphspotError } from "./errors.js";
import { toFastestSource } from "./video-frames.js";

/** @typedef {Exclude<import("../glyphspot.js").Source, Blob>} Drawable */
/** @typedef {{width: number, height: number, buffer: ArrayBuffer}} RgbaImage */
/** @typedef {RgbaImage | ImageBitmap | VideoFrame} TransferableImage */

/** Buffers up to 4K are reused, since allocating memory costs more than copying into it. */
const MAX_POOLED_BYTES = 3840 * 2160 * 4;
/** @type {ArrayBuffer | undefined} */
let pooledBuffer;

/**
 * Copies the pixels that `source` holds at the time of the call.
 * @param {Drawable} source
 * @returns {Promise<TransferableImage>}
 */
export async function captureSource(source) {
  if (hasBytePixels(source)) return copyImageData(source);
  const image = await takeSnapshot(source).catch(rethrowAsSourceError);
  try {
    checkSize(getImageSize(image));
    return image;
  } catch (error) {
    releaseImage(image);
    throw error;
  }
}

/** @param {TransferableImage | Exclude<Drawable, HTMLVideoElement>} image */
export function getImageSize(image) {
  return "displayWidth" in image
    ? { width: image.displayWidth, height: image.displayHeight }
    : { width: image.width, height: image.height };
}

/** @param {TransferableImage} image */
export function getTransferable(image) {
  return "buffer" in image ? image.buffer : image;
}

/** @param {TransferableImage} image */
export function releaseImage(image) {
  if ("close" in image) image.close();
  else pooledBuffer = image.buffer.byteLength <= MAX_POOLED_BYTES ? image.buffer : undefined;
}

export function clearBufferPool() {
  pooledBuffer = undefined;
}

/** @param {unknown} cause */
export function createInvalidSourceError(cause) {
  const message =
    "The source has no pixels that this page may read. Pass a File, Blob, ImageData, " +
    "ImageBitmap, VideoFrame, <img>, <video> or <canvas> that has loaded, is not empty or closed, " +
    "and comes from this origin or with CORS.";
  return new GlyphspotError("not-a-picture", message, { cause });
}

/**
 * @param {unknown} error
 * @returns {never}
 */
function rethrowAsSourceError(error) {
  throw error instanceof GlyphspotError ? error : createInvalidSourceError(error);
}

/**
 * Node has no ImageData class, so any object of its shape is accepted.
 * @param {any} source
 * @returns {source is ImageData & {data: {BYTES_PER_ELEMENT: 1}}}
 */
export function hasBytePixels(source) {
  return source?.data?.BYTES_PER_ELEMENT === 1;
}

/** @param {ImageData} source */
function copyImageData({ width, height, data }) {
  checkSize({ width, height });
  const hasValidSize = [width, height].every((side) => Number.isInteger(side) && side > 0);
  if (!hasValidSize || data.length !== width * height * 4) {
    const message = `data must hold ${width} × ${height} RGBA pixels, got ${data.length} bytes.`;
    throw new GlyphspotError("not-a-picture", message);
  }
  const buffer =
    pooledBuffer?.byteLength === data.length ? pooledBuffer : new ArrayBuffer(data.length);
  pooledBuffer = undefined;
  new Uint8ClampedArray(buffer).set(data);
  return { width, height, buffer };
}

/** @param {Drawable} source */
async function takeSnapshot(source) {
  if ("VideoFrame" in self) {
    if (source instanceof VideoFrame) return source.clone();
    // Without `VideoFrame.rotation`, a frame of a phone's video would lose its rotation.
    if ("videoWidth" in source && "rotation" in VideoFrame.prototype) {
      try {
        return new VideoFrame(source);
      } catch {
        // Chromium creates no VideoFrame until a stream has played, though `drawImage` works.
      }
    }
  }
  return toFastestSource(await toBitmap(source));
}

/** @param {Drawable} source */
async function toBitmap(source) {
  if ("videoWidth" in source) return drawVideoFrame(source);
  if (!("complete" in source)) return createBitmap(source, getImageSize(source));
  if (!source.complete) await source.decode();
  return createBitmap(source, { width: source.naturalWidth, height: source.naturalHeight });
}

/**
 * Firefox's `createImageBitmap` ignores a video's rotation, which `drawImage` applies:
 * https://github.com/whatwg/html/pull/8687
 * @param {HTMLVideoElement} video
 */
function drawVideoFrame(video) {
  if (video.readyState < video.HAVE_CURRENT_DATA)
    throw createInvalidSourceError("The video has no frame yet.");
  const canvas = new OffscreenCanvas(video.videoWidth, video.videoHeight);
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.drawImage(video, 0, 0, canvas.width, canvas.height);
  return canvas.transferToImageBitmap();
}
