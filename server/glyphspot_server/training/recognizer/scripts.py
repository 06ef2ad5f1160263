"""Each script's training languages, its symbols, and the encoding of text as a CTC label."""

import re
import string
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial

from bidi.algorithm import get_display  # unlike the package's default, it mirrors brackets

from glyphspot.recognition.scripts import arabic, bidi, devanagari, homoglyphs, indic

from .cjk_characters import CJK_CHARACTERS

SIGNS = "¡¿«»‘’“”„–—€£¥₹₽₺₫₩¢§©®™°±×÷µ·•½¼¾ªº→←≤≥"
SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_ACCENTS = "".join(
    chr(0x300 + offset) for offset in (0, 1, 2, 3, 4, 6, 7, 8, 9, 10, 11, 12, 27, 35, 38, 39, 40)
)
_ASCII_SYMBOLS = " " + string.ascii_letters + string.digits + string.punctuation
LATIN_SYMBOLS = _ASCII_SYMBOLS + "ßæÆœŒøØłŁđĐðþÞħĦı" + SIGNS + SUPERSCRIPTS + _ACCENTS

_HOMOGLYPHS = str.maketrans(
    {"Ð": "Đ", "−": "-", "…": "...", "μ": "µ", "´": "'", "‚": ",", "・": "·", "׳": "'", "״": '"'}
    | {chr(0xFEE0 + code): chr(code) for code in range(0x21, 0x7F)}  # full-width forms
)
RTL_RUN = re.compile(f"[{bidi.RTL_CHARACTERS}]+")
_FOCUS_WEIGHT = 300  # against 100 for all scripts together

_decompose = partial(unicodedata.normalize, "NFD")


@dataclass(frozen=True, eq=False)
class ScriptConfig:
    """`weight` is the script's relative frequency among synthetic lines, and `language_weights`
    each language's within it. `to_symbols` converts text in visual order to `symbols` and
    LATIN_SYMBOLS. `min_size_factor` is its smallest legible font size over that of Latin.
    """

    name: str
    weight: float
    language_weights: Mapping[str, float]
    symbols: str = ""
    to_symbols: Callable[[str], str] = _decompose
    min_size_factor: float = 1
    needs_shaping: bool = False

    @property
    def is_latin(self) -> bool:
        return self.name == "latin"

    @cached_property
    def _symbol_set(self) -> frozenset[str]:
        return frozenset(LATIN_SYMBOLS + self.symbols)

    def encode_label(self, text: str) -> str:
        """The CTC label of `text`, which is in visual order. Unsupported characters remain."""
        return self.to_symbols(" ".join(text.translate(_HOMOGLYPHS).split()))

    def can_encode(self, text: str) -> bool:
        return bool(label := self.encode_label(text)) and self._symbol_set.issuperset(label)


def _encode_arabic(text: str) -> str:
    runs = re.split(f"({RTL_RUN.pattern})", text)
    runs[1::2] = [arabic.encode_text(run[::-1])[::-1] for run in runs[1::2]]
    runs[::2] = [arabic.encode_text(_decompose(run)) for run in runs[::2]]
    return "".join(runs)


def _list_characters(*ranges: tuple[int, int]) -> str:
    """The assigned characters in inclusive code point ranges that NFD leaves unchanged."""
    return "".join(
        character
        for first, last in ranges
        for character in map(chr, range(first, last + 1))
        if unicodedata.category(character) != "Cn" and unicodedata.is_normalized("NFD", character)
    )


