"""Lexicon rescoring: settles an uncertain word by its spellings' CTC probability and frequency."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress

import numpy as np

from ..core.languages import LANGUAGE_TO_SCRIPT, LEXICON_LANGUAGES
from ..errors import DownloadError
from .beam_search import search_spellings
from .hypothesis import LineHypothesis, RecognizedWord
from .lexicon import Lexicon, fold_case
from .model_loader import LANGUAGE_INDEX, load_lexicon

_FREQUENCY_WEIGHT = 0.15  # of a word's log-frequency, beside its CTC log-probability
_UNKNOWN_LOG_FREQUENCY = -17  # that of a name. Lower values correct more, and corrupt more names.
_MIN_LETTER_COUNT = 3
# The language is identified from this many words. One that the index lacks has the floor.
_MAX_EVIDENCE_WORDS, _INDEX_FLOOR, _DEFAULT_LANGUAGE_BONUS = 48, -11, 3
# Text whose confident words are mostly unknown is in another language, or is a list of names.
_MIN_WORDS_FOR_COVERAGE, _MIN_COVERAGE = 8, 0.5

_ACCENTED_LATIN = re.compile("[A-Za-z][\u0300-\u036f]|[Đđ]")
_LETTERS = r"(?:[^\W\d_]|[\u0300-\u036f\u0900-\u0963\u0980-\u09e3\u0b80-\u0bd7\ue100-\ue1ff])+"
# Letters with only sentence punctuation around them, so never a number, a code or an address.
_PLAIN_WORD = re.compile(rf"""([("'“‘«¿¡]*)({_LETTERS})([)"'”’».,:;!?]*)""")


def rescore_words(
    hypotheses: list[LineHypothesis], requested_languages: Collection[str]
) -> list[LineHypothesis]:
    """Takes all the lines of an image, whose words determine the language of each script."""
    words = [word for line_words in hypotheses for word in line_words]
    script_names = {word.script.name for word in words if _is_rescorable(word)}
    lexicons = {}
    for name in sorted(script_names):
        with suppress(DownloadError):  # the words then stay as they were decoded
            script_words = [word for word in words if word.script.name == name]
            lexicons[name] = _select_lexicon(name, script_words, requested_languages)
    if not any(lexicons.values()):
        return hypotheses
    return [
        [
            rescore_word(word, lexicon)
            if (lexicon := lexicons.get(word.script.name)) and _is_rescorable(word)
            else word
            for word in line_words
        ]
        for line_words in hypotheses
    ]


def rescore_word(word: RecognizedWord, lexicon: Lexicon) -> RecognizedWord:
    """The best-scoring spelling, if it is in `lexicon`, and otherwise `word`."""
    probabilities: dict[str, float] = defaultdict(float)
    for logits in word.logits:
        for spelling, probability in search_spellings(logits).items():
            probabilities[spelling] += probability
    matches = [match for match in map(_PLAIN_WORD.fullmatch, probabilities) if match]
    if not matches:
        return word
    log_frequencies = lexicon.get_log_frequencies(match[2] for match in matches)
    scores = np.log([probabilities[match[0]] + 1e-30 for match in matches])
    scores += _FREQUENCY_WEIGHT * np.maximum(log_frequencies, _UNKNOWN_LOG_FREQUENCY)
    best_index = int(scores.argmax())
    text = matches[best_index][0]
    if np.isinf(log_frequencies[best_index]) or fold_case(text) == fold_case(word.text):
        return word
    return word.replace_text(text)


def _is_rescorable(word: RecognizedWord) -> bool:
    match = _PLAIN_WORD.fullmatch(word.text) if word.logits else None
    return bool(match and len(match[2]) >= _MIN_LETTER_COUNT)


def _select_lexicon(
    script_name: str, words: Sequence[RecognizedWord], requested_languages: Collection[str]
) -> Lexicon | None:
    """The lexicon of the language that `words` are in, or None if it has none."""
    codes = [code for code in requested_languages if LANGUAGE_TO_SCRIPT[code] == script_name]
    languages = [
        code
        for code in LEXICON_LANGUAGES
        if LANGUAGE_TO_SCRIPT[code] == script_name and (code in codes or not codes)
    ]
    if not languages:
        return None
    evidence = [
        (match[2], word.confidence) for word in words if (match := _PLAIN_WORD.fullmatch(word.text))
    ]
    evidence = sorted(evidence, key=lambda item: -item[1] * min(len(item[0]), 4))
    evidence = evidence[:_MAX_EVIDENCE_WORDS]
    lexicon = load_lexicon(_identify_language(languages, evidence))
    texts = [text for text, confidence in evidence if confidence > 0.9]
    coverage = np.isfinite(lexicon.get_log_frequencies(texts)).sum() / max(len(texts), 1)
    return lexicon if len(texts) < _MIN_WORDS_FOR_COVERAGE or coverage >= _MIN_COVERAGE else None


def _identify_language(languages: list[str], evidence: list[tuple[str, float]]) -> str:
    """Naive Bayes over (word, confidence) pairs. The first of `languages` is the default."""
    if len(languages) == 1:
        return languages[0]
    keys = [f"{language}:{text}" for language in languages for text, _ in evidence]
    log_frequencies = load_lexicon(LANGUAGE_INDEX).get_log_frequencies(keys)
    # Words of one or two letters occur in many languages, and as abbreviations.
    weights = [confidence * min(len(text) / 4, 1) ** 2 for text, confidence in evidence]
    scores = np.maximum(log_frequencies, _INDEX_FLOOR).reshape(len(languages), -1) @ weights
    # English has no accents, so with any the default only breaks ties.
    has_accent = any(_ACCENTED_LATIN.search(text) for text, _ in evidence)
    scores[0] += 0 if has_accent else _DEFAULT_LANGUAGE_BONUS
    return languages[int(scores.argmax())]
