// PDFium's built-in fonts cover only Western European letters, and a worker cannot read the
// system's. Other text in a font that the PDF does not embed would be blank, so such a page is
// drawn with one font that has every script.
import { unzlibSync } from "fflate";

import { copyToHeap, createCallback, pdfium } from "./pdfium.js";

const FONT_HANDLE = 1;
const DEFAULT_CHARSET = 1;

/**
 * Whether `character` is a letter for which PDFium's substitute font has no glyph.
 * @param {import("./pdf-worker.js").Character} character
 */
export function needsFallbackFont({ text, hasGlyph, textObject }) {
  return (
    !hasGlyph &&
    /\p{Letter}/u.test(text) &&
    pdfium._FPDFFont_GetIsEmbedded(pdfium._FPDFTextObj_GetFont(textObject)) === 0
  );
}

/**
 * Substitutes the font for all that are not embedded.
 * @param {Uint8Array} woff
 */
export function installFallbackFont(woff) {
  const font = convertWoffToOpenType(woff);
  const mapFont = createCallback(7, () => FONT_HANDLE);
  const getCharset = createCallback(2, () => DEFAULT_CHARSET);
  const getData = createCallback(5, (_info, _handle, tableTag, address, capacity) => {
    if (tableTag !== 0) return 0; // 0 requests the whole file.
    if (address && capacity >= font.length) pdfium.HEAPU8.set(font, address);
    return font.length;
  });
  const fontInfo = Int32Array.of(1, 0, 0, mapFont, 0, getData, 0, getCharset, 0); // FPDF_SYSFONTINFO
  pdfium._FPDF_SetSystemFontInfo(copyToHeap(fontInfo));
}

/**
 * PDFium's FreeType does not read WOFF: https://www.w3.org/TR/WOFF/#OverallStructure
 * @param {Uint8Array} woff
 */
function convertWoffToOpenType(woff) {
  const input = new DataView(woff.buffer, woff.byteOffset);
  const tableCount = input.getUint16(12);
  const font = new Uint8Array(input.getUint32(16));
  const output = new DataView(font.buffer);
  output.setUint32(0, input.getUint32(4));
  output.setUint16(4, tableCount);
  let outputOffset = 12 + 16 * tableCount;
  for (let index = 0; index < tableCount; index++) {
    const [tag, offset, storedSize, size, checksum] = [0, 4, 8, 12, 16].map((field) =>
      input.getUint32(44 + 20 * index + field),
    );
    for (const [field, value] of [tag, checksum, outputOffset, size].entries())
      output.setUint32(12 + 16 * index + 4 * field, value);
    const table = woff.subarray(offset, offset + storedSize);
    font.set(storedSize < size ? unzlibSync(table) : table, outputOffset);
    outputOffset += Math.ceil(size / 4) * 4;
  }
  return font;
}
