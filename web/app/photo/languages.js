/** Guesses a line's language from its characters, for font and speech voice selection. */

/** @type {[script: string, tag: string, pattern: RegExp][]} the first match applies */
const LANGUAGE_RULES = [
  ["Arab", "ug", /[ڭۆۇۈۋېە]/],
  ["Arab", "ur", /[ٹڈڑںہے]/],
  ["Arab", "fa", /[پچژگکی]/],
  ["Cyrl", "kk", /[әғқңөүұ]/i],
  ["Cyrl", "uk", /[єіїґ]/i],
  ["Cyrl", "sr", /[ђјљњћџ]/i],
  ["Latn", "vi", /[ơưạảấầậếềệịọốồộớờợụủứừự]/i],
  ["Latn", "tr", /[ğışİ]/],
  ["Latn", "pl", /[ąęłńśźż]/i],
  ["Latn", "cs", /[ěřů]/i],
  ["Latn", "es", /[ñ¿¡]/i],
  ["Latn", "pt", /[ãõ]/i],
  ["Latn", "de", /[äöüß]/i],
  ["Latn", "fr", /[çèêëîœ]/i],
];

/**
 * Returns a BCP 47 tag: that of a matching language-specific character, else the user's locale if
 * it uses `script`, else the script's most likely locale.
 * @param {Pick<import("../../glyphspot.js").Line, "text" | "script">} line
 */
export function guessLanguage({ text = "", script = "Zyyy" }) {
  const matchingRule = LANGUAGE_RULES.find(
    ([ruleScript, , pattern]) => ruleScript === script && pattern.test(text),
  );
  if (matchingRule) return matchingRule[1];
  const userLocale = getUserLocale().maximize();
  const { language, region } =
    userLocale.script === script || script.startsWith("Z")
      ? userLocale
      : new Intl.Locale(`und-${script}`).maximize();
  return `${language}-${region}`;
}

function getUserLocale() {
  try {
    return new Intl.Locale(navigator.language);
  } catch {
    return new Intl.Locale("en"); // WebKit on Linux reports the system's locale, such as "C".
  }
}
