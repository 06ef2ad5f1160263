"""Non-maximum suppression (NMS) of regions repeated across keypoints, thresholds or levels."""

import numpy as np

from ..arrays import FloatArray, IndexArray
from .regions import Regions, find_same_polarity_pairs

# Of the bounding boxes. Higher leaves duplicates; lower suppresses an adjacent letter.
IOU_THRESHOLD = 0.6


def suppress_duplicates(regions: Regions, ranks: FloatArray | IndexArray) -> IndexArray:
    """Return the indices of the regions that have no duplicate with a higher rank."""
    # Boxes above the threshold still intersect when shrunk, which leaves far fewer pairs to test.
    boxes, scale = regions.to_boxes(), 1 - IOU_THRESHOLD
    inner_boxes = boxes.replace(lengths=scale * boxes.lengths, heights=scale * boxes.heights)
    pairs = find_same_polarity_pairs(regions, inner_boxes)
    left, top, right, bottom = regions.get_bounds()
    intersections = pairs.compute_overlaps(left, right) * pairs.compute_overlaps(top, bottom)
    areas = boxes.areas
    unions = areas[pairs.first] + areas[pairs.second] - intersections
    duplicate_pairs = pairs.select(intersections > IOU_THRESHOLD * unions)
    keep_mask = np.ones(len(regions), bool)
    keep_mask[duplicate_pairs.order_by_rank(ranks).second] = False
    return np.flatnonzero(keep_mask)
