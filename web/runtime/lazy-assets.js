// The models, word lists and libraries that are downloaded when Python first requests them.
import { downloadAsset } from "./download.js";
import { OutdatedPageError } from "./errors.js";
import { raceWithAbort } from "./signals.js";

/** @import { Assets } from "./download.js" */
/** @import { GlyphspotError } from "./errors.js" */
/**
 * @typedef {Map<string, GlyphspotError>} Failures The errors of failed downloads, by asset name.
 * @typedef {object} SharedDownload
 * @property {Promise<unknown>} promise
 * @property {AbortController} controller
 * @property {number} loadedBytes
 * @property {Set<() => void>} listeners One for each task that waits for the download.
 */

/** The delay before a failed background download may be retried. */
const RETRY_DELAY_MS = 10_000;
const PYTHON_ASSET_PATTERN = /^(models\/|python-)/;

export class LazyAssets {
  /** @type {import("./python.js").Files} */
  files = {};
  /** @type {Assets} */
  assets = {};
  /** @type {Failures} */
  backgroundFailures = new Map();
  /** @type {Map<string, SharedDownload>} */
  #downloads = new Map();
  /** @type {Set<string>} */
  #backgroundNames = new Set();

  /**
   * Returns the `missing_assets` of glyphspot/on_demand.py.
   * @param {Set<string>} installedNames
   * @param {Failures} failures
   */
  listMissing(installedNames, failures) {
    const names = Object.keys(this.assets).filter(
      (name) => PYTHON_ASSET_PATTERN.test(name) && !installedNames.has(name),
    );
    return Object.fromEntries(names.map((name) => [name, describeFailure(failures.get(name))]));
  }

  /**
   * Downloads `names` in parallel. It rejects only if `signal` aborts.
   * @param {string[]} names
   * @param {{onProgress?: (fraction: number) => void, signal?: AbortSignal}} [options]
   * @returns {Promise<Failures>}
   */
  async download(names, { onProgress, signal } = {}) {
    const missingNames = names.filter((name) => !(name in this.files));
    const downloads = missingNames.map((name) => this.#getOrStartDownload(name));
    const totalBytes = sum(missingNames.map((name) => this.assets[name].size));
    const reportProgress = () =>
      onProgress?.(sum(downloads.map(({ loadedBytes }) => loadedBytes)) / totalBytes);
    for (const { listeners } of downloads) listeners.add(reportProgress);
    try {
      if (downloads.length > 0) reportProgress();
      const allSettled = Promise.allSettled(downloads.map(({ promise }) => promise));
      const outcomes = await raceWithAbort(allSettled, signal);
      return new Map(
        outcomes.flatMap((outcome, i) =>
          outcome.status === "rejected" ? [[missingNames[i], outcome.reason]] : [],
        ),
      );
    } finally {
      downloads.forEach((download, i) => this.#release(missingNames[i], download, reportProgress));
    }
  }

  /** @param {string[]} names */
  downloadInBackground(names) {
    for (const name of names) this.#downloadWithRetryDelay(name);
  }

  /** @param {string} name */
  async #downloadWithRetryDelay(name) {
    if (this.#backgroundNames.has(name)) return;
    this.#backgroundNames.add(name);
    const error = (await this.download([name])).get(name);
    if (!error) return void this.backgroundFailures.delete(name);
    this.backgroundFailures.set(name, error);
    const timer = setTimeout(() => this.#backgroundNames.delete(name), RETRY_DELAY_MS);
    /** @type {{unref?: () => void}} */ (timer).unref?.(); // It must not keep Node running.
  }

  /** @param {unknown} reason */
  abortDownloads(reason) {
    for (const { controller } of this.#downloads.values()) controller.abort(reason);
  }

  /** @param {string} name */
  #getOrStartDownload(name) {
    const activeDownload = this.#downloads.get(name);
    if (activeDownload) return activeDownload;
    const controller = new AbortController();
    /** @param {number} byteCount */
    const onChunk = (byteCount) => {
      download.loadedBytes += byteCount;
      for (const listener of download.listeners) listener();
    };
    const promise = downloadAsset(this.assets[name], { signal: controller.signal, onChunk }).then(
      (file) => (this.files[name] = file),
    );
    /** @type {SharedDownload} */
    const download = { promise, controller, loadedBytes: 0, listeners: new Set() };
    this.#downloads.set(name, download);
    return download;
  }

  /**
   * Cancels a download once no task waits for it.
   * @param {string} name
   * @param {SharedDownload} download
   * @param {() => void} listener
   */
  #release(name, download, listener) {
    download.listeners.delete(listener);
    if (download.listeners.size > 0) return;
    download.controller.abort();
    this.#downloads.delete(name);
  }
}

/**
 * Returns the short reason that a line's `unread` field shows, or null if nothing has failed.
 * @param {GlyphspotError} [error]
 */
function describeFailure(error) {
  if (!error) return null;
  return error instanceof OutdatedPageError
    ? "This site has been updated. Reload the page."
    : "A model could not be downloaded. Check the connection.";
}

/** @param {number[]} values */
function sum(values) {
  return values.reduce((total, value) => total + value, 0);
}
