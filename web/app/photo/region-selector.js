/** A toggle button for selecting a rectangle on the photo, by dragging or by keyboard. */

import { getElement } from "../dom.js";
import { LatestTaskController, onAbort } from "../signals.js";
import { setPanelEnlarged } from "./tabs.js";
import { viewer } from "./viewer.js";

/** @import { Rectangle } from "../shapes.js" */

/**
 * @param {HTMLElement} button
 * @param {(rectangle: Rectangle) => void} onSelect
 * @param {AbortSignal} signal
 */
export function setUpRegionSelector(button, onSelect, signal) {
  const selectionController = new LatestTaskController();

  /** @param {Rectangle} rectangle */
  function completeSelection(rectangle) {
    selectionController.abortTask();
    onSelect(rectangle);
  }

  /** @param {boolean} isDrawing */
  function setDrawingMode(isDrawing) {
    viewer.onRectangle = isDrawing ? completeSelection : undefined;
    viewer.element.classList.toggle("drawing", isDrawing);
    getElement("drawing-hint").hidden = !isDrawing;
    button.ariaPressed = String(isDrawing);
  }

  /** @param {KeyboardEvent} event */
  function handleKeyDown({ key }) {
    if (key === "Enter") completeSelection(viewer.visibleRectangle);
    if (key === "Escape") selectionController.abortTask();
  }

  function toggleDrawingMode() {
    if (viewer.onRectangle) return selectionController.abortTask();
    const selectionSignal = selectionController.startTask(signal);
    setPanelEnlarged(false);
    setDrawingMode(true);
    onAbort(selectionSignal, () => setDrawingMode(false));
    viewer.element.addEventListener("keydown", handleKeyDown, { signal: selectionSignal });
    viewer.element.focus();
  }

  button.addEventListener("click", toggleDrawingMode, { signal });
}
