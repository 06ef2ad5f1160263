/** The Lines view: detection boxes filtered by sensitivity, and region-of-interest selection. */

import { getElement } from "../../dom.js";
import { onAbort } from "../../signals.js";
import { imageQueue } from "../image-queue.js";
import { showLines } from "../line-overlay.js";
import { formatNoTextAdvice } from "../no-text-advice.js";
import { setUpRegionSelector } from "../region-selector.js";
import { sensitivitySlider } from "../sensitivity.js";

/** @type {import("../photo-screen.js").MountTool} */
export function mountDetectTool(photo, detection, signal) {
  function renderLines() {
    getElement("detect-hint").textContent =
      showLines(photo, detection, { outlined: true }).lines.length > 0
        ? `Found in ${Math.round(detection.durationMs)} ms. Tap a box to copy its text.`
        : formatNoTextAdvice(photo, detection);
  }
  sensitivitySlider.addEventListener("input", renderLines, { signal });
  photo.addEventListener("recognitionend", renderLines, { signal });
  onAbort(signal, () => (getElement("detect-hint").textContent = ""));
  renderLines();

  /** @param {import("../../shapes.js").Rectangle} [rectangle] */
  function setRegion(rectangle) {
    photo.rectangle = rectangle;
    imageQueue.rerunDetection([photo]);
  }
  setUpRegionSelector(getElement("select-area"), setRegion, signal);
  getElement("clear-area").hidden = !photo.rectangle;
  getElement("clear-area").addEventListener("click", () => setRegion(undefined), { signal });
}
