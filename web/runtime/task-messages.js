// The JSON that is exchanged with Python. `{"$bytes": index}` refers to a binary attachment.

/**
 * @typedef {object} TaskOutcome
 * @property {any} [value]
 * @property {import("./errors.js").SerializedError & {asset: string}} [error]
 * @property {boolean} [isSuspended] The task must be attempted again, after the downloads.
 * @property {string[]} requestedAssets
 */

/** @param {object} keywordArguments */
export function serializeArguments(keywordArguments) {
  /** @type {Blob[]} */
  const blobs = [];
  const argumentsJson = JSON.stringify(keywordArguments, (_key, value) => {
    // NaN would become null, and so turn an invalid option into its default.
    if (typeof value === "number") return Number.isFinite(value) ? value : String(value);
    return value instanceof Blob ? { $bytes: blobs.push(value) - 1 } : value;
  });
  return { argumentsJson, blobs };
}

/**
 * @param {import("./worker.js").TaskResponse} response
 * @returns {TaskOutcome}
 */
export function parseResponse({ json, attachments }) {
  /** @type {(key: string, value: any) => unknown} */
  const reviveAttachment = (_key, value) => attachments[value?.$bytes] ?? value;
  return JSON.parse(json, attachments.length ? reviveAttachment : undefined);
}
