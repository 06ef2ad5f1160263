// Remote procedure calls from the main thread to a worker.
import { diagnoseLoadFailure } from "./download.js";
import { createCrashError, deserializeError, serializeError } from "./errors.js";
import { createWorker } from "./host.js";

/** The calling side: a module worker with at most one call in flight. */
export class WorkerClient {
  #worker;
  #lockName = `glyphspot ${Math.random()}`;
  #hasLoaded = false;
  #keepAliveCount = 0;
  #terminationController = new AbortController();
  /** @type {{resolve: Function, reject: Function} | undefined} */
  #pendingCall;

  /** @param {string} url */
  constructor(url) {
    this.#worker = createWorker(url, this.#lockName);
    this.#worker.onmessage = ({ data }) => this.#handleMessage(data);
    this.#worker.onmessageerror = () => this.terminate();
    this.#worker.onerror = async (event) => {
      event.preventDefault();
      this.terminate(
        this.#hasLoaded ? createCrashError(event.message) : await diagnoseLoadFailure(url),
      );
    };
  }

  /** Aborts, with the reason, when the worker terminates. */
  get terminationSignal() {
    return this.#terminationController.signal;
  }

  /**
   * @param {string} method
   * @param {unknown} request
   * @param {Transferable[]} [transfer]
   * @returns {Promise<any>}
   */
  call(method, request, transfer = []) {
    const responsePromise = new Promise((resolve, reject) => {
      this.terminationSignal.throwIfAborted();
      this.#worker.postMessage({ method, request }, transfer);
      this.#pendingCall = { resolve, reject };
    });
    return this.keepAlive(responsePromise);
  }

  /**
   * Keeps Node running until `promise` settles. An idle worker does not.
   * @template T
   * @param {Promise<T>} promise
   */
  keepAlive(promise) {
    if (this.#keepAliveCount++ === 0) this.#worker.ref?.();
    return promise.finally(() => --this.#keepAliveCount || this.#worker.unref?.());
  }

  /**
   * Calls a method without waiting for it. The worker sends no response.
   * @param {string} method
   */
  post(method) {
    this.#worker.postMessage({ method, isOneWay: true });
  }

  /** @param {Error} [reason] The pending call and all later calls reject with it. */
  terminate(reason = createCrashError()) {
    this.#terminationController.abort(reason);
    this.#worker.terminate();
    this.#pendingCall?.reject(reason);
  }

  /** @param {any} message */
  #handleMessage({ locked, error, response }) {
    this.#hasLoaded = true;
    // A worker that the browser kills fires no event, but it does release its Web Lock.
    if (locked) navigator.locks.request(this.#lockName, () => this.terminate());
    else if (error) this.terminate(deserializeError(error));
    else this.#pendingCall?.resolve(response);
  }
}

/**
 * The worker's side. A method may append to `transfer` the objects of its response to transfer
 * instead of copying. If a method throws, the client terminates the worker.
 * @param {Record<string, (request: any, transfer: Transferable[]) => unknown>} methods
 */
export function exposeMethods(methods) {
  // Web Locks are missing on insecure origins, and denied where the user has blocked site data.
  navigator.locks
    ?.request(self.name, () => new Promise(() => self.postMessage({ locked: true })))
    .catch(() => {});

  self.onmessage = async ({ data: { method, request, isOneWay } }) => {
    try {
      /** @type {Transferable[]} */
      const transfer = [];
      const response = await methods[method](request, transfer);
      if (!isOneWay) self.postMessage({ response }, { transfer });
    } catch (error) {
      self.postMessage({ error: serializeError(error) });
    }
  };
}
