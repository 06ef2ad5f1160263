"""Devanagari, which the network emits in visual order: ि before its cluster, and the reph after it.

A half form and the rakar (्र) are one symbol each: a cluster has too few CTC frames for more.
"""

import re
from collections.abc import Sequence

_CONSONANTS = "".join(map(chr, range(0x915, 0x93A)))
_REPH, _RAKAR, _FIRST_HALF_FORM = "\ue100", "\ue101", 0xE102
_HALF_FORMS = {
    f"{letter}्": chr(_FIRST_HALF_FORM + index) for index, letter in enumerate(_CONSONANTS)
}
_LIGATURE_SYMBOLS = {"्र": _RAKAR, **_HALF_FORMS}
_LIGATURE_EXPANSIONS = str.maketrans(
    {symbol: letters for letters, symbol in _LIGATURE_SYMBOLS.items()}
)

LETTERS = (
    "ँंःअआइईउऊऋऍएऐऑओऔ़ऽािीुूृॅेैॉोौ्ॐ।॥०१२३४५६७८९॰"
    + _CONSONANTS
    + _REPH
    + "".join(_LIGATURE_SYMBOLS.values())
)

_CLUSTER, _VOWEL = "(?:[क-ह]़?्)*[क-ह]़?", "[ाी-ौ]?"
_LOGICAL_SYLLABLE = re.compile(f"(र्(?=[क-ह]))?({_CLUSTER})(ि?)({_VOWEL})")
_VISUAL_SYLLABLE = re.compile(f"(ि?)({_CLUSTER})({_VOWEL})({_REPH}?)")
_VISARGA = re.compile("(?<=[क-ौ]):(?=[अ-ह])")  # a colon inside a word is a visarga


def encode_text(text: str) -> str:
    symbols = _LOGICAL_SYLLABLE.sub(
        lambda match: match[3] + match[2] + match[4] + _REPH * bool(match[1]), text
    )
    for letters, symbol in _LIGATURE_SYMBOLS.items():
        symbols = symbols.replace(letters, symbol)
    return symbols


def decode_lines(lines: Sequence[str], _requested_languages: object) -> list[str]:
    return [*map(_decode_line, lines)]


def _decode_line(symbols: str) -> str:
    logical_text = _VISUAL_SYLLABLE.sub(
        lambda match: "र्" * bool(match[4]) + match[2] + match[1] + match[3],
        symbols.translate(_LIGATURE_EXPANSIONS),
    )
    return _VISARGA.sub("ः", logical_text.replace(_REPH, ""))
