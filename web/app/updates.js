/**
 * Service worker updates. A new release never activates while documents are open: it waits until
 * the user requests it, or until every tab has been closed.
 */

import { getElement } from "./dom.js";
import { showNotice } from "./messages.js";
import { openDocuments } from "./open-documents.js";

/** Set in sessionStorage when this release needed a file that the server no longer has. */
const RELEASE_REPLACED_KEY = "glyphspot.release-replaced";

const updateButton = getElement("update");

/** @param {ServiceWorkerRegistration} registration */
export function setUpUpdates(registration) {
  const container = navigator.serviceWorker;
  let controller = container.controller;
  // The error for a replaced file advises a reload, which would otherwise load the same release.
  const isUpdateRequested = sessionStorage.getItem(RELEASE_REPLACED_KEY) !== null;
  sessionStorage.removeItem(RELEASE_REPLACED_KEY);

  function refreshButton() {
    // An uncontrolled page was loaded from the network, so it is already the latest release.
    updateButton.hidden = !(controller && registration.waiting);
    if (isUpdateRequested && !updateButton.hidden) applyUpdateIfIdle(registration);
  }
  const watchInstall = () =>
    registration.installing?.addEventListener("statechange", refreshButton);
  registration.addEventListener("updatefound", watchInstall);
  watchInstall();
  refreshButton();

  container.addEventListener("controllerchange", () => {
    // Another tab may have requested the update just as a document was opened in this one.
    if (controller && openDocuments.documents.size === 0) location.reload();
    else if (controller) updateButton.hidden = false;
    controller = container.controller;
  });
  container.addEventListener("message", ({ data }) => {
    if (data !== "release replaced") return;
    sessionStorage.setItem(RELEASE_REPLACED_KEY, "");
    registration.update().catch(() => {}); // The reload checks again.
  });
  updateButton.addEventListener("click", () => applyUpdate(registration));
}

/** @param {ServiceWorkerRegistration} registration */
async function applyUpdateIfIdle(registration) {
  if (await openDocuments.hasDocumentsInOtherTab()) return;
  if (openDocuments.documents.size === 0) switchRelease(registration);
}

/** @param {ServiceWorkerRegistration} registration */
async function applyUpdate(registration) {
  if (registration.waiting && (await openDocuments.hasDocumentsInOtherTab())) {
    const message = "Another tab has photos or a video open. Close them there, then update.";
    return showNotice("The update must wait", message, { OK() {} });
  }
  if (await openDocuments.requestClose([...openDocuments.documents], "Update")) {
    switchRelease(registration);
  }
}

/** @param {ServiceWorkerRegistration} registration */
function switchRelease(registration) {
  // Activation waits for the old worker's pending fetches. No document may be opened until then.
  document.body.inert = true;
  getElement("updating").hidden = false;
  if (registration.waiting) registration.waiting.postMessage("take over");
  else location.reload();
}
