// `VideoFrame.copyTo` reads pixels several times faster than a canvas does.

/** The largest bitmap that is copied whole. Larger ones are read through a canvas, by region. */
const MAX_COPY_PIXELS = 3840 * 2160;

/**
 * Returns a VideoFrame with the bitmap's pixels if possible, or else the bitmap. Call this before
 * sending the bitmap to a worker: the transfer copies it and loses its opaque flag.
 * @param {ImageBitmap} bitmap
 */
export function toFastestSource(bitmap) {
  if (!("VideoFrame" in self) || bitmap.width * bitmap.height > MAX_COPY_PIXELS) return bitmap;
  try {
    const frame = new VideoFrame(bitmap, { timestamp: 0 });
    const [selected, unused] =
      isOpaqueSrgb(frame) && canCopyAsRgba(frame) ? [frame, bitmap] : [bitmap, frame];
    unused.close();
    return selected;
  } catch {
    return bitmap; // VideoFrame does not support every color space.
  }
}

/**
 * Whether `copyTo` yields the frame as displayed. It neither rotates nor scales, and older
 * browsers ignore `format`.
 * @param {VideoFrame & {rotation?: number, flip?: boolean}} frame
 */
export function canCopyAsRgba(frame) {
  if (!(isOpaqueSrgb(frame) || frame.format === "I420" || frame.format === "NV12")) return false;
  let supportsFormat = false;
  frame.allocationSize({
    get format() {
      supportsFormat = true;
      return /** @type {const} */ ("RGBA");
    },
  });
  return (
    supportsFormat &&
    !frame.rotation &&
    !frame.flip &&
    frame.visibleRect?.width === frame.displayWidth &&
    frame.visibleRect?.height === frame.displayHeight
  );
}

/** @param {VideoFrame} frame */
function isOpaqueSrgb({ format, colorSpace: { primaries, transfer } }) {
  return format?.endsWith("X") && primaries === "bt709" && transfer === "iec61966-2-1";
}
