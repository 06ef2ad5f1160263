/** Saves files as browser downloads. */

import { zipFiles } from "../glyphspot.js";
import { createElement } from "./dom.js";
import { showToast } from "./messages.js";

/**
 * Safari prompts before a download, and needs the object URL until the user responds:
 * https://bugs.webkit.org/show_bug.cgi?id=211234
 */
const OBJECT_URL_LIFETIME_MS = 60_000;

/**
 * Downloads a single file directly, and several files as one ZIP archive.
 * @param {File[]} files
 * @param {string} [zipName]
 */
export async function downloadFiles(files, zipName = "glyphspot.zip") {
  const file = files.length === 1 ? files[0] : await zipFiles(files, zipName);
  const name = file.name.replaceAll("/", "_"); // A download cannot create a directory.
  const link = createElement("a", { href: URL.createObjectURL(file), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), OBJECT_URL_LIFETIME_MS);
  showToast("Saved ", createElement("bdi", {}, name));
}

/**
 * Runs `task` with `aria-busy` set on `button`. Does nothing if the button is already busy.
 * @param {HTMLElement} button
 * @param {() => Promise<unknown>} task
 */
export async function runWithBusyState(button, task) {
  if (button.ariaBusy === "true") return;
  button.ariaBusy = "true";
  await task().finally(() => (button.ariaBusy = "false"));
}

/** @param {string} fileName */
export function removeExtension(fileName) {
  return fileName.replace(/([^/])\.[^./]*$/, "$1");
}
