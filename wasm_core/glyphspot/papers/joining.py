"""Merges the segments of a line, which one missed letter would otherwise split."""

from ..arrays import IndexArray
from ..geometry.collinearity import CollinearityLimits, find_line_continuations
from ..geometry.segment_ops import IndexPairs, average_by_group, label_connected_components
from ..image.color import compute_color_differences
from .clusters import Clusters

# A merged line's height over its segments' mean. Higher merges wavy lines, but also two rows.
_MAX_MERGED_HEIGHT_RATIO = 1.7


def merge_collinear_lines(
    clusters: Clusters, limits: CollinearityLimits, max_color_difference: float
) -> Clusters:
    """Merge collinear lines of equal polarity whose ΔE is below `max_color_difference`."""
    pairs = find_line_continuations(clusters.boxes, limits)
    if not len(pairs.first):
        return clusters
    color_differences = compute_color_differences(clusters.colors, clusters.colors, pairs)
    is_similar = clusters.is_bright[pairs.first] == clusters.is_bright[pairs.second]
    is_similar &= color_differences < max_color_difference
    if not is_similar.any():
        return clusters
    return merge_line_pairs(clusters, pairs.select(is_similar))[0]


def merge_line_pairs(clusters: Clusters, pairs: IndexPairs) -> tuple[Clusters, IndexArray]:
    """Merge each chain of `pairs`. Return the merged lines, and each input line's index in them.

    In dense text one skewed segment may link two rows. Such a chain is too tall, and is not merged.
    """
    group_indices = label_connected_components(len(clusters), pairs)
    merged_clusters = clusters.merge_lines(group_indices)
    boxes = clusters.boxes
    (mean_heights,) = average_by_group(group_indices, boxes.lengths, boxes.heights)
    is_valid = merged_clusters.boxes.heights < _MAX_MERGED_HEIGHT_RATIO * mean_heights
    if is_valid.all():
        return merged_clusters, group_indices
    valid_pairs = pairs.select(is_valid[group_indices[pairs.first]])
    group_indices = label_connected_components(len(clusters), valid_pairs)
    return clusters.merge_lines(group_indices), group_indices
