"""A line's appearance as a template: aligns it to a later frame, and tests it for a change."""

from functools import cached_property

import numpy as np

from ..arrays import FloatArray, UInt8Array

CROP_HEIGHT = 16  # rows: the fewest at which a 3 differs clearly from an 8

_MAX_NOISE_LEVEL = 12  # gray levels of a standardized crop, whose standard deviation is 36
_SEARCH_RADIUS = 10  # columns: more than the jitter of a detection's center
_STRONG_EDGE_PERCENTILE = 0.92  # the gradient magnitude at this rank is a crop's glyph contrast
_MIN_EDGE_STRENGTH = 0.55  # of the glyph contrast: weaker edges are background or noise
_MIN_EDGE_SUPPORT = 0.1  # of an edge's strength, which blur or misalignment leaves at least
_WINDOW_WIDTH = 10  # columns: about one character
_MAX_UNMATCHED_PIXELS = 3  # edge pixels per window


class Template:
    """A (CROP_HEIGHT, width) standardized gray crop. Its methods take crops of the same shape."""

    def __init__(self, crop: UInt8Array) -> None:
        self._crop = crop.astype(np.float32)
        self.width = crop.shape[1]

    def matches(self, crop: UInt8Array) -> bool:
        """Return whether every character-sized window of `crop` has the template's strong edges.

        Edges are compared, rather than gray levels, so that exposure, blur and a background that
        moves behind a subtitle do not count as a change.
        """
        if np.abs(crop - self._crop).max() <= _MAX_NOISE_LEVEL:
            return True
        first, second = self._edges, _compute_edges(crop.astype(np.float32))
        products = (first * second).sum(axis=0)
        # Standardization may invert outlined text when its background changes.
        products *= np.sign(products.sum())
        energies = np.maximum((first * first).sum(axis=0), (second * second).sum(axis=0))
        is_unmatched = (energies > _MIN_EDGE_STRENGTH**2) & (
            products < _MIN_EDGE_SUPPORT * energies
        )
        window_counts = np.convolve(is_unmatched.sum(axis=0), np.ones(_WINDOW_WIDTH))
        return bool(window_counts.max() <= _MAX_UNMATCHED_PIXELS)

    def search_column_shift(self, crop: UInt8Array) -> int:
        """Return by how many columns the text in `crop` lies to the right of the template's."""
        profile = np.zeros(self.width + 2 * _SEARCH_RADIUS)
        profile[_SEARCH_RADIUS:-_SEARCH_RADIUS] = _compute_profile(crop)
        return int(np.correlate(profile, _compute_profile(self._crop)).argmax()) - _SEARCH_RADIUS

    def estimate_warp(self, crop: UInt8Array) -> FloatArray:
        """Return the small warp from the template to `crop`, by one Lucas-Kanade step.

        It is (column shift, row shift, relative stretch along, the same across, rotation).
        """
        residuals = (self._crop - crop)[1:-1, 1:-1].ravel()
        warp: FloatArray = (self._warp_estimator * residuals).sum(axis=1)
        return warp

    @cached_property
    def _edges(self) -> FloatArray:
        return _compute_edges(self._crop)

    @cached_property
    def _warp_estimator(self) -> FloatArray:
        """The (5, pixels) pseudoinverse of the warp's Jacobian, whose rows are near orthogonal."""
        dx, dy = _compute_gradients(self._crop)
        y, x = (np.arange(size, dtype=np.float32) - (size - 1) / 2 for size in dx.shape)
        y = y[:, None]
        jacobian = np.array((dx, dy, x * dx, y * dy, x * dy - y * dx)).reshape(5, -1)
        estimator: FloatArray = jacobian / ((jacobian * jacobian).sum(axis=1, keepdims=True) + 1)
        return estimator


def _compute_gradients(crop: FloatArray) -> FloatArray:
    """Return the (2, height - 2, width - 2) central differences along x and y."""
    differences = crop[1:-1, 2:] - crop[1:-1, :-2], crop[2:, 1:-1] - crop[:-2, 1:-1]
    gradients: FloatArray = np.array(differences) / 2
    return gradients


def _compute_edges(crop: FloatArray) -> FloatArray:
    """Return the gradients in units of the glyph contrast."""
    gradients = _compute_gradients(crop)
    energies = (gradients * gradients).sum(axis=0).ravel()[::3]
    rank = int(_STRONG_EDGE_PERCENTILE * len(energies))
    edges: FloatArray = gradients / (np.partition(energies, rank)[rank] ** 0.5 + 1)
    return edges


def _compute_profile(crop: FloatArray | UInt8Array) -> FloatArray:
    """Return the zero-mean column sums."""
    sums = crop.sum(axis=0, dtype=np.float64)
    profile: FloatArray = sums - sums.sum() / len(sums)
    return profile
