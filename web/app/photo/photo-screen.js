/** The photo screen: the selected photo, its status, and the active tool. */

import { detectorLoader, LOADING_MESSAGE } from "../detector-loader.js";
import { confirmDiscard } from "../dialogs.js";
import { createElement, getElement } from "../dom.js";
import { openFilePicker } from "../file-input.js";
import {
  clearNotice,
  formatCount,
  isTransientError,
  setStatus,
  showActionToast,
  showError,
} from "../messages.js";
import { openDocuments } from "../open-documents.js";
import { navigateBack, navigateTo, setTitle } from "../router.js";
import { settings } from "../settings.js";
import { LatestTaskController } from "../signals.js";
import { imageQueue } from "./image-queue.js";
import { redactionStore } from "./redaction/state.js";
import { resetSearch } from "./search.js";
import { getSensitivity, sensitivitySlider } from "./sensitivity.js";
import { tabs } from "./tabs.js";
import { showThumbnails } from "./thumbnails.js";
import { mountAdvancedTool, resetAdvancedView } from "./tools/advanced.js";
import { mountRedactTool } from "./tools/redact.js";
import { mountSaveTool } from "./tools/save.js";
import { mountTextTool } from "./tools/text.js";
import { bindUndoShortcut, undoStack } from "./undo.js";
import { viewer } from "./viewer.js";

/** @import { DetectionResult } from "./detection-result.js" */
/** @import { Photo } from "./photo.js" */

/**
 * Populates a tool's panel for a photo whose detection has completed. Clears it on `signal`.
 * @typedef {(photo: Photo, detection: DetectionResult, signal: AbortSignal) => void} MountTool
 */

/** @type {Record<string, MountTool>} by panel id */
const TOOLS = {
  text: mountTextTool,
  redact: mountRedactTool,
  save: mountSaveTool,
  advanced: mountAdvancedTool,
};

/** The default double-click interval of Windows and macOS. */
const DOUBLE_CLICK_INTERVAL_MS = 500;

const toolsFieldset = getElement("tools", HTMLFieldSetElement);
const removeButton = getElement("remove");

/** @type {import("../router.js").Screen} */
const photoScreen = {
  sectionId: "photo",
  title: "Photo",
  get isClosed() {
    return imageQueue.photos.length === 0;
  },
  onEnter(signal) {
    const photoController = new LatestTaskController();
    function showSelectedPhoto() {
      const photoSignal = photoController.startTask(signal);
      if (imageQueue.selectedPhoto) showPhoto(imageQueue.selectedPhoto, photoSignal);
    }
    imageQueue.addEventListener("select", showSelectedPhoto, { signal });
    showSelectedPhoto();
    showThumbnails(signal);
    bindUndoShortcut(signal);
  },
};

/** @type {import("../open-documents.js").OpenDocument} */
const batchDocument = {
  screen: photoScreen,
  get title() {
    return formatCount(imageQueue.photos.length, "photo");
  },
  get hasUnsavedData() {
    return imageQueue.photos.some(({ unsavedData }) => unsavedData.size > 0);
  },
  /** Removes all photos, and resets the controls to their defaults. */
  close() {
    imageQueue.removePhotos(imageQueue.photos);
    tabs.selectPanel("text");
    resetAdvancedView();
    redactionStore.resetState();
    undoStack.clearEntries();
    getElement("export-all", HTMLInputElement).checked = false;
    resetSearch();
    sensitivitySlider.value = sensitivitySlider.defaultValue;
    sensitivitySlider.dispatchEvent(new Event("input"));
  },
};

imageQueue.addEventListener("listchange", () => {
  if (imageQueue.photos.length > 0) openDocuments.addDocument(batchDocument);
});

/** @param {import("./image-queue.js").InputImage[]} images */
export function openPhotos(images) {
  if (photoScreen.isClosed) undoStack.clearEntries();
  imageQueue.addImages(images);
  navigateTo(photoScreen);
}

/**
 * @param {Photo} photo
 * @param {AbortSignal} signal
 */
function showPhoto(photo, signal) {
  const toolController = new LatestTaskController();
  const updateStatus = () => setStatus(formatStatus(photo));

  function renderScreen() {
    const toolSignal = toolController.startTask(signal);
    clearNotice();
    setTitle(photo.title);
    updateStatus();
    viewer.clearLayers();
    viewer.setBackground(photo.background);
    viewer.element.ariaBusy = String(photo.needsDetection);
    toolsFieldset.disabled = !photo.detection;
    toolsFieldset.classList.toggle("unavailable", Boolean(photo.detectionError));
    if (photo.detection) TOOLS[tabs.selectedPanelId](photo, photo.detection, toolSignal);
    else if (photo.detectionError) showDetectionError(photo);
  }

  // A decode error also fails detection, and is reported there.
  photo.runWithBitmap((bitmap) => viewer.showImage(bitmap, signal)).catch(() => {});
  photo.addEventListener("change", renderScreen, { signal });
  tabs.addEventListener("change", renderScreen, { signal });
  detectorLoader.addEventListener("ready", updateStatus, { signal });
  sensitivitySlider.addEventListener("input", updateStatus, { signal });
  removeButton.addEventListener("click", () => handleRemoveClick(photo), { signal });
  renderScreen();
}

/** @param {Photo} photo */
function formatStatus({ detection, detectionError }) {
  if (detection) {
    const { lines } = detection.filterBySensitivity(getSensitivity());
    return [formatCount(lines.length, "line"), settings.methodLabel].filter(Boolean).join(" · ");
  }
  if (detectionError) return "Could not be searched";
  return detectorLoader.isReady ? "Looking for text…" : LOADING_MESSAGE;
}

/**
 * Requests confirmation only for data that reopening the file would not restore.
 * @param {Photo} photo
 */
async function handleRemoveClick(photo) {
  // A double click must not remove the next photo too. Touch devices do not all report a count.
  if (removeButton.ariaDisabled === "true") return;
  removeButton.ariaDisabled = "true";
  setTimeout(() => (removeButton.ariaDisabled = null), DOUBLE_CLICK_INTERVAL_MS);
  const warning =
    (photo.unsavedData.has("capture") && "This still has not been saved.") ||
    (photo.unsavedData.has("edits") && "Your changes to what is hidden have not been saved.");
  if (!warning || (await confirmDiscard("Remove this photo?", warning, "Remove"))) {
    removePhoto(photo);
  }
}

/** @param {Photo} photo */
function removePhoto(photo) {
  const index = imageQueue.photos.indexOf(photo);
  const redactionState = redactionStore.state; // Closing the batch resets it.
  imageQueue.removePhotos([photo]);
  if (photoScreen.isClosed) {
    openDocuments.closeDocument(batchDocument);
    navigateBack();
  }

  function revert() {
    redactionStore.setState(redactionState);
    imageQueue.restorePhoto(photo, index);
    imageQueue.selectPhoto(photo);
    navigateTo(photoScreen);
  }
  undoStack.pushEntry({ revert });
  const message = ["Removed ", createElement("bdi", {}, photo.title)];
  const dismissToast = showActionToast(message, "Undo", () => undoStack.undoLastEntry());
  undoStack.addEventListener("change", dismissToast, { once: true });
}

/** @param {Photo} photo */
function showDetectionError(photo) {
  const retryDetection = () =>
    imageQueue.rerunDetection(
      imageQueue.photos.filter(({ detectionError }) => isTransientError(detectionError)),
    );
  showError(`Could not search ${photo.title}`, photo.detectionError, retryDetection, {
    "Choose another": () => {
      showDetectionError(photo); // The notice remains if the user cancels the picker.
      openFilePicker();
    },
  });
}
