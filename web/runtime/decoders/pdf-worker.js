// Renders PDF pages as a viewer shows them, with the same calls to PDFium as
// glyphspot/platforms/pillow/pdf.py. glyphspot/image/pdf_page.py describes `pdfPage`.
import { createDamagedPdfError, createEncryptedPdfError, GlyphspotError } from "../errors.js";
import { exposeMethods } from "../worker-rpc.js";
import { installFallbackFont, needsFallbackFont } from "./pdf-fonts.js";
import { createUserUnitReader } from "./pdf-user-unit.js";
import { checkAllocation, copyToHeap, initializePdfium, pdfium, readOutputs } from "./pdfium.js";

/**
 * @import { Size } from "../bitmaps.js"
 * @typedef {{text: string, box: number[], hasGlyph: boolean, textObject: number}} Character
 */

const PIXELS_PER_POINT = 200 / 72;
/** On iOS, a larger canvas stays blank. */
const MAX_PAGE_PIXELS = 16_000_000;
/** In the green channel. */
const MIN_PAINTED_DIFFERENCE = 16;
/** In user units. PDFium gives a missing glyph a box that is a hairline. */
const MAX_EMPTY_GLYPH_SIZE = 0.05;
const XFA_MESSAGE =
  "The PDF is an XFA form, whose pages are only a placeholder. " +
  "Open it in Adobe Acrobat Reader, and print it to a new PDF.";

// From PDFium's headers.
const [FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY] = [4, 5];
const [FORMTYPE_NONE, FORMTYPE_XFA_FULL] = [0, 2];
const [FPDF_ANNOT, FPDF_REVERSE_BYTE_ORDER] = [0x01, 0x10];
const FPDF_TEXTRENDERMODE_INVISIBLE = 3;
const FORM_FILL_INFO_FIELD_COUNT = 64;
const LINE_END_HYPHEN = 2;

/** @type {number} */
let document;
/** The form environment, or 0. PDFium's form functions do nothing with 0. */
let form = 0;
let hasFallbackFont = false;
/** @type {(pageIndex: number) => number} */
let readUserUnit;

exposeMethods({
  /** @param {{file: Blob, wasm: Uint8Array, fallbackFont?: Uint8Array}} request */
  async openFile({ file, wasm, fallbackFont }) {
    await initializePdfium(wasm);
    if (fallbackFont) installFallbackFont(fallbackFont);
    hasFallbackFont = Boolean(fallbackFont);
    const bytes = new Uint8Array(await file.arrayBuffer());
    document = openDocument(bytes);
    form = initializeForms();
    readUserUnit = createUserUnitReader(document, bytes);
    return pdfium._FPDF_GetPageCount(document);
  },

  /**
   * Returns null for a page that needs the fallback font, if this worker does not have it.
   * @param {number} index
   */
  decodePage(index, transfer) {
    const page = pdfium._FPDF_LoadPage(document, index);
    if (!page) throw createDamagedPdfError(`Page ${index + 1} failed to load.`);
    pdfium._FORM_OnAfterLoadPage(page, form);
    const image = decodeLoadedPage(page, readUserUnit(index));
    pdfium._FORM_OnBeforeClosePage(page, form);
    pdfium._FPDF_ClosePage(page);
    if (image) transfer.push(image.buffer);
    return image;
  },
});

/** @param {Uint8Array} bytes */
function openDocument(bytes) {
  const handle = pdfium._FPDF_LoadMemDocument(copyToHeap(bytes), bytes.length, 0);
  if (handle && pdfium._FPDF_GetPageCount(handle) > 0) return handle;
  const code = pdfium._FPDF_GetLastError();
  const isEncrypted = [FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY].includes(code);
  throw (isEncrypted ? createEncryptedPdfError : createDamagedPdfError)(`PDFium error ${code}.`);
}

function initializeForms() {
  const formType = pdfium._FPDF_GetFormType(document);
  if (formType === FORMTYPE_XFA_FULL) throw new GlyphspotError("unsupported-format", XFA_MESSAGE);
  if (formType === FORMTYPE_NONE) return 0;
  const formFillInfo = new Int32Array(FORM_FILL_INFO_FIELD_COUNT);
  formFillInfo[0] = 2; // The version. All callbacks stay null.
  return pdfium._FPDFDOC_InitFormFillEnvironment(document, copyToHeap(formFillInfo));
}

/**
 * @param {number} page
 * @param {number} userUnit
 */
