"""Text clustering by direction voting (FASText section 3.4), tuned. hough.py is as published.

A line (ρ, θ) matters only while its regions are neighbors, and a region's centroid fixes ρ for each
θ. So the accumulator has one row of direction bins per region, which counts the nearby pairs on
each line through that region. Each region is assigned to the line with the most votes.
"""

import numpy as np

from ..arrays import BoolArray, FloatArray, IndexArray
from ..geometry.segment_ops import IndexPairs, label_connected_components
from ..geometry.shapes import TextBoxes
from ..image.color import compute_color_differences
from .clusters import Clusters, fit_angles
from .regions import Regions, find_same_polarity_pairs

ALPHA, BETA = 4, 10  # equation 5

DIRECTION_COUNT = 24  # more bins resolve finer angles, but dilute a line's few votes
_DIRECTION_ANGLES = np.arange(DIRECTION_COUNT) * np.pi / DIRECTION_COUNT
_UNIT_VECTORS = np.array([np.cos(_DIRECTION_ANGLES), np.sin(_DIRECTION_ANGLES)], np.float32)

# ΔE between neighbors. Higher keeps shaded letters together, but lets non-text vote with them.
MAX_COLOR_DIFFERENCE = 18.0
# Limits for a neighbor to lie on a region's line, relative to the larger of their heights.
MAX_RHO_ERROR = 0.3  # higher links ascenders to x-height letters, but also to the next line
MAX_GAP = 1.0  # higher spans spaces and missed letters, but also column gutters
MAX_HEIGHT_RATIO = 1.8  # higher links a capital to lowercase, but also a logo to its caption
# In bins, between two regions' best directions. Higher follows curves, but drifts into non-text.
MAX_THETA_ERROR = 3

# Each iteration propagates votes one neighbor further. More favor long lines over short ones.
_VOTE_ITERATIONS = 2
# Fraction of a vote added to adjacent bins. Higher tolerates uneven letters, but blurs the angle.
_ADJACENT_BIN_WEIGHT = 0.6
# Weight of a region's aspect ratio, which decides if it has no neighbor. Higher suits cursive
# words, but makes a row of narrow letters vertical.
_ASPECT_PRIOR_WEIGHT = 0.05


def are_neighbors(x: FloatArray, y: FloatArray, sizes: FloatArray, pairs: IndexPairs) -> BoolArray:
    """Evaluate equation 5 per pair, from centroids and `sizes`, the square roots of hull areas."""
    first, second = pairs
    max_sizes = np.maximum(sizes[first], sizes[second])
    min_sizes = np.minimum(sizes[first], sizes[second])
    squared_distances = np.square(x[first] - x[second]) + np.square(y[first] - y[second])
    is_within_radius = squared_distances < np.square(ALPHA * max_sizes)
    is_neighbor: BoolArray = is_within_radius & (max_sizes < np.sqrt(BETA) * min_sizes)
    return is_neighbor


def compute_search_radii(sizes: FloatArray) -> FloatArray:
    """Return radii whose sum for any two neighbors is at least the radius of equation 5."""
    radii: FloatArray = ALPHA / (1 + 1 / np.sqrt(BETA)) * sizes
    return radii


def neighbours(regions: Regions, hull_areas: FloatArray) -> IndexPairs:
    """Return the pairs of regions that satisfy equation 5 and match in polarity and color."""
    x, y = regions.centroids
    sizes = np.sqrt(hull_areas)
    points = TextBoxes.from_columns(x, y)
    pairs = find_same_polarity_pairs(regions, points, compute_search_radii(sizes))
    pairs = pairs.select(are_neighbors(x, y, sizes, pairs))
    color_differences = compute_color_differences(regions.colors, regions.colors, pairs)
    return pairs.select(color_differences < MAX_COLOR_DIFFERENCE)


