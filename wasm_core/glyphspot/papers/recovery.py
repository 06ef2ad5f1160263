"""Re-segments each line at full resolution, with a per-line threshold.

This is FASText's local refinement (section 4.2) and FASTroke's recovery of lost components
(algorithm 2). Neither needs keypoints: the line gives the search area and the foreground color.
"""

import numpy as np

from ..arrays import BoolArray, IndexArray
from ..geometry.segment_ops import IndexPairs
from ..image.color import compute_color_differences
from ..kernels import native
from .clusters import Clusters, Extents, compute_extents, compute_sorted_gaps
from .keypoints import KEYPOINT_DTYPE, Keypoints
from .masks import SEED, FillLimits, flood_fill
from .pyramid import Pyramid
from .regions import SEPARATION_OFFSET, describe_regions

# All in line heights.
SEARCH_DISTANCE = 3.0  # beyond each end. Higher completes a line from less of it, but is slower
SAMPLE_STEP = 0.06  # higher is faster, but skips thin strokes
ROW_SPACING = 0.2  # between sample rows. Higher hits low and high marks, but misses small letters
MAX_VERTICAL_OVERHANG = 0.4  # higher admits descenders, but also the next line
MIN_EXTENSION_HEIGHT = 0.22  # of a region beyond a line's end. Lower admits hyphens, but also noise
MAX_GAP = 0.9  # higher includes the next word, but also objects next to the line

# Of one region, in squared heights of the tallest line. Higher keeps long cursive words, but lets
# a fill that leaks into the background run longer.
MAX_REGION_AREA = 2.5
# ΔE from the line's color, which the threshold already matches in grayscale. Lower loses letters
# in shadow; higher admits objects of another hue.
MAX_COLOR_DIFFERENCE = 50.0
# A region is superseded if new regions cover this fraction of its length, unless its height is
# below this fraction of its line's.
MIN_COVERAGE = 0.7  # lower gives more accurate edges, but drops partly re-segmented letters
MAX_DIACRITIC_HEIGHT = 0.5  # higher keeps accents, but also the blurred edges of small letters

_PROBE_ROWS = 3  # GS_PROBE_ROWS
_PROBE_DTYPE = np.dtype(  # gs_probe
    [("frame", np.float32, 6), *((name, np.int32) for name in ("line_radius", "radius", "bright"))]
)


def resegment_lines(pyramid: Pyramid, clusters: Clusters) -> Clusters:
    """Add to each line the regions that a flood fill finds on it, in its gaps and past its ends."""
    seeds, seed_line_indices = probe_lines(pyramid, clusters)
    plane = pyramid.image[..., 0]
    max_height = float(clusters.boxes.heights.max(initial=0))
    max_area = int(min(plane.size / 8, MAX_REGION_AREA * max_height**2))
    limits = FillLimits(min_area=4, max_area=max_area, max_side=max(plane.shape), refill_step=1)
    masks = flood_fill(pyramid, seeds, limits)
    regions, line_indices = describe_regions(masks), seed_line_indices[masks.table[:, SEED]]

    extents = compute_extents(regions, clusters.angles[line_indices])
    left, top, right, bottom = clusters.line_extents.select(line_indices)
    line_heights = bottom - top
    overhangs = np.maximum(top - extents.top, extents.bottom - bottom)
    is_valid = overhangs < MAX_VERTICAL_OVERHANG * line_heights
    overlaps_line = (extents.right > left) & (extents.left < right)
    is_valid &= overlaps_line | (extents.bottom - extents.top > MIN_EXTENSION_HEIGHT * line_heights)
    pairs = IndexPairs(np.arange(len(regions)), line_indices)
    color_differences = compute_color_differences(regions.colors, clusters.colors, pairs)
    indices = np.flatnonzero(is_valid & (color_differences < MAX_COLOR_DIFFERENCE))
    indices = indices[
        _is_connected_to_line(extents.select(indices), line_indices[indices], clusters.line_extents)
    ]
    extents, line_indices = extents.select(indices), line_indices[indices]
    retained_indices = np.flatnonzero(~_is_superseded(clusters, extents, line_indices))
    retained_clusters = Clusters(
        clusters.regions.select(retained_indices),
        clusters.line_indices[retained_indices],
        clusters.angles,
        clusters.region_extents.select(retained_indices),
    )
    return retained_clusters.add_regions(regions.select(indices), line_indices, extents)


