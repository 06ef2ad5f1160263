"""Operations on straight boxes. For curved ones, pass their segments or oriented bounds."""

import numpy as np

from ..arrays import FloatArray, IndexArray
from .segment_ops import IndexPairs, average_by_group, expand_ranges, get_group_ranges
from .shapes import TextBoxes
from .transforms import normalize_text_angle, rotate_points

_BRUTE_FORCE_MAX_BOXES = 64


def quads_to_boxes(quads: FloatArray) -> TextBoxes:
    """Approximate (n, 4, 2) quads, whose first edge is in the text direction, by rotated boxes."""
    length_vectors = (quads[:, 1] - quads[:, 0] + quads[:, 2] - quads[:, 3]) / 2
    height_vectors = (quads[:, 3] - quads[:, 0] + quads[:, 2] - quads[:, 1]) / 2
    angles = np.arctan2(length_vectors[:, 1], length_vectors[:, 0])
    lengths = np.hypot(length_vectors[:, 0], length_vectors[:, 1])
    heights = np.abs(rotate_points(height_vectors[:, 0], height_vectors[:, 1], -angles)[1])
    x, y = quads.mean(axis=1).T
    return TextBoxes.from_columns(x, y, lengths, heights, angles)


def compute_half_extents(
    boxes: TextBoxes, angle: FloatArray | float = 0.0
) -> tuple[FloatArray, FloatArray]:
    """Compute half of each box's extent along and across the direction `angle`."""
    relative_angles = boxes.angles - angle
    cos, sin = np.abs(np.cos(relative_angles)) / 2, np.abs(np.sin(relative_angles)) / 2
    lengths, heights = boxes.lengths, boxes.heights
    return lengths * cos + heights * sin, lengths * sin + heights * cos


def compute_center_offsets(
    references: TextBoxes, boxes: TextBoxes
) -> tuple[FloatArray, FloatArray]:
    """Compute each box's center in the local coordinates (along, across) of its reference box."""
    return rotate_points(boxes.x - references.x, boxes.y - references.y, -references.angles)


def enclose_boxes(boxes: TextBoxes, group_ids: IndexArray, angles: FloatArray) -> TextBoxes:
    """Return for each group i the smallest box at `angles[i]` that contains its boxes."""
    group_count, box_angles = len(angles), angles[group_ids]
    along, across = rotate_points(boxes.x, boxes.y, -box_angles)
    half_length, half_height = compute_half_extents(boxes, box_angles)
    left, right = get_group_ranges(group_ids, group_count, along - half_length, along + half_length)
    top, bottom = get_group_ranges(
        group_ids, group_count, across - half_height, across + half_height
    )
    x, y = rotate_points((left + right) / 2, (top + bottom) / 2, angles)
    return TextBoxes.from_columns(x, y, right - left, bottom - top, angles)


def average_angles(angles: FloatArray, group_ids: IndexArray, weights: FloatArray) -> FloatArray:
    """Compute each group's weighted circular mean modulo pi, as a normalized text angle."""
    cos, sin = average_by_group(group_ids, weights, np.cos(2 * angles), np.sin(2 * angles))
    return normalize_text_angle(np.arctan2(sin, cos) / 2)


def merge_boxes(boxes: TextBoxes, group_ids: IndexArray) -> TextBoxes:
    """Return each group's bounding box, at its mean angle weighted by squared length."""
    angles = average_angles(boxes.angles, group_ids, boxes.lengths**2)
    return enclose_boxes(boxes, group_ids, angles)


def compute_overlap_lengths(
    references: TextBoxes, boxes: TextBoxes
) -> tuple[FloatArray, FloatArray]:
    """Compute each box's overlap along and across its reference box. A gap is negative."""

    def compute_overlap(
        offset: FloatArray, half_extent: FloatArray, reference_size: FloatArray
    ) -> FloatArray:
        start, end, half_size = offset - half_extent, offset + half_extent, reference_size / 2
        overlap: FloatArray = np.minimum(end, half_size) - np.maximum(start, -half_size)
        return overlap

    along, across = compute_center_offsets(references, boxes)
    half_length, half_height = compute_half_extents(boxes, references.angles)
    return (
        compute_overlap(along, half_length, references.lengths),
        compute_overlap(across, half_height, references.heights),
    )


def find_nearby_pairs(boxes: TextBoxes, padding: FloatArray | float = 0.0) -> IndexPairs:
    """Find each pair, once, whose axis-aligned bounds intersect when grown by `padding` pixels."""
    half_width, half_height = compute_half_extents(boxes)
    left, right = boxes.x - half_width - padding, boxes.x + half_width + padding
    top, bottom = boxes.y - half_height - padding, boxes.y + half_height + padding
    if len(boxes) <= _BRUTE_FORCE_MAX_BOXES:
        starts_before_end = (left[:, None] <= right) & (top[:, None] <= bottom)
        indices = np.arange(len(boxes))
        intersects = starts_before_end & starts_before_end.T
        return IndexPairs(*np.nonzero(intersects & (indices[:, None] < indices)))

    # Sweep and prune along x within horizontal bins: the cost is about linear in the pair count.
    bin_height = 2 * float(np.mean(bottom - top)) + 1
    first_bin, last_bin = np.floor(np.array((top, bottom)) / bin_height).astype(np.intp)
    box_indices, bins = expand_ranges(first_bin, last_bin - first_bin + 1)
    bin_offsets = bins * float(right.max() - left.min() + 1)
    starts = bin_offsets + left[box_indices]
    order = starts.argsort(kind="stable")
    box_indices, starts = box_indices[order], starts[order]
    next_indices = np.arange(1, len(box_indices) + 1)
    end_indices = starts.searchsorted(bin_offsets[order] + right[box_indices], side="right")
    i, j = expand_ranges(next_indices, end_indices - next_indices)
    # Report a pair only in its first common bin, which is the first bin of one of the two boxes.
    is_first_bin = bins[order] == first_bin[box_indices]
    top, bottom = top[box_indices], bottom[box_indices]
    intersects = (is_first_bin[i] | is_first_bin[j]) & (top[i] <= bottom[j]) & (top[j] <= bottom[i])
    matches = intersects.nonzero()[0]
    return IndexPairs(box_indices[i[matches]], box_indices[j[matches]])


def find_overlapping_pairs(first: TextBoxes, second: TextBoxes) -> IndexPairs:
    """Find the (index in `first`, index in `second`) pairs whose axis-aligned bounds intersect."""
    all_pairs = find_nearby_pairs(TextBoxes.concatenate((first, second)))
    a, b = pairs = IndexPairs(np.minimum(*all_pairs), np.maximum(*all_pairs) - len(first))
    return pairs.select((a < len(first)) & (b >= 0))


def compute_intersection_areas(references: TextBoxes, boxes: TextBoxes) -> FloatArray:
    """Compute the intersection area of each reference box with the box's bounds at its angle."""
    along, across = compute_overlap_lengths(references, boxes)
    areas: FloatArray = np.maximum(along, 0) * np.maximum(across, 0)
    return areas
