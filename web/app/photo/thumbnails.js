/** The batch's thumbnails, each with its line count, and its progress bar. */

import { createElement, getElement } from "../dom.js";
import { formatCount } from "../messages.js";
import { onAbort } from "../signals.js";
import { imageQueue } from "./image-queue.js";
import { getSensitivity, sensitivitySlider } from "./sensitivity.js";

/** @import { Photo } from "./photo.js" */

/** @param {AbortSignal} signal */
export function showThumbnails(signal) {
  const thumbnailList = getElement("thumbnails");
  /** @type {Map<Photo, ReturnType<typeof createThumbnail>>} */
  let thumbnails = new Map();

  function renderList() {
    thumbnails = new Map(
      imageQueue.photos.map((photo) => [photo, thumbnails.get(photo) ?? createThumbnail(photo)]),
    );
    thumbnailList.replaceChildren(...[...thumbnails.values()].map(({ listItem }) => listItem));
    getElement("batch").hidden = thumbnails.size < 2;
  }

  function updateThumbnails() {
    for (const thumbnail of thumbnails.values()) thumbnail.updateState();
    renderProgress();
  }

  function revealSelectedThumbnail() {
    const { selectedPhoto } = imageQueue;
    const listItem = selectedPhoto && thumbnails.get(selectedPhoto)?.listItem;
    listItem?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  imageQueue.addEventListener("select", revealSelectedThumbnail, { signal });
  imageQueue.addEventListener("listchange", renderList, { signal });
  imageQueue.addEventListener("change", updateThumbnails, { signal });
  sensitivitySlider.addEventListener("input", updateThumbnails, { signal });
  onAbort(signal, () => thumbnailList.replaceChildren());
  renderList();
  updateThumbnails();
  revealSelectedThumbnail();
}

/** @param {Photo} photo */
function createThumbnail(photo) {
  const badge = createElement("span");
  const button = createElement("button", {}, photo.thumbnail, badge);
  button.addEventListener("click", () => imageQueue.selectPhoto(photo));

  function updateState() {
    const lineCount = photo.detection?.filterBySensitivity(getSensitivity()).lines.length;
    const [badgeText, statusText] =
      lineCount !== undefined
        ? [String(lineCount), formatCount(lineCount, "line")]
        : photo.detectionError
          ? ["!", "could not be searched"]
          : ["…", "waiting"];
    badge.textContent = badgeText;
    button.title = photo.title;
    button.ariaLabel = `${photo.title}: ${statusText}`;
    button.ariaCurrent = String(photo === imageQueue.selectedPhoto);
    button.classList.toggle("failed", Boolean(photo.detectionError));
  }
  return { listItem: createElement("li", {}, button), updateState };
}

function renderProgress() {
  const totalCount = imageQueue.photos.length;
  const completedCount = totalCount - imageQueue.pendingPhotos.length;
  getElement("batch-progress").hidden = completedCount === totalCount;
  getElement("batch-count").textContent = `${completedCount} of ${totalCount}`;
  getElement("batch-bar", HTMLProgressElement).value = completedCount / (totalCount || 1);
}
