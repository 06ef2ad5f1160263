"""Draws runs of text side by side as a coverage mask, for scenes and for single lines alike."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from glyphspot.arrays import UInt8Array

from .fonts import FontFace, load_font


class TextRun(NamedTuple):
    """`text` is shaped as a unit. `scale` and `rise` are in font sizes."""

    text: str
    face: FontFace
    scale: float = 1
    rise: float = 0
    advance_scale: float = 1


def get_baseline_origin(font_size: int) -> tuple[int, int]:
    """The x and y in the mask of `render_runs` at which the first run's baseline starts."""
    return font_size, -(-font_size * 5 // 2)


def render_runs(
    runs: Sequence[TextRun], font_size: int, tracking: float = 0, features: list[str] | None = None
) -> UInt8Array:
    """`runs` go from left to right, with `tracking` pixels between them."""
    character_count = sum(len(run.text) for run in runs)
    width = font_size * (character_count + 2) * 3 // 2 + round(max(tracking, 0) * len(runs))
    canvas, (left, baseline), x = (
        Image.new("L", (width, 4 * font_size)),
        get_baseline_origin(font_size),
        0.0,
    )
    draw = ImageDraw.Draw(canvas)
    for index, run in enumerate(runs):
        font = load_font(run.face, round(font_size * run.scale))
        if not run.text.isspace():
            position = left + round(x), baseline - font_size * run.rise
            draw.text(position, run.text, 255, font, anchor="ls", features=features)
        if index + 1 < len(runs):
            x += (font.getlength(run.text) + tracking) * run.advance_scale
    return np.asarray(canvas)
