"""Collinearity tests: which straight boxes are fragments of one line."""

from dataclasses import dataclass
from math import inf

import numpy as np

from .boxes import compute_center_offsets, compute_overlap_lengths, find_nearby_pairs
from .segment_ops import IndexPairs
from .shapes import TextBoxes


@dataclass(frozen=True)
class CollinearityLimits:
    """Tolerances for two fragments of one line. Looser limits rejoin more split lines, and merge
    more distinct ones. A limit left at its default is not tested."""

    max_gap: float  # between their ends, in the smaller height, or the larger if the flag is set
    max_height_ratio: float
    gap_uses_max_height: bool = False
    max_end_overlap: float = inf  # in the smaller height
    min_vertical_overlap: float = -inf  # in the smaller height
    max_offset: float = inf  # of the shorter's center from the longer's axis, in the larger height
    max_angle_sine: float = inf  # of the angle between them
    max_drift: float = inf  # that sine times the shorter's length, in the larger height


def find_line_continuations(boxes: TextBoxes, limits: CollinearityLimits) -> IndexPairs:
    """Find the pairs within `limits`. The longer box, whose angle is more precise, is first."""
    end_padding = limits.max_gap if limits.gap_uses_max_height else limits.max_gap / 2
    pairs = find_nearby_pairs(boxes.pad_relative(end_padding, 0))
    if not len(pairs.first):
        return pairs
    pairs = pairs.order_by_rank(boxes.lengths)
    longer, shorter = boxes[pairs.first], boxes[pairs.second]
    min_height = np.minimum(longer.heights, shorter.heights)
    max_height = np.maximum(longer.heights, shorter.heights)
    end_overlap, vertical_overlap = compute_overlap_lengths(longer, shorter)
    angle_sine = np.abs(np.sin(longer.angles - shorter.angles))
    gap_unit = max_height if limits.gap_uses_max_height else min_height
    is_match = max_height < limits.max_height_ratio * min_height
    is_match &= end_overlap > -limits.max_gap * gap_unit
    min_height, max_height = min_height + 1e-9, max_height + 1e-9  # inf * 0 would be NaN
    is_match &= end_overlap < limits.max_end_overlap * min_height
    is_match &= vertical_overlap > limits.min_vertical_overlap * min_height
    is_match &= angle_sine < limits.max_angle_sine
    is_match &= angle_sine * shorter.lengths < limits.max_drift * max_height
    if limits.max_offset < inf:
        offset = np.abs(compute_center_offsets(longer, shorter)[1])
        is_match &= offset < limits.max_offset * max_height
    return pairs.select(is_match)


def find_collinear_pairs(boxes: TextBoxes, max_gap: float = 0.0) -> IndexPairs:
    """Find the pairs of detected boxes with similar height and angle on a common axis."""
    limits = CollinearityLimits(max_gap, max_height_ratio=1.6, max_offset=0.3, max_angle_sine=0.25)
    return find_line_continuations(boxes, limits)
