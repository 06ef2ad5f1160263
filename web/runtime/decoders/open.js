// Chooses a file's decoder: the browser's ImageDecoder, or else a library.
import { createBitmap } from "../bitmaps.js";
import { openWithLibrary } from "./workers.js";

/** @import { PageDecoder } from "./index.js" */

/** @type {typeof openWithLibrary} */
export async function openDecoder(file, format, assetsUrl) {
  // Safari has no ImageDecoder, and nor has any browser on an insecure origin.
  const isAnimation = !["pdf", "heic", "tif"].includes(format);
  if (isAnimation && "ImageDecoder" in self) return openWithImageDecoder(file, format);
  return openWithLibrary(file, format, assetsUrl);
}

/**
 * @param {Blob} file
 * @param {string} format
 * @returns {Promise<PageDecoder>}
 */
async function openWithImageDecoder(file, format) {
  const type = `image/${format === "apng" ? "png" : format}`;
  // eslint-disable-next-line compat/compat -- `openDecoder` has checked for support.
  const decoder = new ImageDecoder({ data: await file.arrayBuffer(), type, preferAnimation: true });
  await Promise.all([decoder.tracks.ready, decoder.completed]);
  return {
    pageCount: /** @type {ImageTrack} */ (decoder.tracks.selectedTrack).frameCount,
    async decodePage(frameIndex) {
      const { image } = await decoder.decode({ frameIndex });
      const size = { width: image.displayWidth, height: image.displayHeight };
      return createBitmap(image, size).finally(() => image.close());
    },
    close: () => decoder.close(),
  };
}
