// Exports the results of one source to files.
import { isPdf } from "./decode.js";

/** @import { Format, Result, Source } from "../glyphspot.js" */
/** @import { RunOptions, TaskQueue } from "./task-queue.js" */
/**
 * @typedef {[name: string, parts: BlobPart[]]} ExportedFile
 * @typedef {{format: Format, name: string, stem?: string}} ExportRequest
 * @typedef {(
 *   queue: TaskQueue, request: ExportRequest, results: Result[], options: RunOptions & {source: Source}
 * ) => Promise<ExportedFile[]>} Exporter
 */

/**
 * As in glyphspot/exports, which the detector does not import at startup.
 * @type {Format[]}
 */
export const COLLECTION_FORMATS = ["coco", "label-studio", "csv"];
const DOCUMENT_FORMATS = ["text", "markdown", "csv", "hocr", "redaction-log"];
const PDF_FORMATS = ["pdf", "hidden"];

/** @type {Record<string, string>} */
const MEDIA_TYPES = {
  csv: "text/csv",
  hocr: "text/vnd.hocr+html",
  json: "application/json",
  md: "text/markdown",
  pdf: "application/pdf",
  png: "image/png",
  txt: "text/plain",
};

/** @type {Exporter} */
export async function exportResults(queue, request, results, options) {
  const { format } = request;
  const { source } = options;
  if (DOCUMENT_FORMATS.includes(format)) return exportDocument(queue, request, results, options);
  if (source instanceof Blob && PDF_FORMATS.includes(format)) {
    const isPdfFile = await isPdf(source, queue.assetsUrl);
    if (isPdfFile || format === "pdf") return exportPdf(queue, request, results, options);
  }
  const files = [];
  for (const result of results) {
    const pageOptions = { ...options, page: result.page };
    files.push(...(await queue.run("export_result", { ...request, result }, pageOptions)));
  }
  return files;
}

/** @param {ExportedFile} exportedFile */
export function toFile([name, parts]) {
  return new File(parts, name, { type: MEDIA_TYPES[name.replace(/.*\./, "")] });
}

/**
 * A page is decoded only to find the covers that its redaction log lacks.
 * @type {Exporter}
 */
async function exportDocument(queue, request, results, options) {
  const completeResults = await Promise.all(
    results.map((result) =>
      request.format === "redaction-log" && !result.covers
        ? queue.run("add_covers", { result }, { ...options, page: result.page })
        : result,
    ),
  );
  const taskArguments = { ...request, results: completeResults };
  return [await queue.run("export_document", taskArguments, { ...options, source: undefined })];
}

/**
 * Encodes one page at a time, so that only Blobs accumulate, which a browser can spill to disk.
 * @type {Exporter}
 */
async function exportPdf(queue, request, results, options) {
  const { format } = request;
  const file = /** @type {Blob} */ (options.source);
  // An image's compressed data is copied into its page, and a searchable PDF keeps its own pages.
  const isPdfFile = await isPdf(file, queue.assetsUrl);
  const pages = [];
  for (const result of results) {
    const pageArguments = { format, result, original: isPdfFile ? undefined : file };
    const pageOptions = { ...options, page: result.page };
    pages.push(new Blob([await queue.run("encode_pdf_page", pageArguments, pageOptions)]));
  }
  const original = isPdfFile && format === "pdf" ? file : undefined;
  const buildOptions = { ...options, source: undefined };
  return [await queue.run("build_pdf", { ...request, pages, original }, buildOptions)];
}
