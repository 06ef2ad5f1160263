"""Samples a few lines in one font, as cropped coverage masks with their CTC labels."""

import random
import re
from dataclasses import dataclass

import cv2

from glyphspot.arrays import UInt8Array
from glyphspot.recognition.alphabet import SpecialToken

from ..synthetic.backgrounds import render_distractor_pattern, render_pictograms
from ..synthetic.fonts import HAS_TEXT_SHAPING
from ..synthetic.text_sampler import CASED_LANGUAGES, CJK_LANGUAGES
from . import font_sampler
from .line_sample import COLUMN_LABEL
from .scripts import UNSUPPORTED, ScriptConfig, to_visual_order
from .special_text import sample_short_token, sample_special_text
from .text_sampler import join_words, sample_segment_display, sample_words
from .typography import NON_LATIN, Typography

_DISTRACTOR_PROBABILITY = 0.06  # of an image, which then has one line
_MAX_LENGTH, _MAX_CJK_LENGTH = 44, 20  # characters


@dataclass(frozen=True)
class GlyphLine:
    """`ignores_case` marks a font that draws lowercase letters as capitals."""

    ink: UInt8Array
    label: str
    ignores_case: bool = False
    is_column: bool = False


@dataclass(frozen=True)
class LineStyle:
    """`preferred_families` is a regular expression. `special_text_probability` is that of codes,
    addresses and other strings that are not words."""

    font_size: int
    max_word_count: int
    preferred_families: str
    uppercase_probability: float
    letter_spacing_probability: float
    special_text_probability: float = 0.02
    column_probability: float = 0.01


def sample_glyph_lines(
    rng: random.Random, script: ScriptConfig, style: LineStyle, *, held_out: bool
) -> list[GlyphLine]:
    """The list is empty if no font can render the sampled text."""
    if rng.random() < _DISTRACTOR_PROBABILITY:
        return _crop_line(render_distractor(rng, style.font_size), "")
    (language,) = rng.choices(list(script.language_weights), list(script.language_weights.values()))
    if not script.is_latin and not font_sampler.list_families(language, held_out):
        return []
    typography = _sample_typography(rng, script, language, style, held_out=held_out)
    is_column = (
        rng.random() < style.column_probability and language in CJK_LANGUAGES | CASED_LANGUAGES
    )
    lines = []
    for _ in range(rng.randint(2, 4)):
        text = _sample_text(rng, script, language, style, typography)
        if is_column:
            if len(text := "".join(filter(str.isalpha, text)).upper()[:8]) > 2:
                label = COLUMN_LABEL if language in CJK_LANGUAGES else _encode_label(text, script)
                ink = typography.render_column(text, rng.uniform(0.85, 1.3))
                return _crop_line(ink, label, is_column=True)
            continue
        ignores_case = script.is_latin and font_sampler.has_only_capitals(typography.face)
        label = _encode_label(text, script)
        lines += _crop_line(typography.render_line(text), label, ignores_case=ignores_case)
    return lines


def render_distractor(rng: random.Random, size: int) -> UInt8Array:
    """A repeating pattern, render_pictograms or an icon, whose label is empty."""
    choice = rng.random()
    if choice < 0.35:
        return render_distractor_pattern(rng, size)[: 2 * size]
    return (
        render_icon(rng, size) if choice < 0.85 else render_pictograms(rng, size, rng.randint(1, 4))
    )


def render_icon(rng: random.Random, size: int) -> UInt8Array:
    if not (icons := font_sampler.list_icons()) or rng.random() < 0.2:
        return render_pictograms(rng, size, 1)
    face, character = rng.choice(icons)
    return Typography(face, face, size).render_column(character, 1)


def _sample_typography(
    rng: random.Random, script: ScriptConfig, language: str, style: LineStyle, *, held_out: bool
) -> Typography:
    face = font_sampler.sample_face(rng, language, style.preferred_families, held_out=held_out)
    is_common = style.preferred_families == font_sampler.COMMON_FAMILIES
    if language == "en" and not (is_common or held_out) and rng.random() < 0.015:
        face = rng.choice(font_sampler.list_segment_faces() or [face])
    fallback_face = face
    if not script.is_latin:
        fallback_face = font_sampler.sample_face(
            rng, "en", font_sampler.COMMON_FAMILIES, held_out=held_out
        )
    is_spaced = rng.random() < style.letter_spacing_probability and not script.needs_shaping
    has_initial = (
        language in CASED_LANGUAGES and rng.random() < style.letter_spacing_probability / 5
    )
    return Typography(
        face,
        fallback_face,
        style.font_size,
        letter_spacing=style.font_size * (0.6 * rng.random() ** 2 - 0.07) * is_spaced,
        space_scale=rng.uniform(0.85, 1.7) if is_spaced or rng.random() < 0.2 else 1,
        superscript_scale=rng.uniform(0.58, 0.84),
        initial_scale=rng.uniform(1.15, 1.6) if has_initial else 1,
        vertical_forms=language in CJK_LANGUAGES and HAS_TEXT_SHAPING and rng.random() < 0.06,
    )


def _sample_text(
    rng: random.Random,
    script: ScriptConfig,
    language: str,
    style: LineStyle,
    typography: Typography,
) -> str:
    """In visual order."""
    choice = rng.random() if script.is_latin else 1
    if "DSEG" in typography.face.family:
        words = sample_segment_display(rng)
    elif choice < style.special_text_probability:
        words = sample_special_text(rng)
    elif choice < 0.03 + 1.4 * style.special_text_probability:
        words = sample_short_token(rng)
    else:
        word_count = rng.randint(1, rng.randint(1, style.max_word_count))
        word_count += rng.randint(0, 3) * (language in CJK_LANGUAGES and language != "ko")
        words = sample_words(rng, language, word_count, style.uppercase_probability)
    words = [word for word in words if typography.can_render(word)]
    words = [word for word in words if script is UNSUPPORTED or script.can_encode(word)]
    text = join_words(rng, words, language)[
        : _MAX_CJK_LENGTH if language in CJK_LANGUAGES else _MAX_LENGTH
    ]
    return to_visual_order(text)


def _encode_label(text: str, script: ScriptConfig) -> str:
    if script is UNSUPPORTED:
        text = re.sub(f"[{NON_LATIN}]+", SpecialToken.OTHER_SCRIPT, text)
    return script.encode_label(text)


def _crop_line(
    ink: UInt8Array, label: str, *, ignores_case: bool = False, is_column: bool = False
) -> list[GlyphLine]:
    left, top, width, height = cv2.boundingRect(ink)
    if min(width, height) < 2:
        return []
    return [GlyphLine(ink[top : top + height, left : left + width], label, ignores_case, is_column)]
