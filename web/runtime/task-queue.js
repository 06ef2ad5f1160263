// Runs tasks in the Python worker sequentially, and restarts the worker after it terminates.
import { listAssets } from "./assets.js";
import { deserializeError, GlyphspotError } from "./errors.js";
import { LazyAssets } from "./lazy-assets.js";
import { PythonWorkerClient } from "./python-worker-client.js";
import { raceWithAbort } from "./signals.js";
import { clearBufferPool, createInvalidSourceError } from "./source-transfer.js";
import { parseResponse, serializeArguments } from "./task-messages.js";
import { TaskSource } from "./task-source.js";

/** @import { Download, Source } from "../glyphspot.js" */
/** @import { Assets } from "./download.js" */
/** @import { TaskOutcome } from "./task-messages.js" */
/** @import { TaskRequest } from "./worker.js" */
/**
 * @typedef {object} RunOptions
 * @property {Source} [source]
 * @property {number} [page] The 1-based page number, if `source` is a file.
 * @property {(fraction: number) => void} [onDownloadProgress] For the files that the task requires.
 * @property {() => void} [onStart] Called before each attempt.
 * @property {AbortSignal} [signal]
 * @property {boolean} [downloadsInBackground] For a task that does without missing files.
 *
 * @typedef {object} TaskContext What glyphspot/platforms/bridge.py needs besides the arguments.
 * @property {string} task
 * @property {number} id The same in every attempt.
 * @property {number[]} suspendedIds The tasks whose checkpoints must be kept.
 * @property {Record<string, string | null>} missingAssets
 * @property {import("./decode.js").PageAttributes} [pageAttributes]
 */

/** A WebAssembly heap never shrinks, so a worker whose heap exceeds this size is restarted. */
const MAX_HEAP_BYTES = 160 * 2 ** 20;
/** How long a canceled task may keep running: about the startup time of a new worker. */
const CANCEL_TIMEOUT_MS = 1500;

export class TaskQueue {
  heapBytes = 0;
  /** The number of tasks that have been submitted, and so the next task's id. */
  taskCount = 0;
  lazyAssets = new LazyAssets();
  #closeController = new AbortController();
  /** @type {Promise<unknown>} */
  #queueTail = Promise.resolve();
  /** @type {Set<number>} */
  #suspendedIds = new Set();
  /** @type {PythonWorkerClient | undefined} */
  #worker;
  /** @type {Assets | undefined} */
  #assets;
  #onProgress;

  /**
   * @param {import("./assets.js").AssetsUrl} assetsUrl
   * @param {(progress: Download) => void} [onProgress]
   */
  constructor(assetsUrl, onProgress) {
    this.assetsUrl = assetsUrl;
    this.#onProgress = onProgress;
  }

