/** Adapts live detection's `max_side` to a latency budget, and measures the frame rate. */

/** Values of `max_side`, in pixels. */
const MAX_SIDE_STEPS = [320, 400, 512, 640, 800, 960, 1280];
const INITIAL_STEP_INDEX = MAX_SIDE_STEPS.indexOf(800);
/** Leaves time for rendering within the 33 ms of a frame at 30 FPS. */
const LATENCY_BUDGET_MS = 30;
/** Each adjustment uses the median of this many latencies, so one outlier has no effect. */
const LATENCY_SAMPLE_COUNT = 7;
const FRAME_RATE_WINDOW_MS = 1000;

export class AdaptiveResolution {
  #stepIndex = INITIAL_STEP_INDEX;
  /** @type {number[]} */
  #latencies = [];
  /** @type {number[]} */
  #endTimes = [];

  get maxSide() {
    return MAX_SIDE_STEPS[this.#stepIndex];
  }

  /** Detections per second. */
  get frameRate() {
    const elapsedMs = this.#endTimes[this.#endTimes.length - 1] - this.#endTimes[0];
    return elapsedMs > 0 ? (1000 * (this.#endTimes.length - 1)) / elapsedMs : 0;
  }

  /**
   * @param {number} startTime in milliseconds
   * @param {number} endTime in milliseconds
   */
  recordDetection(startTime, endTime) {
    this.#endTimes.push(endTime);
    while (endTime - this.#endTimes[1] > FRAME_RATE_WINDOW_MS) this.#endTimes.shift();

    if (this.#latencies.push(endTime - startTime) < LATENCY_SAMPLE_COUNT) return;
    const medianLatency = this.#latencies.sort((a, b) => a - b)[LATENCY_SAMPLE_COUNT >> 1];
    this.#latencies = [];
    const nextMaxSide = MAX_SIDE_STEPS[this.#stepIndex + 1];
    if (medianLatency > LATENCY_BUDGET_MS) {
      this.#stepIndex = Math.max(0, this.#stepIndex - 1);
    } else if (nextMaxSide && medianLatency * (nextMaxSide / this.maxSide) < LATENCY_BUDGET_MS) {
      // Fixed overhead is large, so latency scales with the side length rather than the area.
      this.#stepIndex += 1;
    }
  }
}
