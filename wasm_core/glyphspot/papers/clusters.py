"""Regions clustered into candidate lines, and their extents in each line's coordinate frame."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..arrays import BoolArray, FloatArray, IndexArray
from ..geometry.segment_ops import average_by_group, get_group_ranges
from ..geometry.shapes import TextBoxes
from ..geometry.transforms import normalize_text_angle, rotate_points
from .masks import Masks
from .regions import SEPARATION_OFFSET, Regions

# Weight of a region's prior angle relative to its position. A higher weight stabilizes short
# lines, but keeps the prior's error in longer ones.
_ANGLE_PRIOR_WEIGHT = 2
# A line's axis-aligned height over its height at the fitted angle. A higher limit removes more
# spurious skew, and real skew too.
_MAX_SNAP_HEIGHT_RATIO = 1.1


class Extents(NamedTuple):
    """Bounds in pixels, (n,) each, in the coordinate frame where the item's line is horizontal."""

    left: FloatArray
    top: FloatArray
    right: FloatArray
    bottom: FloatArray

    def select(self, indices: IndexArray) -> Extents:
        return Extents(*[side[indices] for side in self])

    def concatenate(self, other: Extents) -> Extents:
        return Extents(*map(np.concatenate, zip(self, other, strict=True)))

    def merge_groups(self, group_indices: IndexArray, group_count: int) -> Extents:
        left, right = get_group_ranges(group_indices, group_count, self.left, self.right)
        top, bottom = get_group_ranges(group_indices, group_count, self.top, self.bottom)
        return Extents(left, top, right, bottom)

    def to_boxes(self, angles: FloatArray) -> TextBoxes:
        left, top, right, bottom = self
        x, y = rotate_points((left + right) / 2, (top + bottom) / 2, angles)
        return TextBoxes.from_columns(x, y, right - left, bottom - top, angles)


def compute_extents(regions: Regions, angles: FloatArray) -> Extents:
    """Return each region's bounds in the frame rotated by `angles` (n,), in radians."""
    x, y = regions.extreme_points
    along, across = rotate_points(x, y, -angles.astype(np.float32))
    return Extents(along.min(axis=0), across.min(axis=0), along.max(axis=0), across.max(axis=0))


@dataclass(frozen=True)
class Clusters:
    """n regions assigned to m non-empty lines.

    `line_indices` (n,) is each region's line and `angles` (m,) each line's angle in radians.
    `region_extents` are measured at the angle of each region's line.
    """

    regions: Regions
    line_indices: IndexArray
    angles: FloatArray
    region_extents: Extents

    @staticmethod
    def from_regions(regions: Regions, line_indices: IndexArray, angles: FloatArray) -> Clusters:
        region_extents = compute_extents(regions, angles[line_indices])
        return Clusters(regions, line_indices, angles, region_extents)

    def __len__(self) -> int:
        return len(self.angles)

    @cached_property
    def line_extents(self) -> Extents:
        return self.region_extents.merge_groups(self.line_indices, len(self))

    @cached_property
    def boxes(self) -> TextBoxes:
        return self.line_extents.to_boxes(self.angles)

    @cached_property
    def region_counts(self) -> IndexArray:
        return np.bincount(self.line_indices, minlength=len(self))

    @cached_property
    def is_bright(self) -> BoolArray:
        """(m,) majority polarity, weighted by height. Only Hough clustering mixes polarities."""
        heights = self.region_extents.bottom - self.region_extents.top
        signed_heights = np.where(self.regions.is_bright, heights, -heights)
        return np.bincount(self.line_indices, signed_heights, len(self)) > 0

    @cached_property
    def colors(self) -> FloatArray:
        """(3, m) mean L*a*b* color, weighted by region height."""
        weights = self.region_extents.bottom - self.region_extents.top
        return np.array(average_by_group(self.line_indices, weights, *self.regions.colors))

    def select_lines(self, line_mask: BoolArray) -> Clusters:
        if line_mask.all():
            return self
        region_indices = np.flatnonzero(line_mask[self.line_indices])
        return Clusters(
            self.regions.select(region_indices),
            (line_mask.cumsum() - 1)[self.line_indices[region_indices]],
            self.angles[line_mask],
            self.region_extents.select(region_indices),
        )

    def add_regions(self, regions: Regions, line_indices: IndexArray, extents: Extents) -> Clusters:
        return Clusters(
            self.regions.concatenate(regions),
            np.concatenate((self.line_indices, line_indices)),
            self.angles,
            self.region_extents.concatenate(extents),
        )

    def compute_axis_aligned_extents(self) -> Extents:
        """Return the lines' extents at an angle of 0."""
        return Extents(*self.regions.get_bounds()).merge_groups(self.line_indices, len(self))

    def reset_angles(self, line_mask: BoolArray) -> Clusters:
        """Return a copy in which the lines in `line_mask` (m,) have an angle of 0."""
        region_mask = line_mask[self.line_indices]
        extents = Extents(*np.where(region_mask, self.regions.get_bounds(), self.region_extents))
        angles = np.where(line_mask, 0, self.angles)
        return Clusters(self.regions, self.line_indices, angles, extents)

    def merge_lines(self, group_indices: IndexArray) -> Clusters:
        """Merge the lines of each group in `group_indices` (m,), and refit the angles."""
        line_indices = group_indices[self.line_indices]
        angles = fit_angles(self.regions, line_indices, self.angles[self.line_indices])
        return Clusters.from_regions(self.regions, line_indices, angles)


