"""Geometric and morphological distortions of a line's coverage mask."""

import math
import random
from dataclasses import replace

import cv2
import numpy as np
from cv2.typing import MatLike

from glyphspot.arrays import FloatArray, UInt8Array

from ..synthetic.compositing import sample_smooth_noise
from .glyph_lines import GlyphLine

_NOISE = np.random.default_rng(0).standard_normal((256, 1024), np.float32)


def degrade_print(rng: random.Random, ink: UInt8Array, font_size: int) -> UInt8Array:
    """Simulates a thermal printer, a ribbon or a fax: dots, blots, gaps and streaks."""
    if rng.random() < 0.3:
        scale = rng.uniform(12, 22) / font_size
        dots = cv2.resize(ink, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA) > 100
        ink = cv2.resize(
            dots * np.uint8(255), ink.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT
        )
    if rng.random() < 0.3:
        return ink
    rows = (np.arange(len(ink)) + rng.randrange(256)) % 256
    noise = _NOISE.take(rows, 0).take(np.arange(ink.shape[1]) + rng.randrange(1024), 1, mode="wrap")
    level = cv2.GaussianBlur(ink + noise * rng.uniform(0, 70), (5, 5), rng.uniform(0.5, 1.2))
    level *= 1 + rng.uniform(0, 0.35) * sample_smooth_noise(rng, ink.shape, rng.choice((3, 8, 16)))
    if rng.random() < 0.2:
        level[:, np.abs(noise[0]) > rng.uniform(1.5, 2.6)] *= 0.3
    stroke_level = 1.1 * float(level[ink > 127].mean()) if ink.max() > 127 else 99
    threshold = rng.uniform(0.25, 0.55) * stroke_level
    return np.asarray(np.clip((level - threshold) * rng.uniform(2, 8) + 128, 0, 255), np.uint8)


def warp_elastically(
    rng: random.Random, line: GlyphLine, font_size: int, amplitude: float
) -> GlyphLine:
    """`amplitude` is the standard deviation of the displacement, in font sizes."""
    ink = np.pad(line.ink, font_size // 6)
    grid_shape = np.ceil(np.array(ink.shape) / (font_size * rng.uniform(0.35, 0.9))).astype(int) + 1
    grid = np.random.default_rng(rng.getrandbits(32)).standard_normal((*grid_shape, 2), np.float32)
    shifts = cv2.resize(
        grid * (amplitude * font_size), ink.shape[::-1], interpolation=cv2.INTER_CUBIC
    )
    y, x = np.indices(ink.shape, np.float32)
    return _trim(line, cv2.remap(ink, x + shifts[..., 0], y + shifts[..., 1], cv2.INTER_LINEAR))


def embolden(rng: random.Random, line: GlyphLine, max_growth: int) -> GlyphLine:
    """Signs are often bolder than any weight of a text font. `max_growth` is in pixels."""
    growth = rng.randint(1, max(1, max_growth))
    ink = cv2.dilate(np.pad(line.ink, growth), np.ones((rng.randint(1, growth + 1), growth + 1)))
    return replace(line, ink=np.asarray(ink, np.uint8))


def bend_into_arc(rng: random.Random, line: GlyphLine) -> GlyphLine:
    """Curvature that the detector's box does not follow."""
    height, width = line.ink.shape
    sweep = min(rng.uniform(0.3, 2.0), 9 * height / width, 0.7 * width / height)
    radius, is_arch = width / sweep, rng.random() < 0.7
    half_width = (radius + height / 2) * math.sin(sweep / 2)
    bottom = (radius - height / 2) * math.cos(sweep / 2)
    y = np.arange(radius + height / 2, bottom - 1, -1, dtype=np.float32)[:, None]
    x = np.arange(-half_width, half_width + 1, dtype=np.float32)
    columns, rows = np.arctan2(x, y) * radius + width / 2, radius + height / 2 - np.hypot(x, y)
    flip = np.s_[:: 1 if is_arch else -1]
    return _trim(line, cv2.remap(line.ink[flip], columns, rows, cv2.INTER_LINEAR)[flip])


def warp_in_perspective(rng: random.Random, line: GlyphLine) -> GlyphLine:
    height, width = line.ink.shape
    stretch = math.exp(rng.gauss(-0.08, 0.3))
    shear = rng.gauss(0, 0.22) * (rng.random() < 0.55)
    foreshortening = np.clip(rng.gauss(0, 0.3), -0.6, 0.6) * (rng.random() < 0.4)
    slope = (
        rng.gauss(0, rng.choice((0, 0, 0, 0.12, 0.12, 0.2, 0.55))) * height / max(width, 2 * height)
    )
    homography = [[stretch, shear, 0], [slope, 1, 0], [foreshortening / width, 0, 1]]
    return apply_homography(line, np.array(homography))


def apply_homography(line: GlyphLine, homography: FloatArray) -> GlyphLine:
    """`homography` is (3, 3), about the center of the mask."""
    height, width = line.ink.shape
    homography = homography @ [[1, 0, -width / 2], [0, 1, -height / 2], [0, 0, 1]]
    corners = homography @ [[0, width, width, 0], [0, 0, height, height], [1, 1, 1, 1]]
    corners = corners[:2] / corners[2]
    low, high = corners.min(axis=1), corners.max(axis=1)
    homography = [[1, 0, -low[0]], [0, 1, -low[1]], [0, 0, 1]] @ homography
    size = np.ceil(high - low).astype(int).tolist()
    return _trim(line, cv2.warpPerspective(line.ink, homography, size))


def _trim(line: GlyphLine, ink: MatLike) -> GlyphLine:
    ink = np.ascontiguousarray(ink, np.uint8)
    left, top, width, height = cv2.boundingRect(ink)
    return replace(line, ink=ink[top : top + height, left : left + width]) if width else line