LATIN = ScriptConfig(
    "latin",
    45,
    {
        "en": 50,
        "vi": 11,
        **dict.fromkeys(("tr", "fr"), 4),
        **dict.fromkeys(("de", "es", "pl"), 3),
        **dict.fromkeys(("pt", "it", "cs", "hu", "ro"), 2),
        **dict.fromkeys(("nl", "sv", "da", "nb", "fi", "is", "sk", "sl", "sh", "lt", "lv"), 0.8),
        **dict.fromkeys(("ca", "id", "ms"), 1),
    },
)
HAN = ScriptConfig(
    "han",
    18,
    {"zh": 9, "zh_Hant": 4, "ja": 7},
    "、。「」『』《》〈〉【】" + CJK_CHARACTERS,
    lambda text: re.sub("[^\u3000-\u9fff]+", lambda run: _decompose(run[0]), text),
    min_size_factor=1.3,
)
_SCRIPTS = (
    LATIN,
    HAN,
    ScriptConfig(
        "arabic",
        8.5,
        {"ar": 9, "fa": 4, "ug": 4, "ur": 3},
        arabic.LETTERS,
        _encode_arabic,
        min_size_factor=1.3,
        needs_shaping=True,
    ),
    ScriptConfig(
        "devanagari",
        4.5,
        {"hi": 16, "mr": 3, "ne": 1},
        devanagari.LETTERS,
        lambda text: devanagari.encode_text(_decompose(text)),
        min_size_factor=1.3,
        needs_shaping=True,
    ),
    ScriptConfig(
        "hangul",
        5,
        {"ko": 1},
        _list_characters((0x1100, 0x1112), (0x1161, 0x1175), (0x11A8, 0x11C2)),
        min_size_factor=1.25,
    ),
    ScriptConfig(
        "cyrillic",
        6,
        {"ru": 10, "uk": 5, "bg": 1, "mk": 1, "sr": 1, "be": 0.5, "kk": 1},
        homoglyphs.CYRILLIC.letters,
        lambda text: homoglyphs.CYRILLIC.encode_text(_decompose(text)),
    ),
    ScriptConfig(
        "greek",
        2.3,
        {"el": 1},
        homoglyphs.GREEK.letters,
        lambda text: homoglyphs.GREEK.encode_text(_decompose(text)),
    ),
    ScriptConfig(
        "hebrew",
        2.3,
        {"he": 1},
        _list_characters((0x5D0, 0x5EA)) + "₪",
        lambda text: re.sub("[\u05b0-\u05c2]", "", _decompose(text.replace("־", "-"))),
    ),
    ScriptConfig(
        "bengali",
        3.3,
        {"bn": 1},
        _list_characters((0x981, 0x9D7), (0x9E6, 0x9EF)) + "৳।",
        indic.BENGALI.encode_text,
        min_size_factor=1.3,
        needs_shaping=True,
    ),
    ScriptConfig(
        "thai",
        2.4,
        {"th": 1},
        _list_characters((0xE01, 0xE4D), (0xE50, 0xE59)),
        min_size_factor=1.3,
        needs_shaping=True,
    ),
    ScriptConfig(
        "tamil",
        1.8,
        {"ta": 1},
        _list_characters((0xB83, 0xBCD), (0xBD7, 0xBD7)),
        indic.TAMIL.encode_text,
        min_size_factor=1.2,
        needs_shaping=True,
    ),
)
SCRIPT_CONFIGS = {script.name: script for script in _SCRIPTS}
# Labeled with a special token, so that the recognizers do not read them as a supported script.
UNSUPPORTED = ScriptConfig(
    "unsupported",
    1.2,
    dict.fromkeys(("te", "gu", "kn", "ml", "pa", "ka", "hy", "am", "km", "my", "si"), 1),
    min_size_factor=1.3,
    needs_shaping=True,
)


def get_script_mixture(name: str | None) -> list[ScriptConfig]:
    """All scripts. If `name` is one of them, most lines are in it."""
    scripts = [*_SCRIPTS, UNSUPPORTED]
    return [replace(s, weight=_FOCUS_WEIGHT) if s.name == name else s for s in scripts]


def to_visual_order(text: str) -> str:
    """The characters of `text`, which is in logical order, from left to right."""
    if not bidi.has_right_to_left(text):
        return text
    # The algorithm drops the zero-width non-joiner, so an unused Arabic letter stands in for it.
    direction = "R" if bidi.is_right_to_left(text) else "L"
    visual_text = get_display(text.replace("\u200c", "\u06ff"), base_dir=direction)
    return str(visual_text).replace("\u06ff", "\u200c")


def find_script(text: str) -> ScriptConfig | None:
    """The first script that can encode `text`, which is in visual order."""
    return next((script for script in _SCRIPTS if script.can_encode(text)), None)
