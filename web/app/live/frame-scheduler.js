/** Signals when a video presents an unprocessed frame. Frames presented during processing drop. */

import { onAbort } from "../signals.js";

/** After these events a frame is readable, although its callback ran earlier or never runs. */
const FRAME_READY_EVENTS = ["loadeddata", "canplay", "seeked", "resize"];

export class FrameScheduler {
  /** @type {number | undefined} the current frame's timestamp in seconds, while it is known */
  #mediaTime;
  #hasNewFrame = false;
  #notifyWaiter = () => {};
  #video;
  #signal;

  /**
   * @param {HTMLVideoElement} video
   * @param {AbortSignal} signal
   */
  constructor(video, signal) {
    this.#video = video;
    this.#signal = signal;

    /** @type {VideoFrameRequestCallback} */
    const onFrame = (_, { mediaTime }) => {
      this.#mediaTime = mediaTime;
      callbackId = video.requestVideoFrameCallback(onFrame);
      this.invalidateFrame();
    };
    let callbackId = video.requestVideoFrameCallback(onFrame);
    onAbort(signal, () => {
      video.cancelVideoFrameCallback(callbackId);
      this.#notifyWaiter();
    });

    // During a seek, and in a hidden tab, the frame can change without a frame callback.
    const clearMediaTime = () => (this.#mediaTime = undefined);
    video.addEventListener("seeking", clearMediaTime, { signal });
    document.addEventListener("visibilitychange", clearMediaTime, { signal });

    // A paused file is processed again as a still image. A paused camera has no readable frame.
    for (const type of video.srcObject ? FRAME_READY_EVENTS : [...FRAME_READY_EVENTS, "pause"]) {
      video.addEventListener(type, () => this.invalidateFrame(), { signal });
    }
  }

  /** Marks the current frame as unprocessed. */
  invalidateFrame() {
    this.#hasNewFrame = true;
    this.#notifyWaiter();
  }

  /**
   * Resolves when an unprocessed frame is readable, to its timestamp in seconds if that is known.
   * Rejects once the signal aborts.
   */
  async waitForFrame() {
    do {
      while (!this.#isFrameReady())
        await new Promise((resolve) => (this.#notifyWaiter = () => resolve(undefined)));
      // Frame callbacks run just before animation frames. Only then is `#mediaTime` current.
      if (!this.#video.srcObject) await new Promise(requestAnimationFrame);
    } while (!this.#isFrameReady());
    this.#hasNewFrame = false;
    return this.#mediaTime;
  }

  #isFrameReady() {
    this.#signal.throwIfAborted();
    const { readyState, seeking } = this.#video;
    return this.#hasNewFrame && !seeking && readyState >= HTMLMediaElement.HAVE_CURRENT_DATA;
  }
}
