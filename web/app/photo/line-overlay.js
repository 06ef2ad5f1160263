/** Draws a photo's lines as boxes. A click on a box copies its text. */

import { copyText } from "../clipboard.js";
import { showToast } from "../messages.js";
import { createPath, drawBoxes, rectangleToPathData } from "../shapes.js";
import { getSensitivity } from "./sensitivity.js";
import { viewer } from "./viewer.js";

/** @import { Line } from "../../glyphspot.js" */
/** @import { DetectionResult } from "./detection-result.js" */
/** @import { Photo } from "./photo.js" */

/**
 * Draws the lines that pass the current sensitivity, and dims the area outside `photo.rectangle`.
 * @param {Photo} photo
 * @param {DetectionResult} detection
 * @param {{ outlined?: boolean }} [options] boxes that are not `outlined` are only tinted
 */
export function showLines(photo, detection, { outlined = false } = {}) {
  const { lines, width, height } = detection.filterBySensitivity(getSensitivity());
  const boxes = drawBoxes(viewer.shapeLayer, lines);
  viewer.shapeLayer.classList.toggle("tinted", !outlined);
  boxes.forEach((box, index) => {
    box.classList.toggle("unread", Boolean(lines[index].unread));
    box.addEventListener("click", () => copyLineText(lines[index], detection));
  });
  if (photo.rectangle) {
    const pathData =
      rectangleToPathData([0, 0, width, height]) + rectangleToPathData(photo.rectangle);
    viewer.shapeLayer.prepend(createPath(pathData, "outside"));
  }
  return { lines, boxes };
}

/**
 * @param {Line} line
 * @param {DetectionResult} detection
 */
function copyLineText({ text, unread }, { recognitionError }) {
  if (unread) showToast(`This line could not be read. ${unread}`);
  else if (text !== undefined) copyText(text);
  else if (recognitionError) showToast("Nothing was copied: the text could not be read.");
  else showToast("Nothing was copied: the text is still being read.");
}
