/** Text-to-speech, with local voices only: a remote voice would send the text off the device. */

import { getElement } from "../dom.js";
import { onAbort } from "../signals.js";
import { guessLanguage } from "./languages.js";

/** @typedef {{ text: string, languageTag: string }} SpeechSegment */

const speakButton = getElement("speak");

/**
 * Shows the Speak button while a voice is available for at least one line.
 * @param {import("../../glyphspot.js").Line[]} lines
 * @param {AbortSignal} signal
 */
export function setUpSpeech(lines, signal) {
  if (!("speechSynthesis" in window)) return;
  // One line rarely identifies its language, so guess from all the text in the same script.
  const languageByScript = new Map();
  for (const script of new Set(lines.map((line) => line.script))) {
    const text = lines.map((line) => (line.script === script ? line.text : "")).join(" ");
    languageByScript.set(script, guessLanguage({ text, script }));
  }
  const segments = lines.flatMap(({ text, script }) =>
    text ? { text, languageTag: languageByScript.get(script) } : [],
  );

  const refreshButton = () =>
    (speakButton.hidden = !segments.some(({ languageTag }) => findVoice(languageTag)));
  const toggleSpeech = () =>
    speakButton.ariaPressed === "true" ? stopSpeech() : startSpeech(segments);
  speechSynthesis.addEventListener("voiceschanged", refreshButton, { signal });
  speakButton.addEventListener("click", toggleSpeech, { signal });
  onAbort(signal, stopSpeech);
  onAbort(signal, () => (speakButton.hidden = true));
  refreshButton();
}

/** @param {SpeechSegment[]} segments */
function startSpeech(segments) {
  const utterances = segments.flatMap(({ text, languageTag }) => {
    const voice = findVoice(languageTag);
    if (!voice) return [];
    return Object.assign(new SpeechSynthesisUtterance(text), { voice, lang: voice.lang });
  });
  for (const eventType of ["end", "error"]) {
    utterances.at(-1)?.addEventListener(eventType, () => (speakButton.ariaPressed = "false"));
  }
  speakButton.ariaPressed = "true";
  for (const utterance of utterances) speechSynthesis.speak(utterance);
}

function stopSpeech() {
  speechSynthesis.cancel();
  speakButton.ariaPressed = "false";
}

/** @param {string} languageTag */
function findVoice(languageTag) {
  const voices = speechSynthesis
    .getVoices()
    .filter(
      (voice) =>
        voice.localService && getPrimarySubtag(voice.lang) === getPrimarySubtag(languageTag),
    );
  const exactMatches = voices.filter(({ lang }) => lang.replace("_", "-") === languageTag);
  return (
    [...exactMatches, ...voices].find((voice) => voice.default) ?? exactMatches[0] ?? voices[0]
  );
}

/** @param {string} languageTag such as "en-GB", or Android's "en_GB" */
function getPrimarySubtag(languageTag) {
  return languageTag.split(/[-_]/)[0];
}
