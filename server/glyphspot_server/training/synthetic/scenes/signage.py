"""Text in the style of shop signs and seals: bold, curved, extruded, neon or on glass."""

import random
from dataclasses import dataclass

import cv2
import numpy as np

from glyphspot.arrays import FloatArray, UInt8Array
from glyphspot.geometry.shapes import TextBoxes

from ..compositing import alpha_blend, sample_contrasting_color, sample_smooth_noise
from ..effects import create_disk_kernel, paint_text
from ..typesetting import Bounds, TextBlock, merge_bounds


@dataclass(frozen=True)
class Sign:
    """Masks of equal shape: the text, the rules parallel to it, and the signboard behind both.

    `outlines` holds, for each line, the line's outline followed by its words' outlines.
    """

    text_mask: UInt8Array
    rule_mask: UInt8Array
    board_mask: UInt8Array
    outlines: list[list[FloatArray]]


def build_sign(
    rng: random.Random, block: TextBlock, font_size: int, margin: float, *, is_seal: bool
) -> Sign:
    """Embolden `block` and warp it onto an arc. Outlines are padded by `margin` pixels."""
    text_mask = block.mask
    if font_size >= 24 and rng.random() < 0.5:
        dilation_radius = max(1, round(font_size * rng.uniform(0.015, 0.045)))
        text_mask, margin = (
            np.asarray(cv2.dilate(text_mask, create_disk_kernel(dilation_radius)), np.uint8),
            margin + dilation_radius,
        )
    left, top, right, bottom = merge_bounds(
        [word for line in block.lines for word in line.word_bounds]
    )
    rule_mask, board_mask = np.zeros((2, *text_mask.shape), np.uint8)
    padding = round(margin + font_size * rng.uniform(0.15, 0.5))
    board_mask[top - padding : bottom + padding, left - padding : right + padding] = 255
    for y in (top - padding, bottom + padding - 1 - font_size // 16):
        if rng.random() < 0.3:
            rule_mask[y : y + 1 + font_size // 16, left - padding : right + padding] = 255

    length, height = right - left + 2 * padding, bottom - top + 2 * padding
    arc_angle = (
        rng.uniform(2.5, 5.5) if is_seal else rng.choice((0, 1.5, 2, 4)) * rng.uniform(0.2, 1)
    )
    curvature = rng.choice((1, 1, -1)) * min(arc_angle / length, 0.7 / height)
    centered_arc = TextBoxes.from_columns(
        np.zeros(1), np.zeros(1), length, height, curvatures=curvature
    )
    min_corner, max_corner = centered_arc.to_quads()[0, ::2]
    arc = centered_arc.to_image_coordinates(-min_corner[0], -min_corner[1], 1)
    center = np.array([left + right, top + bottom]) / 2
    y, x = np.indices(np.ceil(max_corner - min_corner).astype(int)[::-1], np.float32) + 0.5
    source_maps = (np.array(arc.image_to_local(x, y)).T + center - 0.5).T.astype(np.float32)

    def warp_bounds(bounds: Bounds) -> FloatArray:
        start, end = np.reshape(bounds, (2, 2)) - center + [[-margin], [margin]]
        along = np.linspace(start[0], end[0], 5 if curvature else 2)
        across = np.repeat([start[1], end[1]], len(along))
        return np.array(arc.local_to_image(np.concatenate((along, along[::-1])), across)).T

    text_mask, rule_mask, board_mask = (
        np.asarray(cv2.remap(source_mask, *source_maps, cv2.INTER_LINEAR), np.uint8)
        for source_mask in (text_mask, rule_mask, board_mask)
    )
    outlines = [
        [*map(warp_bounds, (merge_bounds(line.word_bounds), *line.word_bounds))]
        for line in block.lines
    ]
    return Sign(text_mask, rule_mask, board_mask, outlines)


def paint_sign(rng: random.Random, image: UInt8Array, mask: UInt8Array, font_size: float) -> None:
    background = np.array(cv2.mean(image, mask)[:3])
    color = sample_contrasting_color(rng, background, rng.uniform(50, 100))
    effect = rng.choice(("glass", "glass", "extruded", "neon", "mottled", *["plain"] * 3))
    if effect == "glass":  # no board or outline, and translucent
        alpha_blend(image, mask, color, rng.uniform(0.6, 1))
    elif effect == "extruded":
        side_color, direction = color * rng.uniform(0.2, 0.7), rng.uniform(-1, 1)
        for depth in np.linspace(font_size * rng.uniform(0.04, 0.14), 0, 4, endpoint=False):
            translation = np.array([[1, 0, depth * direction], [0, 1, depth * 0.7]])
            alpha_blend(
                image,
                np.asarray(cv2.warpAffine(mask, translation, mask.shape[::-1]), np.uint8),
                side_color,
            )
        alpha_blend(image, mask, color)
    elif effect == "neon" and font_size > 30:
        contour_mask = cv2.morphologyEx(mask, cv2.MORPH_GRADIENT, create_disk_kernel(1))
        alpha_blend(
            image,
            np.asarray(cv2.GaussianBlur(contour_mask, (0, 0), font_size * 0.06), np.uint8),
            color,
        )
        alpha_blend(image, np.asarray(contour_mask, np.uint8), color)
    elif effect == "mottled":
        alpha_blend(image, mask, color)
        for grid_size in (5, 12):
            opacity = np.clip(sample_smooth_noise(rng, mask.shape, grid_size) * 4, 0, 1)
            alpha_blend(image, mask, sample_contrasting_color(rng, background, 50), opacity)
    else:
        paint_text(rng, image, mask, font_size)
