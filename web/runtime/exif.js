// A separate bundle, loaded only for a format whose orientation this browser ignores.
import { load } from "exifreader";

/**
 * @param {ArrayBuffer} file
 * @returns {unknown}
 */
export function readOrientation(file) {
  try {
    return load(file).Orientation?.value;
  } catch {
    return undefined; // The image has already decoded, so only its metadata is invalid.
  }
}
