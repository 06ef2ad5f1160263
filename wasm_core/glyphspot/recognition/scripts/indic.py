"""Bengali and Tamil, whose pre-base vowel signs are labeled in visual order."""

import re
import unicodedata
from collections.abc import Sequence


class PreBaseVowels:
    """Moves the `vowels` across the consonant `cluster`. Both are regular expressions."""

    def __init__(self, cluster: str, vowels: str) -> None:
        self._logical_order = re.compile(f"({cluster})({vowels})")
        self._visual_order = re.compile(f"({vowels})({cluster})")

    def encode_text(self, text: str) -> str:
        return self._logical_order.sub(r"\2\1", unicodedata.normalize("NFD", text))

    def decode_lines(self, lines: Sequence[str], _languages: object) -> list[str]:
        return [self._visual_order.sub(r"\2\1", line) for line in lines]


BENGALI = PreBaseVowels("(?:[ক-হ]়?্)*[ক-হ]়?", "[িেৈ]")
TAMIL = PreBaseVowels("[க-ஹ]", "[ெேை]")
