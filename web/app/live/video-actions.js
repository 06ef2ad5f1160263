/** The video screen's buttons that scan the whole file, and save its lines and subtitles. */

import { getElement } from "../dom.js";
import { downloadFiles, runWithBusyState } from "../file-download.js";
import { showError, showNotice, showToast } from "../messages.js";
import { onAbort } from "../signals.js";
import { video } from "./detection-loop.js";

/** @import { VideoDocument } from "./video-document.js" */

const scanButton = getElement("scan-video");
const scanProgressBar = getElement("scan-progress", HTMLProgressElement);
const saveLinesButton = getElement("save-lines");
const saveSubtitlesButton = getElement("save-subtitles");

/**
 * @param {VideoDocument} videoDocument
 * @param {AbortSignal} signal
 */
export function setUpVideoActions(videoDocument, signal) {
  let wasScanning = false;
  function handleChange() {
    const isScanning = videoDocument.scanProgress !== undefined;
    renderButtons(videoDocument);
    if (!isScanning) reportScanOutcome(videoDocument, wasScanning);
    wasScanning = isScanning;
  }

  /** @param {MouseEvent} event */
  function toggleScan({ detail: clickCount }) {
    if (clickCount > 1) return; // A double click would cancel the scan that it started.
    wasScanning = false;
    if (videoDocument.scanProgress !== undefined) return videoDocument.cancelScan();
    video.pause();
    videoDocument.startScan();
  }

  videoDocument.addEventListener("change", handleChange, { signal });
  scanButton.addEventListener("click", toggleScan, { signal });
  saveLinesButton.addEventListener("click", () => saveLines(videoDocument), { signal });
  saveSubtitlesButton.addEventListener("click", () => saveSubtitles(videoDocument), { signal });
  handleChange();
  onAbort(signal, () => {
    for (const element of [scanButton, scanProgressBar, saveLinesButton, saveSubtitlesButton]) {
      element.hidden = true;
    }
  });
}

/** @param {VideoDocument} videoDocument */
function renderButtons({ scanProgress, isScanned, log }) {
  const label = scanProgress === undefined ? "Read the whole video" : "Stop reading";
  if (scanButton.textContent !== label) scanButton.textContent = label;
  scanButton.hidden = false;
  scanProgressBar.hidden = scanProgress === undefined;
  scanProgressBar.value = scanProgress ?? 0;
  saveLinesButton.hidden = log.isEmpty;
  saveSubtitlesButton.hidden = !isScanned;
}

/**
 * Shows a failure once, even if the scan ended while another screen was displayed.
 * @param {VideoDocument} videoDocument
 * @param {boolean} hasJustEnded
 */
function reportScanOutcome(videoDocument, hasJustEnded) {
  const { scanError, unreadReason } = videoDocument;
  videoDocument.scanError = videoDocument.unreadReason = undefined;
  const retryScan = () => videoDocument.startScan();
  if (scanError) {
    showError("The video could not be read", scanError, retryScan);
  } else if (unreadReason) {
    const message = `They are saved without text: ${unreadReason}`;
    showNotice("Some lines could not be read", message, { "Try again": retryScan, Close() {} });
  } else if (hasJustEnded) {
    showToast("Read the whole video. Save its lines or subtitles.");
  }
}

/** @param {VideoDocument} videoDocument */
function saveLines({ log }) {
  saveFile(saveLinesButton, async () => {
    await downloadFiles([await log.buildRowsFile()]);
    log.hasUnsavedFrames = false;
  });
}

/** @param {VideoDocument} videoDocument */
function saveSubtitles({ log }) {
  saveFile(saveSubtitlesButton, async () => {
    const file = await log.buildSubtitlesFile();
    if (file.size === 0) return showToast("No text stays long enough to make a subtitle.");
    await downloadFiles([file]);
    log.hasUnsavedFrames = false;
  });
}

/**
 * @param {HTMLElement} button
 * @param {() => Promise<void>} saveTask
 */
function saveFile(button, saveTask) {
  runWithBusyState(button, saveTask).catch((error) =>
    showError("The file could not be saved", error, () => saveFile(button, saveTask)),
  );
}
