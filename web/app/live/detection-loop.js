/** Runs detection on the frames of a camera stream or video file, and draws boxes and captions. */

import { detectorLoader, LOADING_MESSAGE } from "../detector-loader.js";
import { getElement } from "../dom.js";
import { clearNotice, formatCount, getErrorMessage, setStatus, showError } from "../messages.js";
import { settings } from "../settings.js";
import { drawBoxes } from "../shapes.js";
import { LatestTaskController, onAbort } from "../signals.js";
import { AdaptiveResolution } from "./adaptive-resolution.js";
import { showCaptions } from "./captions.js";
import { drawCurrentFrame } from "./capture.js";

/** @import { Detector, Result } from "../../glyphspot.js" */
/** @import { FrameScheduler } from "./frame-scheduler.js" */

/**
 * @typedef {object} FrameResult
 * @property {Result} result
 * @property {number | undefined} mediaTime the frame's timestamp in seconds, if known
 * @property {string} streamName the tracking stream within which the lines' ids are unique
 * @typedef {(frameResult: FrameResult) => void} FrameListener
 */

export const video = getElement("video", HTMLVideoElement);
const overlay = getElement("live-overlay", SVGSVGElement);
const boxLayer = getElement("live-boxes", SVGGElement);
const messageBubble = getElement("live-message");

let streamCount = 0;
/** Returns a new value for the `steady` option, which keys the detector's tracking state. */
export const createStreamName = () => `live ${++streamCount}`;

/**
 * @param {FrameScheduler} scheduler attached to `video`
 * @param {AbortSignal} parentSignal
 * @param {FrameListener} [onFrameResult]
 */
export function startLiveDetection(scheduler, parentSignal, onFrameResult) {
  const loopController = new LatestTaskController();
  settings.addEventListener("change", () => scheduler.invalidateFrame(), { signal: parentSignal });

  async function startLoop() {
    const signal = loopController.startTask(parentSignal);
    scheduler.invalidateFrame();
    try {
      await runDetectionLoop(scheduler, signal, onFrameResult);
    } catch (error) {
      if (signal.aborted) return;
      const errorStateSignal = loopController.startTask(parentSignal);
      setStatus("The detector stopped");
      showError("The detector stopped", error, startLoop);
      // The settings may have caused the error.
      settings.addEventListener("change", restartLoop, { signal: errorStateSignal });
    }
  }

  function restartLoop() {
    clearNotice();
    startLoop();
  }

  startLoop();
}

/**
 * @param {FrameScheduler} scheduler
 * @param {AbortSignal} signal
 * @param {FrameListener} [onFrameResult]
 */
async function runDetectionLoop(scheduler, signal, onFrameResult) {
  setStatus(detectorLoader.isReady ? "Looking for text…" : LOADING_MESSAGE);
  const detector = await detectorLoader.getDetector();
  const resolution = new AdaptiveResolution();
  const frameController = new LatestTaskController();
  let activeStreamName = createStreamName();

  // A device rotation or a seek invalidates every track.
  function resetTracking() {
    frameController.abortTask();
    boxLayer.replaceChildren();
    showMessage("");
    showCaptions([]);
    detector.endStream(activeStreamName);
    activeStreamName = createStreamName();
  }
  video.addEventListener("resize", resetTracking, { signal });
  video.addEventListener("seeking", resetTracking, { signal });
  onAbort(signal, resetTracking);

  /** @param {number | undefined} mediaTime */
  async function processPlayingFrame(mediaTime) {
    const [startTime, streamName] = [performance.now(), activeStreamName];
    const streamOptions = { steady: streamName, gradual: true, max_side: resolution.maxSide };
    const options = { ...settings.options, ...streamOptions, read: "auto", signal };
    const result = await detector.detect(video, options);
    signal.throwIfAborted();
    resolution.recordDetection(startTime, performance.now());
    onFrameResult?.({ result, mediaTime, streamName });
    if (streamName !== activeStreamName) return;
    renderResult(result, `${Math.round(resolution.frameRate)} fps`);
  }

  /**
   * Processes the frame as a still image. Recognition may wait for a download, so it runs in the
   * background on a copy of the frame, until `frameSignal` aborts.
   * @param {number | undefined} mediaTime
   * @param {AbortSignal} frameSignal
   */
  async function processPausedFrame(mediaTime, frameSignal) {
    const frame = drawCurrentFrame(video);
    const detected = await detector.detect(frame, { ...settings.options, signal });
    recognizeFrame(detector, frame, detected, frameSignal, (result, message) => {
      onFrameResult?.({ result, mediaTime, streamName: createStreamName() });
      renderResult(result, "paused", message);
    });
  }

  for (;;) {
    const mediaTime = await scheduler.waitForFrame();
    const frameSignal = frameController.startTask(signal);
    await (video.paused
      ? processPausedFrame(mediaTime, frameSignal)
      : processPlayingFrame(mediaTime));
  }
}

/**
 * Calls `onResult` with the recognized lines. While it waits for a download, and after a failure,
 * it calls it with `detected` and a message. It never calls it once `signal` has aborted.
 * @param {Detector} detector
 * @param {HTMLCanvasElement} frame
 * @param {Result} detected
 * @param {AbortSignal} signal
 * @param {(result: Result, message?: string) => void} onResult
 */
async function recognizeFrame(detector, frame, detected, signal, onResult) {
  let isLoading = false;
  /** @type {import("../../glyphspot.js").ReadOptions["onProgress"]} */
  const onProgress = ({ stage }) => {
    if (stage !== "loading" || isLoading || signal.aborted) return;
    isLoading = true;
    onResult(detected, "Loading the text reader…");
  };
  try {
    const result = await detector.read(frame, detected, { signal, onProgress });
    if (!signal.aborted) onResult(result);
  } catch (error) {
    if (!signal.aborted)
      onResult(detected, `The text could not be read. ${getErrorMessage(error)}`);
  }
}

/**
 * @param {Result} result
 * @param {string} frameRateLabel
 * @param {string} [message] why lines have no text
 */
function renderResult({ width, height, lines }, frameRateLabel, message = describeUnread(lines)) {
  overlay.setAttribute("viewBox", `0 0 ${width} ${height}`);
  for (const [index, box] of drawBoxes(boxLayer, lines).entries()) {
    if (lines[index].unread) box.classList.add("unread");
  }
  showCaptions(lines);
  showMessage(message);
  const parts = [formatCount(lines.length, "line"), frameRateLabel, settings.methodLabel];
  setStatus(parts.filter(Boolean).join(" · "), { announce: false });
}

/** @param {Result["lines"]} lines */
function describeUnread(lines) {
  const reason = lines.find(({ unread }) => unread)?.unread;
  return reason ? `Lines with a dashed outline could not be read: ${reason}` : "";
}

/** @param {string} message */
function showMessage(message) {
  if (messageBubble.textContent !== message) messageBubble.textContent = message;
}
