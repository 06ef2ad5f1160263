/** The controls that select what to redact: all text, PII by kind, or typed phrases. */

import { createElement, createIcon, getElement } from "../../dom.js";
import { LatestTaskController } from "../../signals.js";
import { imageQueue } from "../image-queue.js";
import { findRedactionMatches } from "./matches.js";
import { redactionStore } from "./state.js";

/** @import { RedactionOptions } from "./state.js" */
/** @typedef {"phrases" | "keptPhrases"} PhraseList */

/** @type {Record<string, string>} */
export const KIND_LABELS = {
  name: "Name",
  address: "Address",
  "birth-date": "Birth date",
  id: "ID",
  email: "E-mail",
  phone: "Phone",
  card: "Card",
  iban: "IBAN",
  ip: "IP address",
  key: "Key",
  unsure: "Unclear",
};

const modeRadios = [...getElement("redact-modes").querySelectorAll("input")];
const keepButton = getElement("keep-phrase");
const phraseInput = getElement("phrase-input", HTMLInputElement);

const kindControls = Object.entries(KIND_LABELS).map(([kind, labelText]) => {
  const checkbox = createElement("input", { type: "checkbox" });
  const countBadge = createElement("small");
  const label = createElement("label", {}, checkbox, `${labelText} `, countBadge);
  checkbox.addEventListener("change", () => {
    const otherKinds = redactionStore.options.excludedKinds.filter(
      (otherKind) => otherKind !== kind,
    );
    redactionStore.setOptions({
      excludedKinds: checkbox.checked ? otherKinds : [...otherKinds, kind],
    });
  });
  return { kind, checkbox, countBadge, label };
});
getElement("kinds").append(...kindControls.map(({ label }) => label));

for (const radio of modeRadios) {
  const mode = /** @type {RedactionOptions["mode"]} */ (radio.value);
  radio.addEventListener("change", () => redactionStore.setOptions({ mode }));
}
getElement("phrase-form").addEventListener("submit", (event) => {
  event.preventDefault();
  commitPhraseInput(event.submitter === keepButton ? "keptPhrases" : "phrases");
});

/**
 * Also called before saving, or a typed but unsubmitted phrase would stay unredacted.
 * @param {PhraseList} [listName] the phrase is moved there if the other list has it
 */
export function commitPhraseInput(listName = "phrases") {
  const { options } = redactionStore;
  const phrase = phraseInput.value.trim();
  phraseInput.value = "";
  if (options.mode === "all" || !phrase || options[listName].includes(phrase)) return;
  redactionStore.setOptions({ ...omitPhrase(phrase), [listName]: [...options[listName], phrase] });
}

/**
 * Returns both phrase lists without `phrase`.
 * @param {string} phrase
 */
function omitPhrase(phrase) {
  const { phrases, keptPhrases } = redactionStore.options;
  const isOtherPhrase = (/** @type {string} */ otherPhrase) => otherPhrase !== phrase;
  return { phrases: phrases.filter(isOtherPhrase), keptPhrases: keptPhrases.filter(isOtherPhrase) };
}

/**
 * Returns a function that renders the controls again, as after a retry.
 * @param {AbortSignal} signal
 */
export function setUpRedactionControls(signal) {
  const countController = new LatestTaskController();
  function renderControls() {
    const { mode, excludedKinds, phrases, keptPhrases } = redactionStore.options;
    for (const radio of modeRadios) radio.checked = radio.value === mode;
    for (const { kind, checkbox } of kindControls) checkbox.checked = !excludedKinds.includes(kind);
    getElement("kinds").hidden = keepButton.hidden = mode !== "private";
    getElement("phrase-form").hidden = getElement("phrases").hidden = mode === "all";
    getElement("phrases").replaceChildren(
      ...phrases.map((phrase) => createPhraseChip(phrase, false)),
      ...(mode === "private" ? keptPhrases : []).map((phrase) => createPhraseChip(phrase, true)),
    );
    const countSignal = countController.startTask(signal);
    if (mode === "private") updateKindCounts(countSignal);
  }
  redactionStore.addEventListener("change", renderControls, { signal });
  imageQueue.addEventListener("listchange", renderControls, { signal });
  renderControls();
  return renderControls;
}

/**
 * @param {string} phrase
 * @param {boolean} isKept
 */
function createPhraseChip(phrase, isKept) {
  const label = createElement("bdi", {}, phrase);
  const button = createElement("button", { className: "small" }, label, createIcon("close"));
  if (isKept) button.prepend(createElement("small", {}, "Keep"));
  button.ariaLabel = `Stop ${isKept ? "keeping" : "hiding"} ${phrase}`;
  button.addEventListener("click", () => {
    redactionStore.setOptions(omitPhrase(phrase));
    phraseInput.focus();
  });
  return button;
}

/**
 * Counts the matches of each kind in the whole batch, and updates the badges after each photo.
 * @param {AbortSignal} signal
 */
async function updateKindCounts(signal) {
  /** @type {Record<string, number>} */
  const matchCounts = {};
  for (const photo of imageQueue.photos) {
    // An error is reported when the photo is displayed or saved.
    const { matches } = await findRedactionMatches(photo, redactionStore.options).catch(() => ({
      matches: [],
    }));
    if (signal.aborted) return;
    for (const kind of matches.flatMap(({ kinds }) => kinds)) {
      matchCounts[kind] = (matchCounts[kind] ?? 0) + 1;
    }
    for (const { kind, countBadge, label } of kindControls) {
      const matchCount = matchCounts[kind] ?? 0;
      countBadge.textContent = String(matchCount);
      label.hidden = matchCount === 0;
    }
  }
}
