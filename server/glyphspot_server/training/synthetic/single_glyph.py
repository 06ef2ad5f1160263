"""Images of one character, or one pictogram as a negative, on a uniform background."""

import random
import string

import cv2
import numpy as np
from PIL import Image, ImageDraw

from glyphspot.arrays import UInt8Array

from ..labels import Labels, build_labels
from .backgrounds import render_pictograms
from .compositing import alpha_blend, sample_color, sample_contrasting_color
from .fonts import load_font
from .text_sampler import sample_text_style

_DISTRACTOR_PROBABILITY = 0.2


def generate_single_glyph(rng: random.Random) -> tuple[UInt8Array, Labels]:
    """Return an RGBA image and its labels, which are empty for a pictogram."""
    font_size = round(9 * 25 ** rng.random() ** 1.5)
    mask = np.zeros([rng.randint(max(2 * font_size, 150), 460) for _ in range(2)], np.uint8)
    if is_distractor := rng.random() < _DISTRACTOR_PROBABILITY:
        glyph = render_pictograms(rng, font_size, 1)[: len(mask), : mask.shape[1]]
    else:
        font = load_font(sample_text_style(rng, "latin", held_out=False).face, font_size)
        alphabet = rng.choice(("1", "7", string.digits, string.ascii_uppercase))
        canvas = Image.new("L", (2 * font_size, 2 * font_size))
        ImageDraw.Draw(canvas).text((font_size, font_size), rng.choice(alphabet), 255, font, "mm")
        glyph = np.asarray(canvas)
    top, left = (np.subtract(mask.shape, glyph.shape) // 2).tolist()
    mask[top : top + len(glyph), left : left + glyph.shape[1]] = glyph

    background = sample_color(rng)
    image = np.tile(background.astype(np.uint8), (*mask.shape, 1))
    alpha_blend(image, mask, sample_contrasting_color(rng, background, 90))
    x, y, width, height = cv2.boundingRect(mask)
    quad = (
        np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * (width + 2, height + 2) + np.array((x, y)) - 1
    )
    outlines = [] if is_distractor else [quad.astype(float)]
    labels = build_labels(outlines, ["1"] * len(outlines), np.zeros(len(outlines), bool), "word")
    return np.asarray(cv2.cvtColor(image, cv2.COLOR_RGB2RGBA), np.uint8), labels
