"""Choosing a matte color on which the foreground of a transparent image stays visible."""

from collections.abc import Iterable
from itertools import product

import numpy as np
from numpy.typing import NDArray

from ..arrays import UInt8Array

# In order of preference. The matte is visible in exported images, so a later one is chosen only if
# it has under half as many low-contrast pixels.
_MATTE_COLORS = np.array(
    [(gray,) * 3 for gray in (255, 0, 128, 192, 64)]
    + [tint for tint in product((208, 80), repeat=3) if len(set(tint)) > 1]
)
_PENALTY_FACTORS = np.array([1] * 3 + [2] * 2 + [4] * 6)
_MIN_CONTRAST = 56  # in at least one channel, for a pixel to be visible
_HISTOGRAM_BIN_WIDTH = 8


def choose_matte_color(chunks: Iterable[UInt8Array]) -> NDArray[np.uint16]:
    """Return the RGBA matte with the fewest low-contrast pixels at the image's alpha edges."""
    shape = (256 // _HISTOGRAM_BIN_WIDTH,) * 3
    histogram = np.zeros(np.prod(shape), np.intp)
    for chunk in chunks:
        alpha = chunk[..., 3]
        edge_bins = chunk[:, 1:][alpha[:, 1:] > alpha[:, :-1]][:, :3] // _HISTOGRAM_BIN_WIDTH
        flat_bins = np.ravel_multi_index(tuple(edge_bins.T), shape)
        histogram += np.bincount(flat_bins, minlength=len(histogram))
    nonzero_bins = np.flatnonzero(histogram)
    bin_coordinates = np.transpose(np.unravel_index(nonzero_bins, shape))
    colors = bin_coordinates * _HISTOGRAM_BIN_WIDTH + _HISTOGRAM_BIN_WIDTH // 2
    has_low_contrast = np.abs(colors - _MATTE_COLORS[:, None]).max(axis=2) < _MIN_CONTRAST
    costs = (has_low_contrast @ histogram[nonzero_bins]) * _PENALTY_FACTORS
    return np.append(_MATTE_COLORS[np.argmin(costs)], 255).astype(np.uint16)
