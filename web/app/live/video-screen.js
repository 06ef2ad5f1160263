/** The video screen: runs live detection on a video file, and saves its lines with timestamps. */

import { detectorLoader } from "../detector-loader.js";
import { removeExtension } from "../file-download.js";
import { setStatus, showNotice } from "../messages.js";
import { openDocuments } from "../open-documents.js";
import { navigateBack, navigateTo } from "../router.js";
import { LatestTaskController, onAbort } from "../signals.js";
import { captureFrame, setUpShutterButton } from "./capture.js";
import { startLiveDetection, video } from "./detection-loop.js";
import { FrameScheduler } from "./frame-scheduler.js";
import { setUpPlaybackControls } from "./playback-controls.js";
import { setUpVideoActions } from "./video-actions.js";
import { VideoDocument } from "./video-document.js";

/**
 * @param {File} file
 * @param {(capture: File) => void} onCapture
 */
export function openVideo(file, onCapture) {
  const videoDocument = new VideoDocument(file);
  const screen = createVideoScreen(videoDocument, onCapture, () =>
    openDocuments.addDocument(openDocument),
  );
  /** @type {import("../open-documents.js").OpenDocument} */
  const openDocument = {
    screen,
    title: file.name,
    get hasUnsavedData() {
      return videoDocument.hasUnsavedData;
    },
    close() {
      screen.isClosed = true;
      videoDocument.cancelScan();
    },
  };
  navigateTo(screen);
}

/**
 * @param {VideoDocument} videoDocument
 * @param {(capture: File) => void} onCapture
 * @param {() => void} onPlayable
 * @returns {import("../router.js").Screen}
 */
function createVideoScreen(videoDocument, onCapture, onPlayable) {
  const { file } = videoDocument;
  let resumeTime = 0;

  /**
   * @param {FrameScheduler} scheduler
   * @param {AbortSignal} signal
   */
  function startDetection(scheduler, signal) {
    const captureImage = () =>
      captureFrame(video, `${removeExtension(file.name)} at ${video.currentTime.toFixed(2)} s`);
    onPlayable();
    setUpShutterButton(captureImage, onCapture, signal);
    setUpPlaybackControls(video, signal);
    setUpVideoActions(videoDocument, signal);
    startLiveDetection(scheduler, signal, (frame) => videoDocument.addWatchedFrame(frame));
    pauseWhileHidden(signal);
    if (resumeTime === 0 && videoDocument.scanProgress === undefined) playWhenReady(signal);
  }

  function loadVideo() {
    URL.revokeObjectURL(video.src);
    video.src = URL.createObjectURL(videoDocument.playableFile);
    video.currentTime = resumeTime;
  }

  /** @param {AbortSignal} signal */
  function onEnter(signal) {
    // Created before the file loads, or the first frame's callback and timestamp could be missed.
    const scheduler = new FrameScheduler(video, signal);
    const taskController = new LatestTaskController();
    async function handleError() {
      const remuxSignal = taskController.startTask(signal);
      const isRemuxed = await videoDocument.remuxFile(showRemuxProgress, remuxSignal);
      if (remuxSignal.aborted) return;
      if (isRemuxed) loadVideo();
      else showPlaybackError(file);
    }
    function handleMetadata() {
      if (video.videoWidth > 0) startDetection(scheduler, taskController.startTask(signal));
      else handleError();
    }

    setStatus("Opening the video…");
    video.addEventListener("loadedmetadata", handleMetadata, { signal });
    video.addEventListener("error", handleError, { signal });
    loadVideo();
    onAbort(signal, () => {
      resumeTime = video.currentTime;
      unloadVideo();
    });
  }

  return { sectionId: "live", title: file.name, onEnter };
}

/** @param {number} fraction */
function showRemuxProgress(fraction) {
  setStatus(`Opening the video… ${Math.round(100 * fraction)}%`, { announce: false });
}

/**
 * Starts playback once the detector has loaded, so that the first frames are processed.
 * @param {AbortSignal} signal
 */
async function playWhenReady(signal) {
  try {
    await detectorLoader.getDetector();
    if (!signal.aborted) await video.play();
  } catch {
    // `startLiveDetection` reports detector errors. If autoplay is blocked, the controls remain.
  }
}

/**
 * A hidden page receives no frame callbacks, so frames played while hidden would go unprocessed.
 * @param {AbortSignal} signal
 */
function pauseWhileHidden(signal) {
  let shouldResume = false;
  function syncPlayback() {
    if (document.hidden && !video.paused) {
      shouldResume = true;
      video.pause();
    } else if (!document.hidden && shouldResume) {
      shouldResume = false;
      video.play().catch(() => {}); // If autoplay is blocked, the controls remain.
    }
  }
  document.addEventListener("visibilitychange", syncPlayback, { signal });
  video.addEventListener("play", syncPlayback, { signal });
}

/** @param {File} file */
function showPlaybackError(file) {
  setStatus("Could not be played");
  showNotice(
    `Could not play ${file.name}`,
    "The file is damaged, has no picture, or is in a format that this browser cannot play. " +
      "Convert it to MP4 (H.264) or WebM.",
    { Back: navigateBack },
  );
}

function unloadVideo() {
  URL.revokeObjectURL(video.src);
  video.removeAttribute("src");
  video.load();
}
