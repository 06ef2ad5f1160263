"""Perceptual color difference in CIELAB."""

import numpy as np

from ..arrays import FloatArray
from ..geometry.segment_ops import IndexPairs

# Linear sRGB to CIE XYZ relative to the D65 white point, and the cube roots of XYZ to L*a*b*.
_RGB_TO_XYZ = np.array(
    [[0.4339, 0.3762, 0.1899], [0.2126, 0.7152, 0.0722], [0.0177, 0.1095, 0.8728]]
)
_XYZ_TO_LAB = np.array([[0, 116, 0], [500, -500, 0], [0, 200, -200]])
_SRGB_VALUES = np.arange(256) / 255
_SRGB_TO_LINEAR = np.where(
    _SRGB_VALUES > 0.04045, ((_SRGB_VALUES + 0.055) / 1.055) ** 2.4, _SRGB_VALUES / 12.92
)
_LIGHTNESS_WEIGHT = 2  # JPEG chroma subsampling gives a thin stroke mostly its background's hue


def srgb_to_lab(colors: FloatArray) -> FloatArray:
    """Convert (3, n) sRGB values in [0, 255] to (3, n) L*a*b*."""
    xyz = _RGB_TO_XYZ @ _SRGB_TO_LINEAR[(colors + 0.5).astype(np.intp)]
    lab: FloatArray = _XYZ_TO_LAB @ np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116)
    lab[0] -= 16
    return lab


def compute_color_differences(
    first: FloatArray, second: FloatArray, pairs: IndexPairs
) -> FloatArray:
    """Compute the lightness-weighted ΔE of each pair of columns of two (3, n) L*a*b* arrays."""
    squares = np.square(first.take(pairs.first, axis=1) - second.take(pairs.second, axis=1))
    distances: FloatArray = np.sqrt(_LIGHTNESS_WEIGHT * squares[0] + squares[1] + squares[2])
    return distances
