/** Explains an empty detection by the setting that caused it. */

import { settings } from "../settings.js";

/**
 * @param {import("./photo.js").Photo} photo
 * @param {import("./detection-result.js").DetectionResult} detection has no line at the current
 *   sensitivity
 */
export function formatNoTextAdvice(photo, detection) {
  if (settings.methodLabel) {
    return `No text found with the method ${settings.methodLabel}. In the detector settings, Strokes finds more.`;
  }
  if (detection.allLines.length > 0) {
    return "No text found. A higher sensitivity, under More, finds some.";
  }
  return photo.rectangle
    ? "No text found in this area. Under More, choose Whole photo."
    : "No text found. A sharper or closer picture may help.";
}
