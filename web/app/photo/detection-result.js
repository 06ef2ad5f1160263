/** The result of one detection on a photo, with the text recognized in its lines since. */

/** @import { Detector, Line, Result } from "../../glyphspot.js" */
/** @typedef {Map<number, number>} ScoreThresholds the minimum line score, by sensitivity */

/** Detection runs at the slider's maximum, so moving the slider only filters the lines. */
export const MAX_SENSITIVITY = 0.95;

/**
 * Queries the pipeline's own score threshold for each of `sensitivities`.
 * @param {Detector} detector
 * @param {number[]} sensitivities
 * @returns {Promise<ScoreThresholds>}
 */
export async function loadScoreThresholds(detector, sensitivities) {
  const minScores = await detector.getScoreThresholds(sensitivities);
  return new Map(sensitivities.map((sensitivity, index) => [sensitivity, minScores[index]]));
}

export class DetectionResult {
  /** @type {unknown} the error of the last recognition, if it failed */
  recognitionError;
  /** Whether the next recognition should retry the lines that have an `unread` reason. */
  isRetryRequested = false;
  #result;
  /** @type {Map<number, Result>} by sensitivity. Memoized work is keyed by these objects */
  #filteredResults = new Map();
  #scoreThresholds;

  /**
   * @param {Result} result detected at MAX_SENSITIVITY
   * @param {number} durationMs
   * @param {ScoreThresholds} scoreThresholds for every sensitivity that will be passed to a method
   */
  constructor(result, durationMs, scoreThresholds) {
    this.#result = result;
    this.durationMs = durationMs;
    this.#scoreThresholds = scoreThresholds;
  }

  get allLines() {
    return this.#result.lines;
  }

  /**
   * Returns the result that detection at `sensitivity` would give. Recognized lines come first.
   * @param {number} sensitivity
   * @returns {Result}
   */
  filterBySensitivity(sensitivity) {
    const result = this.#filteredResults.get(sensitivity) ?? {
      ...this.#result,
      lines: this.allLines.filter(this.#createLineFilter(sensitivity)),
      suspects: undefined,
    };
    this.#filteredResults.set(sensitivity, result);
    return result;
  }

  /** @param {number} sensitivity */
  isRecognized(sensitivity) {
    return this.filterBySensitivity(sensitivity).lines.every(({ text }) => text !== undefined);
  }

  /** @param {number} sensitivity */
  needsRecognition(sensitivity) {
    return !this.recognitionError && (this.isRetryRequested || !this.isRecognized(sensitivity));
  }

  requestRetry() {
    this.recognitionError = undefined;
    this.isRetryRequested = this.allLines.some(({ unread }) => unread);
  }

  /**
   * @param {Line[]} recognizedLines replace all the lines that pass at `sensitivity`
   * @param {number} sensitivity
   */
  setRecognizedLines(recognizedLines, sensitivity) {
    const passesThreshold = this.#createLineFilter(sensitivity);
    const lowScoreLines = this.allLines.filter((line) => !passesThreshold(line));
    this.#result = { ...this.#result, lines: [...recognizedLines, ...lowScoreLines] };
    this.#filteredResults.clear();
    this.isRetryRequested = false;
  }

  /**
   * @param {number} sensitivity
   * @returns {(line: Line) => boolean}
   */
  #createLineFilter(sensitivity) {
    const minScore = this.#scoreThresholds.get(sensitivity);
    if (minScore === undefined) {
      throw new RangeError(`scoreThresholds has no entry for sensitivity ${sensitivity}.`);
    }
    return ({ score }) => score >= minScore;
  }
}
