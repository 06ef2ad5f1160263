"""A recognizer's output symbols. Its model file lists them, starting with the CTC blank.

Text is decomposed: a combining accent follows its base letter as a separate symbol, so rare
combinations generalize from common ones.
"""

from enum import StrEnum

BLANK, SPACE = 0, 1  # alphabet indices
CJK_PLACEHOLDER = "〓"  # emitted for any CJK character, which `CjkClassifier` then identifies


class SpecialToken(StrEnum):
    """A private-use code point, emitted for a word that is rotated or in another script."""

    UPSIDE_DOWN = "\ue000"
    CYRILLIC = "\ue001"
    GREEK = "\ue002"
    ARABIC = "\ue003"
    HEBREW = "\ue004"
    DEVANAGARI = "\ue005"
    HAN_OR_KANA = "\ue006"
    HANGUL = "\ue007"
    OTHER_SCRIPT = "\ue008"
    BENGALI = "\ue009"
