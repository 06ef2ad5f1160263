/** An AbortSignal scopes each screen and tool: aborting ends its listeners and tasks. */

/**
 * @param {AbortSignal} signal
 * @param {() => void} callback called immediately if `signal` has already aborted
 */
export function onAbort(signal, callback) {
  if (signal.aborted) callback();
  else signal.addEventListener("abort", callback, { once: true });
}

/**
 * @param {AbortSignal} signal
 * @returns {Promise<void>}
 */
export function waitForAbort(signal) {
  return new Promise((resolve) => onAbort(signal, resolve));
}

/** Issues one AbortSignal per task. Starting a task aborts the previous one. */
export class LatestTaskController {
  #controller = new AbortController();

  /** @param {AbortSignal} [parentSignal] also aborts the task */
  startTask(parentSignal) {
    this.abortTask();
    const controller = (this.#controller = new AbortController());
    // Safari supports AbortSignal.any only from 17.4.
    parentSignal?.addEventListener("abort", () => controller.abort(), {
      signal: controller.signal,
    });
    if (parentSignal?.aborted) controller.abort();
    return controller.signal;
  }

  abortTask() {
    this.#controller.abort();
  }
}
