/** The Save tab: exports the lines at the current sensitivity, for one photo or the whole batch. */

import { getElement } from "../../dom.js";
import { runWithBusyState } from "../../file-download.js";
import { saveExport } from "../export/save.js";
import { imageQueue } from "../image-queue.js";
import { showLines } from "../line-overlay.js";
import { redactionStore } from "../redaction/state.js";

/** @import { Format } from "../../../glyphspot.js" */

const exportAllCheckbox = getElement("export-all", HTMLInputElement);
const redactCheckbox = getElement("export-redacted", HTMLInputElement);

/** @type {import("../photo-screen.js").MountTool} */
export function mountSaveTool(photo, detection, signal) {
  const renderLines = () => showLines(photo, detection);
  photo.addEventListener("recognitionend", renderLines, { signal });
  renderLines();

  function renderOptions() {
    const hasReview = redactionStore.hasShownBoxes || redactionStore.isInUse;
    const pageCount = imageQueue.getPages(photo).length;
    getElement("export-scope").hidden = imageQueue.photos.length < 2;
    getElement("export-count").textContent = `All ${imageQueue.photos.length} photos at once`;
    getElement("export-pages").hidden = pageCount < 2;
    getElement("export-pages").textContent = `Each of these holds all ${pageCount} pages.`;
    getElement("export-redaction").hidden = getElement("export-log").hidden = !hasReview;
    getElement("export-warning").hidden = !hasReview || redactCheckbox.checked;
  }
  // Reset on every visit, so that an earlier opt-out cannot expose what was covered since.
  redactCheckbox.checked = redactionStore.isInUse;
  imageQueue.addEventListener("change", renderOptions, { signal });
  redactCheckbox.addEventListener("change", renderOptions, { signal });
  renderOptions();

  for (const button of getElement("save").querySelectorAll("button")) {
    const saveSelection = () =>
      saveExport(/** @type {Format} */ (button.value), {
        photo: exportAllCheckbox.checked ? undefined : photo,
        isRedacted: redactCheckbox.checked,
      });
    button.addEventListener("click", () => runWithBusyState(button, saveSelection), { signal });
  }
}
