"""Corrects recognized words with the visible text of the PDF page that they were rendered from.

A PDF's text may be hidden, or mapped to the wrong code points. So it only replaces a word that
recognition has read almost the same, and never adds one.
"""

import re
import unicodedata
from collections.abc import Sequence

from ..core.result import Line, Result, Word, get_text_boxes
from ..image.pdf_page import PdfCharacter, find_characters_in_boxes

# A covered character's box may include the antialiased edge of a visible neighbor.
_MIN_PAINTED_FRACTION = 0.15
_WORD_PADDING = (0.1, 0.1)  # in word heights: at each end, and above and below
_LOW_CONFIDENCE_THRESHOLD = 0.9
_CHARACTERS_PER_SUBSTITUTION = 4  # allowed in a word of low confidence
_STEM_RUN = re.compile("l{2,}")  # in a skeleton
_ACCENT = re.compile("[\u0300-\u036f]")
# Latin, Cyrillic and Greek characters whose glyphs are alike in some font, after lowercasing.
_CONFUSABLE_GROUPS = "li1|ıłіι o0øоο aаα bвβ cс eеε hнη jј kкκ mмμ pрρ sѕ tтτ xхχ yуυ"
_CONFUSABLES = {ord(char): group[0] for group in _CONFUSABLE_GROUPS.split() for char in group}


def correct_with_pdf_text(result: Result, characters: Sequence[PdfCharacter]) -> Result:
    """A copy of a recognized `result`, in which words that `characters` confirm have their text."""
    visible = [character for character in characters if character[-1] >= _MIN_PAINTED_FRACTION]
    words = [word for line in result["lines"] for word in line["words"]]
    if not (visible and words):
        return result
    boxes = get_text_boxes(words).pad_relative(*_WORD_PADDING)
    pdf_texts = (
        _join_characters(visible, indices.tolist())
        for indices in find_characters_in_boxes(visible, boxes)
    )
    lines = [
        _replace_words(line, [_correct_word(word, next(pdf_texts)) for word in line["words"]])
        for line in result["lines"]
    ]
    return {**result, "lines": lines}


def _join_characters(characters: Sequence[PdfCharacter], indices: list[int]) -> str:
    """Return "" unless `indices` are consecutive: otherwise two texts overlap, as in a patch."""
    if not indices or indices[-1] - indices[0] >= len(indices):
        return ""
    return unicodedata.normalize("NFC", "".join(characters[index][0] for index in indices))


def _correct_word(word: Word, pdf_text: str) -> Word:
    if not (pdf_text and _is_same_word(word, pdf_text)):
        return word
    corrected_word: Word = {**word, "text": pdf_text, "confidence": 1.0}
    if places := word.get("places"):
        step = len(places) / len(pdf_text)
        corrected_word["places"] = [places[int(index * step)] for index in range(len(pdf_text))]
    return corrected_word


def _is_same_word(word: Word, pdf_text: str) -> bool:
    skeleton, pdf_skeleton = _compute_skeleton(word["text"]), _compute_skeleton(pdf_text)
    if len(skeleton) != len(pdf_skeleton):
        # CTC easily miscounts a run of bare stems, as in "Ill".
        return _STEM_RUN.sub("ll", skeleton) == _STEM_RUN.sub("ll", pdf_skeleton)
    substitutes = [new for old, new in zip(skeleton, pdf_skeleton, strict=True) if old != new]
    return not substitutes or (
        word["confidence"] < _LOW_CONFIDENCE_THRESHOLD
        and len(substitutes) * _CHARACTERS_PER_SUBSTITUTION <= len(skeleton)
        and all(char.isascii() and char.isprintable() for char in substitutes)
    )


def _compute_skeleton(text: str) -> str:
    """A form that is equal for texts that differ only in case, accents and confusable glyphs."""
    unaccented_text = _ACCENT.sub("", unicodedata.normalize("NFD", text))
    return unaccented_text.lower().translate(_CONFUSABLES).replace("m", "rn").replace("w", "vv")


def _replace_words(line: Line, words: list[Word]) -> Line:
    if words == line["words"]:
        return line
    texts = [word["text"] for word in words if word["text"]]
    confidence = sum(word["confidence"] * len(word["text"]) for word in words) / len("".join(texts))
    return {**line, "words": words, "text": " ".join(texts), "confidence": round(confidence, 3)}
