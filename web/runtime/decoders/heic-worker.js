// Decodes the images of a HEIC file, the primary one first. libheif applies rotation and mirroring.
import createLibheif from "libheif-js/libheif-wasm/libheif.js";

import { checkSize } from "../bitmaps.js";
import { createDamagedImageError } from "../errors.js";
import { exposeMethods } from "../worker-rpc.js";

/** @type {any[]} The package has types for the C functions only, not for its decoder class. */
let images;

exposeMethods({
  /** @param {{file: Blob, wasm: Uint8Array}} request */
  async openFile({ file, wasm }) {
    /** @type {any} */
    const libheif = createLibheif({ wasmBinary: wasm });
    images = new libheif.HeifDecoder().decode(await file.arrayBuffer());
    if (images.length === 0) throw createDamagedImageError();
    images.sort((a, b) => b.is_primary() - a.is_primary());
    return images.length;
  },

  /** @param {number} index */
  async decodePage(index, transfer) {
    const image = images[index];
    const size = { width: image.get_width(), height: image.get_height() };
    checkSize(size);
    const data = new Uint8ClampedArray(4 * size.width * size.height);
    if (!(await new Promise((resolve) => image.display({ ...size, data }, resolve))))
      throw createDamagedImageError();
    transfer.push(data.buffer);
    return { ...size, buffer: data.buffer };
  },
});
