/** A transparent, selectable text layer aligned with the photo's straight and curved lines. */

import { copyText } from "../clipboard.js";
import { createElement, getContext2d } from "../dom.js";
import { computeDistance, computeQuadTransform, splitIntoSegments } from "../shapes.js";
import { onAbort } from "../signals.js";
import { viewer } from "./viewer.js";

/** @import { Quad, Shape } from "../shapes.js" */

/** Text is laid out at this size, then transformed onto its quad. */
const FONT_SIZE_PX = 32;
const FONT = `${FONT_SIZE_PX}px/1 sans-serif`;

const measureContext = Object.assign(getContext2d(createElement("canvas")), { font: FONT });

/**
 * @param {import("../../glyphspot.js").Line[]} lines
 * @param {AbortSignal} signal
 */
export function showTextLayer(lines, signal) {
  const elements = lines.flatMap(({ text, direction = "ltr", ...shape }) => {
    if (!text) return [];
    const lineElements = createLineElements({ ...shape, text, direction });
    for (const element of lineElements) {
      element.addEventListener("click", () => getSelection()?.isCollapsed && copyText(text));
    }
    // Without the <br>, a multi-line selection would be copied as one line.
    return [...lineElements, createElement("br")];
  });
  viewer.textLayer.replaceChildren(...elements);
  onAbort(signal, () => viewer.textLayer.replaceChildren());
}

/**
 * Returns one element per straight segment of `line`, in logical order.
 * @param {Shape & { text: string, direction: string }} line
 */
function createLineElements(line) {
  const { text, direction } = line;
  const segments = splitIntoSegments(line);
  if (direction === "rtl") segments.reverse();
  const lengths = segments.map(([start, end]) => computeDistance(start, end));
  return splitTextByWidth(text, lengths).map((substring, index) =>
    createSegmentElement(substring, segments[index], direction),
  );
}

/**
 * Splits `text` at grapheme boundaries into substrings with widths proportional to `lengths`.
 * @param {string} text
 * @param {number[]} lengths
 */
function splitTextByWidth(text, lengths) {
  const scale = lengths.reduce((sum, length) => sum + length) / measureWidth(text);
  const substrings = lengths.map(() => "");
  let [index, segmentEnd, offset] = [0, lengths[0], 0];
  for (const { segment: grapheme } of new Intl.Segmenter().segment(text)) {
    const width = scale * measureWidth(grapheme);
    while (offset + width / 2 > segmentEnd && index < lengths.length - 1) {
      segmentEnd += lengths[++index];
    }
    substrings[index] += grapheme;
    offset += width;
  }
  return substrings;
}

/**
 * @param {string} text
 * @param {Quad} quad
 * @param {string} direction
 */
function createSegmentElement(text, quad, direction) {
  const element = createElement("div", { dir: direction }, text);
  element.style.font = FONT;
  element.style.transform = String(computeQuadTransform(quad, measureWidth(text), FONT_SIZE_PX));
  return element;
}

/** @param {string} text */
function measureWidth(text) {
  return measureContext.measureText(text).width || 1;
}
