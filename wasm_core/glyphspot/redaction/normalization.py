"""Folds the differences that a user does not type: case, accents, digit forms, letter variants."""

import re
import unicodedata
from functools import cache

# Accents, and the optional points of Hebrew, Arabic and Devanagari. Vowel signs are letters.
_OPTIONAL_MARKS = re.compile("[\u0300-\u036f\u0591-\u05c7\u0640\u064b-\u065f\u0670\u093c]")
# Letters with no decomposition, and the Persian and Urdu forms of Arabic letters.
_VARIANTS = str.maketrans(
    dict(zip("ıłøđðħیىےکۀةہھ", "iloddhيييكهههه", strict=True)) | {"æ": "ae", "œ": "oe", "þ": "th"}
)


def normalize_text(text: str) -> str:
    """The letters, vowel signs and digits of `text`, folded."""
    return "".join(map(normalize_character, unicodedata.normalize("NFC", text)))


@cache
def normalize_character(character: str) -> str:
    """The folded form, which may be several characters, or none for spaces and punctuation."""
    if character.isdecimal():
        return str(int(character))
    if character in "йЙ":  # a letter of its own, although it decomposes
        return "й"
    decomposed = unicodedata.normalize("NFKD", character).casefold()
    folded = unicodedata.normalize("NFC", _OPTIONAL_MARKS.sub("", decomposed)).translate(_VARIANTS)
    return "".join(part for part in folded if unicodedata.category(part)[0] in "LMN")
