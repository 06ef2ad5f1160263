"""Rendering a block of text lines to a coverage mask, with each word's bounding box."""

import random
from dataclasses import dataclass

import cv2
import numpy as np

from glyphspot.arrays import UInt8Array

from .text_rendering import TextRun, get_baseline_origin, render_runs
from .text_sampler import (
    CJK_LANGUAGES,
    NON_JOINING_LANGUAGES,
    RTL_LANGUAGES,
    TextStyle,
    sample_number,
)

Bounds = tuple[int, int, int, int]  # left, top, right, bottom


@dataclass(frozen=True)
class RenderedLine:
    """`word_bounds` are ordered left to right, or top to bottom in vertical text."""

    text: str
    word_bounds: list[Bounds]


@dataclass(frozen=True)
class TextBlock:
    mask: UInt8Array
    lines: list[RenderedLine]
    is_vertical: bool = False


@dataclass(frozen=True)
class _Sprite:
    """A coverage mask cropped to its content, with its top left corner at (x, y)."""

    mask: UInt8Array
    x: int
    y: int

    @property
    def bounds(self) -> Bounds:
        return self.x, self.y, self.x + self.mask.shape[1], self.y + self.mask.shape[0]

    def translate(self, dx: float, dy: float) -> _Sprite:
        return _Sprite(self.mask, self.x + round(dx), self.y + round(dy))


def render_block(
    rng: random.Random, styles: list[TextStyle], font_size: int, max_width: float, *, prose: bool
) -> TextBlock:
    """Render one line for each style. `font_size` and `max_width` are approximate, in pixels."""
    alignment, leading = rng.choice((0, 0, 0.5, 0.5, 1)), rng.uniform(0.08, 0.4 if prose else 0.7)
    rows, texts, y = [], [], 0.0
    for style in styles:
        line_size = font_size if prose else round(font_size * rng.choice((1, 1, 1, 0.5, 0.7)))
        words = style.sample_words(rng, 9 if prose else rng.choice((1, 1, 2, 2, 3, 4)))
        if len(styles) == 1 and rng.random() < 0.18:
            character = sample_number(rng)[0]
            if style.face.supports(character):
                words = [character if character.isalnum() else words[0]]
        row = _render_line(rng, style, words, line_size, max_width, allow_tracking=not prose)
        _, top, right, bottom = merge_bounds([sprite.bounds for sprite in row])
        rows.append([sprite.translate(-alignment * right, y - top) for sprite in row])
        texts.append(" ".join(words[: len(row)]))
        y += bottom - top + max(1, leading * line_size)
    return _assemble_block(rows, texts, font_size)


def render_vertical_block(rng: random.Random, style: TextStyle, font_size: int) -> TextBlock:
    """Render a vertical line of unrotated characters."""
    text = "".join(style.sample_words(rng, 2)).upper()[: rng.randint(3, 7)]
    sprites, y, gap = [], 0.0, font_size * rng.uniform(0.1, 0.5)
    for character in text:
        sprite = _render_text(style, character, font_size)
        sprites.append(_Sprite(sprite.mask, -sprite.mask.shape[1] // 2, round(y)))
        y += max(sprite.mask.shape[0], 0.6 * font_size) + gap
    if not any(map(str.isalpha, text)):  # stacked digits are a column of one-digit lines
        return _assemble_block([[sprite] for sprite in sprites], list(text), font_size)
    block = _assemble_block([[_merge_sprites(sprites)]], [text], font_size)
    return TextBlock(block.mask, block.lines, is_vertical=True)


def merge_bounds(boxes: list[Bounds]) -> Bounds:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def _render_line(
    rng: random.Random,
    style: TextStyle,
    words: list[str],
    font_size: int,
    max_width: float,
    *,
    allow_tracking: bool,
) -> list[_Sprite]:
    tracking = 0.0
    if allow_tracking and style.language in NON_JOINING_LANGUAGES and rng.random() < 0.3:
        max_tracking = 1.3 if style.language in CJK_LANGUAGES else 0.6
        tracking = font_size * (max_tracking * rng.random() ** 2 - 0.04)
    space_width = font_size * rng.uniform(0.24, 0.5) + 1.6 * max(tracking, 0)
    sprites: list[_Sprite] = []
    line_width = 0.0
    for word in words:
        sprite = _render_text(style, word, font_size, tracking)
        if sprites and line_width + sprite.mask.shape[1] > max_width:
            break
        sprites.append(sprite)
        line_width += sprite.mask.shape[1] + space_width
    positioned_sprites, x = [], 0.0
    for sprite in sprites[::-1] if style.language in RTL_LANGUAGES else sprites:
        positioned_sprites.append(sprite.translate(x - sprite.x, 0))
        x += sprite.mask.shape[1] + space_width
    return positioned_sprites


def _render_text(style: TextStyle, text: str, font_size: int, tracking: float = 0) -> _Sprite:
    is_reversed = style.language in RTL_LANGUAGES and text.isalpha()
    parts = [*(text[::-1] if is_reversed else text)] if tracking else [text]
    mask = render_runs([TextRun(part, style.face) for part in parts], font_size, tracking)
    x, y = get_baseline_origin(font_size)
    left, top, width, height = cv2.boundingRect(mask)
    if not width:
        return _Sprite(np.zeros((1, 1), np.uint8), 0, -1)
    return _Sprite(mask[top : top + height, left : left + width], left - x, top - y)


def _merge_sprites(sprites: list[_Sprite], border: int = 0) -> _Sprite:
    left, top, right, bottom = merge_bounds([sprite.bounds for sprite in sprites])
    left, top = left - border, top - border
    mask = np.zeros((bottom - top + border, right - left + border), np.uint8)
    for sprite in sprites:
        x0, y0, x1, y1 = sprite.translate(-left, -top).bounds
        np.maximum(mask[y0:y1, x0:x1], sprite.mask, out=mask[y0:y1, x0:x1])
    return _Sprite(mask, left, top)


def _assemble_block(rows: list[list[_Sprite]], texts: list[str], font_size: int) -> TextBlock:
    block = _merge_sprites([sprite for row in rows for sprite in row], border=font_size * 3 // 2)
    lines = [
        RenderedLine(text, [sprite.translate(-block.x, -block.y).bounds for sprite in row])
        for text, row in zip(texts, rows, strict=True)
    ]
    return TextBlock(block.mask, lines)
