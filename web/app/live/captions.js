/** Captions: recognized text drawn over its line in the live video. A click copies the text. */

import { copyText } from "../clipboard.js";
import { getElement, SVG_NAMESPACE } from "../dom.js";
import { computeDistance, computeQuadTransform } from "../shapes.js";

/** @import { Line } from "../../glyphspot.js" */

/** Below this confidence, a caption would occlude the video with misrecognized text. */
const MIN_CONFIDENCE = 0.6;
/** A caption is laid out at this height in SVG units, then transformed onto its line's quad. */
const CAPTION_HEIGHT = 100;

const captionLayer = getElement("live-text", SVGGElement);

/**
 * By line id. Elements are reused across frames, or a click would end on a different element.
 * @type {Map<number, SVGElement>}
 */
let captions = new Map();

/** @param {Line[]} lines */
export function showCaptions(lines) {
  const previousCaptions = captions;
  captions = new Map();
  for (const [index, line] of lines.entries()) {
    if (!line.text || (line.confidence ?? 0) < MIN_CONFIDENCE) continue;
    const key = line.id ?? -index;
    captions.set(key, updateCaption(previousCaptions.get(key) ?? createCaption(), line));
  }
  for (const [key, caption] of previousCaptions) if (!captions.has(key)) caption.remove();
}

function createCaption() {
  const [caption, background, label] = ["g", "rect", "text"].map((tag) =>
    document.createElementNS(SVG_NAMESPACE, tag),
  );
  caption.append(background, label);
  caption.addEventListener("click", () => copyText(label.textContent ?? ""));
  background.setAttribute("height", String(CAPTION_HEIGHT));
  label.setAttribute("y", String(CAPTION_HEIGHT / 2));
  label.setAttribute("lengthAdjust", "spacingAndGlyphs");
  return captionLayer.appendChild(caption);
}

/**
 * @param {SVGElement} caption
 * @param {Line} line
 */
function updateCaption(caption, { quad, text = "", direction = "ltr" }) {
  const [background, label] = caption.children;
  const width =
    (CAPTION_HEIGHT * computeDistance(quad[0], quad[1])) / (computeDistance(quad[0], quad[3]) || 1);
  if (label.textContent !== text) {
    label.textContent = text;
    label.setAttribute("direction", direction);
    label.setAttribute("x", String(width / 2));
    label.setAttribute("textLength", String(Math.max(width - CAPTION_HEIGHT / 5, 1)));
    background.setAttribute("width", String(width));
  }
  const layoutWidth = Number(background.getAttribute("width"));
  caption.setAttribute(
    "transform",
    String(computeQuadTransform(quad, layoutWidth, CAPTION_HEIGHT)),
  );
  return caption;
}
