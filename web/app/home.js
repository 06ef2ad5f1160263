/** The home screen. It is usable while the detector loads, and lists the open documents. */

import { detectorLoader, LOADING_MESSAGE } from "./detector-loader.js";
import { createElement, createIcon, getElement } from "./dom.js";
import { showError, setStatus } from "./messages.js";
import { enableOfflineMode } from "./offline.js";
import { openDocuments } from "./open-documents.js";
import { navigateTo } from "./router.js";

/** @type {Promise<unknown> | undefined} */
let warmUpPromise;

/** @type {import("./router.js").Screen} */
export const homeScreen = {
  sectionId: "home",
  title: "glyphspot",
  onEnter(signal) {
    openDocuments.addEventListener("change", renderOpenDocuments, { signal });
    renderOpenDocuments();
    loadDetector(signal);
  },
};

function renderOpenDocuments() {
  const rows = [...openDocuments.documents].map((openDocument) => {
    const { title } = openDocument;
    const label = createElement("span", {}, "Return to ", createElement("bdi", {}, title));
    const resumeButton = createElement("button", {}, label);
    const closeButton = createElement("button", { className: "round" }, createIcon("close"));
    closeButton.ariaLabel = closeButton.title = `Close ${title}`;
    resumeButton.addEventListener("click", () => navigateTo(openDocument.screen));
    closeButton.addEventListener("click", () =>
      openDocuments.requestClose([openDocument], "Close"),
    );
    return createElement("li", { className: "row" }, resumeButton, closeButton);
  });
  getElement("open-documents").replaceChildren(...rows);
  getElement("open-documents").hidden = rows.length === 0;
}

/** @param {AbortSignal} signal */
async function loadDetector(signal) {
  setStatus(LOADING_MESSAGE);
  try {
    const detector = await detectorLoader.getDetector();
    if (signal.aborted) return;
    setStatus("Ready");
    warmUpPromise ??= warmUpDetector(detector, signal);
  } catch (error) {
    if (signal.aborted) return;
    setStatus("The detector did not start");
    showError("The detector did not start", error, () => loadDetector(signal));
  }
}

/**
 * The first calls pay for imports and JIT compilation, so make them while the user picks a file.
 * @param {import("../glyphspot.js").Detector} detector
 * @param {AbortSignal} signal
 */
async function warmUpDetector(detector, signal) {
  const sample = /** @type {HTMLImageElement} */ (getElement("samples").querySelector("img"));
  try {
    await detector.warmUp(sample);
    // Once the service worker has stored the recognizer, loading it downloads nothing.
    await enableOfflineMode();
    if (signal.aborted || !navigator.serviceWorker?.controller) return;
    await detector.warmUp(sample, { read: "eng" });
  } catch {
    // The error recurs with the user's image.
  }
}
