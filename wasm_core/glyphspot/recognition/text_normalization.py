"""Converts decoded symbols to text: logical order, each language's code points, and NFC."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from itertools import accumulate

from .hypothesis import LineHypothesis, RecognizedWord
from .scripts import LATIN, NON_LATIN_SCRIPTS, bidi

COMMON_SCRIPT_CODE, UNKNOWN_SCRIPT_CODE = "Zyyy", "Zzzz"

_COMBINING_MARK_OR_JAMO = re.compile("[\u0300-\u036f\u1100-\u11ff]")
# An accent makes a lowercase letter as tall as its capital. Alphanumeric codes have no accents, so
# lowercasing these cannot corrupt one.
_MIDWORD_ACCENTED_CAPITAL = re.compile(
    "(?:(?<=[a-zł])|(?<=[a-z][\u0300-\u036f]))[COSUZ](?=[\u0300-\u036f])"
)
_LATIN_WORD = re.compile("[A-Za-z\u00c0-\u024f\u1e00-\u1eff]+")
_NON_LATIN_LETTER = re.compile("[\u0370-\u1dff\u3001-\ud7ff]")
_REPLACEMENT_CHARACTER = "\ufffd"


@dataclass
class Transcript:
    """A line's `words` in logical order. `box_indices` gives each one's index from the left."""

    words: list[RecognizedWord]
    box_indices: list[int]
    right_to_left: bool = False

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words if word.text)

    @property
    def script_code(self) -> str:
        """ISO 15924. Latin words occur in every script, so a third of the words is enough."""
        word_counts = Counter(
            word.script.code for word in self.words if _NON_LATIN_LETTER.search(word.text)
        )
        latin_count = len(_LATIN_WORD.findall(text := self.text))
        if word_counts and (
            2 * word_counts.total() >= latin_count
            or len(_NON_LATIN_LETTER.findall(text)) > latin_count
        ):
            return max(word_counts, key=word_counts.__getitem__)
        return LATIN.code if latin_count else COMMON_SCRIPT_CODE if text else UNKNOWN_SCRIPT_CODE


def build_transcripts(
    hypotheses: list[LineHypothesis], requested_languages: Collection[str]
) -> list[Transcript]:
    """Takes all the lines of an image, because together they determine each line's language."""
    transcripts = [*map(_to_logical_order, hypotheses)]
    script_names = {word.script.name for words in hypotheses for word in words}
    for script in (script for script in NON_LATIN_SCRIPTS if script.name in script_names):
        script_lines = [
            (words, indices)
            for words in (transcript.words for transcript in transcripts)
            if (indices := [index for index, word in enumerate(words) if word.script is script])
        ]
        symbol_lines = [
            " ".join(words[index].text for index in indices) for words, indices in script_lines
        ]
        texts = script.decode_lines(symbol_lines, requested_languages)
        for (words, indices), text in zip(script_lines, texts, strict=True):
            for index, word_text in zip(indices, text.split(" "), strict=True):
                words[index] = words[index].replace_text(word_text)
    for transcript in transcripts:
        transcript.words = [
            word if word.text.isascii() else _normalize_to_nfc(word) for word in transcript.words
        ]
    return transcripts


def _to_logical_order(words: LineHypothesis) -> Transcript:
    visual_text = " ".join(word.text or _REPLACEMENT_CHARACTER for word in words)
    if visual_text.isascii() or not bidi.has_right_to_left(visual_text):
        return Transcript(list(words), [*range(len(words))])
    right_to_left = bidi.is_right_to_left(visual_text)
    logical_text, order = bidi.reorder_line(visual_text, right_to_left=right_to_left)
    word_positions = [
        word.char_positions if word.text else word.char_positions[:1] for word in words
    ]
    line_positions = [position for positions in word_positions for position in (*positions, 0)]
    # Reordering can move a prefix to another word, so a word is identified by its middle character.
    word_ends = accumulate(len(positions) + 1 for positions in word_positions)
    middle_indices = [
        order.index(end - 2 - len(positions) // 2)
        for end, positions in zip(word_ends, word_positions, strict=True)
    ]
    box_indices = sorted(range(len(words)), key=middle_indices.__getitem__)
    logical_words = [
        words[box_index]._replace(
            text=match[0].replace(_REPLACEMENT_CHARACTER, ""),
            char_positions=[line_positions[index] for index in order[match.start() : match.end()]],
        )
        for box_index, match in zip(box_indices, re.finditer("[^ ]+", logical_text), strict=False)
    ]
    return Transcript(logical_words, box_indices, right_to_left)


def _normalize_to_nfc(word: RecognizedWord) -> RecognizedWord:
    """Compose `word.text`, and drop the combining marks and jamo that remain uncomposed."""
    cased_text = _MIDWORD_ACCENTED_CAPITAL.sub(lambda match: match[0].lower(), word.text)
    text = _COMBINING_MARK_OR_JAMO.sub("", unicodedata.normalize("NFC", cased_text))
    base_positions = [
        position
        for position, symbol in zip(word.char_positions, word.text, strict=True)
        if not _COMBINING_MARK_OR_JAMO.match(symbol) or "\u1100" <= symbol <= "\u1112"
    ]
    return word._replace(char_positions=base_positions or word.char_positions).replace_text(text)
