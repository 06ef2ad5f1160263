"""Synthetic line images in four media: screens, print, handwriting and photographed signs."""

import math
import random
from collections.abc import Sequence

import cv2
import numpy as np

from glyphspot.arrays import FloatArray, UInt8Array
from glyphspot.geometry.shapes import TextBoxes

from ..synthetic import effects
from ..synthetic.backgrounds import BackgroundSampler, render_plain_background
from ..synthetic.compositing import alpha_blend, sample_color, sample_contrasting_color
from ..synthetic.scenes.signage import paint_sign
from . import distortions
from .font_sampler import COMMON_FAMILIES, HANDWRITING_FAMILIES, PRINTER_FAMILIES
from .glyph_lines import GlyphLine, LineStyle, render_icon, sample_glyph_lines
from .line_sample import LineSample, Medium
from .scripts import ScriptConfig

_MEDIUM_WEIGHTS = {Medium.SCREEN: 28, Medium.PRINT: 18, Medium.HANDWRITING: 4, Medium.SIGN: 50}
_EMPTY_PHOTO_PROBABILITY = 0.03  # of a sign image, whose lines then have no text


class LineGenerator:
    """With `held_out`, it uses the fonts that training never sees."""

    def __init__(
        self,
        backgrounds: BackgroundSampler,
        scripts: Sequence[ScriptConfig],
        *,
        held_out: bool = False,
    ) -> None:
        self._backgrounds, self._scripts, self._held_out = backgrounds, scripts, held_out

    def generate_lines(self, rng: random.Random, medium: Medium | None = None) -> list[LineSample]:
        """The lines of one small image. The list may be empty."""
        (script,) = rng.choices(self._scripts, [script.weight for script in self._scripts])
        if medium is None:
            (medium,) = rng.choices(list(_MEDIUM_WEIGHTS), list(_MEDIUM_WEIGHTS.values()))
        generate = {
            Medium.SCREEN: self._generate_screen,
            Medium.PRINT: self._generate_print,
            Medium.HANDWRITING: self._generate_handwriting,
            Medium.SIGN: self._generate_sign,
        }[medium if script.is_latin or medium is not Medium.HANDWRITING else Medium.SIGN]
        return generate(rng, script)

    def _generate_screen(self, rng: random.Random, script: ScriptConfig) -> list[LineSample]:
        # Text rendered at its own size is hinted. Supersampled text lies between the pixels.
        size = _sample_log_uniform(rng, 9 * script.min_size_factor, 26)
        supersampling = rng.choice((1, 1, 2, 2.5 if size < 18 else 1.5))
        style = LineStyle(round(size * supersampling), 8, COMMON_FAMILIES, 0.12, 0.04, 0.17)
        if not (lines := sample_glyph_lines(rng, script, style, held_out=self._held_out)):
            return []
        ink, boxes = _downscale(*_stack_lines(rng, lines, style.font_size), supersampling)
        gamma = 255 * np.linspace(0, 1, 256) ** rng.uniform(0.6, 1.3)
        ink, background = np.asarray(cv2.LUT(ink, gamma.astype(np.uint8))), sample_color(rng)
        image = _colorize(ink, background, sample_contrasting_color(rng, background, 50))
        if rng.random() < 0.2:  # a link, a keyword or a selection
            start = rng.randrange(ink.shape[1])
            span = np.s_[:, start : start + rng.randint(20, 200)]
            background = sample_color(rng) if rng.random() < 0.25 else background
            image[span] = _colorize(
                ink[span], background, sample_contrasting_color(rng, background, 60)
            )
        if rng.random() < 0.2:
            effects.add_subpixel_fringes(image)
        image = effects.simulate_camera(rng, image, digital=size < 14 or rng.random() < 0.8)
        return _create_samples(image, boxes, lines, Medium.SCREEN)

    def _generate_print(self, rng: random.Random, script: ScriptConfig) -> list[LineSample]:
        families = rng.choice((PRINTER_FAMILIES, COMMON_FAMILIES))
        style = LineStyle(rng.randint(22, 32), 6, families, 0.4, 0.1, 0.13)
        if not (lines := sample_glyph_lines(rng, script, style, held_out=self._held_out)):
            return []
        if rng.random() < 0.5:
            stretch = np.diag([_sample_log_uniform(rng, 0.6, 1.25), 1, 1])
            lines = [distortions.apply_homography(line, stretch) for line in lines]
        ink, boxes = _stack_lines(rng, lines, style.font_size)
        ink = distortions.degrade_print(rng, ink, style.font_size)
        size = _sample_log_uniform(rng, 11 * script.min_size_factor, style.font_size)
        ink, boxes = _downscale(ink, boxes, style.font_size / size)
        image = _print_on_paper(rng, ink, is_sharp=size < 14 or rng.random() < 0.4)
        return _create_samples(image, boxes, lines, Medium.PRINT)

    def _generate_handwriting(self, rng: random.Random, script: ScriptConfig) -> list[LineSample]:
        style = LineStyle(rng.randint(28, 38), 6, HANDWRITING_FAMILIES, 0.1, 0.25)
        if not (lines := sample_glyph_lines(rng, script, style, held_out=self._held_out)):
            return []
        shear = np.array([[rng.uniform(0.8, 1.5), rng.gauss(-0.1, 0.25), 0], [0, 1, 0], [0, 0, 1]])
        amplitude = rng.uniform(0.025, 0.06)
        lines = [
            distortions.warp_elastically(
                rng, distortions.apply_homography(line, shear), style.font_size, amplitude
            )
            for line in lines
        ]
        ink, boxes = _stack_lines(rng, lines, style.font_size)
        image = _print_on_paper(rng, ink, is_sharp=rng.random() < 0.5)
        return _create_samples(image, boxes, lines, Medium.HANDWRITING)

    def _generate_sign(self, rng: random.Random, script: ScriptConfig) -> list[LineSample]:
        font_size = rng.randint(24, 36)
        families = rng.choice(("", "", COMMON_FAMILIES))
        style = LineStyle(font_size, 3, families, 0.55, 0.3, column_probability=0.05)
        if not (lines := sample_glyph_lines(rng, script, style, held_out=self._held_out)):
            return []
        lines = [_distort_sign_line(rng, line, font_size, script) for line in lines]
        ink, boxes = _stack_lines(rng, lines, font_size)
        is_empty = rng.random() < _EMPTY_PHOTO_PROBABILITY
        render_background = (
            self._backgrounds.sample_photo
            if is_empty or rng.random() < 0.5
            else render_plain_background
        )
        image = np.asarray(cv2.resize(render_background(rng, 192, 128), ink.shape[::-1]), np.uint8)
        if is_empty:
            empty_lines = [GlyphLine(line.ink, "") for line in lines[:1]]
            return _create_samples(image, boxes[:1], empty_lines, Medium.SIGN)
        if rng.random() < 0.6:
            alpha_blend(image, np.full_like(ink, 255), sample_color(rng), rng.uniform(0.4, 0.9))
        (paint_sign if rng.random() < 0.35 else effects.paint_text)(rng, image, ink, font_size)
        size: float = font_size
        if rng.random() < 0.55:
            size = _sample_log_uniform(rng, 10 * script.min_size_factor**1.3, font_size)
        elif rng.random() < 0.3:
            image = _blur_along_line(rng, image, font_size / script.min_size_factor)
        image, boxes = _downscale(image, boxes, font_size / size)
        image = effects.simulate_camera(rng, image, digital=rng.random() < 0.1)
        return _create_samples(image, boxes, lines, Medium.SIGN)


