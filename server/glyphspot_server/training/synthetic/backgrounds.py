"""Backgrounds and distractors: text-free photo crops, plain fills, and text-like patterns."""

import random
from collections.abc import Iterable
from functools import cache

import cv2
import numpy as np
import skimage.data
from PIL import Image, ImageDraw

from glyphspot.arrays import UInt8Array
from glyphspot.geometry.boxes import compute_half_extents
from glyphspot.geometry.shapes import TextBoxes

from ..datasets import Example
from .compositing import alpha_blend, sample_color, sample_smooth_noise
from .fonts import BUILT_IN_FACE, FontFace, list_installed_faces, load_font
from .typesetting import TextBlock, merge_bounds

# scikit-image's photos that are in the public domain or CC0, and hold no text.
_PUBLIC_PHOTO_NAMES = [
    "brick",
    "camera",
    "chelsea",
    "coffee",
    "grass",
    "gravel",
    "hubble_deep_field",
    "rocket",
]
_MAX_PHOTO_SIZE = 800
_PICTOGRAM_RANGES = ((0x2190, 0x21A0), (0x2600, 0x2700), (0x2701, 0x2750), (0x1F300, 0x1F6FF))


class BackgroundSampler:
    """Samples text-free crops of `examples`, and of scikit-image's photos if `include_public`."""

    def __init__(self, examples: Iterable[Example] = (), *, include_public: bool = True) -> None:
        self._photos: list[tuple[UInt8Array, TextBoxes]] = [
            _load_thumbnail(example) for example in examples
        ]
        for name in _PUBLIC_PHOTO_NAMES if include_public else ():
            photo = Image.fromarray(getattr(skimage.data, name)()).convert("RGB")
            self._photos.append((np.asarray(photo), TextBoxes.empty()))

    def sample_photo(self, rng: random.Random, width: int, height: int) -> UInt8Array:
        while True:
            photo, text_boxes = rng.choice(self._photos)
            zoom = min(photo.shape[1] / width, photo.shape[0] / height) * rng.uniform(0.3, 1)
            crop_width, crop_height = round(width * zoom), round(height * zoom)
            x = rng.randint(0, photo.shape[1] - crop_width)
            y = rng.randint(0, photo.shape[0] - crop_height)
            half_widths, half_heights = compute_half_extents(text_boxes)
            overlap_mask = (
                np.abs(text_boxes.x - x - crop_width / 2) < half_widths + crop_width / 2 + 4
            ) & (np.abs(text_boxes.y - y - crop_height / 2) < half_heights + crop_height / 2 + 4)
            if min(crop_width, crop_height) >= 100 and not overlap_mask.any():
                crop = cv2.resize(photo[y : y + crop_height, x : x + crop_width], (width, height))
                return np.asarray(crop[:, :: rng.choice((1, -1))], np.uint8).copy()


def _load_thumbnail(example: Example) -> tuple[UInt8Array, TextBoxes]:
    photo = Image.fromarray(example.load_pixels()).convert("RGB")
    original_width = photo.width
    photo.thumbnail((_MAX_PHOTO_SIZE, _MAX_PHOTO_SIZE), Image.Resampling.BOX)
    text_boxes = TextBoxes.concatenate(
        (example.labels.lines.get_oriented_bounds(), example.labels.ignored)
    )
    return np.asarray(photo), text_boxes.to_image_coordinates(0, 0, original_width / photo.width)


def render_plain_background(rng: random.Random, width: int, height: int) -> UInt8Array:
    """Render an RGB page or banner: a solid fill with gradients, panels and borders."""
    image = np.empty((height, width, 3), np.uint8)
    image[:] = np.full(3, 255.0) if rng.random() < 0.3 else sample_color(rng)
    if rng.random() < 0.4:
        gradient = (sample_smooth_noise(rng, image.shape, 2) * 127 + 127).astype(np.uint8)
        alpha_blend(image, gradient, sample_color(rng), rng.random())
    for _ in range(rng.randint(0, 3)):
        corner, opposite_corner = ((rng.randrange(width), rng.randrange(height)) for _ in range(2))
        cv2.rectangle(
            image, corner, opposite_corner, sample_color(rng).tolist(), rng.choice((-1, 1, 2))
        )
    return image


