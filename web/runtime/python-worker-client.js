// The main thread's client of the Python worker. It downloads the assets while the worker starts.
import { downloadAsset, downloadWasmModule } from "./download.js";
import { getTransferable } from "./source-transfer.js";
import { getThreadCount, ThreadPool } from "./thread-pool.js";
import { WorkerClient } from "./worker-rpc.js";

/** @import { Download } from "../glyphspot.js" */
/** @import { Assets, DownloadOptions } from "./download.js" */

const INTERPRETER_ASSET = "pyodide.asm.wasm";
const STDLIB_ASSET = "stdlib.zip";
const NUMPY_ASSET = "numpy.zip";

export class PythonWorkerClient extends WorkerClient {
  /** @type {Set<string>} */
  installedNames = new Set();
  #assets;
  /** @type {ThreadPool | undefined} */
  #threadPool;

  /** @param {Assets} assets */
  constructor(assets) {
    super(assets["worker.js"].url);
    this.#assets = assets;
  }

  /** @param {(progress: Download) => void} [onProgress] */
  async start(onProgress) {
    const names = Object.keys(this.#assets).filter((name) => this.#assets[name].startup);
    const total = names.reduce((sum, name) => sum + this.#assets[name].size, 0);
    let loaded = 0;
    /** @type {DownloadOptions} */
    const options = {
      signal: this.terminationSignal,
      onChunk: (byteCount) => onProgress?.({ loaded: (loaded += byteCount), total }),
    };

    // All requests start at once, but each stage is read first and runs while the next one loads.
    const interpreterPromise = Promise.all([
      downloadWasmModule(this.#assets[INTERPRETER_ASSET], options),
      downloadAsset(this.#assets[STDLIB_ASSET], options),
    ]);
    const scriptPromise = this.call("importPyodide", {
      script: this.#assets["pyodide.asm.js"],
      maxTouchPoints: navigator.maxTouchPoints,
    });
    const bootPromise = Promise.all([interpreterPromise, scriptPromise]).then(
      ([[module, stdlib]]) => this.call("bootPython", { module, stdlib }, [stdlib.buffer]),
    );
    const numpyPromise = this.#downloadFiles([NUMPY_ASSET], {
      ...options,
      readAfter: interpreterPromise,
    });
    const numpyImportPromise = Promise.all([numpyPromise, bootPromise]).then(async ([files]) => {
      await this.#installFiles(files);
      await this.call("importNumpy", {});
    });
    const earlierNames = [INTERPRETER_ASSET, STDLIB_ASSET, NUMPY_ASSET];
    const packagePromise = this.#downloadFiles(
      names.filter((name) => !earlierNames.includes(name)),
      { ...options, readAfter: numpyPromise },
    );
    const [files] = await Promise.all([packagePromise, numpyImportPromise]);
    await this.#installFiles(files);
    await this.call("importBridge", {});
    if (getThreadCount() > 1) await this.#startThreads();
  }

  /**
   * @param {import("./worker.js").TaskRequest} request
   * @returns {Promise<import("./worker.js").TaskResponse>}
   */
  runTask(request) {
    if (!request.image) return this.call("runTask", request);
    const taskPromise = this.call("runTask", request, [getTransferable(request.image)]);
    return this.#threadPool?.assistTask(taskPromise) ?? taskPromise;
  }

  /**
   * Installs the files that the worker lacks. They are copied, since a new worker needs them too.
   * @param {import("./python.js").Files} files
   */
  async installMissingFiles(files) {
    const missing = Object.entries(files).filter(([name]) => !this.installedNames.has(name));
    if (missing.length === 0) return;
    const copies = missing.map(([name, file]) => [name, file.slice()]);
    await this.#installFiles(Object.fromEntries(copies));
  }

  async #startThreads() {
    const sharedState = await this.call("enableThreads", {});
    if (!sharedState) return;
    this.terminationSignal.throwIfAborted();
    const pool = new ThreadPool(this.#assets["worker.js"].url, sharedState, () => this.terminate());
    this.terminationSignal.addEventListener("abort", () => pool.close());
    this.#threadPool = pool;
  }

  /**
   * @param {string[]} names
   * @param {DownloadOptions} options
   */
  async #downloadFiles(names, options) {
    const files = await Promise.all(
      names.map((name) => downloadAsset(this.#assets[name], options)),
    );
    return Object.fromEntries(names.map((name, i) => [name, files[i]]));
  }

  /** @param {import("./python.js").Files} files */
  async #installFiles(files) {
    const buffers = Object.values(files).map(({ buffer }) => buffer);
    await this.call("installFiles", files, buffers);
    for (const name in files) this.installedNames.add(name);
  }
}