def _sample_log_uniform(rng: random.Random, low: float, high: float) -> float:
    return low * math.pow(high / low, rng.random())


def _distort_sign_line(
    rng: random.Random, line: GlyphLine, font_size: int, script: ScriptConfig
) -> GlyphLine:
    strength = script.min_size_factor**-2  # dense glyphs become illegible sooner
    if rng.random() < 0.3:
        amplitude = strength * rng.uniform(0.015, 0.05)
        line = distortions.warp_elastically(rng, line, font_size, amplitude)
    if rng.random() < 0.25 * strength:
        line = distortions.embolden(rng, line, int(strength * font_size / 14))
    if line.is_column:
        return line
    if rng.random() < 0.13 * strength**2 and line.ink.shape[1] > 1.5 * len(line.ink):
        line = distortions.bend_into_arc(rng, line)
    return distortions.warp_in_perspective(rng, line)


def _blur_along_line(rng: random.Random, image: UInt8Array, font_size: float) -> UInt8Array:
    """Motion blur in a random direction."""
    radius, angle = font_size * rng.uniform(0.04, 0.11), rng.gauss(0, 0.9)
    dx, dy = round(radius * math.cos(angle)), round(radius * math.sin(angle))
    kernel = np.zeros((2 * abs(dy) + 1, 2 * abs(dx) + 1), np.float32)
    cv2.line(kernel, (abs(dx) - dx, abs(dy) - dy), (abs(dx) + dx, abs(dy) + dy), (1,))
    return np.asarray(cv2.filter2D(image, -1, kernel / kernel.sum()), np.uint8)


