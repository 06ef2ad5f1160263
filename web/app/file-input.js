/** File input sources: the file picker, drag and drop, paste, and the sample images. */

import { collectFiles } from "./directory-entries.js";
import { getElement } from "./dom.js";
import { showToast } from "./messages.js";

const fileInput = getElement("files", HTMLInputElement);

/** @param {(selection: import("./directory-entries.js").FileSelection) => void} onSelection */
export function setUpFileInput(onSelection) {
  /** @param {Iterable<File> | null} [files] */
  function handleFiles(files) {
    const inputFiles = [...(files ?? [])].map((file) => ({ file, name: file.name }));
    onSelection({ files: inputFiles, skippedFiles: [] });
  }

  function handlePickerChange() {
    handleFiles(fileInput.files);
    fileInput.value = ""; // so that selecting the same file again dispatches "change"
  }
  fileInput.addEventListener("change", handlePickerChange);
  handlePickerChange(); // Files may have been selected before this module loaded.

  addEventListener("paste", ({ target, clipboardData }) => {
    // A spreadsheet puts an image of the copied cells on the clipboard, beside their text.
    const isTextField = target instanceof Element && target.matches("input:read-write");
    if (!isTextField || !clipboardData?.getData("text/plain")) handleFiles(clipboardData?.files);
  });
  setUpDropTarget((dataTransfer) => collectFiles(dataTransfer).then(onSelection));
  for (const button of getElement("samples").children) {
    setUpSampleButton(button, (file) => handleFiles([file]));
  }
}

/** @param {{ capture?: boolean }} [options] `capture` opens a phone's native camera app */
export function openFilePicker({ capture = false } = {}) {
  const { accept } = fileInput;
  if (capture) {
    fileInput.accept = "image/*";
    fileInput.setAttribute("capture", "environment");
  }
  fileInput.click();
  fileInput.accept = accept;
  fileInput.removeAttribute("capture");
}

/** @param {(dataTransfer: DataTransfer) => void} onDrop */
function setUpDropTarget(onDrop) {
  const dropTarget = getElement("drop-target");
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    dropTarget.hidden = false;
  });
  addEventListener("dragleave", () => (dropTarget.hidden = true));
  addEventListener("drop", (event) => {
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    dropTarget.hidden = true;
    onDrop(event.dataTransfer);
  });
}

/**
 * Caches the sample's `File`, so that the image queue deduplicates repeated clicks.
 * @param {Element} button
 * @param {(file: File) => void} onFile
 */
function setUpSampleButton(button, onFile) {
  /** @type {Promise<File> | undefined} */
  let cachedSample;
  button.addEventListener("click", () =>
    (cachedSample ??= fetchSample(button)).then(onFile, () => {
      cachedSample = undefined;
      showToast("The sample could not be loaded. Check the connection.");
    }),
  );
}

/** @param {Element} button */
async function fetchSample(button) {
  const { src } = /** @type {HTMLImageElement} */ (button.querySelector("img"));
  const response = await fetch(src);
  if (!response.ok) throw new Error(`Fetching ${src} failed with HTTP ${response.status}.`);
  return new File([await response.blob()], src.slice(src.lastIndexOf("/") + 1));
}
