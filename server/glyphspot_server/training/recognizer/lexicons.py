"""Builds the lexicon files from the word frequencies of wordfreq."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import wordfreq

from glyphspot.core.languages import LANGUAGE_TO_SCRIPT, LEXICON_LANGUAGES
from glyphspot.model_io import save_state_dict
from glyphspot.recognition.lexicon import serialize_lexicon
from glyphspot.recognition.model_loader import LANGUAGE_INDEX, get_lexicon_name

from .scripts import SCRIPT_CONFIGS, to_visual_order

_WORD_COUNT, _ENGLISH_WORD_COUNT, _INDEX_WORD_COUNT = 30_000, 80_000, 1_000
LEXICON_NAMES = tuple(map(get_lexicon_name, (LANGUAGE_INDEX, *LEXICON_LANGUAGES)))


def build_lexicons(model_directory: Path) -> None:
    index: dict[str, float] = {}
    for language in LEXICON_LANGUAGES:
        word_count = _ENGLISH_WORD_COUNT if language == "eng" else _WORD_COUNT
        entries = list(islice(_iterate_entries(language), word_count))
        # Reversed, so that of two words with one key the more frequent remains.
        frequencies = {key: frequency for keys, frequency in entries[::-1] for key in keys}
        save_state_dict(get_lexicon_name(language), model_directory, serialize_lexicon(frequencies))
        for keys, frequency in entries[:_INDEX_WORD_COUNT]:
            index |= {f"{language}:{key}": frequency for key in keys}
    save_state_dict(get_lexicon_name(LANGUAGE_INDEX), model_directory, serialize_lexicon(index))


def _iterate_entries(language: str) -> Iterator[tuple[set[str], float]]:
    """Each word's lexicon keys and its frequency, in descending order of frequency."""
    script = SCRIPT_CONFIGS[LANGUAGE_TO_SCRIPT[language]]
    foreign_pattern = r"[\d.'’_-]" if script.name == "latin" else r"[\da-z.'’_-]"
    frequencies = wordfreq.get_frequency_dict(LEXICON_LANGUAGES[language])
    wordfreq.get_frequency_dict.cache_clear()  # all the lists would take several GB
    wordfreq.get_frequency_list.cache_clear()
    for word, frequency in frequencies.items():
        if re.search(foreign_pattern, word) or not script.can_encode(to_visual_order(word)):
            continue
        spellings = {word}  # and those that the lists' case folding loses
        spellings |= {word.replace("ss", "ß")} if language == "deu" else set()
        spellings |= {word.replace("i", "İ").upper()} if language == "tur" else set()
        yield {script.encode_label(to_visual_order(text)) for text in spellings}, frequency