def _colorize(ink: UInt8Array, background: FloatArray, foreground: FloatArray) -> UInt8Array:
    palette = np.linspace(background, foreground, 256).astype(np.uint8)
    return palette.take(ink, axis=0)


def _print_on_paper(rng: random.Random, ink: UInt8Array, *, is_sharp: bool) -> UInt8Array:
    paper = np.full(3, rng.uniform(190, 255))
    image = _colorize(ink, paper, paper * rng.uniform(0, 0.6))
    return effects.simulate_camera(rng, image, digital=is_sharp)


def _stack_lines(
    rng: random.Random, lines: list[GlyphLine], font_size: int
) -> tuple[UInt8Array, FloatArray]:
    """The lines below each other with clutter, and their (n, 4) left, top, right and bottom."""
    leading, border = max(1, round(font_size * rng.uniform(0.05, 0.6))), font_size
    boxes, top = [], 2 * font_size // 3
    for line in lines:
        left = border + rng.randrange(font_size // 2)
        boxes.append((left, top, left + line.ink.shape[1], top + len(line.ink)))
        top += len(line.ink) + leading
    ink = np.zeros((top + font_size // 2, max(box[2] for box in boxes) + border), np.uint8)
    for line, (left, top, right, bottom) in zip(lines, boxes, strict=True):
        ink[top:bottom, left:right] = line.ink
    for box in boxes:
        _draw_clutter(rng, ink, box, font_size, rng.choice(lines).ink)
    return ink, np.array(boxes, float)


def _draw_clutter(
    rng: random.Random,
    ink: UInt8Array,
    box: tuple[int, int, int, int],
    font_size: int,
    neighbor: UInt8Array,
) -> None:
    """May add a cell border, an underline, an icon or the mask `neighbor` beside the `box`."""
    left, top, right, bottom = box
    choice, thickness = rng.random(), max(1, font_size // rng.randint(12, 30))
    gaps = [round(font_size * rng.uniform(0.12, 0.5)) for _ in range(4)]
    if choice < 0.12:
        corners = (left - gaps[0], top - gaps[1]), (right + gaps[2], bottom + gaps[3])
        cv2.rectangle(ink, *corners, (rng.randint(60, 255),), thickness)
    elif choice < 0.21:
        y = bottom + round(font_size * rng.uniform(-0.15, 0.15))
        y = (top + bottom) // 2 if choice < 0.127 else y
        cv2.line(ink, (left - gaps[0] * (choice > 0.18), y), (right, y), (255,), thickness)
    elif choice < 0.3:
        mask = render_icon(rng, font_size) if choice < 0.25 else neighbor
        gap = gaps[0] if choice < 0.25 else round((bottom - top) * rng.uniform(0.3, 0.55))
        x, y, width, height = cv2.boundingRect(mask)
        shift = rng.choice((left - gap - width, right + gap)) - x, (top + bottom - height) // 2 - y
        np.maximum(ink, cv2.warpAffine(mask, np.c_[np.eye(2), shift], ink.shape[::-1]), out=ink)


def _downscale(
    image: UInt8Array, boxes: FloatArray, factor: float
) -> tuple[UInt8Array, FloatArray]:
    if factor == 1:
        return image, boxes
    resized = cv2.resize(image, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA)
    return np.asarray(resized, np.uint8), boxes / factor


def _create_samples(
    image: UInt8Array, boxes: FloatArray, lines: list[GlyphLine], medium: Medium
) -> list[LineSample]:
    pixels, samples = np.asarray(cv2.cvtColor(image, cv2.COLOR_RGB2RGBA), np.uint8), []
    for (left, top, right, bottom), line in zip(boxes.tolist(), lines, strict=True):
        length, height = (right - left, bottom - top)[:: -1 if line.is_column else 1]
        padding = 2 * (max(1.0, 0.05 * height) + 0.04 * height)  # as the detector leaves
        center, angle = ((left + right) / 2, (top + bottom) / 2), line.is_column * math.pi / 2
        shape = TextBoxes(np.array([[*center, length + padding, height + padding, angle, 0]]))
        samples.append(LineSample(pixels, shape, line.label, medium, line.ignores_case))
    return samples
