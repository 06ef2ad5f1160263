"""Text effects (outline, shadow, glow, wear) and camera and screen degradations, on RGB images."""

import random

import cv2
import numpy as np

from glyphspot.arrays import UInt8Array

from .compositing import alpha_blend, sample_color, sample_contrasting_color, sample_smooth_noise


def paint_text(rng: random.Random, image: UInt8Array, mask: UInt8Array, font_size: float) -> None:
    """Composite the text `mask` onto `image` in a legible color. `font_size` is in pixels."""
    surround_mask = cv2.dilate(mask, create_disk_kernel(2))
    mean, std = (values.ravel() for values in cv2.meanStdDev(image, mask=surround_mask))
    background_std = float(std.mean())
    contrast = min(120, rng.uniform(25, 60) + 2 * background_std + 250 / font_size)
    color = sample_contrasting_color(rng, mean, contrast)
    effect_sample = rng.random()
    if effect_sample < 0.08 or (background_std > 35 and effect_sample < 0.8):  # caption outline
        radius = max(1, round(font_size * rng.uniform(0.03, 0.1)))
        outline = np.asarray(cv2.dilate(mask, create_disk_kernel(radius)), np.uint8)
        alpha_blend(image, outline, sample_contrasting_color(rng, color, 90))
        if font_size > 24 and background_std < 15 and rng.random() < 0.2:
            return alpha_blend(image, mask, mean)
    elif effect_sample < 0.2:  # drop shadow or extrusion
        dx, dy = font_size * rng.uniform(-0.08, 0.08), font_size * rng.uniform(0, 0.09)
        shadow = cv2.warpAffine(mask, np.array([[1, 0, dx], [0, 1, dy]]), mask.shape[::-1])
        shadow = cv2.GaussianBlur(shadow, (0, 0), 0.3 + font_size * rng.uniform(0, 0.04))
        alpha_blend(image, np.asarray(shadow, np.uint8), mean * rng.uniform(0, 0.6))
    elif effect_sample < 0.25:
        glow = np.asarray(cv2.GaussianBlur(mask, (0, 0), font_size * 0.12), np.uint8)
        alpha_blend(image, glow, color)
    elif effect_sample < 0.28 and font_size > 20:  # LED matrix
        pitch = max(3, round(font_size / 10))
        mask = mask.copy()
        mask[::pitch], mask[:, ::pitch] = 0, 0

    is_faint = background_std < 6 and font_size > 14 and rng.random() < 0.15
    opacity = np.full(1, rng.uniform(0.2, 0.5) if is_faint else rng.uniform(0.85, 1), np.float32)
    if not is_faint and rng.random() < 0.25:  # wear and glare
        wear_noise = sample_smooth_noise(rng, mask.shape, rng.choice((3, 6, 24)))
        opacity = opacity * (0.75 + 0.25 * wear_noise)
    alpha_blend(image, mask, color, opacity)
    if rng.random() < 0.15:  # a second color over part of the text
        second_opacity = np.clip(
            sample_smooth_noise(rng, mask.shape, 3) * rng.choice((1, 30)), 0, 1
        )
        alpha_blend(image, mask, sample_contrasting_color(rng, mean, contrast), second_opacity)
    return None


def paint_board(rng: random.Random, image: UInt8Array, mask: UInt8Array) -> None:
    """Fill `mask` as a signboard, with a border at a probability of 0.4."""
    color = sample_color(rng)
    alpha_blend(image, mask, color, 1 if rng.random() < 0.5 else rng.uniform(0.6, 0.95))
    if rng.random() < 0.4:
        border = cv2.morphologyEx(mask, cv2.MORPH_GRADIENT, create_disk_kernel(rng.randint(1, 2)))
        alpha_blend(image, np.asarray(border, np.uint8), sample_contrasting_color(rng, color, 40))


def simulate_camera(rng: random.Random, image: UInt8Array, *, digital: bool) -> UInt8Array:
    """Apply uneven illumination, blur and noise unless `digital`, and then JPEG compression."""
    output = np.asarray(image)
    if not digital:
        gain = 1 + rng.uniform(0, 0.4) * sample_smooth_noise(rng, image.shape, rng.randint(2, 5))
        if rng.random() < 0.2:  # cast shadow
            gain *= 1 - 0.4 * np.clip(20 * sample_smooth_noise(rng, image.shape, 5), 0, 1)
        output = cv2.GaussianBlur(output, (0, 0), rng.uniform(0.3, 0.9))
        if rng.random() < 0.15:  # motion blur
            output = cv2.blur(output, rng.choice(((3, 1), (1, 3), (5, 1))))
        noise = np.random.default_rng(rng.getrandbits(32)).random(gain.shape, np.float32) - 0.5
        rgb_noise = cv2.merge([noise * rng.uniform(0, 14)] * 3)
        illuminated_image = cv2.multiply(output, cv2.merge([gain] * 3), dtype=cv2.CV_32F)
        output = cv2.add(illuminated_image, rgb_noise, dtype=cv2.CV_8U)
    if not digital or rng.random() < 0.5:
        _, jpeg = cv2.imencode(".jpg", output, (cv2.IMWRITE_JPEG_QUALITY, rng.randint(35, 95)))
        output = np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR))
    return np.asarray(output, np.uint8)


def add_subpixel_fringes(image: UInt8Array) -> None:
    """Add the color fringes of subpixel antialiasing, in place."""
    for channel, taps in ((0, (1, 2, 0)), (2, (0, 2, 1))):
        image[..., channel] = cv2.filter2D(image[..., channel], -1, np.array([taps]) / 3)


def create_disk_kernel(radius: int) -> UInt8Array:
    return np.asarray(cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1,) * 2), np.uint8)
