"""Flood fill from keypoints: FASText section 3.2 and FASTroke section III-B."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import FloatArray, IndexArray
from ..geometry.segment_ops import expand_ranges
from ..kernels import native
from .keypoints import Keypoints
from .pyramid import Pyramid

SEED, LEVEL, BRIGHT, FIRST_RUN, RUN_COUNT, AREA, LEFT, TOP, RIGHT, BOTTOM = range(10)


class FillLimits(NamedTuple):
    """Mirrors gs_fill_limits, whose fields glyphspot.h documents."""

    min_area: int
    max_area: int
    max_side: int
    refill_step: int


@dataclass(frozen=True)
class Masks:
    """Run-length encoded masks of n regions, each in the coordinates of its `pyramid` level.

    `table` (n, 10) has gs_region's columns, SEED to BOTTOM. `runs` (m, 3) holds y, left and right.
    """

    pyramid: Pyramid
    table: NDArray[np.int32]
    runs: NDArray[np.uint16]

    def __len__(self) -> int:
        return len(self.table)

    def select(self, indices: IndexArray) -> Masks:
        return Masks(self.pyramid, self.table.take(indices, axis=0), self.runs)

    def to_rectangles(self) -> tuple[IndexArray, FloatArray]:
        """Return each run's region index (m,), and its x, y, width, height (m, 4) in the image."""
        table = self.table
        region_indices, run_indices = expand_ranges(table[:, FIRST_RUN], table[:, RUN_COUNT])
        y, left, right = self.runs[run_indices].T
        scales = np.tile(self.pyramid.level_scales, 2)[table[region_indices, LEVEL]]
        return region_indices, np.column_stack((left, y, right - left, np.ones(len(y)))) * scales


def filter_coarse_regions(masks: Masks, min_area: int, max_stroke_width: float) -> Masks:
    """Drop small or solid regions above pyramid level 0, which are only blurs of finer regions.

    A region's stroke width is estimated as its mean run length.
    """
    areas, run_counts = masks.table[:, AREA], masks.table[:, RUN_COUNT]
    is_stroke = (areas >= min_area) & (areas < max_stroke_width * run_counts)
    return masks.select(np.flatnonzero((masks.table[:, LEVEL] == 0) | is_stroke))


def flood_fill(pyramid: Pyramid, seeds: Keypoints, limits: FillLimits) -> Masks:
    """Fill the region around each seed at its threshold. `seeds` must be sorted by level."""
    seeds, limits_array = np.ascontiguousarray(seeds), np.array(limits, np.int32)
    visited, links = np.empty_like(pyramid.pixels), np.empty(len(seeds), np.int32)
    table = np.empty((len(seeds), 10), np.int32)
    capacity = len(pyramid.pixels) // 4  # several times the run count of a typical photo
    while True:
        runs = np.empty((capacity, 3), np.uint16)
        addresses = (array.ctypes.data for array in (limits_array, visited, links, table, runs))
        count = native.fill_regions(
            pyramid.c_struct, seeds.ctypes.data, len(seeds), *addresses, capacity
        )
        if count >= 0:
            return Masks(pyramid, table[:count], runs)
        capacity *= 4
