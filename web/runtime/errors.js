/** @import { ErrorCode } from "../glyphspot.js" */

export class GlyphspotError extends Error {
  name = "GlyphspotError";

  /**
   * @param {ErrorCode} code
   * @param {string} message The cause and the remedy, suitable for display to end users.
   * @param {ErrorOptions} [options]
   */
  constructor(code, message, options) {
    super(message, options);
    this.code = code;
  }
}

export class OutdatedPageError extends GlyphspotError {
  /** @param {string} url A file of an earlier release. */
  constructor(url) {
    const message =
      "This site has been updated, and a file of the earlier version is no longer available. " +
      "Reload the page to get the new version.";
    super("download-failed", message, { cause: url });
  }
}

/** @param {unknown} [cause] */
export function createDownloadError(cause) {
  const message = "The detector could not be downloaded. Check the connection and try again.";
  return new GlyphspotError("download-failed", message, { cause });
}

/**
 * @param {string} url
 * @param {string} response A description of what the server returned instead.
 */
export function createMissingAssetError(url, response) {
  const message =
    `One of the detector's files is missing: ${url} gave ${response}. Reload the page. If the site ` +
    "is yours, put the file there, or name the files' directory with the option `assets`.";
  return new GlyphspotError("download-failed", message);
}

/** @param {unknown} [cause] */
export function createDamagedImageError(cause) {
  const message = "The picture is damaged or cut short. Save or download it again.";
  return new GlyphspotError("damaged", message, { cause });
}

/** @param {unknown} cause */
export function createDamagedPdfError(cause) {
  const message = "The PDF is damaged or cut short. Save or download it again.";
  return new GlyphspotError("damaged", message, { cause });
}

/** @param {unknown} cause */
export function createEncryptedPdfError(cause) {
  const message =
    "The PDF is locked with a password. Open it, and save or print a copy without one.";
  return new GlyphspotError("locked", message, { cause });
}

/** @param {unknown} [cause] */
export function createCrashError(cause) {
  const message = "The detector stopped, perhaps for lack of memory. Try again.";
  return new GlyphspotError("crashed", message, { cause });
}

/** @param {unknown} [cause] */
export function createUnsupportedBrowserError(cause) {
  const message =
    "This browser lacks WebAssembly SIMD or another feature that the detector needs. Update it, " +
    "or turn off a mode such as Lockdown that disables WebAssembly.";
  return new GlyphspotError("unsupported-browser", message, { cause });
}

export function createNoBrowserError() {
  const message =
    "This is glyphspot's browser build, but there is no browser. On a server, bundle with the " +
    'export condition "node", or leave the package external.';
  return new GlyphspotError("unsupported-browser", message);
}

/**
 * Converts an error to plain data, since `postMessage` drops its class and `code`.
 * An unexpected error leaves the worker in an unknown state, so it is reported as a crash.
 * @param {unknown} error
 * @returns {SerializedError}
 */
export function serializeError(error) {
  const { code, message } = error instanceof GlyphspotError ? error : createCrashError();
  return { code, message, cause: String(error instanceof GlyphspotError ? error.cause : error) };
}

/** @param {SerializedError} error */
export function deserializeError({ code, message, cause }) {
  return new GlyphspotError(code, message, { cause });
}

/** @typedef {{code: ErrorCode, message: string, cause?: string}} SerializedError */
