/** The More tab: switches between the Lines view and the Stages view. */

import { getElement } from "../../dom.js";
import { LatestTaskController } from "../../signals.js";
import { viewer } from "../viewer.js";
import { mountDetectTool } from "./detect.js";
import { mountStagesTool } from "./stages.js";

const stagesRadio = getElement("show-stages", HTMLInputElement);

/** @type {import("../photo-screen.js").MountTool} */
export function mountAdvancedTool(photo, detection, signal) {
  const viewController = new LatestTaskController();
  function mountSelectedView() {
    const viewSignal = viewController.startTask(signal);
    viewer.clearLayers();
    getElement("detect").hidden = stagesRadio.checked;
    getElement("stages").hidden = !stagesRadio.checked;
    (stagesRadio.checked ? mountStagesTool : mountDetectTool)(photo, detection, viewSignal);
  }
  getElement("advanced-views").addEventListener("change", mountSelectedView, { signal });
  mountSelectedView();
}

export function resetAdvancedView() {
  getElement("show-lines", HTMLInputElement).checked = true;
}