def cluster_by_votes(regions: Regions, pairs: IndexPairs) -> Clusters:
    """Assign every region to exactly one cluster, which may be a singleton."""
    first, second = pairs
    x, y = regions.centroids
    dx, dy = x[second] - x[first], y[second] - y[first]
    lengths = _compute_projected_lengths(regions)
    heights = np.roll(lengths, DIRECTION_COUNT // 2, axis=1)
    directions = _select_directions(pairs, dx, dy, lengths, heights)

    def is_on_line(sources: IndexArray, targets: IndexArray) -> BoolArray:
        direction = directions[sources]
        cos, sin = _UNIT_VECTORS.take(direction, axis=1)
        source_heights, target_heights = heights[sources, direction], heights[targets, direction]
        max_heights = np.maximum(source_heights, target_heights)
        mean_lengths = (lengths[sources, direction] + lengths[targets, direction]) / 2
        gaps = np.abs(dx * cos + dy * sin) - mean_lengths
        is_within_limits: BoolArray = (
            (np.abs(dy * cos - dx * sin) < MAX_RHO_ERROR * max_heights)
            & (max_heights < MAX_HEIGHT_RATIO * np.minimum(source_heights, target_heights))
            & (gaps < MAX_GAP * max_heights)
        )
        return is_within_limits

    bin_differences = directions[first] - directions[second]
    is_parallel = (bin_differences + MAX_THETA_ERROR) % DIRECTION_COUNT <= 2 * MAX_THETA_ERROR
    links = pairs.select(is_parallel & is_on_line(first, second) & is_on_line(second, first))
    line_indices = label_connected_components(len(regions), links)
    angles = fit_angles(regions, line_indices, _DIRECTION_ANGLES[directions])
    return Clusters.from_regions(regions, line_indices, angles)


def _compute_projected_lengths(regions: Regions) -> FloatArray:
    """Return (n, DIRECTION_COUNT) each region's length in each direction, in pixels."""
    # Extreme points i and i + 4 lie in opposite directions.
    dx, dy = regions.extreme_points[:, :4] - regions.extreme_points[:, 4:]
    cos, sin = _UNIT_VECTORS
    lengths: FloatArray = np.abs(dx[..., None] * cos + dy[..., None] * sin).max(axis=0)
    return np.maximum(lengths, 1)


def _select_directions(
    pairs: IndexPairs, dx: FloatArray, dy: FloatArray, lengths: FloatArray, heights: FloatArray
) -> IndexArray:
    """Return (n,) the direction bin with the most votes for each region."""
    theta_bins = np.rint(np.arctan2(dy, dx) * (DIRECTION_COUNT / np.pi)).astype(np.intp)
    theta_bins %= DIRECTION_COUNT
    first_cells = pairs.first * DIRECTION_COUNT + theta_bins
    second_cells = pairs.second * DIRECTION_COUNT + theta_bins
    first_heights, second_heights = heights.take(first_cells), heights.take(second_cells)
    min_heights = np.minimum(first_heights, second_heights)
    mean_lengths = (lengths.take(first_cells) + lengths.take(second_cells)) / 2
    gaps = np.sqrt(dx * dx + dy * dy) - mean_lengths
    # A close pair of equal height has the largest weight, and nested regions have none.
    weights = (min_heights / np.maximum(first_heights, second_heights)) ** 2
    weights *= (gaps > -0.4 * mean_lengths) / (1 + np.square(np.maximum(gaps, 0) / min_heights))

    target_cells = np.append(first_cells, second_cells)
    source_cells = np.append(second_cells, first_cells)
    weights = np.append(weights, weights)
    votes: FloatArray = np.ones(lengths.shape)
    for _ in range(_VOTE_ITERATIONS):
        vote_sums = np.bincount(target_cells, weights * votes.take(source_cells), votes.size)
        votes = np.asarray(vote_sums, float).reshape(votes.shape)
        padded_votes = np.concatenate((votes[:, -1:], votes, votes[:, :1]), axis=1)
        votes = votes + _ADJACENT_BIN_WEIGHT * (padded_votes[:, :-2] + padded_votes[:, 2:])
    directions: IndexArray = (votes + _ASPECT_PRIOR_WEIGHT * lengths / heights).argmax(axis=1)
    return directions
