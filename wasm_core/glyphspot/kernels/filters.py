"""Image filters whose output has the height and width of their input."""

import numpy as np

from ..arrays import IndexArray, UInt8Array
from . import native


def is_opaque(image: UInt8Array) -> bool:
    return bool(native.is_opaque(native.wrap_image(image)))


def convert_to_gray(image: UInt8Array) -> UInt8Array:
    """Return the (height, width) Rec. 601 luma of a (height, width, 4) RGBA image."""
    output = np.empty(image.shape[:2], np.uint8)
    native.convert_to_gray(native.wrap_image(image), native.wrap_image(output))
    return output


def standardize_crops(crops: UInt8Array, crop_widths: IndexArray) -> UInt8Array:
    """Convert horizontally concatenated RGBA crops to a (height, total width) gray image.

    Each crop gets the same mean and contrast, with its foreground brighter than its background.
    """
    output, widths = np.empty(crops.shape[:2], np.uint8), crop_widths.astype(np.int32)
    native.standardize_crops(
        native.wrap_image(crops), widths.ctypes.data, len(widths), native.wrap_image(output)
    )
    return output


def dilate(image: UInt8Array, radius: int) -> UInt8Array:
    """Return the maximum of a (height, width) image within `radius` rows and columns."""
    output = np.empty(image.shape, np.uint8)
    scratch = np.empty(image.shape[1] + 2 * radius, np.uint8)
    native.dilate(native.wrap_image(image), radius, scratch.ctypes.data, native.wrap_image(output))
    return output
