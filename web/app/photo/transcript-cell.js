/** One copyable unit of the transcript: a paragraph, list item, table cell or block of code. */

import { copyText } from "../clipboard.js";
import { createElement } from "../dom.js";
import { guessLanguage } from "./languages.js";
import { viewer } from "./viewer.js";

/** @import { Line, SearchMatch } from "../../glyphspot.js" */
/** @typedef {{ start: number, end: number }} TextRange */

const LOW_CONFIDENCE_THRESHOLD = 0.6;

/** @param {Line} line */
export const hasLowConfidence = ({ confidence = 0, unread }) =>
  !unread && confidence < LOW_CONFIDENCE_THRESHOLD;

export class TranscriptCell {
  #text;
  /** @type {Map<number, TextRange>} where each line's text is in `#text`, by line index */
  #lineRanges = new Map();
  /** @type {TextRange[]} */
  #lowConfidenceRanges = [];
  /** @type {(TextRange & { isCurrent: boolean })[]} in order */
  #matchRanges = [];

  /**
   * @param {{ text: string, lines: number[] }} cell
   * @param {Line[]} lines all the lines of the page
   */
  constructor({ text, lines: lineIndices }, lines) {
    this.#text = text;
    this.lineIndices = lineIndices;
    let offset = 0;
    for (const index of lineIndices) {
      const lineText = (lines[index].text ?? "").replace(/-$/, ""); // Unwrapping may drop it.
      const range = this.#findSubstring(lineText, offset) ?? { start: offset, end: text.length };
      if (range.end < text.length) offset = range.end;
      this.#lineRanges.set(index, range);
      if (hasLowConfidence(lines[index])) this.#lowConfidenceRanges.push(range);
    }
    this.element = createCopyableElement(text, lines[lineIndices[0]]);
    this.renderText();
  }

  /**
   * Marks the next occurrence of the match's text. Returns whether there is one.
   * @param {SearchMatch} match
   * @param {boolean} isCurrent
   */
  markMatchText(match, isCurrent) {
    const lineStart = this.#lineRanges.get(match.lines[0])?.start ?? 0;
    const previousEnd = this.#matchRanges.at(-1)?.end ?? 0;
    const range = this.#findSubstring(match.text, Math.max(lineStart, previousEnd));
    if (range) this.#matchRanges.push({ ...range, isCurrent });
    return Boolean(range);
  }

  /**
   * Marks the match's whole lines, for a match that spans a hyphenation or several cells.
   * @param {SearchMatch} match
   * @param {boolean} isCurrent
   */
  markMatchLines(match, isCurrent) {
    const ranges = match.lines.flatMap((index) => this.#lineRanges.get(index) ?? []);
    this.#matchRanges.push(...ranges.map((range) => ({ ...range, isCurrent })));
  }

  clearMatches() {
    this.#matchRanges = [];
  }

  /**
   * @param {string} substring
   * @param {number} offset
   */
  #findSubstring(substring, offset) {
    const start = this.#text.indexOf(substring, offset);
    return start < 0 ? undefined : { start, end: start + substring.length };
  }

  /** Applies the marks made since `clearMatches`. */
  renderText() {
    const ranges = [...this.#lowConfidenceRanges, ...this.#matchRanges];
    const offsets = [...new Set([0, ...ranges.flatMap(({ start, end }) => [start, end])])];
    offsets.sort((a, b) => a - b);
    const nodes = offsets.map((offset, index) => {
      const text = this.#text.slice(offset, offsets[index + 1]);
      /** @param {TextRange} range */
      const containsOffset = ({ start, end }) => start <= offset && offset < end;
      const matches = this.#matchRanges.filter(containsOffset);
      const className = matches.some(({ isCurrent }) => isCurrent) ? "current" : "";
      if (matches.length > 0) return createElement("mark", { className }, text);
      const isLowConfidence = this.#lowConfidenceRanges.some(containsOffset);
      return isLowConfidence ? createElement("i", { className: "low-confidence" }, text) : text;
    });
    this.element.replaceChildren(...nodes);
  }
}

/**
 * Uses a <span>, because Firefox does not allow text selection inside a <button>.
 * @param {string} text
 * @param {Line} line its first line
 */
function createCopyableElement(text, line) {
  const properties = { dir: line.direction, lang: guessLanguage({ ...line, text }) };
  const element = createElement("span", { role: "button", tabIndex: 0, ...properties });
  function handleActivation() {
    viewer.centerOnShape(line);
    copyText(text);
  }
  element.addEventListener("click", () => getSelection()?.isCollapsed && handleActivation());
  element.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    handleActivation();
  });
  return element;
}
