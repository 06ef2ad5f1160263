"""The typographic style of a synthetic line, which splits its text into runs to render."""

import re
import string
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from glyphspot.arrays import UInt8Array

from ..synthetic.fonts import FontFace, has_visible_glyph, load_font
from ..synthetic.text_rendering import TextRun, get_baseline_origin, render_runs
from .scripts import RTL_RUN, SUPERSCRIPTS

NON_LATIN = "\u0370-\u1dff\u1f00-\u1fff\u200c\u200d₪№\u2e80-\ud7ff"
_NON_LATIN_CHARACTER = re.compile(f"[{NON_LATIN}]")
_TO_DIGITS = str.maketrans(SUPERSCRIPTS, string.digits)
_SUPERSCRIPT_RISE = 0.36  # font sizes


@dataclass(frozen=True)
class Typography:
    """`fallback_face` supplies the Latin letters, digits and punctuation that `face` lacks.

    `letter_spacing` is in pixels. `superscript_scale` and `initial_scale` multiply `font_size`.
    `vertical_forms` selects the glyphs of a CJK column.
    """

    face: FontFace
    fallback_face: FontFace
    font_size: int
    letter_spacing: float = 0
    space_scale: float = 1
    superscript_scale: float = 0.7
    initial_scale: float = 1
    vertical_forms: bool = False

    def can_render(self, text: str) -> bool:
        return all(has_visible_glyph(self._select_face(c), c) for c in text.translate(_TO_DIGITS))

    def render_line(self, text: str) -> UInt8Array:
        """`text` is in visual order."""
        features = ["vert"] if self.vertical_forms else None
        return render_runs(self._split_runs(text), self.font_size, self.letter_spacing, features)

    def render_column(self, text: str, pitch: float) -> UInt8Array:
        """Upright characters, centered `pitch` font sizes below each other."""
        size, (left, _) = self.font_size, get_baseline_origin(self.font_size)
        column = np.zeros((round(size * pitch * len(text)) + 4 * size, 6 * size), np.uint8)
        for index, character in enumerate(text):
            mask = render_runs([TextRun(character, self.face)], size)
            half_width = min(round(load_font(self.face, size).getlength(character) / 2), left)
            cell = column[round(index * pitch * size) :, left - half_width :][
                : len(mask), : mask.shape[1]
            ]
            np.maximum(cell, mask, out=cell)
        return column

    def _split_runs(self, text: str) -> list[TextRun]:
        runs = []
        for (face, is_rtl, is_superscript, is_scaled_space), characters in groupby(
            text, self._classify
        ):
            run_text = "".join(characters).translate(_TO_DIGITS)
            run = TextRun(run_text[::-1] if is_rtl else run_text, face)
            if is_superscript:
                run = run._replace(scale=self.superscript_scale, rise=_SUPERSCRIPT_RISE)
            if is_scaled_space:
                run = run._replace(advance_scale=self.space_scale)
            is_per_glyph = self.letter_spacing or self.initial_scale != 1
            runs += [run._replace(text=glyph) for glyph in run_text] if is_per_glyph else [run]
        return [run._replace(scale=run.scale * self.initial_scale) for run in runs[:1]] + runs[1:]

    def _classify(self, character: str) -> tuple[FontFace, bool, bool, bool]:
        face = self._select_face(character.translate(_TO_DIGITS))
        is_scaled_space = character == " " and self.space_scale != 1
        return face, bool(RTL_RUN.match(character)), character in SUPERSCRIPTS, is_scaled_space

    def _select_face(self, character: str) -> FontFace:
        is_primary = has_visible_glyph(self.face, character) or _NON_LATIN_CHARACTER.match(
            character
        )
        return self.face if is_primary else self.fallback_face
