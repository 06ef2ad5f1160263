/** A pool of up to two detectors. The secondary starts for a large batch and closes when idle. */

import { createDetector } from "../glyphspot.js";
import { detectorLoader } from "./detector-loader.js";

/** @import { Detector } from "../glyphspot.js" */

/** A smaller batch finishes before a secondary detector has started. */
const MIN_PARALLEL_BATCH_SIZE = 8;
const IDLE_TIMEOUT_MS = 3000;

let isSecondaryRequested = false;
/** @type {Detector | undefined} */
let secondaryDetector;
/** @type {WeakMap<Detector, number>} */
const jobCounts = new WeakMap();
/** @type {ReturnType<typeof setTimeout> | undefined} */
let idleTimer;

/**
 * Returns how many images to process concurrently. Starts the secondary detector if it would help.
 * @param {number} pendingImageCount
 * @param {() => void} onIncrease called when the secondary detector has started
 */
export function getConcurrency(pendingImageCount, onIncrease) {
  const isLargeBatch = pendingImageCount >= MIN_PARALLEL_BATCH_SIZE;
  if (!isSecondaryRequested && isLargeBatch && navigator.hardwareConcurrency > 1) {
    isSecondaryRequested = true;
    detectorLoader
      .getDetector()
      .then(() => createDetector())
      .then((detector) => {
        secondaryDetector = detector;
        scheduleIdleClose(detector);
        onIncrease();
      })
      .catch(() => {}); // The primary detector processes the whole batch.
  }
  return secondaryDetector ? 2 : 1;
}

/**
 * Runs `job` on the detector with the fewest active jobs.
 * @template T
 * @param {(detector: Detector) => Promise<T>} job
 */
export async function runWithDetector(job) {
  const primaryDetector = await detectorLoader.getDetector();
  const detector =
    secondaryDetector && getJobCount(secondaryDetector) < getJobCount(primaryDetector)
      ? secondaryDetector
      : primaryDetector;
  jobCounts.set(detector, getJobCount(detector) + 1);
  try {
    return await job(detector);
  } finally {
    jobCounts.set(detector, getJobCount(detector) - 1);
    if (secondaryDetector) scheduleIdleClose(secondaryDetector);
  }
}

/** @param {Detector} detector */
function getJobCount(detector) {
  return jobCounts.get(detector) ?? 0;
}

/** @param {Detector} detector */
function scheduleIdleClose(detector) {
  clearTimeout(idleTimer);
  idleTimer = setTimeout(() => {
    if (getJobCount(detector)) return;
    detector.close();
    [secondaryDetector, isSecondaryRequested] = [undefined, false];
  }, IDLE_TIMEOUT_MS);
}
