"""The supported scripts, and the conversion of their symbols to text."""

import re
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from ..alphabet import SpecialToken
from . import arabic, devanagari, han, indic
from .homoglyphs import CYRILLIC, GREEK, HomoglyphAlphabet

# Maps the symbols of an image's lines, in logical order, and the requested languages to texts.
LineDecoder = Callable[[Sequence[str], Collection[str]], Sequence[str]]


class Script(NamedTuple):
    """`code` is from ISO 15924. `symbol_pattern` matches a symbol that only this script uses.

    Other scripts' recognizers emit `special_token` for it.
    """

    name: str
    code: str
    symbol_pattern: re.Pattern[str]
    special_token: SpecialToken | None
    decode_lines: LineDecoder = lambda lines, _: lines
    homoglyphs: HomoglyphAlphabet | None = None
    supports_vertical: bool = False
    uses_spaces: bool = True


LATIN = Script("latin", "Latn", re.compile("[A-Za-z]"), None)
NON_LATIN_SCRIPTS = (
    Script(
        "cyrillic",
        "Cyrl",
        re.compile("[\u0400-\u052f№]"),
        SpecialToken.CYRILLIC,
        CYRILLIC.decode_lines,
        CYRILLIC,
    ),
    Script(
        "greek",
        "Grek",
        re.compile("[\u0370-\u03ff]"),
        SpecialToken.GREEK,
        GREEK.decode_lines,
        GREEK,
    ),
    Script(
        "arabic", "Arab", re.compile("[\u0600-\u06ff]"), SpecialToken.ARABIC, arabic.decode_lines
    ),
    Script("hebrew", "Hebr", re.compile("[\u05d0-\u05ea]"), SpecialToken.HEBREW),
    Script(
        "devanagari",
        "Deva",
        re.compile("[\u0900-\u0963\u0966-\u097f\ue100-\ue1ff]"),
        SpecialToken.DEVANAGARI,
        devanagari.decode_lines,
    ),
    Script(
        "han",
        "Hani",
        re.compile("[\u3005-\u3007\u3013-\u9fff]"),
        SpecialToken.HAN_OR_KANA,
        han.decode_lines,
        supports_vertical=True,
        uses_spaces=False,
    ),
    Script(
        "hangul", "Kore", re.compile("[\u1100-\u11ff]"), SpecialToken.HANGUL, supports_vertical=True
    ),
    # These have a training recipe, but no bundled recognizer.
    Script(
        "bengali",
        "Beng",
        re.compile("[\u0980-\u09ff]"),
        SpecialToken.BENGALI,
        indic.BENGALI.decode_lines,
    ),
    Script(
        "tamil",
        "Taml",
        re.compile("[\u0b80-\u0bff]"),
        SpecialToken.OTHER_SCRIPT,
        indic.TAMIL.decode_lines,
    ),
    Script(
        "thai", "Thai", re.compile("[\u0e00-\u0e7f]"), SpecialToken.OTHER_SCRIPT, uses_spaces=False
    ),
)
SCRIPTS = {script.name: script for script in (LATIN, *NON_LATIN_SCRIPTS)}


def find_dominant_script(symbols: str) -> Script | None:
    """The non-Latin script with the most symbols in `symbols`, or None if they have none."""
    if symbols.isascii() or max(symbols) < "\u0370":
        return None
    counts = [len(script.symbol_pattern.findall(symbols)) for script in NON_LATIN_SCRIPTS]
    return NON_LATIN_SCRIPTS[counts.index(max(counts))] if any(counts) else None
