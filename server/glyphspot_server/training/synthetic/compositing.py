"""Color sampling and alpha blending. A color is an RGB array of shape (3,), from 0 to 255."""

import colorsys
import random

import cv2
import numpy as np

from glyphspot.arrays import FloatArray, UInt8Array

_LUMA_WEIGHTS = np.array([0.299, 0.587, 0.114])


def sample_color(rng: random.Random) -> FloatArray:
    """Sample a color as signs have them: mostly near white, near black or highly saturated."""
    saturation, value = rng.choice(
        (
            (rng.uniform(0, 0.12), rng.uniform(0.8, 1)),
            (rng.uniform(0, 0.3), rng.uniform(0, 0.25)),
            (rng.uniform(0.6, 1), rng.uniform(0.4, 1)),
            (rng.uniform(0, 0.6), rng.uniform(0.2, 1)),
        )
    )
    return np.array(colorsys.hsv_to_rgb(rng.random(), saturation, 255 * value))


def sample_contrasting_color(
    rng: random.Random, background: FloatArray, contrast: float
) -> FloatArray:
    """Sample a color that differs from `background` by `contrast` in luma, or rarely by hue."""
    hue_only = rng.random() < 0.06
    for _ in range(30):
        color = sample_color(rng)
        luma_difference = abs(float((color - background) @ _LUMA_WEIGHTS))
        if hue_only and luma_difference < 25 and np.abs(color - background).max() > 2 * contrast:
            return color
        if not hue_only and luma_difference > contrast:
            return color
    return np.full(3, 255.0 if background @ _LUMA_WEIGHTS < 128 else 0.0)


def sample_smooth_noise(rng: random.Random, shape: tuple[int, ...], grid_size: int) -> FloatArray:
    """Sample value noise from -1 to 1: a square random grid, resized to `shape[:2]`."""
    grid = np.array([rng.uniform(-1, 1) for _ in range(grid_size * grid_size)], np.float32)
    return np.asarray(cv2.resize(grid.reshape(grid_size, grid_size), shape[1::-1]), np.float32)


def alpha_blend(
    image: UInt8Array,
    mask: UInt8Array,
    color: FloatArray | UInt8Array,
    opacity: float | FloatArray = 1,
) -> None:
    """Blend a color or another image into `image` in place, with alpha `opacity * mask / 255`."""
    alpha = mask * np.asarray(opacity / 255, np.float32)
    if color.ndim == 1:
        color = np.tile(np.tile(color.astype(np.uint8), (mask.shape[1], 1)), (len(mask), 1, 1))
    image[:] = cv2.blendLinear(color, image, alpha, 1 - alpha)
