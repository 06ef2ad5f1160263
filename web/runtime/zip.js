import { zipSync } from "fflate";

/** @type {typeof import("../glyphspot.js").zipFiles} */
export async function zipFiles(files, name) {
  /** @type {Record<string, Uint8Array>} */
  const entries = Object.create(null);
  for (const file of files) {
    let entryName = file.name;
    for (let copyNumber = 2; entryName in entries; copyNumber++) {
      entryName = file.name.replace(/(\.[^./]*)?$/, ` (${copyNumber})$1`);
    }
    entries[entryName] = new Uint8Array(await file.arrayBuffer());
  }
  // Stored without compression, since nearly all of the bytes are PNGs.
  const archive = /** @type {Uint8Array<ArrayBuffer>} */ (zipSync(entries, { level: 0 }));
  return new File([archive], name, { type: "application/zip" });
}
