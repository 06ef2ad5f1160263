/** What each format needs, and which photos share one of its files. */

/** @import { Format } from "../../../glyphspot.js" */
/** @import { Photo } from "../photo.js" */

/**
 * Useless without recognized text.
 * @type {Format[]}
 */
export const TEXT_FORMATS = ["pdf", "text", "markdown", "csv", "hocr"];
/**
 * Made from the lines' boxes alone, so they do not wait for recognition.
 * @type {Format[]}
 */
export const BOX_FORMATS = ["boxes", "mask"];
/**
 * Made from the redaction review, not from the lines at the current sensitivity.
 * @type {Format[]}
 */
export const REDACTION_FORMATS = ["hidden", "redaction-log"];

/**
 * Returns whether one file in `format` holds every page of the input that `photo` is from.
 * @param {Format} format
 * @param {Photo} photo
 */
export function isDocumentOutput(format, photo) {
  if (format === "hidden")
    return /\.pdf$/i.test(photo.name) || photo.file.type === "application/pdf";
  return format === "redaction-log" || TEXT_FORMATS.includes(format);
}

/**
 * Returns the photos of each output of `format`, in order.
 * @param {Format} format
 * @param {Photo[]} photos
 */
export function groupByOutput(format, photos) {
  /** @type {Map<unknown, Photo[]>} */
  const groups = new Map();
  for (const photo of photos) {
    const key = isDocumentOutput(format, photo) ? photo.name : photo;
    if (!groups.get(key)?.push(photo)) groups.set(key, [photo]);
  }
  return [...groups.values()];
}