  /**
   * @param {string} task A method of `Tasks` in glyphspot/platforms/browser.py.
   * @param {object} keywordArguments A Blob among them arrives as `bytes`.
   * @param {RunOptions} options
   * @returns {Promise<any>}
   */
  async run(task, keywordArguments, options = {}) {
    const { source, page, onDownloadProgress: onProgress, signal } = options;
    signal?.throwIfAborted();
    const id = this.taskCount++;
    const message = serializeArguments(keywordArguments);
    const taskSource =
      source === undefined ? undefined : new TaskSource(source, page, this.assetsUrl);
    const failures = new Map(
      options.downloadsInBackground ? this.lazyAssets.backgroundFailures : [],
    );
    /** @type {Promise<TaskOutcome> | undefined} */
    let attempt;
    try {
      for (;;) {
        attempt = this.#enqueue(() =>
          this.#attemptTask({ task, id, message, taskSource, failures }, options),
        );
        const { value, error, isSuspended, requestedAssets } = await raceWithAbort(attempt, signal);
        if (error) throw failures.get(error.asset) ?? deserializeError(error);
        if (!isSuspended) {
          if (options.downloadsInBackground) this.lazyAssets.downloadInBackground(requestedAssets);
          return value;
        }
        // Outside the queue, so that the download does not block camera frames.
        this.throwIfClosed();
        this.#suspendedIds.add(id);
        const names = requestedAssets.filter((name) => !failures.has(name));
        const newFailures = await this.lazyAssets.download(names, { onProgress, signal });
        for (const [name, failure] of newFailures) failures.set(name, failure);
      }
    } finally {
      this.#suspendedIds.delete(id);
      const releaseSource = () => taskSource?.release();
      attempt?.then(releaseSource, releaseSource);
    }
  }

  close() {
    this.#closeController.abort(new GlyphspotError("closed", "The detector has been closed."));
    this.#worker?.terminate(this.#closeController.signal.reason);
    this.lazyAssets.abortDownloads(this.#closeController.signal.reason);
    clearBufferPool();
  }

  throwIfClosed() {
    this.#closeController.signal.throwIfAborted();
  }

  /** @param {() => Promise<TaskOutcome>} job */
  #enqueue(job) {
    const jobPromise = this.#queueTail.then(job);
    this.#queueTail = jobPromise.then(
      () => {},
      () => {},
    );
    return jobPromise;
  }

  /**
   * @param {object} state
   * @param {string} state.task
   * @param {number} state.id
   * @param {ReturnType<typeof serializeArguments>} state.message
   * @param {TaskSource} [state.taskSource]
   * @param {import("./lazy-assets.js").Failures} state.failures
   * @param {RunOptions} options
   */
  async #attemptTask({ task, id, message, taskSource, failures }, { onStart, signal }) {
    signal?.throwIfAborted();
    const worker = await this.#getOrStartWorker();
    await worker.installMissingFiles(this.lazyAssets.files);
    const image = await taskSource?.getImage();
    onStart?.();
    signal?.throwIfAborted();
    /** @type {TaskContext} */
    const context = {
      task,
      id,
      suspendedIds: [...this.#suspendedIds],
      missingAssets: this.lazyAssets.listMissing(worker.installedNames, failures),
      pageAttributes: taskSource?.pageAttributes,
    };
    const request = { ...message, contextJson: JSON.stringify(context), image };
    const response = await this.#callWorker(worker, request, signal);
    if (response.image) taskSource?.setImage(response.image);
    const outcome = parseResponse(response);
    this.heapBytes = response.heapBytes;
    // A suspended task's checkpoints are in the heap.
    if (this.heapBytes > MAX_HEAP_BYTES && !outcome.isSuspended) this.#restartWorker();
    return outcome;
  }

  #restartWorker() {
    this.#worker?.terminate();
    this.heapBytes = 0;
    this.run("initialize", {}).catch(() => {}); // The next call reports any failure.
  }

  async #getOrStartWorker() {
    this.throwIfClosed();
    if (this.#worker && !this.#worker.terminationSignal.aborted) return this.#worker;
    this.#assets ??= await listAssets(this.assetsUrl);
    this.throwIfClosed();
    this.lazyAssets.assets = this.#assets;
    const worker = (this.#worker = new PythonWorkerClient(this.#assets));
    try {
      // Node does not wait for a WebAssembly compilation.
      await worker.keepAlive(worker.start(this.#onProgress));
    } catch (error) {
      worker.terminate();
      this.#assets = undefined; // A new release may have replaced these files.
      throw error;
    }
    this.#onProgress = undefined;
    return worker;
  }

  /**
   * @param {PythonWorkerClient} worker
   * @param {TaskRequest} request
   * @param {AbortSignal} [signal]
   */
  async #callWorker(worker, request, signal) {
    /** @type {ReturnType<typeof setTimeout> | undefined} */
    let cancelTimer;
    const onAbort = () => (cancelTimer = setTimeout(() => worker.terminate(), CANCEL_TIMEOUT_MS));
    signal?.addEventListener("abort", onAbort);
    try {
      return await worker.runTask(request);
    } catch (error) {
      // `postMessage` throws a DOMException for cross-origin pixels.
      throw error instanceof DOMException ? createInvalidSourceError(error) : error;
    } finally {
      signal?.removeEventListener("abort", onAbort);
      clearTimeout(cancelTimer);
    }
  }
}
