/** The open photos. Detection and recognition run in list order, the selected photo first. */

import { getConcurrency } from "../detector-pool.js";
import { settings } from "../settings.js";
import { Photo } from "./photo.js";
import { getSensitivity, sensitivitySlider } from "./sensitivity.js";
import { UniqueNames } from "./unique-names.js";

/** @typedef {import("../directory-entries.js").InputFile & { isCapture?: boolean }} InputImage */

/** How long a decoded bitmap is retained for recognition. A longer timeout retains more at once. */
const RECOGNITION_TIMEOUT_MS = 600;

/**
 * Dispatches "listchange" when photos are added or removed, "select" when the selection changes,
 * and "change" when the state of any photo changes.
 */
class ImageQueue extends EventTarget {
  /** @type {Photo[]} */
  photos = [];
  /** @type {Photo | undefined} */
  selectedPhoto;
  /** Increases whenever results are discarded, so that a long task can detect it. */
  resetCount = 0;
  /** @type {Set<Photo>} */
  #activeDetections = new Set();
  /** @type {Set<Photo>} */
  #activeRecognitions = new Set();
  /** @type {WeakSet<Photo>} the first pages whose remaining pages have been added */
  #expandedPhotos = new WeakSet();

  constructor() {
    super();
    settings.addEventListener("change", () => this.rerunDetection(this.photos));
    sensitivitySlider.addEventListener("input", () => this.#scheduleRecognition());
  }

  /** The photos that still need detection or recognition. */
  get pendingPhotos() {
    return this.photos.filter(
      (photo) => photo.needsDetection || photo.needsRecognition(getSensitivity()),
    );
  }

  /**
   * Returns the open pages of the file that `photo` is from.
   * @param {Photo} photo
   */
  getPages(photo) {
    return this.photos.filter(({ name }) => name === photo.name);
  }

  /**
   * Appends `images` and selects the first. Skips files that are already open.
   * @param {InputImage[]} images
   */
  addImages(images) {
    const uniqueNames = new UniqueNames(this.photos);
    const openFiles = new Set(this.photos.map(({ file }) => file));
    const newPhotos = images
      .filter(({ file }) => !openFiles.has(file))
      .map(
        ({ file, name, isCapture }) =>
          new Photo({ file, isCapture, ...uniqueNames.reserveName(name) }),
      );
    this.#setPhotos([...this.photos, ...newPhotos]);
    this.selectPhoto(this.photos.find(({ file }) => file === images[0].file));
    this.#scheduleDetection();
  }

  /** @param {Photo | undefined} photo */
  selectPhoto(photo) {
    this.selectedPhoto = photo;
    this.dispatchEvent(new Event("select"));
    this.dispatchEvent(new Event("change"));
  }

  /** @param {Photo[]} photos */
  removePhotos(photos) {
    const removedPhotos = new Set(photos);
    const selectedIndex = this.photos.findIndex((photo) => photo === this.selectedPhoto);
    for (const photo of photos) photo.abortTasks();
    this.#setPhotos(this.photos.filter((photo) => !removedPhotos.has(photo)));
    this.selectPhoto(this.photos[selectedIndex] ?? this.photos.at(-1));
  }

  /**
   * Reinserts a removed photo, and renames it if another file has taken its name since.
   * @param {Photo} photo
   * @param {number} index
   */
  restorePhoto(photo, index) {
    const uniqueNames = new UniqueNames(
      this.photos.filter(({ file, page }) => file !== photo.file || page === photo.page),
    );
    if (!uniqueNames.isAvailable(photo)) Object.assign(photo, uniqueNames.reserveName(photo.name));
    this.#setPhotos(this.photos.toSpliced(index, 0, photo));
    this.rerunDetection([photo]); // The settings may have changed.
  }

  /** @param {Photo[]} photos */
  rerunDetection(photos) {
    this.resetCount += 1;
    for (const photo of photos) photo.resetDetection();
    this.dispatchEvent(new Event("change"));
    this.#scheduleDetection();
  }

  /** Retries every failed recognition, and every unread line. */
  retryRecognition() {
    this.resetCount += 1;
    for (const { detection } of this.photos) detection?.requestRetry();
    this.#scheduleRecognition();
  }

  /** @param {Photo[]} photos */
  #setPhotos(photos) {
    this.photos = photos;
    this.dispatchEvent(new Event("listchange"));
  }

  #scheduleDetection() {
    this.#scheduleJobs(
      this.#activeDetections,
      ({ needsDetection }) => needsDetection,
      async (photo) => {
        const detectionDone = photo
          .updateDetection(settings.options)
          .then(() => this.#scheduleRecognition());
        // Retain the bitmap, so that detection and recognition share one decode.
        photo
          .runWithBitmap(() => detectionDone.then(() => waitForRecognition(photo)))
          .catch(() => {});
        await detectionDone;
        if (photo.page === 1) this.#addRemainingPages(photo);
      },
    );
  }

  /** Scheduled separately from detection, so that no boxes wait for a recognizer to download. */
  #scheduleRecognition() {
    this.#scheduleJobs(
      this.#activeRecognitions,
      (photo) => photo.needsRecognition(getSensitivity()),
      (photo) => photo.recognizeText(getSensitivity()),
    );
  }

  /**
   * Starts `job` on pending photos, up to the concurrency limit.
   * @param {Set<Photo>} activePhotos the photos on which `job` is running
   * @param {(photo: Photo) => boolean} isPending
   * @param {(photo: Photo) => Promise<void>} job
   */
  #scheduleJobs(activePhotos, isPending, job) {
    const reschedule = () => this.#scheduleJobs(activePhotos, isPending, job);
    while (activePhotos.size < getConcurrency(this.pendingPhotos.length, reschedule)) {
      const photo = this.#findNextPhoto(
        (candidate) => !activePhotos.has(candidate) && isPending(candidate),
      );
      if (!photo) return;
      activePhotos.add(photo);
      job(photo).finally(() => {
        activePhotos.delete(photo);
        this.dispatchEvent(new Event("change"));
        reschedule();
      });
    }
  }

  /** @param {(photo: Photo) => boolean} predicate */
  #findNextPhoto(predicate) {
    const { selectedPhoto } = this;
    return selectedPhoto && predicate(selectedPhoto) ? selectedPhoto : this.photos.find(predicate);
  }

  /** @param {Photo} firstPage */
  #addRemainingPages(firstPage) {
    const { file, name, stem, pageCount = 1 } = firstPage;
    if (pageCount === 1 || this.#expandedPhotos.has(firstPage)) return;
    if (!this.photos.includes(firstPage)) return;
    this.#expandedPhotos.add(firstPage);
    const remainingPages = Array.from(
      { length: pageCount - 1 },
      (_, index) => new Photo({ file, name, stem, page: index + 2, pageCount }),
    );
    this.#setPhotos(
      this.photos.flatMap((photo) =>
        photo === firstPage ? [firstPage, ...remainingPages] : photo,
      ),
    );
  }
}

/** @param {Photo} photo */
async function waitForRecognition(photo) {
  if (!photo.needsRecognition(getSensitivity())) return;
  await new Promise((resolve) => {
    photo.addEventListener("recognitionend", resolve, { once: true });
    setTimeout(resolve, RECOGNITION_TIMEOUT_MS);
  });
}

export const imageQueue = new ImageQueue();
