/** Redaction state: the options for the whole batch, and each photo's manual edits. */

import { undoStack } from "../undo.js";

/** @import { Detail, Quad } from "../../../glyphspot.js" */
/** @import { Photo } from "../photo.js" */

/**
 * @typedef {object} RedactionOptions
 * @property {"all" | "private" | "typed"} mode "typed" redacts only `phrases`
 * @property {string[]} excludedKinds the PII kinds that are not redacted
 * @property {string[]} phrases
 * @property {string[]} keptPhrases never redacted as PII
 *
 * @typedef {object} PhotoEdits
 * @property {string[]} uncheckedKeys the keys of the boxes that the user unchecked
 * @property {Quad[]} drawnQuads
 *
 * @typedef {{ options: RedactionOptions, editsByPhoto: Map<Photo, PhotoEdits> }} State
 *
 * @typedef {object} RedactionBox
 * @property {string} kind "manual" for a drawn box
 * @property {string} text
 * @property {Quad[]} quads
 * @property {string} key
 * @property {boolean} isChecked
 */

/** @type {State} */
const INITIAL_STATE = {
  options: { mode: "all", excludedKinds: [], phrases: [], keptPhrases: [] },
  editsByPhoto: new Map(),
};

/** Dispatches "change". States are immutable, so a changed `state` has a new identity. */
class RedactionStore extends EventTarget {
  hasShownBoxes = false;
  hasSavedCopy = false;
  #state = INITIAL_STATE;

  get state() {
    return this.#state;
  }

  /** Whether the user has chosen what to redact, and not merely opened the review. */
  get isInUse() {
    return this.hasSavedCopy || this.#state !== INITIAL_STATE;
  }

  get options() {
    return this.#state.options;
  }

  /** @param {Partial<RedactionOptions>} changes */
  setOptions(changes) {
    this.#pushState({ ...this.#state, options: { ...this.options, ...changes } });
  }

  /**
   * Returns the boxes of the included `matches`, followed by the boxes drawn on `photo`.
   * @param {Photo} photo
   * @param {Detail[]} matches found with `options`
   * @param {RedactionOptions} options
   * @returns {RedactionBox[]}
   */
  getBoxes(photo, matches, { mode, excludedKinds }) {
    const { uncheckedKeys, drawnQuads } = this.#getEdits(photo);
    const excludedKindSet = new Set(mode === "private" ? excludedKinds : []);
    // A match is redacted as long as any kind that it could be is included.
    const includedMatches = matches.flatMap(({ kinds, text, quads }) => {
      const kind = kinds.find((candidate) => !excludedKindSet.has(candidate));
      return kind ? { kind, text, quads, key: `${kinds[0]} ${quads}` } : [];
    });
    const drawnBoxes = drawnQuads.map((quad) => ({
      kind: "manual",
      text: "",
      quads: [quad],
      key: `manual ${quad}`,
    }));
    const uncheckedKeySet = new Set(uncheckedKeys);
    return [...includedMatches, ...drawnBoxes].map((box) => ({
      ...box,
      isChecked: !uncheckedKeySet.has(box.key),
    }));
  }

  /**
   * @param {Photo} photo
   * @param {RedactionBox[]} boxes
   * @param {boolean} isChecked
   */
  setChecked(photo, boxes, isChecked) {
    const keys = new Set(boxes.map(({ key }) => key));
    const otherKeys = this.#getEdits(photo).uncheckedKeys.filter((key) => !keys.has(key));
    this.#updateEdits(photo, { uncheckedKeys: isChecked ? otherKeys : [...otherKeys, ...keys] });
  }

  /**
   * @param {Photo} photo
   * @param {Quad} quad
   */
  addDrawnBox(photo, quad) {
    const { drawnQuads, uncheckedKeys } = this.#getEdits(photo);
    const otherQuads = drawnQuads.filter((otherQuad) => String(otherQuad) !== String(quad));
    this.#updateEdits(photo, {
      drawnQuads: [...otherQuads, quad],
      uncheckedKeys: uncheckedKeys.filter((key) => key !== `manual ${quad}`),
    });
  }

  /**
   * @param {Photo} photo
   * @param {RedactionBox} box of kind "manual"
   */
  removeDrawnBox(photo, { quads }) {
    const { drawnQuads } = this.#getEdits(photo);
    this.#updateEdits(photo, {
      drawnQuads: drawnQuads.filter((quad) => String(quad) !== String(quads)),
    });
  }

  /** @param {State} state */
  setState(state) {
    this.#state = state;
    this.dispatchEvent(new Event("change"));
  }

  resetState() {
    this.hasShownBoxes = this.hasSavedCopy = false;
    this.#state = INITIAL_STATE;
  }

  /** @param {Photo} photo */
  #getEdits(photo) {
    return this.#state.editsByPhoto.get(photo) ?? { uncheckedKeys: [], drawnQuads: [] };
  }

  /**
   * @param {Photo} photo
   * @param {Partial<PhotoEdits>} changes
   */
  #updateEdits(photo, changes) {
    const edits = { ...this.#getEdits(photo), ...changes };
    const editsByPhoto = new Map(this.#state.editsByPhoto).set(photo, edits);
    photo.unsavedData.add("edits");
    this.#pushState({ ...this.#state, editsByPhoto }, photo);
  }

  /**
   * @param {State} state
   * @param {Photo} [photo]
   */
  #pushState(state, photo) {
    const previousState = this.#state;
    const revert = () => {
      photo?.unsavedData.add("edits");
      this.setState(previousState);
    };
    undoStack.pushEntry({ revert, photo, panelId: "redact" });
    this.setState(state);
  }
}

export const redactionStore = new RedactionStore();
