// The public interface of the detector. glyphspot.d.ts documents it.
export { countPages, decodePicture } from "./runtime/decode.js";
export { createDetector } from "./runtime/detector.js";
export { GlyphspotError } from "./runtime/errors.js";
export { zipFiles } from "./runtime/zip.js";
