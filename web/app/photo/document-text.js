/** The laid-out text of a page, and the buttons that copy it or its whole document. */

import { copyText } from "../clipboard.js";
import { detectorLoader } from "../detector-loader.js";
import { getElement } from "../dom.js";
import { formatCount } from "../messages.js";
import { LatestTaskController, onAbort } from "../signals.js";
import { imageQueue } from "./image-queue.js";
import { getOrCompute } from "./memoize.js";
import { getSensitivity } from "./sensitivity.js";

/** @import { LaidOut, Result } from "../../glyphspot.js" */
/** @import { Photo } from "./photo.js" */

const copyAllButton = getElement("copy-all", HTMLButtonElement);
const copyPageButton = getElement("copy-page", HTMLButtonElement);

/** @param {Result} result recognized */
export function getLayout(result) {
  return getOrCompute(result, "layout", async () =>
    (await detectorLoader.getDetector()).layOut(result),
  );
}

/**
 * Enables "Copy all" once every page is laid out, since a clipboard write must not wait.
 * @param {Photo} photo
 * @param {LaidOut} layout that of `photo`
 * @param {AbortSignal} signal
 */
export function setUpCopyButtons(photo, layout, signal) {
  const updateController = new LatestTaskController();
  /** @type {(LaidOut | undefined)[]} undefined for a page that failed */
  let layouts = [];

  async function updateButtons() {
    const updateSignal = updateController.startTask(signal);
    const pages = imageQueue.getPages(photo);
    const isPending = pages.some(
      (page) => page.needsDetection || page.needsRecognition(getSensitivity()),
    );
    copyPageButton.hidden = pages.length < 2 || layout.text === "";
    if (isPending) copyAllButton.disabled = true;
    if (isPending) return;
    const pageLayouts = await Promise.all(pages.map(getPageLayout));
    if (updateSignal.aborted) return;
    layouts = pageLayouts;
    copyAllButton.disabled = !layouts.some((pageLayout) => pageLayout?.text);
  }

  const copyDocument = () => copyLayouts(layouts, summarizeDocument(layouts));
  copyAllButton.addEventListener("click", copyDocument, { signal });
  copyPageButton.addEventListener("click", () => copyLayouts([layout], "this page"), { signal });
  imageQueue.addEventListener("change", updateButtons, { signal });
  onAbort(signal, () => (copyAllButton.disabled = copyPageButton.hidden = true));
  updateButtons();
}

/** @param {Photo} page */
async function getPageLayout(page) {
  const result = page.getRecognizedResult(getSensitivity());
  return result && getLayout(result).catch(() => undefined);
}

/** @param {(LaidOut | undefined)[]} layouts */
function summarizeDocument(layouts) {
  if (layouts.length === 1) return "all the text";
  const failedCount = layouts.filter((layout) => !layout).length;
  return failedCount === 0
    ? `all ${layouts.length} pages`
    : `all but ${formatCount(failedCount, "page")} that could not be read`;
}

/**
 * Adds HTML only for tables, so that pasted prose takes the style of its destination.
 * @param {(LaidOut | undefined)[]} pageLayouts
 * @param {string} summary
 */
function copyLayouts(pageLayouts, summary) {
  const layouts = pageLayouts.flatMap((layout) => (layout?.text ? layout : []));
  const text = layouts.map((layout) => layout.text).join("\n");
  const hasTable = layouts.some(({ structure }) => structure.some(({ kind }) => kind === "table"));
  const html = hasTable ? layouts.map((layout) => layout.html).join("") : undefined;
  copyText(text.trimEnd(), { summary, html });
}
