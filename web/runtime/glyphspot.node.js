// The package's entry point in Node: the same calls, which also take paths and bytes.
import * as core from "../glyphspot.js";
import { getFileName, resolveSource } from "./sources.node.js";

export { GlyphspotError, zipFiles } from "../glyphspot.js";

export const countPages = acceptNodeSource(core.countPages);
export const decodePicture = acceptNodeSource(core.decodePicture);

/** @type {typeof core.createDetector} */
export async function createDetector(options) {
  const detector = await core.createDetector(options);
  const { detect, detectPages, read, readText, warmUp, export: exportResults } = detector;
  /** @type {Partial<core.Detector>} */
  const overrides = {
    detect: acceptNodeSource(detect),
    read: acceptNodeSource(read),
    readText: acceptNodeSource(readText),
    warmUp: acceptNodeSource(warmUp),
    async *detectPages(source, detectOptions) {
      yield* detectPages(await resolveSource(source), detectOptions);
    },
    async export(format, source, results, name = getFileName(source), exportOptions) {
      return withSource(source, (resolvedSource) =>
        exportResults(format, resolvedSource, results, name, exportOptions),
      );
    },
  };
  return Object.assign(detector, overrides);
}

/**
 * @template {unknown[]} Rest, Value
 * @param {(source: any, ...rest: Rest) => Promise<Value>} method
 * @returns {(source: unknown, ...rest: Rest) => Promise<Value>}
 */
function acceptNodeSource(method) {
  return async (source, ...rest) =>
    withSource(source, (resolvedSource) => method(resolvedSource, ...rest));
}

/**
 * @template Value
 * @param {unknown} source
 * @param {(resolvedSource: any) => Promise<Value>} call
 */
function withSource(source, call) {
  const resolvedSource = resolveSource(source);
  return resolvedSource instanceof Promise ? resolvedSource.then(call) : call(resolvedSource);
}
