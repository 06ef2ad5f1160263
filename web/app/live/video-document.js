/** An open video file: its log, and the scan of all its frames, which outlives the screen. */

import { GlyphspotError } from "../../glyphspot.js";
import { detectorLoader } from "../detector-loader.js";
import { settings } from "../settings.js";
import { LatestTaskController } from "../signals.js";
import { createStreamName } from "./detection-loop.js";
import { VideoLog } from "./video-log.js";

/** Cue times are accurate to one interval. */
const SCANNED_FRAMES_PER_SECOND = 10;
/** Text in a larger video is still legible at this size, and is detected several times faster. */
const SCAN_MAX_SIDE = 1920;

/** Dispatches "change". */
export class VideoDocument extends EventTarget {
  /** @type {Blob} `file`, or its remuxed copy */
  playableFile;
  /** Whether `log` has the whole video, rather than the frames that were watched. */
  isScanned = false;
  /** @type {number | undefined} from 0 to 1 while a scan runs */
  scanProgress;
  /** @type {unknown} why the last scan failed, until the screen has shown it */
  scanError;
  /** @type {string | undefined} why some lines of the last scan have no text */
  unreadReason;
  #scanController = new LatestTaskController();

  /** @param {File} file */
  constructor(file) {
    super();
    this.file = this.playableFile = file;
    this.log = new VideoLog(file.name);
  }

  get hasUnsavedData() {
    return this.log.hasUnsavedFrames || this.scanProgress !== undefined;
  }

  /** @param {import("./detection-loop.js").FrameResult} frameResult */
  addWatchedFrame(frameResult) {
    if (this.isScanned) return;
    const wasEmpty = this.log.isEmpty;
    this.log.addFrame(frameResult);
    if (wasEmpty) this.dispatchEvent(new Event("change"));
  }

  /**
   * Resolves to whether the file was an MPEG transport stream, and is now playable.
   * @param {(fraction: number) => void} onProgress
   * @param {AbortSignal} signal
   */
  async remuxFile(onProgress, signal) {
    if (this.playableFile !== this.file) return false;
    try {
      const { remuxTransportStream } = await import("./video-file.js");
      this.playableFile = await remuxTransportStream(this.file, onProgress, signal);
      return true;
    } catch {
      return false;
    }
  }

  /** Replaces `log` only on success. */
  async startScan() {
    const signal = this.#scanController.startTask();
    this.#setScanProgress(0);
    try {
      Object.assign(this, await this.#scanFrames(signal), { isScanned: true });
    } catch (error) {
      if (signal.aborted) return;
      this.scanError = error instanceof GlyphspotError ? error : createDecodeError(error);
    }
    this.#setScanProgress(undefined);
  }

  cancelScan() {
    this.#scanController.abortTask();
    this.#setScanProgress(undefined);
  }

  /** @param {AbortSignal} signal */
  async #scanFrames(signal) {
    const { decodeFrames } = await import("./video-file.js");
    const detector = await detectorLoader.getDetector();
    const [log, streamName] = [new VideoLog(this.file.name), createStreamName()];
    const streamOptions = { read: "auto", steady: streamName, reuseText: true, signal };
    const options = { max_side: SCAN_MAX_SIDE, ...settings.options, ...streamOptions };
    let unreadReason;
    try {
      for await (const frame of decodeFrames(this.playableFile, SCANNED_FRAMES_PER_SECOND)) {
        const result = await detector.detect(frame.image, options);
        signal.throwIfAborted();
        log.addFrame({ result, mediaTime: frame.time, streamName }, frame.endTime);
        unreadReason ??= result.lines.find(({ unread }) => unread)?.unread;
        this.#setScanProgress(frame.progress);
      }
    } finally {
      detector.endStream(streamName);
    }
    signal.throwIfAborted();
    return { log, unreadReason };
  }

  /** @param {number | undefined} fraction */
  #setScanProgress(fraction) {
    this.scanProgress = fraction;
    this.dispatchEvent(new Event("change"));
  }
}

/** @param {unknown} cause */
function createDecodeError(cause) {
  const message = isSecureContext
    ? "The file is damaged, or this browser can decode it only by playing it. Convert it to MP4 " +
      "(H.264) or WebM, or play it and save the lines of the frames that you watch."
    : "Browsers decode video files only for pages on HTTPS or localhost. Play the video instead.";
  return new Error(message, { cause });
}
