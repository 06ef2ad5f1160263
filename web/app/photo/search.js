/** Search in every open photo, with stepping through the matches. Python does the matching. */

import { detectorLoader } from "../detector-loader.js";
import { createElement, getElement } from "../dom.js";
import { getErrorMessage } from "../messages.js";
import { createPath, polygonToPathData } from "../shapes.js";
import { LatestTaskController, onAbort } from "../signals.js";
import { imageQueue } from "./image-queue.js";
import { getOrCompute } from "./memoize.js";
import { getSensitivity } from "./sensitivity.js";
import { markMatches } from "./transcript.js";
import { viewer } from "./viewer.js";

/** @import { SearchMatch } from "../../glyphspot.js" */
/** @import { Photo } from "./photo.js" */
/** @import { TranscriptCell } from "./transcript-cell.js" */

const searchInput = getElement("search", HTMLInputElement);
const searchBar = getElement("search-bar");
const searchStatus = getElement("search-status");
const otherMatchList = getElement("other-matches");

/** @type {Photo | undefined} was entered by a step backwards, so it starts at its last match */
let photoEnteredBackwards;

const getQuery = () => searchInput.value.trim();

export class PhotoSearch {
  #photo;
  #boxes;
  #cells;
  #signal;
  /** @type {SearchMatch[]} */
  #matches = [];
  #currentIndex = 0;
  #currentOutline = createPath("", "focus-outline");
  /** @type {Promise<unknown>} settles when `#matches` are those of the current query */
  #pendingMatches = Promise.resolve();
  #matchController = new LatestTaskController();
  #otherMatchController = new LatestTaskController();

  /**
   * @param {Photo} photo
   * @param {SVGElement[]} boxes one per line
   * @param {TranscriptCell[]} cells
   * @param {AbortSignal} signal
   */
  constructor(photo, boxes, cells, signal) {
    this.#photo = photo;
    this.#boxes = boxes;
    this.#cells = cells;
    this.#signal = signal;
  }

  bindControls() {
    const signal = this.#signal;
    const runSearch = () => {
      this.#pendingMatches = this.#updateMatches();
      this.#updateOtherMatches();
    };
    /** @param {KeyboardEvent} event */
    const handleKeyDown = ({ key, shiftKey, isComposing }) =>
      key === "Enter" && !isComposing && this.#stepToMatch(shiftKey ? -1 : 1);
    searchInput.addEventListener("input", runSearch, { signal });
    searchInput.addEventListener("keydown", handleKeyDown, { signal });
    getElement("previous-match").addEventListener("click", () => this.#stepToMatch(-1), { signal });
    getElement("next-match").addEventListener("click", () => this.#stepToMatch(1), { signal });
    imageQueue.addEventListener("change", () => this.#updateOtherMatches(), { signal });
    onAbort(signal, () => {
      otherMatchList.replaceChildren();
      searchStatus.textContent = "";
    });
    viewer.shapeLayer.append(this.#currentOutline);
    runSearch();
  }

  async #updateMatches() {
    const signal = this.#matchController.startTask(this.#signal);
    const startsAtLast = photoEnteredBackwards === this.#photo;
    photoEnteredBackwards = undefined;
    searchBar.hidden = getQuery() === "";
    try {
      const matches = await findMatches(this.#photo, getQuery());
      if (signal.aborted) return;
      this.#matches = matches;
      this.#showMatch(startsAtLast ? matches.length - 1 : 0);
    } catch (error) {
      if (!signal.aborted) searchStatus.textContent = getErrorMessage(error);
    }
  }

  /** @param {number} currentIndex */
  #showMatch(currentIndex) {
    this.#currentIndex = currentIndex;
    const matches = this.#matches;
    const matchedLines = new Set(matches.flatMap(({ lines }) => lines));
    this.#boxes.forEach((box, index) => {
      box.classList.toggle("match", matchedLines.has(index));
      box.classList.toggle("dimmed", getQuery() !== "" && !matchedLines.has(index));
    });
    markMatches(this.#cells, matches, currentIndex);
    const quads = matches[currentIndex]?.quads ?? [];
    this.#currentOutline.setAttribute("d", quads.map(polygonToPathData).join(""));
    if (quads.length > 0) viewer.centerOnShape({ quad: quads[0] });
    searchStatus.textContent =
      matches.length > 0 ? `Match ${currentIndex + 1} of ${matches.length} here` : "No match here";
  }

  /**
   * Continues in the adjacent photo that has a match, and wraps around.
   * @param {1 | -1} step
   */
  async #stepToMatch(step) {
    await this.#pendingMatches;
    const index = this.#currentIndex + step;
    const isInPhoto = index in this.#matches;
    const otherPhoto = isInPhoto ? undefined : await this.#findAdjacentPhoto(step);
    if (this.#signal.aborted) return;
    if (otherPhoto) {
      photoEnteredBackwards = step < 0 ? otherPhoto : undefined;
      imageQueue.selectPhoto(otherPhoto);
    } else if (this.#matches.length > 0) {
      this.#showMatch((index + this.#matches.length) % this.#matches.length);
    }
  }

  /** @param {1 | -1} step */
  async #findAdjacentPhoto(step) {
    const { photos } = imageQueue;
    const index = photos.indexOf(this.#photo);
    const otherPhotos = [...photos.slice(index + 1), ...photos.slice(0, index)];
    for (const photo of step > 0 ? otherPhotos : otherPhotos.reverse()) {
      if ((await countMatches(photo, getQuery())) > 0) return photo;
    }
    return undefined;
  }

  /** Searches one photo per call, so that the next keystroke does not wait for the whole batch. */
  async #updateOtherMatches() {
    const signal = this.#otherMatchController.startTask(this.#signal);
    const query = getQuery();
    const buttons = [];
    await this.#pendingMatches;
    for (const photo of query ? imageQueue.photos : []) {
      if (signal.aborted) return;
      const matchCount = photo === this.#photo ? 0 : await countMatches(photo, query);
      if (matchCount > 0) buttons.push(createMatchButton(photo, matchCount));
    }
    if (!signal.aborted) otherMatchList.replaceChildren(...buttons);
  }
}

export function resetSearch() {
  searchInput.value = "";
  searchBar.hidden = true;
}

/**
 * Resolves to [] until `photo` is recognized.
 * @param {Photo} photo
 * @param {string} query
 */
async function findMatches(photo, query) {
  const result = photo.getRecognizedResult(getSensitivity());
  if (!result || !query) return [];
  return getOrCompute(result, `search ${query}`, async () => {
    const [matches] = await (await detectorLoader.getDetector()).search([result], query);
    return matches;
  });
}

/**
 * An error counts as no match. It is reported when `photo` is selected.
 * @param {Photo} photo
 * @param {string} query
 */
async function countMatches(photo, query) {
  return (await findMatches(photo, query).catch(() => [])).length;
}

/**
 * @param {Photo} photo
 * @param {number} matchCount
 */
function createMatchButton(photo, matchCount) {
  const title = createElement("bdi", {}, photo.title);
  const button = createElement("button", { className: "small" }, `${matchCount} in `, title);
  button.addEventListener("click", () => imageQueue.selectPhoto(photo));
  return button;
}
