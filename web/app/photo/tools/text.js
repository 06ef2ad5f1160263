/** The Text tab: the recognized text as overlay and transcript, with search, copy and speech. */

import { getElement } from "../../dom.js";
import { formatCount, getErrorMessage } from "../../messages.js";
import { LatestTaskController, onAbort } from "../../signals.js";
import { getLayout, setUpCopyButtons } from "../document-text.js";
import { imageQueue } from "../image-queue.js";
import { showLines } from "../line-overlay.js";
import { formatNoTextAdvice } from "../no-text-advice.js";
import { PhotoSearch } from "../search.js";
import { getSensitivity } from "../sensitivity.js";
import { setUpSpeech } from "../speech.js";
import { showTextLayer } from "../text-layer.js";
import { hasLowConfidence } from "../transcript-cell.js";
import { showTranscript } from "../transcript.js";
import { describeUnreadLines } from "../unread-lines.js";

/** @import { Line } from "../../../glyphspot.js" */

const hint = getElement("text-hint");
const retryButton = getElement("retry-recognition");

/** @type {import("../photo-screen.js").MountTool} */
export function mountTextTool(photo, detection, signal) {
  const renderController = new LatestTaskController();

  async function renderText() {
    const renderSignal = renderController.startTask(signal);
    const { lines, boxes } = showLines(photo, detection);
    const result = photo.getRecognizedResult(getSensitivity());
    renderStatus(lines, Boolean(result));
    renderProgress();
    if (!result) return;

    showTextLayer(lines, renderSignal);
    try {
      const layout = await getLayout(result);
      if (renderSignal.aborted) return;
      const cells = showTranscript(layout, lines, renderSignal);
      new PhotoSearch(photo, boxes, cells, renderSignal).bindControls();
      setUpSpeech(lines, renderSignal);
      setUpCopyButtons(photo, layout, renderSignal);
    } catch (error) {
      if (renderSignal.aborted) return;
      hint.textContent = getErrorMessage(error);
      retryButton.hidden = false;
    }
  }

  /**
   * @param {Line[]} lines
   * @param {boolean} isRecognized
   */
  function renderStatus(lines, isRecognized) {
    const isPending = photo.needsRecognition(getSensitivity());
    getElement("recognition-progress").hidden = !isPending;
    retryButton.hidden = isPending || (isRecognized && !lines.some(({ unread }) => unread));
    if (lines.length === 0) hint.textContent = formatNoTextAdvice(photo, detection);
    else if (isRecognized) hint.textContent = describeRecognitionGaps(lines);
    else if (isPending) hint.textContent = "";
    else
      hint.textContent = `The text could not be read. ${getErrorMessage(detection.recognitionError)}`;
  }

  function renderProgress() {
    const { stage, fraction } = photo.recognitionProgress;
    const progressBar = getElement("recognition-bar", HTMLProgressElement);
    getElement("recognition-stage").textContent =
      stage === "loading" ? "Loading the reader…" : "Reading…";
    if (stage === "loading") progressBar.value = fraction;
    else progressBar.removeAttribute("value");
  }

  function handleRetry() {
    imageQueue.retryRecognition();
    renderText();
  }

  retryButton.addEventListener("click", handleRetry, { signal });
  photo.addEventListener("progress", renderProgress, { signal });
  photo.addEventListener("recognitionend", renderText, { signal });
  onAbort(signal, () => {
    hint.textContent = "";
    retryButton.hidden = getElement("recognition-progress").hidden = true;
  });
  renderText();
}

/** @param {Line[]} lines */
function describeRecognitionGaps(lines) {
  const lowConfidenceCount = lines.filter(hasLowConfidence).length;
  const lowConfidenceDescription =
    lowConfidenceCount > 0
      ? `${formatCount(lowConfidenceCount, "line")} could not be read well.`
      : "";
  return `${describeUnreadLines(lines)} ${lowConfidenceDescription}`.trim();
}
