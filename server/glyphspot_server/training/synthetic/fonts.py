"""Each language's vocabulary, from the Unicode CLDR, and the installed fonts that support it."""

import re
import unicodedata
import zlib
from collections import defaultdict
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import cast

from babel import Locale
from PIL import ImageFont, features

from .font_files import find_font_files

# "other" keeps the detector from depending on a fixed set of scripts.
SCRIPT_LANGUAGES = {
    "latin": ("en", "en", "en", "en", "de", "fr", "es", "nl", "id", "tr", "vi"),
    "cyrillic": ("ru", "uk"),
    "chinese": ("zh", "zh", "zh", "zh_Hant"),
    "hebrew": ("he",),
    "arabic": ("ar", "ar", "fa", "ur"),
    "uyghur": ("ug",),
    "indic": ("hi", "hi", "hi", "bn", "bn", "ta", "te", "gu", "kn", "ml", "pa"),
    "other": ("ko", "ko", "ja", "ja", "th", "th", "el", "ka", "hy", "am", "km", "my", "si"),
}
_ILLEGIBLE_FONT_PATTERN = re.compile(
    "D050000L|Symbols|Caladings|Weather|7SEGG|Orqun|Orxun|Tughra|Saet|Math|Colored|Chekitlik"
    "|Initials|Keyboard|flatline|Wargames|Imaret"
    "|Hairline|Outline|CJK (HK|KR|TC)|UKai (HK|TW)"
)
# These fonts embed stock Latin or Cyrillic glyphs, and would outnumber the distinct designs.
_SINGLE_SCRIPT_FONT_PATTERN = re.compile("ukij|kacst|arabeyes|culmus|ldco|ezra|lohit|nanum|DSEG")
_STOCK_GLYPH_LANGUAGES = {*SCRIPT_LANGUAGES["latin"], *SCRIPT_LANGUAGES["cyrillic"], "el"}


@dataclass(frozen=True, eq=False)
class FontFace:
    path: str
    index: int
    family: str
    characters: frozenset[str]

    @property
    def held_out(self) -> bool:
        """Whether the face is in the fifth of typefaces, with their variants, never trained on."""
        words = self.family.replace("_Mac", "").split()
        typeface = words[:3] if words[0] == "Noto" else words[: 2 if words[0] == "UKIJ" else 1]
        if self.family.startswith(("Noto Sans", "WenQuanYi")):  # the two sans faces for Chinese
            return words[0] != "Noto"
        return zlib.crc32(" ".join(typeface).encode()) % 5 == 0

    def supports(self, text: str) -> bool:
        return self.characters.issuperset(text)


# Pillow bundles this face, so English can be rendered with no font installed.
BUILT_IN_FACE = FontFace("", 0, "Aileron", frozenset(map(chr, range(0x20, 0x7F))))
# Without libraqm, which needs the system's FriBiDi, letters are neither joined nor reordered.
HAS_TEXT_SHAPING = bool(features.check("raqm"))


@lru_cache(maxsize=2048)
def load_font(face: FontFace, size: int) -> ImageFont.FreeTypeFont:
    if face is BUILT_IN_FACE:
        return cast("ImageFont.FreeTypeFont", ImageFont.load_default(size))
    return ImageFont.truetype(face.path, size, face.index)


@cache
def has_visible_glyph(face: FontFace, character: str) -> bool:
    """Check by rendering, since some fonts map characters to blank glyphs. Spaces pass."""
    if "DSEG" in face.family:
        return character in "0123456789.:- "
    glyph_bounds = face.supports(character) and load_font(face, 20).getmask(character).getbbox()
    return bool(glyph_bounds) or character in " \u200c"


@cache
def list_installed_faces() -> list[FontFace]:
    return [FontFace(*font_file) for font_file in find_font_files()]


@cache
def load_vocabulary(language: str) -> list[str]:
    locale = Locale.parse(language)
    tables = (locale.territories, locale.languages, locale.currencies, locale.scripts)
    words = {word for table in tables for name in table.values() for word in name.split()}
    is_latin = language in SCRIPT_LANGUAGES["latin"]
    return sorted(
        word
        for word in words
        if all(unicodedata.category(c)[0] in "LM" and (is_latin or not c.isascii()) for c in word)
    )


@cache
def find_font_families(language: str, *, held_out: bool) -> list[list[FontFace]]:
    """Group the faces that support `language` by family. Only English always has one."""
    sample_words = load_vocabulary(language)[::7]
    faces_by_family = defaultdict(list)
    for face in list_installed_faces():
        is_excluded = _ILLEGIBLE_FONT_PATTERN.search(face.family + face.path) or (
            language in _STOCK_GLYPH_LANGUAGES and _SINGLE_SCRIPT_FONT_PATTERN.search(face.path)
        )
        if is_excluded or face.held_out != held_out:
            continue
        supported_words = [*filter(face.supports, sample_words)]
        if len(supported_words) > 0.9 * len(sample_words) and _has_distinct_glyphs(
            face, {*supported_words[0], *supported_words[-1]}
        ):
            faces_by_family[face.family].append(face)
    return list(faces_by_family.values()) or [[BUILT_IN_FACE]] * (language == "en")


def find_renderable_languages(script: str, *, held_out: bool = False) -> list[str]:
    languages = SCRIPT_LANGUAGES[script]
    return [language for language in languages if find_font_families(language, held_out=held_out)]


def _has_distinct_glyphs(face: FontFace, letters: set[str]) -> bool:
    """Detect fonts that map a whole script to one placeholder glyph."""
    try:
        return len({bytes(load_font(face, 12).getmask(letter)) for letter in letters}) > 1
    except OSError:  # invalid hinting bytecode
        return False
