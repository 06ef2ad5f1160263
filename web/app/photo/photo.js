/** One image, or one page of a multi-page file, with its detection and recognition state. */

import { countPages, decodePicture } from "../../glyphspot.js";
import { detectorLoader } from "../detector-loader.js";
import { runWithDetector } from "../detector-pool.js";
import { createElement, getContext2d } from "../dom.js";
import { LatestTaskController } from "../signals.js";
import { DetectionResult, MAX_SENSITIVITY } from "./detection-result.js";
import { getSliderThresholds } from "./sensitivity.js";

/** @import { CallOptions, DetectOptions, Format, Line, Options, Result } from "../../glyphspot.js" */

const THUMBNAIL_SIZE_PX = 104;

/**
 * Dispatches "change" when detection ends or is reset, "progress" during recognition, and
 * "recognitionend" when recognition succeeds or fails.
 */
export class Photo extends EventTarget {
  thumbnail = createElement("canvas", { width: THUMBNAIL_SIZE_PX, height: THUMBNAIL_SIZE_PX });
  /** @type {import("../shapes.js").Rectangle | undefined} the region of interest for detection */
  rectangle;
  /** @type {DetectionResult | undefined} for the current settings and `rectangle` */
  detection;
  /** @type {unknown} the error of the last detection, if it failed */
  detectionError;
  /** @type {string | undefined} the color on which a transparent image is searched and saved */
  background;
  recognitionProgress = { stage: "reading", fraction: 0 };
  /** @type {Set<"detection" | "edits" | "capture">} what closing the photo would discard */
  unsavedData = new Set();

  #detectionController = new LatestTaskController();
  #recognitionController = new LatestTaskController();
  /** @type {Map<string, DetectionResult>} by options, so that reverting them restores the text */
  #detectionCache = new Map();
  /** @type {Promise<ImageBitmap> | undefined} */
  #bitmap;
  #bitmapRefCount = 0;
  /** @type {Map<string, Line>} by quad, from the recognition of every detection of this photo */
  #recognizedLines = new Map();
  /** @type {Promise<unknown>} */
  #recognitionQueue = Promise.resolve();

  /**
   * @param {import("./unique-names.js").FileNames &
   *   { file: File, isCapture?: boolean, page?: number, pageCount?: number }} source
   */
  constructor({ file, name, stem, isCapture, page = 1, pageCount }) {
    super();
    this.file = file;
    this.name = name;
    this.stem = stem;
    this.page = page;
    /** The number of pages in `file`. Undefined until the first detection counts them. */
    this.pageCount = pageCount;
    if (isCapture) this.unsavedData.add("capture");
  }

  get title() {
    return this.#pageFields ? `Page ${this.page} of ${this.pageCount} in ${this.name}` : this.name;
  }

  get needsDetection() {
    return !this.detection && !this.detectionError;
  }

