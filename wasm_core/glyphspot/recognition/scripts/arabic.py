"""Arabic script. The network emits glyph shapes, which the language then maps to code points.

Persian, Urdu and Uyghur have their own code points for kaf, yeh, heh and the digits, which in
most joining forms look like the Arabic ones.
"""

import re
from collections.abc import Collection, Sequence

_ZWNJ = "\u200c"  # zero-width non-joiner
_BASE_LETTERS = "ءآأؤإئابةتثجحخدذرزسشصضطظعغفقكلمنوىيپچژکگڭۆۇۈۋېەھٹڈڑںہےڤ"
LETTERS = _BASE_LETTERS + "\u064b،؛؟۔٪٫٠١٢٣٤٥٦٧٨٩۴۵۶" + _ZWNJ

_JOINS_NEXT = f"(?=[{_BASE_LETTERS[1:]}هی])"
_IGNORED_MARKS = re.compile("[\u0640\u064c-\u0652\u0670]")  # tatweel, and vowel diacritics
_SHAPE_RULES = [
    (f"ی{_JOINS_NEXT}", "ي"),
    ("ی", "ى"),
    (f"ک{_JOINS_NEXT}", "ك"),
    (f"ه{_JOINS_NEXT}", "ھ"),
    (f"[هہ](?!{_JOINS_NEXT}){_ZWNJ}?", "ە"),
]
_SHARED_DIGITS = str.maketrans("۰۱۲۳۷۸۹", "٠١٢٣٧٨٩")
_PERSO_ARABIC_LETTERS = dict(zip("يىك٠١٢٣٤٥٦٧٨٩", "ییک۰۱۲۳۴۵۶۷۸۹", strict=True))
_LETTERS_BY_LANGUAGE = {
    "ara": {"ە": "ه", "ھ": "ه", "ہ": "ه", "ک": "ك", _ZWNJ: ""},
    "fas": {**_PERSO_ARABIC_LETTERS, "ة": "هٔ", "ە": "ه", "ھ": "ه", "ہ": "ه"},
    "urd": {**_PERSO_ARABIC_LETTERS, "ە": "ہ"},
    "uig": {"ک": "ك", "ہ": "ھ", _ZWNJ: ""},
}
LANGUAGES = tuple(_LETTERS_BY_LANGUAGE)

# Patterns, and the score that each match adds to each language.
_LANGUAGE_CUES: list[tuple[str, dict[str, float]]] = [
    (r"[ةإ]|\bأ", {"ara": 3}),
    (r"\bال", {"ara": 1.5}),
    (r"[كي]\b", {"ara": 2, "uig": 2}),
    (r"ى\b", {"fas": 0.7, "urd": 0.7, "uig": 0.7}),
    ("[پچژگ]", {"fas": 3, "urd": 2.8, "uig": 2.8}),
    ("[ک۴۵۶]", {"fas": 3, "urd": 2.8}),
    (_ZWNJ, {"fas": 2}),
    (r"[ەى]\B", {"uig": 1, "fas": 0.7}),
    ("[ڭۆۇۈۋې]", {"uig": 4}),
    ("[ٹڈڑںہے۔]", {"urd": 4}),
]
_MAX_IMAGE_PRIOR = 6  # the most that the image's language adds to a line's own score


def encode_text(text: str) -> str:
    """Map `text` to the network's shape symbols."""
    text = _IGNORED_MARKS.sub("", text).translate(_SHARED_DIGITS)
    for pattern, shape in _SHAPE_RULES:
        text = re.sub(pattern, shape, text)
    return text


def decode_lines(lines: Sequence[str], requested_languages: Collection[str]) -> list[str]:
    """Each line in the code points of its most probable language, among any that are requested."""
    languages = [language for language in LANGUAGES if language in requested_languages] or LANGUAGES
    line_scores = [_score_languages(line) for line in lines]
    totals = {language: sum(scores[language] for scores in line_scores) for language in languages}
    baseline = max(totals.values()) - _MAX_IMAGE_PRIOR
    priors = {language: max(total - baseline, 0) for language, total in totals.items()}
    return [
        _decode_line(max(languages, key=lambda language: scores[language] + priors[language]), line)
        for line, scores in zip(lines, line_scores, strict=True)
    ]


def _score_languages(line: str) -> dict[str, float]:
    cue_counts = [(len(re.findall(pattern, line)), weights) for pattern, weights in _LANGUAGE_CUES]
    return {
        language: sum(count * weights.get(language, 0) for count, weights in cue_counts)
        for language in LANGUAGES
    }


def _decode_line(language: str, line: str) -> str:
    if language == "fas":  # these shapes are final forms, so a ZWNJ must follow
        line = re.sub(f"([ەى]){_JOINS_NEXT}", rf"\1{_ZWNJ}", line)
    line = re.sub(rf"{_ZWNJ}(?!\w)|(?<!\w){_ZWNJ}", "", line)
    return line.translate(str.maketrans(_LETTERS_BY_LANGUAGE[language]))