def probe_lines(pyramid: Pyramid, clusters: Clusters) -> tuple[Keypoints, IndexArray]:
    """Return a seed wherever a line's sample row enters the foreground, and its line index."""
    x, y, lengths, heights, angles, _ = clusters.boxes.table.T
    cos, sin = np.cos(angles), np.sin(angles)
    steps, spacings = np.maximum(SAMPLE_STEP * heights, 1), ROW_SPACING * heights
    probes = np.empty(len(clusters), _PROBE_DTYPE)
    probes["frame"] = np.array((x, y, steps * cos, steps * sin, -spacings * sin, spacings * cos)).T
    probes["line_radius"] = lengths / 2 / steps
    probes["radius"] = (lengths / 2 + SEARCH_DISTANCE * heights) / steps
    probes["bright"] = clusters.is_bright
    capacity = _PROBE_ROWS * int(probes["radius"].sum())
    seeds, line_indices = np.empty(capacity, KEYPOINT_DTYPE), np.empty(capacity, np.int32)
    count = native.probe_lines(
        pyramid.c_struct,
        probes.ctypes.data,
        len(probes),
        seeds.ctypes.data,
        line_indices.ctypes.data,
    )
    return seeds[:count], line_indices[:count]


def _is_connected_to_line(
    extents: Extents, line_indices: IndexArray, line_extents: Extents
) -> BoolArray:
    """Return whether a chain of `extents`, with gaps up to MAX_GAP, links each to its line."""
    count = len(line_indices)
    line_indices = np.concatenate((line_indices, np.arange(len(line_extents.left))))
    order, gaps = compute_sorted_gaps(extents.concatenate(line_extents), line_indices)
    line_heights = line_extents.bottom - line_extents.top
    chain_ids = np.empty(len(line_indices), np.intp)
    chain_ids[order] = np.cumsum(gaps > MAX_GAP * line_heights[line_indices[order]])
    is_connected: BoolArray = chain_ids[:count] == chain_ids[count:][line_indices[:count]]
    return is_connected


def _is_superseded(clusters: Clusters, new_extents: Extents, line_indices: IndexArray) -> BoolArray:
    """Return whether the more accurate `new_extents` cover each region. Diacritics always stay."""
    if not len(line_indices):
        return np.zeros(len(clusters.line_indices), bool)
    order, gaps = compute_sorted_gaps(new_extents, line_indices)
    start_indices = np.flatnonzero(gaps > 0)
    offsets = line_indices * SEPARATION_OFFSET
    starts = (new_extents.left + offsets)[order][start_indices]
    ends = np.maximum.reduceat((new_extents.right + offsets)[order], start_indices)
    # The covered length left of x is piecewise linear: it rises between each start and its end.
    cumulative_lengths = np.cumsum(ends - starts)
    knots = np.ravel((starts, ends), "F")
    knot_values = np.ravel((cumulative_lengths - ends + starts, cumulative_lengths), "F")

    left, top, right, bottom = clusters.region_extents
    offsets = clusters.line_indices * SEPARATION_OFFSET
    line_heights = clusters.boxes.heights[clusters.line_indices]
    covered_lengths = np.interp(right + offsets, knots, knot_values)
    covered_lengths -= np.interp(left + offsets, knots, knot_values)
    is_superseded: BoolArray = covered_lengths > MIN_COVERAGE * (right - left)
    is_superseded &= bottom - top > MAX_DIACRITIC_HEIGHT * line_heights
    return is_superseded
