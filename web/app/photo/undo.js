/** The batch's undo history, shared by redaction edits and the removal of photos. */

import { imageQueue } from "./image-queue.js";
import { tabs } from "./tabs.js";

/**
 * @typedef {object} UndoEntry
 * @property {() => void} revert
 * @property {import("./photo.js").Photo} [photo] selected afterwards, to show the effect
 * @property {string} [panelId] selected afterwards, to show the effect
 */

/** Dispatches "change". */
class UndoStack extends EventTarget {
  /** @type {UndoEntry[]} */
  #entries = [];

  get canUndo() {
    return this.#entries.length > 0;
  }

  /** @param {UndoEntry} entry */
  pushEntry(entry) {
    this.#entries.push(entry);
    this.dispatchEvent(new Event("change"));
  }

  undoLastEntry() {
    const { revert, photo, panelId } = this.#entries.pop() ?? {};
    revert?.();
    if (photo && photo !== imageQueue.selectedPhoto) imageQueue.selectPhoto(photo);
    if (panelId) tabs.selectPanel(panelId);
    this.dispatchEvent(new Event("change"));
  }

  clearEntries() {
    this.#entries = [];
    this.dispatchEvent(new Event("change"));
  }
}

export const undoStack = new UndoStack();

/**
 * Binds Ctrl+Z and ⌘Z, except where they undo typing.
 * @param {AbortSignal} signal
 */
export function bindUndoShortcut(signal) {
  /** @param {KeyboardEvent} event */
  function handleKeyDown(event) {
    if (!isUndoShortcut(event) || !undoStack.canUndo) return;
    const typingSelector = "dialog *, [type=search], [type=text]:not(:placeholder-shown)";
    if (event.target instanceof Element && event.target.matches(typingSelector)) return;
    event.preventDefault();
    undoStack.undoLastEntry();
  }
  addEventListener("keydown", handleKeyDown, { signal });
}

/** @param {KeyboardEvent} event */
function isUndoShortcut({ key, code, ctrlKey, metaKey, shiftKey, altKey }) {
  // A non-Latin keyboard layout has no "z", so the physical key decides.
  const isZ = /^[a-z]$/i.test(key) ? key.toLowerCase() === "z" : code === "KeyZ";
  return isZ && (ctrlKey || metaKey) && !shiftKey && !altKey;
}
