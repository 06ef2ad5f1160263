// The main thread's handle on the compute threads of one Python worker.
import { canShareMemory } from "./host.js";
import { MAX_THREAD_COUNT, setActive } from "./wasm-threads.js";
import { WorkerClient } from "./worker-rpc.js";

/** @import { SharedState } from "./wasm-threads.js" */

/** Beyond this many logical cores, about half are hyperthreads or efficiency cores. */
const MAX_FULL_CORE_COUNT = 4;

/** Returns how many threads run the convolution, the Python worker included. */
export function getThreadCount() {
  if (!canShareMemory()) return 1;
  const coreCount = navigator.hardwareConcurrency;
  const fastCoreCount = Math.max(Math.min(coreCount, MAX_FULL_CORE_COUNT), coreCount >> 1);
  return Math.min(fastCoreCount, MAX_THREAD_COUNT);
}

export class ThreadPool {
  #control;
  #threads;
  /** @type {WorkerClient[]} */
  #readyThreads = [];

  /**
   * Starts the threads. One that fails to start is left out, since any number can run a job.
   * @param {string} scriptUrl
   * @param {SharedState} sharedState
   * @param {() => void} onCrash Called if a thread dies, possibly with part of a job unfinished.
   */
  constructor(scriptUrl, sharedState, onCrash) {
    this.#control = sharedState.control;
    this.#threads = Array.from(
      { length: getThreadCount() - 1 },
      () => new WorkerClient(`${scriptUrl}#compute-thread`),
    );
    this.#threads.forEach((thread, i) => {
      const onReady = () => {
        thread.terminationSignal.addEventListener("abort", onCrash);
        this.#readyThreads.push(thread);
        thread.post("runJobs");
      };
      thread.call("joinPool", { sharedState, threadIndex: i + 1 }).then(onReady, () => {});
    });
  }

  /**
   * Keeps the threads waiting for jobs until `taskPromise` settles.
   * @template T
   * @param {Promise<T>} taskPromise
   */
  assistTask(taskPromise) {
    setActive(this.#control, true);
    for (const thread of this.#readyThreads) thread.post("runJobs");
    return taskPromise.finally(() => setActive(this.#control, false));
  }

  /** Each thread closes itself from its event loop, so none is terminated while it waits. */
  close() {
    setActive(this.#control, false);
    for (const thread of this.#threads) thread.post("close");
  }
}
