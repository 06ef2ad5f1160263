/** Assigns photo names and output stems that are unique even on a case-insensitive file system. */

import { removeExtension } from "../file-download.js";

/** @typedef {{ name: string, stem: string }} FileNames `stem` prefixes the exported files' names */

export class UniqueNames {
  #usedNames;
  #usedStems;

  /** @param {FileNames[]} existingNames */
  constructor(existingNames) {
    this.#usedNames = new Set(existingNames.map(({ name }) => name.toLowerCase()));
    this.#usedStems = new Set(existingNames.map(({ stem }) => stem.toLowerCase()));
  }

  /** @param {FileNames} names */
  isAvailable({ name, stem }) {
    return !this.#usedNames.has(name.toLowerCase()) && !this.#usedStems.has(stem.toLowerCase());
  }

  /**
   * After "a.png", another "a.png" becomes "a (2).png", and "a.jpg" gets the stem "a.jpg".
   * @param {string} requestedName
   * @returns {FileNames}
   */
  reserveName(requestedName) {
    const baseName = removeExtension(requestedName);
    const extension = requestedName.slice(baseName.length);
    for (let suffix = 1; ; suffix++) {
      const name = suffix === 1 ? requestedName : `${baseName} (${suffix})${extension}`;
      const stem = [removeExtension(name), name].find(
        (stem) => !this.#usedStems.has(stem.toLowerCase()),
      );
      if (stem === undefined || this.#usedNames.has(name.toLowerCase())) continue;
      this.#usedNames.add(name.toLowerCase());
      this.#usedStems.add(stem.toLowerCase());
      return { name, stem };
    }
  }
}
