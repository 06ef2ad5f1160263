// Firefox and WebKit decode a truncated file partially and report no error. Text in the missing
// part would go undetected, so each format's end marker or declared length is checked first.
// The standard rejects only files with no readable dimensions:
// https://github.com/whatwg/html/pull/884

const PNG_IEND_CHUNK = [0, 0, 0, 0, ...new TextEncoder().encode("IEND")];

/** @type {Record<string, (bytes: Uint8Array, view: DataView) => boolean>} */
const COMPLETENESS_CHECKS = {
  jpg(bytes, view) {
    // A thumbnail has an end marker too, so the search starts after the metadata segments.
    let offset = 2;
    while (
      offset + 4 <= bytes.length &&
      view.getUint16(offset) >= 0xffe0 &&
      bytes[offset + 1] < 0xff
    ) {
      offset += 2 + view.getUint16(offset + 2);
    }
    return includesSequence(bytes.subarray(offset), [0xff, 0xd9]);
  },
  png: (bytes) => includesSequence(bytes, PNG_IEND_CHUNK),
  apng: (bytes) => includesSequence(bytes, PNG_IEND_CHUNK),
  gif: (bytes) => includesSequence(bytes.subarray(-256), [0x00, 0x3b]),
  webp: (bytes, view) => bytes.length >= 8 + view.getUint32(4, true),
  bmp: (bytes, view) => bytes.length >= view.getUint32(2, true),
};

/**
 * @param {Uint8Array} bytes The file's content, with at least a complete header.
 * @param {string} format
 */
export function isTruncated(bytes, format) {
  return COMPLETENESS_CHECKS[format]?.(bytes, new DataView(bytes.buffer)) === false;
}

/**
 * Searches backwards, since in a complete file the marker is at or near the end.
 * @param {Uint8Array} bytes
 * @param {number[]} marker
 */
function includesSequence(bytes, marker) {
  for (let offset = bytes.length - marker.length; offset >= 0; offset--) {
    if (bytes[offset] === marker[0] && marker.every((byte, i) => bytes[offset + i] === byte))
      return true;
  }
  return false;
}
