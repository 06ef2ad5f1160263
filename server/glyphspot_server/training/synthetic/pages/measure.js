/* global document, getComputedStyle, NodeFilter */

/** @typedef {{ text: string, bounds: number[] }} Word the glyphs' left, top, right and bottom */
/** @typedef {{ vertical: boolean, baseline: number, words: Word[], atWordBoundary: boolean }} Line */

/** Measures the page's text lines and words in CSS pixels, skipping distractors. */
export function measureLines() {
  const context = document.createElement("canvas").getContext("2d");
  const range = document.createRange();
  /** @type {Line[]} */
  const lines = [];
  /** @type {Map<Element, Line>} each block's last line */
  const lastLineByBlock = new Map();

  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  for (let node; (node = walker.nextNode());) {
    const block = findBlockAncestor(node.parentElement);
    const style = getComputedStyle(node.parentElement);
    const distractor = node.parentElement.closest(".distractor");
    context.font = `${style.fontStyle} ${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
    for (const { 0: text, index } of node.data.matchAll(/\s+|\S+/g)) {
      if (distractor || !text.trim()) {
        if (lastLineByBlock.has(block)) lastLineByBlock.get(block).atWordBoundary = true;
        continue;
      }
      for (const [fragment, rectangle] of splitAtLineBreaks(range, node, text, index)) {
        const { vertical, baseline, bounds } = measureGlyphBounds(
          context,
          style,
          fragment,
          rectangle,
        );
        let line = lastLineByBlock.get(block);
        if (!line || Math.abs(line.baseline - baseline) > 0.6 * parseFloat(style.fontSize)) {
          lines.push((line = { vertical, baseline, words: [], atWordBoundary: true }));
          lastLineByBlock.set(block, line);
        }
        if (line.atWordBoundary) line.words.push({ text: "", bounds });
        const word = line.words.at(-1);
        word.text += fragment;
        word.bounds = word.bounds.map((side, i) => (i < 2 ? Math.min : Math.max)(side, bounds[i]));
        line.atWordBoundary = node.parentElement.matches(".box");
      }
    }
  }
  return lines;
}

/** @param {Element} element */
function findBlockAncestor(element) {
  const isInline = /^(inline|inline-block|ruby)$/.test(getComputedStyle(element).display);
  return isInline ? findBlockAncestor(element.parentElement) : element;
}

/**
 * Returns the text with its rectangle, or one pair for each character if the text wraps.
 * @param {Range} range
 * @param {Text} node
 * @param {string} text
 * @param {number} start
 * @returns {[string, DOMRect][]}
 */
function splitAtLineBreaks(range, node, text, start) {
  range.setStart(node, start);
  range.setEnd(node, start + text.length);
  const rectangles = [...range.getClientRects()];
  if (rectangles.length < 2 || text.length < 2) return rectangles.slice(-1).map((r) => [text, r]);
  return text.split("").flatMap((letter, i) => splitAtLineBreaks(range, node, letter, start + i));
}

/**
 * Measures the glyphs' tight bounds, and the `baseline` that the words of one line share.
 * @param {CanvasRenderingContext2D} context
 * @param {CSSStyleDeclaration} style
 * @param {string} text
 * @param {DOMRect} rectangle
 */
function measureGlyphBounds(context, style, text, { left, top, right, bottom }) {
  if (style.writingMode.startsWith("vertical")) {
    const [baseline, halfWidth] = [(left + right) / 2, 0.47 * parseFloat(style.fontSize)];
    return {
      vertical: true,
      baseline,
      bounds: [baseline - halfWidth, top, baseline + halfWidth, bottom],
    };
  }
  const metrics = context.measureText(
    style.textTransform === "uppercase" ? text.toUpperCase() : text,
  );
  const baseline = top + metrics.fontBoundingBoxAscent;
  const bounds = [
    left - metrics.actualBoundingBoxLeft,
    baseline - metrics.actualBoundingBoxAscent,
    right - metrics.width + metrics.actualBoundingBoxRight - (parseFloat(style.letterSpacing) || 0),
    baseline + metrics.actualBoundingBoxDescent,
  ];
  return { vertical: false, baseline, bounds };
}
