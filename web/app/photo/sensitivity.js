/** The sensitivity slider, which filters the boxes, line counts, recognition and exports. */

import { getElement } from "../dom.js";
import { loadScoreThresholds } from "./detection-result.js";

export const sensitivitySlider = getElement("sensitivity", HTMLInputElement);

/** @type {import("./detection-result.js").ScoreThresholds | undefined} */
let cachedThresholds;

export const getSensitivity = () => sensitivitySlider.valueAsNumber;

/**
 * Resolves to the score threshold of every slider value, so that filtering can be synchronous.
 * @param {import("../../glyphspot.js").Detector} detector
 */
export async function getSliderThresholds(detector) {
  return (cachedThresholds ??= await loadScoreThresholds(detector, listSliderValues()));
}

/** Uses a clone, so that each value is rounded to a step exactly as the slider rounds it. */
function listSliderValues() {
  const clone = /** @type {HTMLInputElement} */ (sensitivitySlider.cloneNode());
  const stepCount = Math.round((Number(clone.max) - Number(clone.min)) / Number(clone.step));
  return Array.from({ length: stepCount + 1 }, (_, index) => {
    clone.valueAsNumber = Number(clone.min) + index * Number(clone.step);
    return clone.valueAsNumber;
  });
}

function renderValue() {
  sensitivitySlider.ariaValueText = `${Math.round(100 * getSensitivity())}%`;
  getElement("sensitivity-value").textContent = sensitivitySlider.ariaValueText;
}

sensitivitySlider.addEventListener("input", renderValue);
renderValue();
