/** Finds the text to redact in a photo. Detection and recognition run once, for all options. */

import { detectorLoader } from "../../detector-loader.js";
import { isTransientError } from "../../messages.js";
import { evictValue, getOrCompute } from "../memoize.js";
import { redactionStore } from "./state.js";

/** @import { Detail, Result } from "../../../glyphspot.js" */
/** @import { Photo } from "../photo.js" */
/** @import { RedactionOptions } from "./state.js" */

/**
 * @param {Photo} photo
 * @param {RedactionOptions} redactionOptions
 * @returns {Promise<{ result: Result, matches: Detail[] }>}
 */
export async function findRedactionMatches(photo, { mode, phrases, keptPhrases }) {
  const result = await recognizeForRedaction(photo).catch((error) =>
    // Redacting all text needs only detection, so it works without the recognizer.
    mode === "all" && isTransientError(error) ? detectForRedaction(photo) : Promise.reject(error),
  );
  if (mode === "typed" && phrases.length === 0) return { result, matches: [] };
  const options = {
    all: {},
    private: { hide: "private", hide_text: phrases, keep_text: keptPhrases },
    typed: { hide_text: phrases },
  }[mode];
  const matches = await getOrCompute(result, `details ${JSON.stringify(options)}`, async () =>
    (await detectorLoader.getDetector()).details(result, options),
  );
  return { result, matches };
}

/**
 * Resolves to the result for redaction, with the boxes that the review shows checked as `covers`.
 * @param {Photo} photo
 */
export async function getRedactedResult(photo) {
  const { options } = redactionStore;
  const { result, matches } = await findRedactionMatches(photo, options);
  const boxes = redactionStore.getBoxes(photo, matches, options).filter((box) => box.isChecked);
  const covers = boxes.flatMap(({ quads }) => quads);
  const coverKinds = boxes.flatMap(({ kind, quads }) => quads.map(() => kind));
  return { ...result, covers, cover_kinds: coverKinds };
}

/**
 * Makes the next search retry the unread lines of `photo`. Its other lines keep their text.
 * @param {Photo} photo
 */
export function invalidateRecognition(photo) {
  evictValue(photo, "recognition");
}

/**
 * Uses the whole image and the default method, so that no setting can lower redaction's recall.
 * @param {Photo} photo
 */
function detectForRedaction(photo) {
  return getOrCompute(photo, "detection", async () =>
    photo.detectText({ sensitivity: (await detectorLoader.getDetector()).hidingSensitivity }),
  );
}

/** @param {Photo} photo */
function recognizeForRedaction(photo) {
  return getOrCompute(photo, "recognition", () =>
    photo.runWithBitmap(async () => photo.recognizeLines(await detectForRedaction(photo))),
  );
}
