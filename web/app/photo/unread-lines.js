/** Describes the lines that recognition skipped, as when their model could not be downloaded. */

import { formatCount } from "../messages.js";

/**
 * Returns "" if every line was recognized.
 * @param {import("../../glyphspot.js").Line[]} lines
 */
export function describeUnreadLines(lines) {
  const reasons = lines.flatMap(({ unread }) => unread ?? []);
  if (reasons.length === 0) return "";
  return [`${formatCount(reasons.length, "line")} could not be read.`, ...new Set(reasons)].join(
    " ",
  );
}