function decodeLoadedPage(page, userUnit) {
  const sides = [pdfium._FPDF_GetPageWidthF(page), pdfium._FPDF_GetPageHeightF(page)];
  const maxScale = Math.sqrt(MAX_PAGE_PIXELS / (sides[0] * sides[1]));
  // Sizes are rounded up, so floating-point error must not push one above an integer.
  const scale = Math.min(userUnit * PIXELS_PER_POINT, maxScale) * (1 - 1e-9);
  const [width, height] = sides.map((side) => Math.ceil(side * scale));
  const size = { width, height };

  const characters = readCharacters(page, size);
  const painted = characters.filter(
    ({ textObject }) =>
      pdfium._FPDFTextObj_GetTextRenderMode(textObject) !== FPDF_TEXTRENDERMODE_INVISIBLE,
  );
  if (!hasFallbackFont && painted.some(needsFallbackFont)) return null;
  const pixels = renderPixels(page, size);
  for (const { textObject } of painted)
    pdfium._FPDFTextObj_SetTextRenderMode(textObject, FPDF_TEXTRENDERMODE_INVISIBLE);
  const background = painted.length > 0 ? renderPixels(page, size) : pixels;

  const pdfPage = {
    size: sides.map((side) => side * userUnit),
    characters: characters.map(({ text, box }) => [
      text,
      ...box,
      measurePaintedFraction(pixels, background, size, box),
    ]),
  };
  return { width, height, buffer: pixels.buffer, pdfPage };
}

/**
 * @param {number} page
 * @param {Size} size
 * @returns {Uint8Array<ArrayBuffer>} Opaque RGBA.
 */
function renderPixels(page, { width, height }) {
  const bitmap = checkAllocation(pdfium._FPDFBitmap_Create(width, height, 0));
  const renderArguments = [bitmap, page, 0, 0, width, height, 0];
  pdfium._FPDFBitmap_FillRect(bitmap, 0, 0, width, height, 0xffffffff);
  pdfium._FPDF_RenderPageBitmap(...renderArguments, FPDF_ANNOT | FPDF_REVERSE_BYTE_ORDER);
  pdfium._FPDF_FFLDraw(form, ...renderArguments, FPDF_ANNOT | FPDF_REVERSE_BYTE_ORDER);
  const address = pdfium._FPDFBitmap_GetBuffer(bitmap);
  const pixels = pdfium.HEAPU8.slice(address, address + 4 * width * height);
  pdfium._FPDFBitmap_Destroy(bitmap);
  for (let offset = 3; offset < pixels.length; offset += 4) pixels[offset] = 255;
  return pixels;
}

/**
 * @param {number} page
 * @param {Size} size
 */
function readCharacters(page, { width, height }) {
  /** @type {(x: number, y: number) => number[]} */
  const toPixels = (x, y) =>
    readOutputs(Int32Array, 2, (...outputs) =>
      pdfium._FPDF_PageToDevice(page, 0, 0, width, height, 0, x, y, ...outputs),
    );
  const textPage = pdfium._FPDFText_LoadPage(page);
  /** @type {Character[]} */
  const characters = [];
  for (let index = 0; index < pdfium._FPDFText_CountChars(textPage); index++) {
    const code = pdfium._FPDFText_GetUnicode(textPage, index);
    const text = code === LINE_END_HYPHEN ? "-" : String.fromCodePoint(code);
    if (/\s/.test(text)) continue;
    const [left, right, bottom, top] = readOutputs(Float64Array, 4, (...outputs) =>
      pdfium._FPDFText_GetCharBox(textPage, index, ...outputs),
    );
    const [[x0, y0], [x1, y1]] = [toPixels(left, top), toPixels(right, bottom)];
    const box = [Math.min(x0, x1), Math.min(y0, y1), Math.max(x0, x1), Math.max(y0, y1)];
    const hasGlyph = Math.min(right - left, top - bottom) > MAX_EMPTY_GLYPH_SIZE;
    const textObject = pdfium._FPDFText_GetTextObject(textPage, index);
    characters.push({ text, box, hasGlyph, textObject });
  }
  pdfium._FPDFText_ClosePage(textPage);
  return characters;
}

/**
 * @param {Uint8Array} pixels
 * @param {Uint8Array} background The page without its text.
 * @param {Size} size
 * @param {number[]} box
 */
function measurePaintedFraction(pixels, background, { width, height }, [left, top, right, bottom]) {
  let paintedCount = 0;
  for (let y = Math.max(top, 0); y < Math.min(bottom, height); y++) {
    for (let x = Math.max(left, 0); x < Math.min(right, width); x++) {
      const green = 4 * (y * width + x) + 1;
      if (Math.abs(pixels[green] - background[green]) >= MIN_PAINTED_DIFFERENCE) paintedCount++;
    }
  }
  return paintedCount / Math.max((right - left) * (bottom - top), 1);
}