  /** The `page` and `pages` fields of a result. Undefined for a single-page file. */
  get #pageFields() {
    const { page, pageCount = 1 } = this;
    return pageCount > 1 ? { page, pages: pageCount } : undefined;
  }

  /**
   * Runs `job` with the decoded bitmap. It is reference-counted, so a batch retains few at a time.
   * @template T
   * @param {(bitmap: ImageBitmap) => Promise<T>} job
   */
  async runWithBitmap(job) {
    const pendingBitmap = (this.#bitmap ??= decodePicture(this.file, { page: this.page }));
    this.#bitmapRefCount += 1;
    /** @type {ImageBitmap | undefined} */
    let bitmap;
    try {
      bitmap = await pendingBitmap;
      return await job(bitmap);
    } finally {
      this.#bitmapRefCount -= 1;
      if (this.#bitmapRefCount === 0) {
        this.#bitmap = undefined;
        bitmap?.close();
      }
    }
  }

  /**
   * Runs detection without changing `this.detection`.
   * @param {DetectOptions} options
   * @returns {Promise<Result>}
   */
  detectText(options) {
    return this.runWithBitmap(async (bitmap) => {
      const result = await runWithDetector((detector) => detector.detect(bitmap, options));
      this.background ??= result.background;
      return { ...result, ...this.#pageFields };
    });
  }

  /**
   * Recognizes `result` without changing `this.detection`. Calls run one at a time, so that a line
   * that both the text and the redaction need is recognized once.
   * @param {Result} result
   * @param {CallOptions} [options]
   */
  recognizeLines(result, options) {
    const recognition = this.#recognitionQueue.then(() =>
      this.runWithBitmap(async (bitmap) => {
        const reuse = { lines: [...this.#recognizedLines.values()] };
        const recognized = await runWithDetector((detector) =>
          detector.read(bitmap, result, { ...options, reuse }),
        );
        for (const line of recognized.lines) this.#recognizedLines.set(String(line.quad), line);
        return recognized;
      }),
    );
    this.#recognitionQueue = recognition.catch(() => {});
    return recognition;
  }

  /** @param {Format} format the format in which the photo was saved */
  markSaved(format) {
    this.unsavedData.delete("detection");
    if (format === "hidden") this.unsavedData.delete("edits");
    if (["hidden", "boxes", "pdf"].includes(format)) this.unsavedData.delete("capture");
  }

  /**
   * Sets `detection` or `detectionError`, from the cache where possible.
   * @param {Options} settings
   */
  async updateDetection(settings) {
    const signal = this.#detectionController.startTask();
    const options = { ...settings, rectangle: this.rectangle, sensitivity: MAX_SENSITIVITY };
    const cacheKey = JSON.stringify(options);
    try {
      this.pageCount ??= await countPages(this.file);
      const detection =
        this.#detectionCache.get(cacheKey) ??
        (await this.#runTimedDetection({ ...options, signal }));
      signal.throwIfAborted();
      this.#detectionCache.set(cacheKey, detection);
      this.detection = detection;
    } catch (error) {
      if (signal.aborted) return;
      this.detectionError = error;
    }
    this.dispatchEvent(new Event("change"));
  }

  /** @param {number} sensitivity */
  needsRecognition(sensitivity) {
    return this.detection?.needsRecognition(sensitivity) ?? false;
  }

  /**
   * Returns undefined until every line that passes at `sensitivity` has text.
   * @param {number} sensitivity
   */
  getRecognizedResult(sensitivity) {
    const { detection } = this;
    return detection?.isRecognized(sensitivity)
      ? detection.filterBySensitivity(sensitivity)
      : undefined;
  }

  /**
   * Recognizes the lines that pass at `sensitivity`. Existing text remains until that completes.
   * @param {number} sensitivity
   */
  async recognizeText(sensitivity) {
    const detection = /** @type {DetectionResult} */ (this.detection);
    const signal = this.#recognitionController.startTask();
    /** @type {DetectOptions["onProgress"]} */
    const onProgress = (progress) => {
      this.recognitionProgress = progress;
      this.dispatchEvent(new Event("progress"));
    };
    try {
      const result = detection.filterBySensitivity(sensitivity);
      const { lines } = await this.recognizeLines(result, { signal, onProgress });
      detection.setRecognizedLines(lines, sensitivity);
    } catch (error) {
      if (signal.aborted) return;
      detection.recognitionError = error;
    }
    this.dispatchEvent(new Event("recognitionend"));
  }

  /** Aborts running tasks, and clears the state that depends on the settings or on `rectangle`. */
  resetDetection() {
    this.abortTasks();
    this.detection = this.detectionError = undefined;
    this.dispatchEvent(new Event("change"));
  }

  abortTasks() {
    this.#detectionController.abortTask();
    this.#recognitionController.abortTask();
  }

  /** @param {DetectOptions} options */
  #runTimedDetection(options) {
    return this.runWithBitmap(async (bitmap) => {
      drawThumbnail(this.thumbnail, bitmap);
      const scoreThresholds = await getSliderThresholds(await detectorLoader.getDetector());
      const startTime = performance.now();
      const result = await this.detectText(options);
      this.unsavedData.add("detection");
      return new DetectionResult(result, performance.now() - startTime, scoreThresholds);
    });
  }
}

/**
 * Draws a square center crop of `bitmap`.
 * @param {HTMLCanvasElement} canvas
 * @param {ImageBitmap} bitmap
 */
function drawThumbnail(canvas, bitmap) {
  const cropSize = Math.min(bitmap.width, bitmap.height);
  const [x, y] = [(bitmap.width - cropSize) / 2, (bitmap.height - cropSize) / 2];
  getContext2d(canvas).drawImage(
    bitmap,
    x,
    y,
    cropSize,
    cropSize,
    0,
    0,
    canvas.width,
    canvas.height,
  );
}
