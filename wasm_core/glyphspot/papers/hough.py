"""Text clustering as published in FASText section 3.4: one (ρ, θ) Hough accumulator per image.

A line is ρ = x sin θ + y cos θ, with the origin at the image center.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import FloatArray, IndexArray
from ..geometry.boxes import find_nearby_pairs
from ..geometry.segment_ops import IndexPairs
from ..geometry.shapes import TextBoxes
from .clusters import Clusters, fit_angles
from .direction_voting import are_neighbors, compute_search_radii
from .regions import Regions

# Over 180 degrees and over the image diagonal. Finer bins separate adjacent lines of small text,
# but scatter the votes of large letters, whose centroids deviate by many pixels.
THETA_BIN_COUNT, RHO_BIN_COUNT = 64, 192


class Maxima(NamedTuple):
    """The lines at the accumulator's local maxima, (m,) each, in decreasing order of votes."""

    rho: FloatArray
    theta: FloatArray


def cluster_by_maxima(
    regions: Regions, hull_areas: FloatArray, width: int, height: int
) -> Clusters:
    """Assign every region to exactly one cluster. A region on no line becomes a singleton."""
    x, y = regions.centroids - np.array([[width / 2], [height / 2]])
    sizes, rho_step = np.sqrt(hull_areas), float(np.hypot(width, height)) / RHO_BIN_COUNT
    pairs = find_nearby_pairs(TextBoxes.from_columns(x, y), compute_search_radii(sizes))
    votes = count_votes(x, y, pairs.select(are_neighbors(x, y, sizes, pairs)), rho_step)

    cluster_ids, angles = np.arange(len(regions)), np.zeros(len(regions))
    unassigned = np.arange(len(regions))
    for rho, theta in zip(*find_local_maxima(votes, rho_step), strict=True):
        sin, cos = np.sin(theta), np.cos(theta)
        inliers = unassigned[np.abs(x[unassigned] * sin + y[unassigned] * cos - rho) < rho_step / 2]
        if len(inliers) < 2:
            continue
        inliers = inliers[np.argsort(x[inliers] * cos - y[inliers] * sin, kind="stable")]
        member_indices, run_starts = _find_neighbor_runs(x, y, sizes, inliers)
        cluster_ids[member_indices], angles[member_indices] = run_starts, -theta
        unassigned = np.setdiff1d(unassigned, member_indices, assume_unique=True)
    line_indices = np.unique(cluster_ids, return_inverse=True)[1]
    return Clusters.from_regions(regions, line_indices, fit_angles(regions, line_indices, angles))


def count_votes(x: FloatArray, y: FloatArray, pairs: IndexPairs, rho_step: float) -> IndexArray:
    """Return (THETA_BIN_COUNT, RHO_BIN_COUNT): each pair votes for the line through its points."""
    first, second = pairs
    theta = np.arctan2(y[first] - y[second], x[second] - x[first])
    theta_bins = np.rint(theta * (THETA_BIN_COUNT / np.pi)).astype(np.intp) % THETA_BIN_COUNT
    # Compute ρ at the quantized θ. Otherwise the bin's line would miss a pair far from the origin.
    theta = theta_bins * (np.pi / THETA_BIN_COUNT)
    rho = ((x[first] + x[second]) * np.sin(theta) + (y[first] + y[second]) * np.cos(theta)) / 2
    rho_bins = (rho / rho_step + RHO_BIN_COUNT / 2).astype(np.intp).clip(0, RHO_BIN_COUNT - 1)
    flat_indices = theta_bins * RHO_BIN_COUNT + rho_bins
    votes = np.bincount(flat_indices, minlength=THETA_BIN_COUNT * RHO_BIN_COUNT)
    return votes.reshape(THETA_BIN_COUNT, RHO_BIN_COUNT)


def find_local_maxima(votes: IndexArray, rho_step: float) -> Maxima:
    """Return the non-zero bins that none of their 8 neighbors exceeds."""
    # The accumulator wraps around: (ρ, θ + π) is the same line as (-ρ, θ).
    padded_votes = np.zeros(np.add(votes.shape, 2), votes.dtype)
    padded_votes[:, 1:-1] = np.vstack((votes[-1, ::-1], votes, votes[0, ::-1]))
    window_max = np.maximum.reduce((padded_votes[:-2], padded_votes[1:-1], padded_votes[2:]))
    window_max = np.maximum.reduce((window_max[:, :-2], window_max[:, 1:-1], window_max[:, 2:]))
    theta_bins, rho_bins = np.nonzero((votes == window_max) & (votes > 0))
    order = np.argsort(-votes[theta_bins, rho_bins], kind="stable")
    rho = (rho_bins[order] + 0.5 - RHO_BIN_COUNT / 2) * rho_step
    return Maxima(rho, theta_bins[order] * (np.pi / THETA_BIN_COUNT))


def _find_neighbor_runs(
    x: FloatArray, y: FloatArray, sizes: FloatArray, sorted_indices: IndexArray
) -> tuple[IndexArray, IndexArray]:
    """Return the regions in runs of consecutive neighbors, and for each its run's first region.

    A line crosses the whole image, and would otherwise take a letter from all text it intersects.
    """
    is_linked = are_neighbors(x, y, sizes, IndexPairs(sorted_indices[:-1], sorted_indices[1:]))
    has_previous, has_next = np.append(False, is_linked), np.append(is_linked, False)
    run_starts = sorted_indices[~has_previous][np.cumsum(~has_previous) - 1]
    return sorted_indices[has_previous | has_next], run_starts[has_previous | has_next]
