/** Saves an export that matches what the page shows at the moment of the download. */

import { showSkippedFiles } from "../../dialogs.js";
import { downloadFiles } from "../../file-download.js";
import { formatCount, getErrorMessage, showError, showToast } from "../../messages.js";
import { imageQueue } from "../image-queue.js";
import { redactionStore } from "../redaction/state.js";
import { getSensitivity } from "../sensitivity.js";
import { EmptyExportError, ExportJob } from "./export-job.js";
import { BOX_FORMATS, isDocumentOutput, REDACTION_FORMATS } from "./formats.js";

/** @import { Format } from "../../../glyphspot.js" */
/** @import { Photo } from "../photo.js" */
/** @import { ExportReport } from "./export-job.js" */

/**
 * @param {Format} format
 * @param {object} [options]
 * @param {Photo} [options.photo] saves only the output that contains it. By default, all
 * @param {boolean} [options.isRedacted] omits what the redaction review covers
 */
export async function saveExport(format, { photo, isRedacted = false } = {}) {
  const listPhotos = selectPhotos(format, photo);
  const job = new ExportJob(format, isRedacted);
  function retrySave() {
    imageQueue.retryRecognition();
    saveExport(format, { photo, isRedacted });
  }
  try {
    let report, inputs;
    // The user can edit boxes, remove photos or change settings while the export runs.
    do {
      await waitUntilExportable(format, listPhotos);
      inputs = listInputs(listPhotos());
      report = await job.exportPhotos(listPhotos());
    } while (!areIdentical(inputs, listInputs(listPhotos())));
    if (report.file) await downloadExport(report.file, report.exportedPhotos, format);
    showProblems(report, retrySave);
  } catch (error) {
    showError("The export failed", error, retrySave);
  }
}

/**
 * Returns a function that lists the photos to save: those open now, with their files' pages that
 * are queued later, and without those that are removed later.
 * @param {Format} format
 * @param {Photo} [targetPhoto]
 */
function selectPhotos(format, targetPhoto) {
  const files = new Set((targetPhoto ? [targetPhoto] : imageQueue.photos).map(({ file }) => file));
  const isOnePage = targetPhoto && !isDocumentOutput(format, targetPhoto);
  return () =>
    imageQueue.photos.filter((photo) =>
      isOnePage ? photo === targetPhoto : files.has(photo.file),
    );
}

/**
 * Returns every value that an export of `photos` depends on.
 * @param {Photo[]} photos
 */
function listInputs(photos) {
  return [redactionStore.state, getSensitivity(), imageQueue.resetCount, ...photos];
}

/**
 * @param {unknown[]} a
 * @param {unknown[]} b
 */
function areIdentical(a, b) {
  return a.length === b.length && a.every((value, index) => value === b[index]);
}

/**
 * @param {Format} format
 * @param {() => Photo[]} listPhotos
 */
async function waitUntilExportable(format, listPhotos) {
  /** @param {Photo} photo */
  function isPending(photo) {
    // Redaction runs its own detection, but a file's other pages are queued after its first.
    if (REDACTION_FORMATS.includes(format)) return photo.needsDetection && photo.page === 1;
    const needsRecognition = photo.needsRecognition(getSensitivity());
    return photo.needsDetection || (needsRecognition && !BOX_FORMATS.includes(format));
  }
  for (let pendingCount; (pendingCount = listPhotos().filter(isPending).length);) {
    showToast(`Waiting for ${formatCount(pendingCount, "photo")} to be read…`);
    await new Promise((resolve) => imageQueue.addEventListener("change", resolve, { once: true }));
  }
}

/**
 * @param {File} file
 * @param {Photo[]} photos
 * @param {Format} format
 */
function downloadExport(file, photos, format) {
  for (const photo of photos) photo.markSaved(format);
  if (format === "hidden") redactionStore.hasSavedCopy = true;
  return downloadFiles([file]);
}

/**
 * @param {ExportReport} report
 * @param {() => void} onRetry
 */
function showProblems({ file, failures, warnings }, onRetry) {
  if (!file && failures.length === 1) {
    const [{ error }] = failures;
    if (error instanceof EmptyExportError) showToast(`Nothing was saved. ${error.message}`);
    else showError("Nothing was saved", error, onRetry);
    return;
  }
  const problems = [
    ...failures.map(({ name, error }) => ({ name, reason: getErrorMessage(error) })),
    ...warnings,
  ];
  if (problems.length === 0) return;
  const subject = formatCount(problems.length, "file is", "files are");
  const title = `${subject} ${warnings.length > 0 ? "missing text" : "not"} in the export`;
  showSkippedFiles(file ? title : "Nothing was saved", problems);
}
