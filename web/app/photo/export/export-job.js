/** Exports photos to one downloadable file. A second run redoes only the outputs that changed. */

import { zipFiles } from "../../../glyphspot.js";
import { detectorLoader } from "../../detector-loader.js";
import { getErrorMessage, showToast } from "../../messages.js";
import { getRedactedResult } from "../redaction/matches.js";
import { getSensitivity } from "../sensitivity.js";
import { describeUnreadLines } from "../unread-lines.js";
import {
  BOX_FORMATS,
  groupByOutput,
  isDocumentOutput,
  REDACTION_FORMATS,
  TEXT_FORMATS,
} from "./formats.js";

/** @import { Format, Result } from "../../../glyphspot.js" */
/** @import { SkippedFile } from "../../directory-entries.js" */
/** @import { Photo } from "../photo.js" */

/**
 * @typedef {{ pages: Photo[], results: Result[], files: File[] }} Output
 *
 * @typedef {object} ExportReport
 * @property {File} [file] one output, or a ZIP archive of several
 * @property {Photo[]} exportedPhotos
 * @property {{ name: string, error: unknown }[]} failures the inputs that have no output
 * @property {SkippedFile[]} warnings the photos whose output lacks some text
 */

/** The input has nothing that the format could hold. */
export class EmptyExportError extends Error {}

export class ExportJob {
  #format;
  #isRedacted;
  /** @type {Map<Photo, { signature: string, files: File[] }>} by an output's first page */
  #cachedFiles = new Map();

  /**
   * @param {Format} format
   * @param {boolean} isRedacted whether the output omits what the redaction review covers
   */
  constructor(format, isRedacted) {
    this.#format = format;
    this.#isRedacted = isRedacted;
  }

  /**
   * @param {Photo[]} photos
   * @returns {Promise<ExportReport>}
   */
  async exportPhotos(photos) {
    const groups = groupByOutput(this.#format, photos);
    const { collectionFormats } = await detectorLoader.getDetector();
    const isCollection = groups.length > 1 && collectionFormats.includes(this.#format);
    /** @type {Output[]} */
    const outputs = [];
    const failures = [];
    for (const [index, pages] of groups.entries()) {
      if (groups.length > 1) showToast(`Exporting ${index + 1} of ${groups.length}…`);
      try {
        outputs.push(await this.#exportOutput(pages, isCollection, groups.length > 1));
      } catch (error) {
        failures.push({ name: pages.length > 1 ? pages[0].name : pages[0].title, error });
      }
    }
    const stem = groups.length === 1 ? photos[0].stem : "glyphspot";
    return {
      file: outputs.length > 0 ? await this.#packOutputs(outputs, isCollection, stem) : undefined,
      exportedPhotos: outputs.flatMap(({ pages }) => pages),
      failures,
      warnings: outputs.flatMap((output) => this.#listWarnings(output)),
    };
  }

  /**
   * @param {Photo[]} pages
   * @param {boolean} isCollection
   * @param {boolean} isBatch
   * @returns {Promise<Output>}
   */
  async #exportOutput(pages, isCollection, isBatch) {
    const results = [];
    for (const photo of pages) results.push(await this.#getResult(photo));
    const needsText = TEXT_FORMATS.includes(this.#format);
    if (needsText && !results.some(({ lines }) => lines.some(({ text }) => text))) {
      const unreadDescription = describeUnreadLines(results.flatMap(({ lines }) => lines));
      throw new EmptyExportError(unreadDescription || "No text was found.");
    }
    // In a batch of labels, an image without lines is a negative example.
    const allowsEmpty = isBatch && !needsText;
    if (isCollection && allowsEmpty) return { pages, results, files: [] };
    const files = await this.#exportFiles(pages, results);
    if (!allowsEmpty && files.every(({ size }) => size === 0)) {
      throw new EmptyExportError(this.#describeEmptyOutput());
    }
    return { pages, results, files };
  }

  /**
   * @param {Photo} photo
   * @returns {Promise<Result>}
   */
  async #getResult(photo) {
    if (REDACTION_FORMATS.includes(this.#format)) return getRedactedResult(photo);
    const sensitivity = getSensitivity();
    const { detection, detectionError } = photo;
    if (!detection) throw detectionError;
    if (TEXT_FORMATS.includes(this.#format) && !detection.isRecognized(sensitivity)) {
      throw detection.recognitionError;
    }
    const result = detection.filterBySensitivity(sensitivity);
    if (!this.#isRedacted) return result;
    const { covers, cover_kinds } = await getRedactedResult(photo);
    return covers.length > 0 ? { ...result, covers, cover_kinds } : result;
  }

  /**
   * @param {Photo[]} pages
   * @param {Result[]} results
   */
  async #exportFiles([firstPage], results) {
    const signature = JSON.stringify(results);
    const cached = this.#cachedFiles.get(firstPage);
    if (cached?.signature === signature) return cached.files;
    const { file, name, stem } = firstPage;
    const detector = await detectorLoader.getDetector();
    /** @param {File | ImageBitmap} source */
    const exportFrom = (source) => detector.export(this.#format, source, results, name, { stem });
    const files = await (isDocumentOutput(this.#format, firstPage)
      ? exportFrom(file)
      : firstPage.runWithBitmap(exportFrom));
    this.#cachedFiles.set(firstPage, { signature, files });
    return files;
  }

  /**
   * @param {Output[]} outputs
   * @param {boolean} isCollection
   * @param {string} stem
   */
  async #packOutputs(outputs, isCollection, stem) {
    if (isCollection) {
      const namedResults = outputs.flatMap(({ pages: [{ name }], results }) =>
        results.map((result) => ({ name, result })),
      );
      const detector = await detectorLoader.getDetector();
      return detector.exportCollection(this.#format, namedResults, stem);
    }
    const files = outputs.flatMap((output) => output.files);
    return files.length > 1 ? zipFiles(files, `${stem}.${this.#format}.zip`) : files.at(0);
  }

  #describeEmptyOutput() {
    const noun = this.#format === "csv" ? "table" : "text";
    return `No ${noun} was found${this.#isRedacted ? " outside what is hidden" : ""}.`;
  }

  /** @param {Output} output */
  #listWarnings({ pages, results }) {
    if ([...REDACTION_FORMATS, ...BOX_FORMATS].includes(this.#format)) return [];
    return results.flatMap(({ lines }, index) => {
      const { title, detection } = pages[index];
      const reason = lines.some(({ text }) => text === undefined)
        ? `The text could not be read. ${getErrorMessage(detection?.recognitionError)}`
        : describeUnreadLines(lines);
      return reason ? { name: title, reason } : [];
    });
  }
}
