"""Samples a font face for a language and a medium."""

import math
import random
import re
from collections import defaultdict
from functools import cache
from itertools import accumulate, chain
from typing import cast

import cv2
import numpy as np
from rapidfuzz.distance import Levenshtein

from glyphspot.geometry.shapes import TextBoxes
from glyphspot.image.source import ArraySource
from glyphspot.recognition import load_recognizer

from ..synthetic.fonts import FontFace, find_font_families, list_installed_faces, load_font
from ..synthetic.text_sampler import CASED_LANGUAGES
from .scripts import LATIN
from .typography import Typography

# Regular expressions for the family names that each medium mostly uses.
COMMON_FAMILIES = (
    "^(Liberation|DejaVu|Roboto|Inter|Open Sans|Lato|Carlito|Caladea|Noto [SN]|Nimbus|Cantarell"
    "|TeX Gyre|Free|Droid|Amiri|Lohit|Nanum(Gothic|Myeongjo)|IPA|Source|IBM Plex|Fira|Arimo|Tinos)"
)
PRINTER_FAMILIES = (
    "Mono|Cour|Typewriter|OCR|3270|DotGothic|Hack|Code|Narrow|Condensed|Nimbus|Liberation|PxPlus"
)
HANDWRITING_FAMILIES = (
    "Breip|dkg|Kristi|Rufscript|Dancing|Humor|Comic|Ecolier|femke|Tomson|Because We|Purisa|Steve"
    "|Delphine|Script|Havana|Pen$|Brush|kiloji|YOz|Miama|Z003|Chorus|Hand|Klee|Yusei|Calli"
    "|Kai|Kouzan|Pilgi"
)
_RARE_STYLES = re.compile("Italic|Oblique|Thin|Light", re.IGNORECASE)
_ICON_FAMILIES = re.compile("Awesome|Material Icons")
# These have illegible glyphs, or lack the shaping rules of a script that they list.
_EXCLUDED_FAMILIES = re.compile("Awesome|Sousyo|Mono CJK|UKIJ CJK|BABEL|drmmi|Seto|TSCu|^Caslon$")
# Variants of one design that are installed as separate families.
_DESIGN = re.compile(
    "Ume|YOz|Mig|drm|AR PL UMing|Iwona|Kurier|Lexend|BIZ UDP?(?=G)|Noto S\\w+ CJK|"
)
_MAX_FACES_PER_DESIGN = 14
_PANGRAM = "Quick Zephyrs blow vexing daft Jim 2048"
_MAX_PANGRAM_ERROR_RATE = 0.55


def sample_face(
    rng: random.Random, language: str, preferred_families: str, *, held_out: bool
) -> FontFace:
    """Most samples are from the families that match the pattern `preferred_families`."""
    if language in LATIN.language_weights and language not in ("en", "vi"):
        language = "tr"  # a font with the Turkish letters has those of the other languages
    probability = 0.9 if preferred_families == HANDWRITING_FAMILIES else 0.65
    pattern = preferred_families if rng.random() < probability else ""
    candidates, cumulative_weights = _match_families(language, pattern, held_out)
    (faces,) = rng.choices(candidates, cum_weights=cumulative_weights)
    return max(rng.choices(faces, k=2), key=lambda face: not _RARE_STYLES.search(face.path))


@cache
def list_families(language: str, held_out: bool) -> list[list[FontFace]]:
    """The legible families of a language. A rare script may have none to hold out."""
    candidates = find_font_families(language, held_out=held_out) or find_font_families(
        language, held_out=False
    )
    designs = defaultdict(list)
    for face in chain.from_iterable(candidates):
        if _is_usable(face, language):
            designs[cast("re.Match[str]", _DESIGN.match(face.family))[0] or face.family].append(
                face
            )
    return [faces[:: math.ceil(len(faces) / _MAX_FACES_PER_DESIGN)] for faces in designs.values()]


@cache
def list_segment_faces() -> list[FontFace]:
    return [face for face in list_installed_faces() if re.match("DSEG7 [CM]", face.family)]


@cache
def list_icons() -> list[tuple[FontFace, str]]:
    """The private-use glyphs of the icon fonts."""
    faces = [face for face in list_installed_faces() if _ICON_FAMILIES.search(face.family)]
    return [
        (face, c) for face in faces for c in sorted(face.characters) if "\ue000" <= c < "\uf900"
    ]


@cache
def has_only_capitals(face: FontFace) -> bool:
    return load_font(face, 20).getbbox("pgy", anchor="ls")[3] < 2


@cache
def _match_families(
    language: str, pattern: str, held_out: bool
) -> tuple[list[list[FontFace]], list[float]]:
    candidates = list_families(language, held_out) or list_families("en", held_out)
    matches = [faces for faces in candidates if re.search(pattern, faces[0].family)] or candidates
    # Families with many faces are the widely used ones.
    return matches, list(accumulate(len(faces) ** 0.6 for faces in matches))


def _is_usable(face: FontFace, language: str) -> bool:
    if _EXCLUDED_FAMILIES.search(face.family):
        return False
    if language in LATIN.language_weights:
        return _is_legible(face)
    return language not in CASED_LANGUAGES or not (face.supports("pgy") and has_only_capitals(face))


@cache
def _is_legible(face: FontFace) -> bool:
    """Symbol fonts map the Latin code points too, so the shipped recognizer checks each face."""
    try:
        ink = Typography(face, face, 28).render_line(_PANGRAM)
    except OSError:  # invalid hinting bytecode
        return False
    left, top, width, height = cv2.boundingRect(ink)
    center = np.array([[left + width / 2], [top + height / 2]])
    source = ArraySource(np.asarray(cv2.cvtColor(ink, cv2.COLOR_GRAY2RGBA), np.uint8))
    (words,) = load_recognizer()(
        source, TextBoxes.from_columns(center[0], center[1], width + 4, height + 4)
    )
    text = "".join(word.text for word in words).lower()
    error_rate = Levenshtein.normalized_distance(text, _PANGRAM.replace(" ", "").lower())
    return error_rate < _MAX_PANGRAM_ERROR_RATE