def render_distractor_pattern(rng: random.Random, font_size: int) -> UInt8Array:
    """Render a text-like non-text mask: a fence, bricks, windows, dots, bars or pictograms."""
    kind = rng.choice(("fence", "bricks", "windows", "dots", "bars", "pictograms", "pictograms"))
    if kind == "pictograms":
        return render_pictograms(rng, font_size, rng.choice((1, 1, 1, 2, 3, 5)))
    row_count, column_count = rng.choice((1, 1, 2, 4, 7)), rng.randint(4, 14)
    pitch = max(3, round(font_size * rng.uniform(0.3, 1.5)))
    mask = np.zeros(((row_count + 2) * font_size, (column_count + 2) * pitch), np.uint8)
    stroke_width = max(1, round(font_size * rng.uniform(0.04, 0.2)))
    fill_ratio = rng.uniform(0.5, 0.85)
    thickness = rng.choice((-1, stroke_width))
    for row in range(1, row_count + 1):
        for column in range(1, column_count + 1):
            x, y = column * pitch, row * font_size
            if kind == "windows":
                corner = (x + round(pitch * fill_ratio), y + round(font_size * fill_ratio))
                cv2.rectangle(mask, (x, y), corner, (rng.randint(150, 255),), thickness)
            elif kind == "dots":
                radius = round(min(pitch, font_size) * fill_ratio / 2)
                cv2.circle(mask, (x, y), radius, (255,), thickness, cv2.LINE_AA)
            elif kind == "bars":
                for bar_x in range(x, x + pitch, 3 * stroke_width):
                    mask[
                        font_size : (row_count + 1) * font_size,
                        bar_x : bar_x + stroke_width * rng.randint(0, 2),
                    ] = 255
            else:
                x += pitch // 2 * (row % 2) * (kind == "bricks")
                mask[y : y + font_size, x : x + stroke_width] = 255
                rail_y = y if kind == "bricks" else y + round(font_size * (1 - fill_ratio))
                mask[rail_y : rail_y + stroke_width, x : x + pitch] = 255
    return mask


def render_ornament(rng: random.Random, block: TextBlock, font_size: int) -> UInt8Array:
    """Render a non-text mask next to one line of `block`: an underline or a pictogram."""
    mask = np.zeros_like(block.mask)
    left, top, right, bottom = merge_bounds(rng.choice(block.lines).word_bounds)
    if rng.random() < 0.4:
        y = bottom + round(font_size * rng.uniform(0, 0.15))
        mask[y : y + max(1, font_size // 14), left:right] = 255
        return mask
    symbol = render_pictograms(rng, font_size, 1)
    x, y, width, height = cv2.boundingRect(symbol)
    gap = round(font_size * rng.uniform(0.2, 0.5))
    target_x, target_y = rng.choice((left - gap - width, right + gap)), (top + bottom - height) // 2
    translation = np.array([[1, 0, target_x - x], [0, 1, target_y - y]], float)
    return np.asarray(cv2.warpAffine(symbol, translation, mask.shape[::-1]), np.uint8)


@cache
def _find_symbol_face() -> tuple[FontFace, list[str]]:
    """Return a face and its pictograms: Noto's, else the face with the most, else ASCII symbols."""
    symbols = [chr(code) for span in _PICTOGRAM_RANGES for code in range(*span)]
    outline_faces = [face for face in list_installed_faces() if "Emoji" not in face.family]
    noto_faces = [face for face in outline_faces if face.family.startswith("Noto Sans Symbols2")]
    face = max(
        [BUILT_IN_FACE, *(noto_faces or outline_faces)],
        key=lambda face: sum(map(face.supports, symbols)),
    )
    return face, [*filter(face.supports, symbols)] or [*"*<>^~="]


def render_pictograms(rng: random.Random, font_size: int, count: int) -> UInt8Array:
    face, symbols = _find_symbol_face()
    text = "".join(rng.choices(symbols, k=count) if count < 4 else rng.choice(symbols) * count)
    canvas = Image.new("L", (font_size * (count + 1) * 3 // 2, font_size * 2))
    center = (canvas.width / 2, font_size)
    ImageDraw.Draw(canvas).text(center, text, 255, load_font(face, font_size), anchor="mm")
    return np.asarray(canvas)
