"""Corrects perspective and page curvature, so that rows are horizontal and margins vertical.

Each axis is a low-order polynomial, fitted by robust ridge regression to pairs of points that
should share a coordinate.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import BoolArray, FloatArray, IndexArray
from ..geometry.shapes import TextBoxes

# The prior standard deviation of each term: skew, perspective, curvature, and its change along y.
_ROW_PRIOR = np.array([0.03, 0.03, 0.005, 0.003])
_COLUMN_PRIOR = np.array([0.03, 0.03])
# In line heights.
_NOISE, _ROW_TOLERANCE, _EDGE_TOLERANCE, _MAX_NEIGHBOR_PITCH = 0.1, 0.45, 0.3, 4
_MAX_CELL_ASPECT_RATIO = 8  # longer lines may be in separate columns, whose rows are unrelated
_MAX_QUERY_COUNT = 200  # lines whose neighbors are searched, which keeps the fit linear in time

Points = FloatArray  # (2, n): x and y


@dataclass(frozen=True)
class PageWarp:
    """The polynomials take coordinates relative to `center` (2, 1), in units of `radius`."""

    center: Points
    radius: float
    row_coefficients: FloatArray
    column_coefficients: FloatArray

    def rectify(self, points: Points) -> Points:
        x_shifts = self.column_coefficients @ self.compute_column_terms(points)
        y_shifts = self.row_coefficients @ self.compute_row_terms(points)
        rectified: Points = points - np.array([x_shifts, y_shifts])
        return rectified

    def compute_row_terms(self, points: Points) -> FloatArray:
        x, y = (points - self.center) / self.radius
        return self.radius * np.array([x, x * y, x * x, x * x * y])

    def compute_column_terms(self, points: Points) -> FloatArray:
        x, y = (points - self.center) / self.radius
        return self.radius * np.array([y, x * y])


def fit_page_warp(boxes: TextBoxes) -> PageWarp:
    """`boxes` are lines that are already rotated to about horizontal."""
    starts, centers, ends = (
        np.array(boxes.local_to_image(fraction * boxes.lengths, 0 * boxes.x))
        for fraction in (-0.5, 0, 0.5)
    )
    edges = np.hstack((starts, ends))
    low, high = edges.min(axis=1, keepdims=True), edges.max(axis=1, keepdims=True)
    radius = float((high - low).max()) / 2 + 1
    warp = PageWarp((low + high) / 2, radius, 0 * _ROW_PRIOR, 0 * _COLUMN_PRIOR)
    heights = np.maximum(boxes.heights, 1)
    is_short = boxes.lengths < _MAX_CELL_ASPECT_RATIO * heights
    # A fit to chance alignments, as in a screenshot with a sidebar, is worse than none.
    tolerance = _EDGE_TOLERANCE * float(np.median(heights))
    row_warp = _fit_rows(warp, np.hstack((starts, centers, ends)), heights, is_short)
    warp = min(row_warp, warp, key=lambda w: _measure_scatter(w.rectify(centers)[1], tolerance))
    column_warp = _fit_columns(warp, starts, ends, heights)
    return min(column_warp, warp, key=lambda w: _measure_scatter(w.rectify(edges)[0], tolerance))


def _measure_scatter(coordinates: FloatArray, tolerance: float) -> float:
    """Small if the coordinates fall in few, tight clusters."""
    return float(np.sqrt(np.minimum(np.diff(np.sort(coordinates)), tolerance)).sum())


def _fit_rows(warp: PageWarp, points: Points, heights: FloatArray, is_short: BoolArray) -> PageWarp:
    """`points` holds the lines' starts, centers and ends. Pairs them, and then adjacent cells."""
    count, queries = len(heights), _select_queries(len(heights))
    firsts = line_firsts = np.arange(2 * count)
    seconds = line_seconds = line_firsts + count
    for is_refinement in (False, True, True):
        if is_refinement:
            x, y = warp.rectify(points[:, count : 2 * count])
            is_match = np.abs(y - y[queries, None]) < _ROW_TOLERANCE * heights
            is_match &= is_short | is_short[queries, None]
            left, right = _pair_with_nearest(queries, x - x[queries, None], is_match)
            firsts = np.concatenate((line_firsts, left + count))
            seconds = np.concatenate((line_seconds, right + count))
        coefficients = _fit_pairs(
            warp.compute_row_terms,
            1,
            points[:, firsts],
            points[:, seconds],
            heights[firsts % count],
            _ROW_PRIOR,
        )
        warp = replace(warp, row_coefficients=coefficients)
    return warp


def _fit_columns(warp: PageWarp, starts: Points, ends: Points, heights: FloatArray) -> PageWarp:
    """Pairs aligned edges of adjacent rows, and then of distant rows, which is more precise."""
    queries = _select_queries(len(heights))
    for is_refinement in (False, True, True):
        firsts, seconds, pair_heights = [], [], []
        for points in (starts, ends):
            x, y = warp.rectify(points)
            distances = (y - y[queries, None]) / heights
            is_match = np.abs(x - x[queries, None]) < _EDGE_TOLERANCE * heights
            neighbor_counts = (is_match & (np.abs(distances) < _MAX_NEIGHBOR_PITCH)).sum(axis=1)
            if is_refinement:
                is_on_margin = np.zeros(len(x), bool)
                is_on_margin[queries] = neighbor_counts > 2
                is_match &= is_on_margin & is_on_margin[queries, None]
                distances = np.divide(1, distances, out=0 * distances, where=distances > 0)
            else:
                is_match &= distances < _MAX_NEIGHBOR_PITCH
            upper, lower = _pair_with_nearest(queries, distances, is_match)
            firsts.append(points[:, upper])
            seconds.append(points[:, lower])
            pair_heights.append(heights[upper])
        coefficients = _fit_pairs(
            warp.compute_column_terms,
            0,
            np.hstack(firsts),
            np.hstack(seconds),
            np.hstack(pair_heights),
            _COLUMN_PRIOR,
        )
        warp = replace(warp, column_coefficients=coefficients)
    return warp


def _select_queries(count: int) -> IndexArray:
    return np.arange(0, count, -(-count // _MAX_QUERY_COUNT))


def _pair_with_nearest(
    queries: IndexArray, distances: FloatArray, is_match: BoolArray
) -> tuple[IndexArray, IndexArray]:
    """The queries that have a match at a positive distance, and the nearest match of each."""
    is_match = is_match & (distances > 0)
    has_match = is_match.any(axis=1)
    return queries[has_match], np.where(is_match, distances, np.inf).argmin(axis=1)[has_match]


def _fit_pairs(
    compute_terms: Callable[[Points], FloatArray],
    axis: int,
    firsts: Points,
    seconds: Points,
    heights: FloatArray,
    prior: FloatArray,
) -> FloatArray:
    """Iteratively reweighted least squares with the Cauchy loss, on differences along `axis`."""
    noise = _NOISE * heights
    terms = (compute_terms(seconds) - compute_terms(firsts)) / noise
    differences = (seconds - firsts)[axis] / noise
    coefficients = 0 * prior
    for scale in (8, 4, 2, 1.5):
        weighted_terms = terms / (1 + ((differences - coefficients @ terms) / scale) ** 2)
        precision = weighted_terms @ terms.T + np.diag(prior**-2)
        coefficients = np.linalg.solve(precision, weighted_terms @ differences)
    return coefficients
