"""Samples the words of a language by frequency."""

import random
import re
from collections import Counter
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import wordfreq
from babel.messages.mofile import read_mo

from ..synthetic.fonts import load_vocabulary
from .cjk_characters import CHARACTERS_BY_LANGUAGE
from .scripts import SCRIPT_CONFIGS

_WORD_COUNT, _ENGLISH_WORD_COUNT = 40_000, 90_000
_TRANSLATION_DIRECTORIES = (
    Path("/usr/share/locale"),
    Path("/usr/lib/libreoffice/program/resource"),
)
_THAI_DICTIONARY = Path("/usr/share/hunspell/th_TH.dic")
_LOCALES = {"ug": "ug", "zh_Hant": "zh_TW", "mr": "mr", "ne": "ne"}
_SCRIPT_BY_LANGUAGE = {
    language: script for script in SCRIPT_CONFIGS.values() for language in script.language_weights
}


class WordList(NamedTuple):
    words: list[str]
    cumulative_weights: list[float]
    non_latin_letters: list[str]


def sample_word(rng: random.Random, language: str) -> str:
    words, cumulative_weights, letters = load_word_list(language)
    if language in CHARACTERS_BY_LANGUAGE and rng.random() < 0.25:  # covers the rare characters
        return "".join(rng.choices(CHARACTERS_BY_LANGUAGE[language], k=rng.randint(1, 3)))
    if language == "en" and rng.random() < 0.012:
        return "i"
    word, other_word = rng.choices(words, cum_weights=cumulative_weights, k=2)
    if letters and rng.random() < 0.06:
        return "".join(rng.choices(letters, k=rng.randint(1, 5)))
    # Splices stand in for names, and keep a short list from being memorized.
    is_short_list = len(words) < _WORD_COUNT / 4
    if rng.random() < (0.4 if is_short_list else 0.05):
        suffix = other_word[rng.randrange(len(other_word)) :]
        if suffix[0].isalpha():
            return word[: rng.randint(1, len(word))] + suffix
    # The lists are case-folded, which turns every ß into ss.
    return word.replace("ss", "ß") if language == "de" and rng.random() < 0.5 else word


@cache
def load_word_list(language: str) -> WordList:
    """The weights fall more slowly than Zipf's law, so that rare words are sampled."""
    words = [word for word in _list_words(language) if not any(map(str.isdigit, word))]
    if script := _SCRIPT_BY_LANGUAGE.get(language):
        words = [word for word in words if script.can_encode(word)]
        if not script.is_latin:
            words = [word for word in words if not re.search("[a-z]", word)]
    if language == "el":  # case folding loses the final sigma
        words = [re.sub("σ$", "ς", word) for word in words]
    letters = {
        c for c in "".join(words) if (c.isalpha() and "\u0370" < c < "\u1e00") or c > "\u3000"
    }
    weights = accumulate((rank + 5) ** -0.75 for rank in range(len(words)))
    return WordList(words, list(weights), sorted(letters))


def _list_words(language: str) -> list[str]:
    """In descending order of frequency."""
    if language in wordfreq.available_languages():
        words = wordfreq.top_n_list(
            language, _ENGLISH_WORD_COUNT if language == "en" else _WORD_COUNT
        )
        wordfreq.get_frequency_list.cache_clear()  # all the full lists would take 0.7 GB
        return words
    if language == "th" and _THAI_DICTIONARY.exists():
        return sorted(
            re.findall("[\u0e01-\u0e4d]{2,}", _THAI_DICTIONARY.read_text("utf-8")), key=len
        )
    counts = Counter(load_vocabulary(language))
    pattern = "[\u4e00-\u9fff]{1,3}" if language in CHARACTERS_BY_LANGUAGE else "[\u0620-\u0963]+"
    for directory in _TRANSLATION_DIRECTORIES:
        for path in sorted(directory.glob(f"{_LOCALES.get(language)}/LC_MESSAGES/*.mo")):
            with path.open("rb") as file:
                text = " ".join(str(message.string) for message in read_mo(file))
            counts.update(re.findall(pattern, text))
    return [word.lower() for word, _ in counts.most_common(_WORD_COUNT)]
