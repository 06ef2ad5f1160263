"""Samples the text of a synthetic line: words by frequency, with case, punctuation and numbers."""

import random
import re

from ..synthetic.random_strings import fill_template
from .cjk_characters import CHARACTERS_BY_LANGUAGE
from .scripts import LATIN
from .special_text import NUMBER_TEMPLATES, sample_value
from .word_lists import sample_word

_SUFFIXES = (
    *",,,,,,,,,,.......::::;!!??",
    *("...", "'s", "'s", "’s", "®", "™", "*", " -", " –", " —", " &", " /", " |", " ·"),
)
_BRACKETS = (
    "()",
    "()",
    "[]",
    '""',
    "''",
    "“”",
    "‘’",
    "„“",
    "«»",
    "<>",
    "¿?",
    "¡!",
    "{}",
    "**",
    "__",
)
_COMPOUNDS = ("{}-{}", "{}-{}", "{}/{}", "{}'{}", "#{}")
_LATIN_COMPOUNDS = (
    *("{}_{}", "l’{}", "d'{}", "@{}", "{}.{}", "{}@{}.com", "www.{}.com", "https://{}.org/{}"),
    *("{}.txt", "C:\\{}\\{}", "{}&{}", "{}+{}", "{}={}"),
)
_FULL_WIDTH = str.maketrans(".,:;!?()[]<>{}'", "。，：；！？（）【】《》『』、")
_ARABIC_PUNCTUATION = str.maketrans(",;?", "،؛؟")
_PUNCTUATION = {
    **dict.fromkeys(("zh", "zh_Hant"), _FULL_WIDTH),
    "ja": _FULL_WIDTH | str.maketrans(",“”·", "、「」・"),
    **dict.fromkeys(("ar", "fa", "ug"), _ARABIC_PUNCTUATION),
    "ur": _ARABIC_PUNCTUATION | str.maketrans(".", "۔"),
    **dict.fromkeys(("hi", "ne"), str.maketrans(".|", "।॥")),
    "bn": str.maketrans(".#", "।৳"),
    "th": str.maketrans("#,", "฿ๆ"),
    "he": str.maketrans("®™", "₪׳"),
    "ru": str.maketrans("#", "№"),
}
_ZERO_DIGITS = {"ar": "٠", "fa": "۰", "ur": "۰", "bn": "০", "th": "๐"} | dict.fromkeys(
    ("hi", "mr", "ne"), "०"
)
_VOWEL_MARKS = {"ar": "\u064e\u064f\u0650\u0651\u0652", "he": "\u05b0\u05b4\u05b7\u05b8\u05bc"}


def sample_words(
    rng: random.Random, language: str, word_count: int, uppercase_probability: float
) -> list[str]:
    is_latin = language in LATIN.language_weights
    if is_latin and rng.random() < 0.14:
        return [sample_value(rng) for _ in range(1 + word_count // 3)]
    is_uppercase = rng.random() < uppercase_probability
    titled_count = rng.choice((word_count, 1, 0, 0))
    words = []
    for index in range(word_count):
        if rng.random() < 0.08:
            words.append(_sample_native_number(rng, language) or sample_value(rng))
            continue
        word = _sample_punctuated_word(rng, language if is_latin or rng.random() > 0.05 else "en")
        is_pronoun = language == "en" and re.match(r"i\b", word) and rng.random() < 0.95
        if is_uppercase or rng.random() < 0.02:
            word = _to_uppercase(word, language if rng.random() < 0.8 else "en")
        if index < titled_count or is_pronoun or rng.random() < 0.08:
            word = _to_uppercase(word[0], language) + word[1:]
        words.append(word)
    return words


def sample_segment_display(rng: random.Random) -> list[str]:
    """The text of a seven-segment display."""
    return [
        fill_template(
            rng, rng.choice((*NUMBER_TEMPLATES, "##:##", "#:##", "-##.#", "###.#", "!!!"))
        )
    ]


def join_words(rng: random.Random, words: list[str], language: str) -> str:
    if language in CHARACTERS_BY_LANGUAGE or language == "th":
        space_probability = 0.2 if language == "th" else 0.04
        return "".join(word + " " * (rng.random() < space_probability) for word in words).strip()
    return (" " * rng.choice((1,) * 14 + (2, 3))).join(words)


def _sample_native_number(rng: random.Random, language: str) -> str:
    """A number in the language's own digits, or an empty string."""
    if language not in _ZERO_DIGITS or rng.random() < 0.4:
        return ""
    number = fill_template(
        rng, rng.choice((*NUMBER_TEMPLATES, "##:##", "####/##/##", "###-#######"))
    )
    return re.sub(r"\d", lambda digit: chr(ord(_ZERO_DIGITS[language]) + int(digit[0])), number)


def _sample_punctuated_word(rng: random.Random, language: str) -> str:
    word, choice = _sample_inflected_word(rng, language), rng.random()
    is_latin = language in LATIN.language_weights
    if choice < 0.14:
        suffix = rng.choice(_SUFFIXES)
        word += suffix if is_latin else suffix.rstrip("s")
    elif choice < 0.17:
        word = word.join(rng.choice(_BRACKETS))
    elif choice < 0.21:
        template = rng.choice(_COMPOUNDS + _LATIN_COMPOUNDS * is_latin)
        word = template.format(word, sample_word(rng, language))
    return word.translate(_PUNCTUATION.get(language, {})) if rng.random() < 0.9 else word


def _sample_inflected_word(rng: random.Random, language: str) -> str:
    """Adds the marks and suffixes that the word lists omit."""
    word, choice = sample_word(rng, language), rng.random()
    if language in _VOWEL_MARKS and choice < 0.03:
        return "".join(c + rng.choice(_VOWEL_MARKS[language]) * (rng.random() < 0.5) for c in word)
    if language in ("ar", "fa", "ug") and choice < 0.1:
        return re.sub("(?<=[ب-خس-غف-ن])(?<!ة)(?=[ب-ي])", "ـ" * rng.randint(1, 4), word, count=1)
    if language == "ar" and choice < 0.3 and word.endswith("ا"):
        return word + "\u064b"
    if language == "fa" and choice < 0.14 and word[-1] not in "ادذرزژو":
        return (
            word + "\u200c" + rng.choice(("ها", "های", "ای", "تر", "اند", sample_word(rng, "fa")))
        )
    if language == "ko" and choice < 0.5:  # the list holds stems and endings separately
        return word + sample_word(rng, language)
    return word


def _to_uppercase(text: str, language: str) -> str:
    if language == "el" and len(text) > 1:  # Greek capitals have no accents
        text = text.translate(str.maketrans("άέήίόύώΐΰ", "αεηιουωϊϋ"))
    return (text.replace("i", "İ") if language == "tr" else text).upper()
