/** The Hide tab: previews the redaction boxes, and lets the user edit them before saving. */

import { getElement } from "../../dom.js";
import { runWithBusyState } from "../../file-download.js";
import { formatCount, showError } from "../../messages.js";
import { rectangleToQuad } from "../../shapes.js";
import { LatestTaskController, onAbort, waitForAbort } from "../../signals.js";
import { groupByOutput } from "../export/formats.js";
import { saveExport } from "../export/save.js";
import { imageQueue } from "../image-queue.js";
import { RedactionBoxList } from "../redaction/box-list.js";
import { commitPhraseInput, setUpRedactionControls } from "../redaction/controls.js";
import { findRedactionMatches, invalidateRecognition } from "../redaction/matches.js";
import { redactionStore } from "../redaction/state.js";
import { setUpRegionSelector } from "../region-selector.js";
import { undoStack } from "../undo.js";
import { describeUnreadLines } from "../unread-lines.js";
import { viewer } from "../viewer.js";

/** @import { Photo } from "../photo.js" */
/** @import { RedactionBox } from "../redaction/state.js" */

/** @type {Record<string, string>} by mode */
const NO_MATCH_MESSAGES = {
  all: "No text found. Draw a box over anything that should be hidden.",
  private: "No private details found here. Type any that were missed, or draw a box.",
  typed: "None of the words above is here. Type those to hide.",
};

const hint = getElement("redact-hint");
const unreadNotice = getElement("redact-unread");
const drawButton = getElement("draw-box", HTMLButtonElement);
const checkAllButton = getElement("check-all", HTMLButtonElement);
const uncheckAllButton = getElement("uncheck-all", HTMLButtonElement);
const undoButton = getElement("undo", HTMLButtonElement);
const saveButton = getElement("save-redacted", HTMLButtonElement);
const saveAllButton = getElement("save-all-redacted", HTMLButtonElement);
const actionButtons = [drawButton, checkAllButton, uncheckAllButton, saveButton, saveAllButton];

/** @type {import("../photo-screen.js").MountTool} */
export function mountRedactTool(photo, _detection, signal) {
  showLoadingState();
  onAbort(signal, showLoadingState); // The next photo starts in this state.
  onAbort(signal, () => getElement("redaction-boxes").replaceChildren());
  const renderControls = setUpRedactionControls(signal);
  setUpFooterButtons(photo, signal);
  setUpRegionSelector(
    drawButton,
    (rectangle) => redactionStore.addDrawnBox(photo, rectangleToQuad(rectangle)),
    signal,
  );
  photo
    .runWithBitmap((bitmap) => {
      if (signal.aborted) return Promise.resolve();
      viewer.ensureLegibleScale();
      bindBoxList(photo, new RedactionBoxList(photo, bitmap, signal), renderControls, signal);
      return waitForAbort(signal); // Retains the bitmap for previews of boxes drawn later.
    })
    .catch((error) =>
      showError("The photo could not be opened", error, () => imageQueue.rerunDetection([photo])),
    );
}

/**
 * Renders `boxList` now, and on every change to the redaction state.
 * @param {Photo} photo
 * @param {RedactionBoxList} boxList
 * @param {() => void} onRetry
 * @param {AbortSignal} signal
 */
function bindBoxList(photo, boxList, onRetry, signal) {
  const updateController = new LatestTaskController();
  let renderedOptions = redactionStore.options;

  async function updateBoxes() {
    const updateSignal = updateController.startTask(signal);
    const { options } = redactionStore;
    if (options !== renderedOptions) showLoadingState();
    try {
      const { result, matches } = await findRedactionMatches(photo, options);
      if (updateSignal.aborted) return;
      viewer.setBackground(photo.background);
      showUnreadLines(options.mode === "all" ? [] : result.lines);
      const boxes = redactionStore.getBoxes(photo, matches, options);
      boxList.renderBoxes(boxes);
      renderedOptions = options;
      redactionStore.hasShownBoxes = true;
      showSummary(boxes, options.mode);
      const checkAll = () => redactionStore.setChecked(photo, boxes, true);
      const uncheckAll = () => redactionStore.setChecked(photo, boxes, false);
      checkAllButton.addEventListener("click", checkAll, { signal: updateSignal });
      uncheckAllButton.addEventListener("click", uncheckAll, { signal: updateSignal });
    } catch (error) {
      if (updateSignal.aborted) return;
      boxList.renderBoxes([]);
      hint.textContent = "Nothing is hidden: the search failed.";
      showError("The search for text to hide failed", error, retrySearch);
    }
  }

  function retrySearch() {
    imageQueue.photos.forEach(invalidateRecognition);
    showLoadingState();
    onRetry();
    updateBoxes();
  }

  getElement("retry-unread").addEventListener("click", retrySearch, { signal });
  redactionStore.addEventListener("change", updateBoxes, { signal });
  updateBoxes();
}

/** @param {import("../../../glyphspot.js").Line[]} lines */
function showUnreadLines(lines) {
  const description = describeUnreadLines(lines);
  getElement("redact-unread-hint").textContent = `${description} Such lines are hidden whole.`;
  unreadNotice.hidden = description === "";
}

function showLoadingState() {
  unreadNotice.hidden = true;
  hint.textContent = "Nothing is hidden yet. Looking for all that may be text…";
  for (const button of actionButtons) button.disabled = true;
}

/**
 * @param {RedactionBox[]} boxes
 * @param {string} mode
 */
function showSummary(boxes, mode) {
  const checkedCount = boxes.filter(({ isChecked }) => isChecked).length;
  hint.textContent =
    boxes.length === 0
      ? NO_MATCH_MESSAGES[mode]
      : `${formatCount(checkedCount, "box", "boxes")} hidden. Check for anything missed. Tap a box to uncover it.`;
  for (const button of actionButtons) button.disabled = false;
}

/**
 * Sets up the undo, save and next-photo buttons.
 * @param {Photo} photo
 * @param {AbortSignal} signal
 */
function setUpFooterButtons(photo, signal) {
  function renderBatchButtons() {
    const fileCount = groupByOutput("hidden", imageQueue.photos).length;
    saveAllButton.hidden = fileCount < 2;
    saveAllButton.textContent = `Save all ${fileCount}`;
    saveButton.classList.toggle("primary", fileCount < 2);
    getElement("next-photo").hidden = imageQueue.photos.length < 2;
  }

  /**
   * @param {HTMLElement} button
   * @param {Photo} [targetPhoto]
   */
  function handleSave(button, targetPhoto) {
    commitPhraseInput();
    runWithBusyState(button, () => saveExport("hidden", { photo: targetPhoto }));
  }

  const renderUndoButton = () => (undoButton.disabled = !undoStack.canUndo);

  function selectNextPhoto() {
    const { photos } = imageQueue;
    imageQueue.selectPhoto(photos[photos.indexOf(photo) + 1] ?? photos[0]);
  }

  getElement("next-photo").addEventListener("click", selectNextPhoto, { signal });
  undoButton.addEventListener("click", () => undoStack.undoLastEntry(), { signal });
  undoStack.addEventListener("change", renderUndoButton, { signal });
  saveButton.addEventListener("click", () => handleSave(saveButton, photo), { signal });
  saveAllButton.addEventListener("click", () => handleSave(saveAllButton), { signal });
  imageQueue.addEventListener("listchange", renderBatchButtons, { signal });
  renderBatchButtons();
  renderUndoButton();
}
