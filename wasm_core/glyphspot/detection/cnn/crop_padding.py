"""Padding an image that is a tight crop of one word.

The networks were trained on text with margins, and reject letters that touch every image border.
"""

from collections.abc import Iterator

import numpy as np

from ...arrays import UInt8Array
from ...kernels.resampling import resize_into

WORD_HEIGHT, WORD_PADDING = 24, 20  # in pixels: the resized crop's shorter side, and its padding


def pad_image(
    image: UInt8Array, row_margin: int, column_margin: int, color: UInt8Array | None = None
) -> UInt8Array:
    """Pad both sides of each axis with `color`, or by replicating the border if it is None."""
    output = image
    for axis, margin in enumerate((row_margin, column_margin)):
        if margin:
            output = output.take(np.arange(-margin, output.shape[axis] + margin), axis, mode="clip")
    if color is not None:
        height, width = image.shape[:2]
        output[:] = color
        output[row_margin : row_margin + height, column_margin : column_margin + width] = image
    return output


def generate_padded_variants(image: UInt8Array) -> Iterator[tuple[UInt8Array, float]]:
    """Yield (resized copy, scale), padded with the image's light color and then its dark color.

    A tight crop of bold letters does not show which of the two is the background.
    """
    scale = WORD_HEIGHT / min(image.shape[:2])
    height, width = (round(size * scale) for size in image.shape[:2])
    resized_image = np.empty((height, width, 4), np.uint8)
    resize_into(resized_image, image, 1 / scale)
    pixels = resized_image.reshape(-1, 4)
    brightness_order = np.argsort(pixels.sum(axis=1), kind="stable")
    for quantile in (0.85, 0.15):
        color = pixels[brightness_order[int(quantile * len(pixels))]]
        yield pad_image(resized_image, WORD_PADDING, WORD_PADDING, color), scale
