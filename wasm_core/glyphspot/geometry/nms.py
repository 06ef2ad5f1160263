"""Non-maximum suppression (NMS) of overlapping detections."""

import numpy as np

from ..arrays import BoolArray, FloatArray
from .boxes import compute_intersection_areas, find_nearby_pairs
from .lines import TextLines
from .segment_ops import IndexPairs, sum_by_group
from .shapes import TextBoxes

# Overlapping lines below this height ratio are duplicates. A higher value lets a large line
# suppress the small text on it, and a lower one leaves duplicates.
_MAX_DUPLICATE_HEIGHT_RATIO = 2.4
# A line's rank is score * length ** this. A higher value prefers a whole line to a more confident
# fragment, but also a line that extends into clutter.
_LENGTH_EXPONENT = 0.1
# A much taller line with this score is never suppressed. A lower value keeps more paragraphs that
# were detected as one glyph, and a higher one loses large text that surrounds small text.
_HIGH_CONFIDENCE_THRESHOLD = 0.75


def suppress_overlapping_lines(lines: TextLines) -> BoolArray:
    """Return the (n,) keep mask of height-aware NMS.

    Of two lines of similar height, the higher rank is kept. Otherwise the smaller is always kept,
    and the taller is suppressed if its score is below the other's and the confidence threshold.
    """
    heights, scores = lines.boxes.heights, lines.scores
    smaller, taller = pairs = _find_duplicate_pairs(lines.boxes).order_by_rank(-heights)
    has_similar_height = heights[taller] < _MAX_DUPLICATE_HEIGHT_RATIO * heights[smaller]
    ranks = scores * lines.boxes.lengths**_LENGTH_EXPONENT
    rank_pairs = pairs.select(has_similar_height).order_by_rank(ranks)
    has_low_score = scores[taller] < np.minimum(scores[smaller], _HIGH_CONFIDENCE_THRESHOLD)
    height_pairs = pairs.select(~has_similar_height & has_low_score)
    suppressions = IndexPairs(*np.concatenate((rank_pairs, height_pairs), axis=1))
    return _resolve_suppressions(len(lines), suppressions)


def non_max_suppression(boxes: TextBoxes, ranks: FloatArray) -> BoolArray:
    """Return the (n,) keep mask of greedy NMS in descending order of `ranks`."""
    return _resolve_suppressions(len(boxes), _find_duplicate_pairs(boxes).order_by_rank(ranks))


def _find_duplicate_pairs(boxes: TextBoxes) -> IndexPairs:
    """Find the pairs whose intersection exceeds half of the smaller box's area."""
    box_indices, segments = boxes.split_into_segments()
    pairs = find_nearby_pairs(segments).order_by_rank(segments.lengths)
    intersections = compute_intersection_areas(segments[pairs.first], segments[pairs.second])
    if len(segments) > len(boxes):
        first, second = np.sort(box_indices[np.array(pairs)], axis=0)
        pair_keys, pair_ids = np.unique(first * len(boxes) + second, return_inverse=True)
        pairs = IndexPairs(*np.divmod(pair_keys, len(boxes)))
        intersections = sum_by_group(pair_ids, intersections * (first < second))
    areas = boxes.areas
    return pairs.select(intersections > np.minimum(areas[pairs.first], areas[pairs.second]) / 2)


def _resolve_suppressions(box_count: int, pairs: IndexPairs) -> BoolArray:
    """Return the keep mask where each `first` suppresses its `second`, unless itself suppressed."""
    keep_mask = np.ones(box_count, bool)
    while len(pairs.first):
        is_local_maximum = np.ones(box_count, bool)
        is_local_maximum[pairs.second] = False
        suppressed_indices = pairs.second[is_local_maximum[pairs.first]]
        if not len(suppressed_indices):  # the remaining pairs form a cycle
            break
        keep_mask[suppressed_indices] = False
        pairs = pairs.select(keep_mask[pairs.first] & keep_mask[pairs.second])
    return keep_mask
