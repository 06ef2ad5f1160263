/** Shows one screen at a time, with a History API entry for each. */

import { getElement } from "./dom.js";
import { clearNotice } from "./messages.js";
import { LatestTaskController } from "./signals.js";

/**
 * @typedef {object} Screen
 * @property {string} sectionId the id of its `<section>`
 * @property {string} title
 * @property {boolean} [isClosed] its document has been closed
 * @property {(signal: AbortSignal) => void} onEnter `signal` aborts on navigation away from it
 */

/** @type {Screen[]} A history entry's state is an index into this array. */
const screenStack = [];
let currentIndex = 0;
const screenController = new LatestTaskController();

/** @param {Screen} initialScreen */
export function startRouter(initialScreen) {
  screenStack.push(initialScreen);
  history.replaceState(currentIndex, "");
  showCurrentScreen();
  addEventListener("popstate", ({ state }) => {
    const index = state ?? 0;
    // A history entry from before a reload has no screen.
    if (!screenStack[index] || screenStack[index].isClosed) return navigateBack();
    currentIndex = index;
    showAndFocusCurrentScreen();
  });
}

/** @param {Screen} screen */
export function navigateTo(screen) {
  if (screenStack[currentIndex].sectionId !== screen.sectionId) {
    history.pushState(++currentIndex, "");
    screenStack.length = currentIndex;
  }
  screenStack[currentIndex] = screen;
  showAndFocusCurrentScreen();
}

export function navigateBack() {
  history.back();
}

/** @param {string} title */
export function setTitle(title) {
  getElement("title").textContent = title;
}

/** Focusing the title makes screen readers announce the navigation. */
function showAndFocusCurrentScreen() {
  showCurrentScreen();
  getElement("title").focus();
}

function showCurrentScreen() {
  const screen = screenStack[currentIndex];
  const signal = screenController.startTask();
  clearNotice();
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  for (const section of document.querySelectorAll("section")) {
    section.hidden = section.id !== screen.sectionId;
  }
  document.body.dataset.screen = screen.sectionId;
  setTitle(screen.title);
  screen.onEnter(signal);
}
