"""The scale space of FASText section 3.1."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..arrays import FloatArray, UInt8Array
from ..kernels import native

PADDING_BYTES = 16  # GS_PADDING_BYTES
_MIN_LEVEL_SIDE = 8  # slightly larger than one keypoint's ring

# Both papers need strokes a few pixels wide, so small images are upscaled. Large ones are
# downscaled, but only so far that 16-pixel text stays legible. A higher pixel count finds smaller
# text, but takes longer.
_UPSCALE_TARGET_PIXELS, _MAX_SCALE = 500_000, 2.5
_DOWNSCALE_TARGET_PIXELS, _MIN_SCALE = 700_000, 0.8


@dataclass(frozen=True)
class Pyramid:
    """An RGBA image, and its grayscale pyramid levels stored consecutively in `pixels`.

    `levels` (n, 3) holds each level's offset, width and height. `c_struct` is the gs_pyramid that
    points to both arrays.
    """

    image: UInt8Array
    pixels: UInt8Array
    levels: NDArray[np.int32]
    c_struct: native.Pyramid

    def get_level(self, index: int) -> UInt8Array:
        offset, width, height = self.levels[index].tolist()
        return self.pixels[offset : offset + width * height].reshape(height, width)

    @property
    def level_scales(self) -> FloatArray:
        """(n, 2) image pixels per pixel of each level, in x and y."""
        scales: FloatArray = self.levels[0, 1:] / self.levels[:, 1:]
        return scales


def build_pyramid(image: UInt8Array, scale_factor: float) -> Pyramid:
    """Build levels that each shrink by `scale_factor`. An infinite factor gives one level."""
    height, width = image.shape[:2]
    level_table = [(PADDING_BYTES, width, height)]
    offset = PADDING_BYTES + width * height
    while min(width, height) / scale_factor >= _MIN_LEVEL_SIDE:
        width, height = int(width / scale_factor), int(height / scale_factor)
        level_table.append((offset, width, height))
        offset += width * height
    pixels, levels = np.empty(offset + PADDING_BYTES, np.uint8), np.array(level_table, np.int32)
    c_struct = native.Pyramid(pixels.ctypes.data, levels.ctypes.data, len(levels), len(pixels))
    scratch = np.empty(4 * (image.shape[1] + PADDING_BYTES), np.uint16)
    native.build_pyramid(native.wrap_image(image), c_struct, scratch.ctypes.data)
    return Pyramid(image, pixels, levels, c_struct)


def get_working_scale(width: int, height: int) -> float:
    """Return the scale of pyramid level 0 for an image of `width` by `height` pixels."""
    pixel_count = width * height
    upscale_factor = math.sqrt(_UPSCALE_TARGET_PIXELS / pixel_count)
    downscale_factor = math.sqrt(_DOWNSCALE_TARGET_PIXELS / pixel_count)
    # Resampling by a factor near 1 is not worth its time and its blur.
    if upscale_factor > 1.3:
        return min(upscale_factor, _MAX_SCALE)
    return max(downscale_factor, _MIN_SCALE) if downscale_factor < 0.85 else 1.0
