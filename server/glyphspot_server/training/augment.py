"""Photometric augmentation: changes of color, sharpness and noise, which preserve the labels."""

import random

import cv2
import numpy as np

from glyphspot.arrays import UInt8Array

MAX_AUGMENT_WIDTH = 768
_LUMA_MATRIX = np.tile([0.299, 0.587, 0.114], (3, 1))
_UNIT_NOISE = np.random.default_rng(0).standard_normal(
    (512, MAX_AUGMENT_WIDTH + 256, 4), np.float32
)
_UNIT_NOISE[..., :3] = _UNIT_NOISE[..., 3:] + 0.5 * _UNIT_NOISE[..., :3]
_UNIT_NOISE[..., 3] = 0
_NOISE_TEXTURES = [(_UNIT_NOISE * sigma).round().astype(np.int8) for sigma in (1.5, 3, 6)]


def augment_photometric(rng: random.Random, image: UInt8Array) -> UInt8Array:
    """Return an augmented copy of an RGBA `image` of at most 256 rows by MAX_AUGMENT_WIDTH."""
    saturation = 0.0 if rng.random() < 0.03 else rng.uniform(0.5, 1.4)
    color_matrix = _LUMA_MATRIX + saturation * (np.eye(3) - _LUMA_MATRIX)
    if rng.random() < 0.5:
        color_matrix = color_matrix[rng.sample(range(3), 3)]
    contrast = rng.uniform(0.4, 0.8) if rng.random() < 0.2 else rng.uniform(0.8, 1.25)
    sign = -1 if rng.random() < 0.25 else 1
    gains = np.array([sign * contrast * rng.uniform(0.9, 1.1) for _ in range(3)])
    mid_gray = 128 + rng.uniform(-1, 1) * (15 + 100 * max(0, 1 - contrast))
    matrix = np.zeros((4, 5), np.float32)
    matrix[:3, :3] = color_matrix * gains[:, None]
    matrix[:3, 4] = mid_gray - 128 * gains
    matrix[3, 4] = 255
    output = cv2.transform(image, matrix)

    filter_sample = rng.random()
    if filter_sample < 0.12:
        output = cv2.GaussianBlur(output, (5, 5), rng.uniform(0.5, 1.1))
    elif filter_sample < 0.2:
        output = cv2.addWeighted(output, 1.8, cv2.blur(output, (3, 3)), -0.8, 0)
    if rng.random() < 0.3:
        y, x, (height, width) = rng.randrange(256), rng.randrange(256), image.shape[:2]
        noise = rng.choice(_NOISE_TEXTURES)[y : y + height, x : x + width]
        output = cv2.add(output, noise, dtype=cv2.CV_8U)
    return np.asarray(output, np.uint8)