class Proposal(NamedTuple):
    """Candidate lines, and the masks of all n flood-filled regions.

    `is_accepted` (n,) marks the regions that can start a line. `fragments` are rejected regions
    that may still be attached to one.
    """

    masks: Masks
    is_accepted: BoolArray
    clusters: Clusters
    fragments: Regions | None = None


def fit_angles(regions: Regions, line_indices: IndexArray, prior_angles: FloatArray) -> FloatArray:
    """Return (m,) the angle of the weighted principal axis of each line's centroids, in radians.

    Each region also adds a short segment along its `prior_angles` (n,) entry, which dominates in
    lines with few regions.
    """
    left, top, right, bottom = regions.get_bounds()
    weights = (right - left + bottom - top).astype(np.float64)
    x, y = regions.centroids
    mean_x, mean_y = average_by_group(line_indices, weights, x, y)
    x, y = x - mean_x[line_indices], y - mean_y[line_indices]
    prior_weights = _ANGLE_PRIOR_WEIGHT * weights**2
    cos = x * x - y * y + prior_weights * np.cos(2 * prior_angles)
    sin = 2 * x * y + prior_weights * np.sin(2 * prior_angles)
    cos, sin = average_by_group(line_indices, weights, cos, sin)
    return normalize_text_angle(np.arctan2(sin, cos) / 2)


def snap_to_horizontal(clusters: Clusters) -> Clusters:
    """Set a line's angle to 0 if its height barely grows: ascenders and descenders skew a fit."""
    _, top, _, bottom = clusters.compute_axis_aligned_extents()
    fitted_heights = clusters.line_extents.bottom - clusters.line_extents.top
    return clusters.reset_angles(bottom - top < _MAX_SNAP_HEIGHT_RATIO * fitted_heights)


def compute_sorted_gaps(
    extents: Extents, line_indices: IndexArray
) -> tuple[IndexArray, FloatArray]:
    """Return the order that sorts `extents` by line and left edge, and the gap before each.

    Gaps are in pixels and in sorted order: negative for an overlap, infinite at a line's start.
    """
    offsets = line_indices * SEPARATION_OFFSET  # so that lines do not interleave
    left_edges = extents.left + offsets
    order = left_edges.argsort()
    gaps = left_edges[order]
    gaps[:1] = np.inf
    gaps[1:] -= np.maximum.accumulate((extents.right + offsets)[order[:-1]])
    gaps[gaps > SEPARATION_OFFSET / 2] = np.inf
    return order, gaps
