/** Copies recognized text to the clipboard. */

import { createElement } from "./dom.js";
import { showToast } from "./messages.js";

/**
 * Must be called during the user gesture. It takes no promise, because a late write would
 * overwrite whatever the user has copied since.
 * @param {string} text not copied if empty
 * @param {object} [options]
 * @param {string} [options.summary] shown in the toast in place of `text`
 * @param {string} [options.html] the same content, for applications that paste rich text
 */
export async function copyText(text, { summary = text, html } = {}) {
  if (text === "") return showToast("Nothing could be read there.");
  const blobs = Object.entries({ "text/plain": text, ...(html && { "text/html": html }) }).map(
    ([type, content]) => [type, new Blob([content], { type })],
  );
  try {
    await navigator.clipboard.write([new ClipboardItem(Object.fromEntries(blobs))]);
    showToast("Copied ", createElement("bdi", {}, summary));
  } catch {
    showToast("The browser did not allow copying. Tap again, or select the text.");
  }
}
