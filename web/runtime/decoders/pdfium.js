// Memory and callback helpers for PDFium's C API.
import { PDFiumModule } from "@hyzyla/pdfium";

/** @type {any} The package has types for only the few C functions that its own classes call. */
export let pdfium;

/** @param {Uint8Array} wasm */
export async function initializePdfium(wasm) {
  // `locateFile` keeps Emscripten from resolving a URL that it does not need.
  pdfium = await PDFiumModule({ wasmBinary: wasm, locateFile: (name) => name });
  pdfium._FPDF_InitLibrary();
}

/**
 * Copies `array` to the heap, and returns its address.
 * @param {ArrayBufferView} array
 * @returns {number}
 */
export function copyToHeap({ buffer, byteOffset, byteLength }) {
  const address = checkAllocation(pdfium.wasmExports.malloc(byteLength));
  pdfium.HEAPU8.set(new Uint8Array(buffer, byteOffset, byteLength), address);
  return address;
}

/** @param {number} address */
export function checkAllocation(address) {
  if (address === 0) throw new RangeError("PDFium is out of memory.");
  return address;
}

/**
 * Returns a C function pointer to `callback`, whose parameters and result are 32-bit integers.
 * @param {number} parameterCount
 * @param {(...parameters: number[]) => number} callback
 * @returns {number}
 */
export function createCallback(parameterCount, callback) {
  return pdfium.addFunction(callback, "i".repeat(1 + parameterCount));
}

/**
 * Calls a function with `count` output parameters, and returns their values.
 * @param {Float64ArrayConstructor | Int32ArrayConstructor} ArrayType
 * @param {number} count
 * @param {(...addresses: number[]) => unknown} call
 */
export function readOutputs(ArrayType, count, call) {
  const address = copyToHeap(new ArrayType(count));
  call(...Array.from({ length: count }, (_, i) => address + i * ArrayType.BYTES_PER_ELEMENT));
  const values = [...new ArrayType(pdfium.HEAPU8.buffer, address, count)];
  pdfium.wasmExports.free(address);
  return values;
}
