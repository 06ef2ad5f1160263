// Prints each page's text items as pdf.js extracts them: node pdf_text.js < FILE
import { stdin } from "node:process";
import { buffer } from "node:stream/consumers";

import { getDocument, Util } from "pdfjs-dist/legacy/build/pdf.mjs";

const data = new Uint8Array(await buffer(stdin));
const pdf = await getDocument({ data, stopAtErrors: true, verbosity: 0 }).promise;
const pages = [];
for (let pageNumber = 1; pageNumber <= pdf.numPages; pageNumber++) {
  const page = await pdf.getPage(pageNumber);
  const viewport = page.getViewport({ scale: 200 / 72 });
  const { items } = await page.getTextContent();
  pages.push(
    items.map(({ str, hasEOL, transform }) => ({
      text: str + (hasEOL ? "\n" : ""),
      origin: Util.transform(viewport.transform, transform).slice(4),
    })),
  );
}
console.log(JSON.stringify(pages));
