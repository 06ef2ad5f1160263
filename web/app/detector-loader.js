/** Loads the page's primary detector, and shows the download's progress bar. */

import { createDetector } from "../glyphspot.js";
import { getElement } from "./dom.js";

export const LOADING_MESSAGE = "Loading the detector…";

/** Dispatches "ready" when the detector has loaded. */
class DetectorLoader extends EventTarget {
  isReady = false;
  /** @type {ReturnType<typeof createDetector> | undefined} */
  #detector;

  /** Starts loading on the first call. After a failure, the next call retries. */
  getDetector() {
    return (this.#detector ??= this.#loadDetector());
  }

  /** @param {() => void} callback called immediately if the detector has already loaded */
  onReady(callback) {
    if (this.isReady) callback();
    else this.addEventListener("ready", callback);
  }

  async #loadDetector() {
    const progressBar = getElement("loading", HTMLProgressElement);
    progressBar.hidden = false;
    try {
      const detector = await createDetector({
        onProgress: ({ loaded, total }) => (progressBar.value = loaded / total),
      });
      this.isReady = true;
      this.dispatchEvent(new Event("ready"));
      return detector;
    } catch (error) {
      this.#detector = undefined;
      throw error;
    } finally {
      progressBar.hidden = true;
    }
  }
}

export const detectorLoader = new DetectorLoader();

// index.html loads this module first, so that the download does not wait for the rest of the app.
// Later callers of `getDetector` report any failure.
detectorLoader.getDetector().catch(() => {});
