"""Text line construction as published in FASTroke section III-C: one character width per group."""

import numpy as np

from ..arrays import BoolArray, FloatArray, IndexArray
from ..geometry.segment_ops import IndexPairs, average_by_group, label_connected_components
from .clusters import Clusters
from .horizontal_grouping import cluster_by_color, compute_horizontal_gaps, filter_by_row_overlap
from .regions import Regions, find_same_polarity_pairs

MIN_COMPONENT_SIDE, SMALL_IMAGE_SIDE = 10, 100  # equation 4, in pixels
MAX_ASPECT_RATIO = 5

# A height that differs from its group's median by this factor is an outlier. Lower separates
# capitals from lowercase; higher leaves frames and noise in the line.
OUTLIER_RATIO = 2.0


def passes_equation_4(components: Regions, image_width: int, image_height: int) -> BoolArray:
    """Return (n,) whether each component satisfies equation 4 and the aspect ratio rule."""
    left, top, right, bottom = components.get_bounds()
    widths, heights = right - left, bottom - top
    is_valid: BoolArray = heights < MAX_ASPECT_RATIO * widths
    is_valid &= widths < MAX_ASPECT_RATIO * heights
    if image_width > SMALL_IMAGE_SIDE:
        is_valid &= (widths >= MIN_COMPONENT_SIDE) & (widths <= image_width / 2)
    if image_height > SMALL_IMAGE_SIDE:
        is_valid &= (heights >= MIN_COMPONENT_SIDE) & (heights <= image_height / 3)
    return is_valid


def find_row_neighbors(components: Regions) -> IndexPairs:
    """Return the pairs on one horizontal line, at any distance (algorithm 1)."""
    projected_boxes = components.to_boxes().replace(x=0, lengths=1)
    return filter_by_row_overlap(components, find_same_polarity_pairs(components, projected_boxes))


def cluster_in_groups(components: Regions, pairs: IndexPairs) -> Clusters:
    """Run algorithm 2 within each group that the `pairs` of algorithm 1 connect."""
    left, top, right, bottom = components.get_bounds()
    group_indices = separate_outliers(bottom - top, pairs)
    (character_widths,) = average_by_group(group_indices, np.ones(len(group_indices)), right - left)
    pairs = pairs.select(group_indices[pairs.first] == group_indices[pairs.second])
    max_gaps = character_widths[group_indices[pairs.first]]
    pairs = pairs.select(compute_horizontal_gaps(components, pairs) <= max_gaps)
    return cluster_by_color(components, pairs)


def separate_outliers(heights: FloatArray, pairs: IndexPairs) -> IndexArray:
    """Return (n,) each component's group index, after splitting height outliers from their group.

    Outliers are regrouped among themselves, so a heading next to small text is still a line.
    """
    while True:
        group_indices = label_connected_components(len(heights), pairs)
        ratios = heights / _compute_group_medians(group_indices, heights)[group_indices]
        size_classes = (ratios > OUTLIER_RATIO).astype(np.intp) - (ratios < 1 / OUTLIER_RATIO)
        is_same_class = size_classes[pairs.first] == size_classes[pairs.second]
        if is_same_class.all():
            return group_indices
        pairs = pairs.select(is_same_class)


def _compute_group_medians(group_indices: IndexArray, values: FloatArray) -> FloatArray:
    """Return each group's median, which for an even count is the upper median."""
    counts = np.bincount(group_indices)
    sorted_values = values[np.lexsort((values, group_indices))]
    medians: FloatArray = sorted_values[np.cumsum(counts) - (counts + 1) // 2]
    return medians
