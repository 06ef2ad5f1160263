/** User-facing messages: the status line, a transient toast, and a notice with action buttons. */

import { GlyphspotError } from "../glyphspot.js";
import { createElement, getElement } from "./dom.js";

/** @typedef {Record<string, () => void>} Actions click handlers by label, the primary one first */

const TOAST_DURATION_MS = 3500;
const ACTION_TOAST_DURATION_MS = 10_000;
const TRANSIENT_ERROR_CODES = ["download-failed", "crashed"];

const statusLine = getElement("status");
const notice = getElement("notice");
const toast = getElement("toast");
let toastTimer = 0;

/**
 * @param {string} text
 * @param {{ announce?: boolean }} [options] `announce: false` keeps per-frame updates from
 *   flooding screen readers
 */
export function setStatus(text, { announce = true } = {}) {
  statusLine.ariaLive = announce ? "polite" : "off";
  if (statusLine.textContent !== text) statusLine.textContent = text;
}

/** @param {...(Node | string)} children */
export function showToast(...children) {
  setToast(children, TOAST_DURATION_MS);
}

/**
 * Shows a toast with a button. Returns a function that dismisses it, if it is still shown.
 * @param {(Node | string)[]} children
 * @param {string} label
 * @param {() => void} onClick
 */
export function showActionToast(children, label, onClick) {
  const button = createElement("button", { className: "small" }, label);
  button.addEventListener("click", onClick);
  setToast([createElement("span", {}, ...children), button], ACTION_TOAST_DURATION_MS);
  return () => button.isConnected && toast.replaceChildren();
}

/**
 * @param {(Node | string)[]} children
 * @param {number} durationMs
 */
function setToast(children, durationMs) {
  toast.replaceChildren(...children);
  clearTimeout(toastTimer);
  toastTimer = window.setTimeout(() => toast.replaceChildren(), durationMs);
}

/**
 * @param {string} title
 * @param {string} message
 * @param {Actions} actions
 */
export function showNotice(title, message, actions) {
  const buttons = Object.entries(actions).map(([label, onClick], index) => {
    const button = createElement("button", { className: index === 0 ? "primary" : "" }, label);
    button.addEventListener("click", () => {
      clearNotice();
      onClick();
    });
    return button;
  });
  getElement("notice-title").textContent = title;
  getElement("notice-message").textContent = message;
  getElement("notice-actions").replaceChildren(...buttons);
  notice.hidden = false;
}

export function clearNotice() {
  notice.hidden = true;
}

/**
 * Shows `error` in a notice, with a retry button if it is transient. Ignores an AbortError.
 * @param {string} title
 * @param {unknown} error
 * @param {() => void} onRetry
 * @param {Actions} [otherActions]
 */
export function showError(title, error, onRetry, otherActions = { Close() {} }) {
  if (error instanceof DOMException && error.name === "AbortError") return;
  const actions = { ...(isTransientError(error) && { "Try again": onRetry }), ...otherActions };
  showNotice(title, getErrorMessage(error), actions);
}

/** @param {unknown} error */
export function getErrorMessage(error) {
  return error instanceof Error ? error.message : String(error);
}

/**
 * Returns whether a retry of the failed call can succeed.
 * @param {unknown} error
 */
export function isTransientError(error) {
  return error instanceof GlyphspotError && TRANSIENT_ERROR_CODES.includes(error.code);
}

/**
 * @param {number} count
 * @param {string} singular
 * @param {string} [plural]
 */
export function formatCount(count, singular, plural = `${singular}s`) {
  return `${count} ${count === 1 ? singular : plural}`;
}
