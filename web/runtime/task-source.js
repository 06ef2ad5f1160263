// Holds a task's image from the call until the task's last attempt.
import { decodePage, pageAttributesByImage } from "./decode.js";
import { captureSource, releaseImage } from "./source-transfer.js";
import { toFastestSource } from "./video-frames.js";

/** @import { TransferableImage } from "./source-transfer.js" */

export class TaskSource {
  /** @type {import("./decode.js").PageAttributes | undefined} */
  pageAttributes;
  /** @type {Promise<TransferableImage> | undefined} */
  #imagePromise;
  #decodeFile;

  /**
   * @param {import("../glyphspot.js").Source} source
   * @param {number | undefined} page
   * @param {import("./assets.js").AssetsUrl} assets
   */
  constructor(source, page, assets) {
    this.#decodeFile = () => decodePage(/** @type {Blob} */ (source), { page, assets });
    // Other sources may change while queued. A Blob is immutable, and far smaller undecoded.
    if (source instanceof Blob) return;
    this.pageAttributes = pageAttributesByImage.get(source);
    this.#imagePromise = captureSource(source);
    this.#imagePromise.catch(() => {}); // `getImage` reports it.
  }

  getImage() {
    return (this.#imagePromise ??= this.#decodeFile().then(({ image, pageAttributes }) => {
      this.pageAttributes = pageAttributes;
      return "buffer" in image ? image : toFastestSource(image);
    }));
  }

  /** @param {TransferableImage} image The same pixels, transferred back by the worker. */
  setImage(image) {
    this.#imagePromise = Promise.resolve(image);
  }

  release() {
    this.#imagePromise?.then(releaseImage, () => {});
  }
}
