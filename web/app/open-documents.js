/** The open photo batch and videos. They persist across navigation until explicitly closed. */

import { confirmDiscard } from "./dialogs.js";
import { LatestTaskController, waitForAbort } from "./signals.js";

/**
 * @typedef {object} OpenDocument
 * @property {string} title
 * @property {boolean} hasUnsavedData
 * @property {import("./router.js").Screen} screen the screen that displays it
 * @property {() => void} [close] releases its resources
 */

/**
 * Each tab with open documents holds this shared Web Lock, so that other tabs can detect it.
 * The name must match across releases.
 */
const LOCK_NAME = `glyphspot ${new URL("..", import.meta.url).pathname} open work`;

/** Dispatches "change". */
class OpenDocuments extends EventTarget {
  /** @type {Set<OpenDocument>} */
  documents = new Set();
  #lockController = new LatestTaskController();

  constructor() {
    super();
    addEventListener("beforeunload", (event) => this.#hasUnsavedData && event.preventDefault());
  }

  /** @param {OpenDocument} openDocument */
  addDocument(openDocument) {
    if (this.documents.size === 0) {
      const lockRelease = waitForAbort(this.#lockController.startTask());
      // Web Locks are undefined on insecure origins, and reject if the user has blocked site data.
      navigator.locks?.request(LOCK_NAME, { mode: "shared" }, () => lockRelease).catch(() => {});
    }
    this.documents.add(openDocument);
    this.dispatchEvent(new Event("change"));
  }

  /**
   * Closes `documents`, after confirmation if any has unsaved data. Resolves to whether it did.
   * @param {OpenDocument[]} documents
   * @param {string} actionLabel the label of the button that the user clicked
   */
  async requestClose(documents, actionLabel) {
    const unsavedTitles = documents
      .filter(({ hasUnsavedData }) => hasUnsavedData)
      .map(({ title }) => title);
    if (unsavedTitles.length > 0) {
      const title = `${actionLabel} without saving?`;
      const message = `This closes ${unsavedTitles.join(" and ")}. What you have not saved will be lost.`;
      if (!(await confirmDiscard(title, message, actionLabel))) return false;
    }
    for (const openDocument of documents) this.closeDocument(openDocument);
    return true;
  }

  /** @param {OpenDocument} openDocument */
  closeDocument(openDocument) {
    this.documents.delete(openDocument);
    openDocument.close?.();
    if (this.documents.size === 0) this.#lockController.abortTask();
    this.dispatchEvent(new Event("change"));
  }

  async hasDocumentsInOtherTab() {
    const { held = [] } = await navigator.locks.query();
    return held.filter(({ name }) => name === LOCK_NAME).length > Math.min(this.documents.size, 1);
  }

  get #hasUnsavedData() {
    return [...this.documents].some(({ hasUnsavedData }) => hasUnsavedData);
  }
}

export const openDocuments = new OpenDocuments();
