/** Modal dialogs, queued so that one is open at a time. */

import { createElement, getElement } from "./dom.js";

/** @import { SkippedFile } from "./directory-entries.js" */

const dialog = getElement("dialog", HTMLDialogElement);

/** @type {Promise<unknown>} */
let dialogQueue = Promise.resolve();

/**
 * Resolves to whether the user confirms an action that discards data.
 * @param {string} title
 * @param {string} message
 * @param {string} confirmLabel
 */
export async function confirmDiscard(title, message, confirmLabel) {
  const buttons = createButtons(["Keep", confirmLabel]);
  return (await showDialog(title, createElement("p", {}, message), buttons)) === confirmLabel;
}

/**
 * @param {string} title
 * @param {SkippedFile[]} files
 */
export function showSkippedFiles(title, files) {
  const items = files.map(({ name, reason }) =>
    createElement("li", {}, createElement("bdi", {}, name), createElement("small", {}, reason)),
  );
  const list = createElement("ul", { tabIndex: 0, ariaLabel: "Files" }, ...items);
  showDialog(title, list, createButtons(["OK"]));
}

/**
 * Shows `url` before it is opened: it comes from OCR, so it may be misrecognized or deceptive.
 * @param {string} url
 * @param {string} title
 * @param {() => void} onCopy
 */
export function showLinkDialog(url, title, onCopy) {
  const address = url.replace(/^(mailto|tel):/, "");
  const content = createElement("p", { dir: "ltr", translate: false }, address);
  const openLink = createElement(
    "a",
    { href: url, rel: "noreferrer", className: "button primary" },
    "Open",
  );
  if (url.startsWith("http")) openLink.target = "_blank";
  openLink.addEventListener("click", () => dialog.close());
  const copyButton = createElement("button", {}, "Copy");
  copyButton.addEventListener("click", onCopy);
  const closeButton = createElement("button", { autofocus: true }, "Close");
  showDialog(title, content, [closeButton, copyButton, openLink]);
}

/** @param {string[]} labels the non-destructive one first */
function createButtons(labels) {
  return labels.map((value, index) =>
    createElement(
      "button",
      { value, className: index ? "" : "primary", autofocus: index === 0 },
      value,
    ),
  );
}

/**
 * Resolves to the `value` of the clicked button, or to "" for Escape.
 * @param {string} title
 * @param {Node} content
 * @param {HTMLElement[]} buttons
 * @returns {Promise<string>}
 */
function showDialog(title, content, buttons) {
  const returnValue = dialogQueue.then(() => {
    getElement("dialog-title").textContent = title;
    getElement("dialog-content").replaceChildren(content);
    getElement("dialog-actions").replaceChildren(...buttons);
    dialog.returnValue = "";
    dialog.showModal();
    return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue)));
  });
  dialogQueue = returnValue;
  return returnValue;
}
