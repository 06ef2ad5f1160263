// PDFium neither applies nor reports a page's UserUnit, but writes it when it saves the page.
import { copyToHeap, createCallback, pdfium } from "./pdfium.js";

const SCAN_BLOCK_BYTES = 2 ** 20;
const USER_UNIT = /\/Type\/Page\/UserUnit ([\d.]+)[/>]/;

const decoder = new TextDecoder("latin1");

/**
 * Returns a function from a page index of `document` to that page's UserUnit.
 * @param {number} document
 * @param {Uint8Array} bytes The document's file.
 * @returns {(pageIndex: number) => number}
 */
export function createUserUnitReader(document, bytes) {
  if (!mayHaveUserUnit(bytes)) return () => 1;
  let savedText = "";
  const writeBlock = createCallback(3, (_writer, address, size) => {
    savedText += decoder.decode(pdfium.HEAPU8.subarray(address, address + size));
    return 1;
  });
  const writer = copyToHeap(Int32Array.of(1, writeBlock)); // FPDF_FILEWRITE
  return (pageIndex) => {
    const copy = pdfium._FPDF_CreateNewDocument();
    const indices = copyToHeap(Int32Array.of(pageIndex));
    savedText = "";
    pdfium._FPDF_ImportPagesByIndex(copy, document, indices, 1, 0);
    pdfium._FPDF_SaveAsCopy(copy, writer, 0);
    pdfium._FPDF_CloseDocument(copy);
    pdfium.wasmExports.free(indices);
    return Number(USER_UNIT.exec(savedText)?.[1]) || 1;
  };
}

/**
 * Whether the key occurs, or an object stream that could hold it in compressed form.
 * @param {Uint8Array} bytes
 */
function mayHaveUserUnit(bytes) {
  for (let start = 0; start < bytes.length; start += SCAN_BLOCK_BYTES) {
    const block = bytes.subarray(start, start + SCAN_BLOCK_BYTES + "/UserUnit".length);
    if (/\/(UserUnit|ObjStm)/.test(decoder.decode(block))) return true;
  }
  return false;
}
