// Runs the convolution on several threads, for glyphspot/kernels/threads.py. They use a shared
// memory separate from Pyodide's heap, which requires a cross-origin isolated page.

/**
 * @typedef {object} SharedState
 * @property {WebAssembly.Module} module
 * @property {WebAssembly.Memory} memory
 * @property {Int32Array} control Atomic values, at the indices below.
 */

/** 1 while a task runs. Otherwise the compute threads return to their event loops. */
const IS_ACTIVE = 0;
/** The address of the job that threads may join, or 0. */
const JOB_ADDRESS = 1;
/** Incremented to wake the compute threads. */
const EPOCH = 2;
/** The number of compute threads that may be using the job's memory. */
const BUSY_COUNT = 3;
const CONTROL_LENGTH = 4;

/**
 * WebKit leaks a worker, and its memory, if it is terminated during a wait with no timeout:
 * https://github.com/WebKit/WebKit/pull/32896 and https://github.com/WebKit/WebKit/pull/70964
 */
const WAIT_TIMEOUT_MS = 250;
const WASM_PAGE_BYTES = 2 ** 16;
/** As the module was linked. Pyodide's heap begins above `initial`, and may exceed `maximum`. */
const MEMORY_DESCRIPTOR = { initial: 32, maximum: 4096, shared: true };
/** The offset of each thread's stack below the previous thread's. */
const STACK_BYTES = 2 ** 18;
/** The module's stack holds this many. More would get under two of a layer's chunks each. */
export const MAX_THREAD_COUNT = 6;

/**
 * @param {Uint8Array<ArrayBuffer>} moduleBytes
 * @returns {Promise<SharedState>}
 */
export async function createSharedState(moduleBytes) {
  return {
    module: await WebAssembly.compile(moduleBytes),
    memory: new WebAssembly.Memory(MEMORY_DESCRIPTOR),
    control: new Int32Array(new SharedArrayBuffer(CONTROL_LENGTH * Int32Array.BYTES_PER_ELEMENT)),
  };
}

/**
 * Returns Python's `ThreadRunner`. Its `spans` are the address and byte size of each buffer to
 * copy, the output first.
 * @param {SharedState} sharedState
 * @param {() => Uint8Array} getHeap Returns Pyodide's heap view, which changes when the heap grows.
 * @returns {Promise<(jobAddress: number, ...spans: number[]) => boolean>}
 */
export async function createThreadRunner(sharedState, getHeap) {
  const { memory, control } = sharedState;
  const convolve = await instantiateKernel(sharedState, 0);
  return (jobAddress, outputAddress, outputBytes, ...spans) => {
    const heap = getHeap();
    if (heap.length > MEMORY_DESCRIPTOR.maximum * WASM_PAGE_BYTES) return false;
    const missingBytes = heap.length - memory.buffer.byteLength;
    if (missingBytes > 0) memory.grow(missingBytes / WASM_PAGE_BYTES);
    const sharedHeap = new Uint8Array(memory.buffer);
    for (let i = 0; i < spans.length; i += 2) {
      sharedHeap.set(heap.subarray(spans[i], spans[i] + spans[i + 1]), spans[i]);
    }
    Atomics.store(control, JOB_ADDRESS, jobAddress);
    wakeComputeThreads(control);
    convolve(jobAddress);
    Atomics.store(control, JOB_ADDRESS, 0);
    for (let busyCount; (busyCount = Atomics.load(control, BUSY_COUNT));) {
      Atomics.wait(control, BUSY_COUNT, busyCount, WAIT_TIMEOUT_MS);
    }
    heap.set(sharedHeap.subarray(outputAddress, outputAddress + outputBytes), outputAddress);
    return true;
  };
}

/**
 * Returns a compute thread's job loop, which runs until `setActive(control, false)`.
 * @param {SharedState} sharedState
 * @param {number} threadIndex From 1.
 */
export async function createJobLoop(sharedState, threadIndex) {
  const { control } = sharedState;
  const convolve = await instantiateKernel(sharedState, threadIndex);
  return () => {
    for (;;) {
      const epoch = Atomics.load(control, EPOCH);
      if (!Atomics.load(control, IS_ACTIVE)) return;
      // Counted before the address is read, so that the runner cannot reuse the memory in between.
      Atomics.add(control, BUSY_COUNT, 1);
      const jobAddress = Atomics.load(control, JOB_ADDRESS);
      if (jobAddress) convolve(jobAddress);
      Atomics.sub(control, BUSY_COUNT, 1);
      Atomics.notify(control, BUSY_COUNT);
      Atomics.wait(control, EPOCH, epoch, WAIT_TIMEOUT_MS);
    }
  };
}

/**
 * @param {Int32Array} control
 * @param {boolean} isActive
 */
export function setActive(control, isActive) {
  Atomics.store(control, IS_ACTIVE, Number(isActive));
  wakeComputeThreads(control);
}

/** @param {Int32Array} control */
function wakeComputeThreads(control) {
  Atomics.add(control, EPOCH, 1);
  Atomics.notify(control, EPOCH);
}

/**
 * @param {SharedState} sharedState
 * @param {number} threadIndex
 * @returns {Promise<(jobAddress: number) => void>}
 */
async function instantiateKernel({ module, memory }, threadIndex) {
  const instance = await WebAssembly.instantiate(module, { env: { memory } });
  const exports = /** @type {any} */ (instance.exports);
  const { gs_convolve: convolve, __stack_pointer: stackPointer } = exports;
  stackPointer.value -= threadIndex * STACK_BYTES;
  return (jobAddress) => convolve(jobAddress, threadIndex);
}
