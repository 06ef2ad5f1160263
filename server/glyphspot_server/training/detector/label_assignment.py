"""Assigning positive and negative labels to detections by their overlap with the ground truth."""

import numpy as np

from glyphspot.arrays import BoolArray, FloatArray
from glyphspot.geometry.boxes import compute_intersection_areas, find_overlapping_pairs
from glyphspot.geometry.shapes import TextBoxes

from ..labels import Labels


def compute_overlap_fractions(detections: TextBoxes, label_boxes: TextBoxes) -> FloatArray:
    """Return intersection area / detection area, with shape (detections, label_boxes)."""
    (detection_indices, segments) = detections.split_into_segments()
    (label_indices, label_segments) = label_boxes.split_into_segments()
    first, second = find_overlapping_pairs(segments, label_segments)
    intersection_areas = np.zeros((len(detections), len(label_boxes)))
    np.add.at(
        intersection_areas,
        (detection_indices[first], label_indices[second]),
        compute_intersection_areas(label_segments[second], segments[first]),
    )
    areas = np.bincount(detection_indices, segments.areas, len(detections))
    fractions: FloatArray = np.minimum(intersection_areas / areas[:, None], 1)
    return fractions


def assign_labels(detections: TextBoxes, labels: Labels) -> tuple[BoolArray, BoolArray]:
    """Return two masks: the detections that are text lines, and those that are not ignored."""
    lines = labels.lines
    has_similar_height = np.abs(np.log2(detections.heights[:, None] / lines.heights)) < 0.85
    # A detection across several lines, as down a column of numbers, is negative though on text.
    is_crossing = np.abs(np.sin(detections.angles[:, None] - lines.angles)) > 0.7
    is_crossing &= ((detections.lengths > 2 * detections.heights) & (detections.curvatures == 0))[
        :, None
    ]
    # Most of a narrow character's box is margin.
    min_overlap = np.where(detections.lengths < detections.heights, 0.25, 0.45)
    is_positive = (
        compute_overlap_fractions(detections, lines) * (has_similar_height & ~is_crossing)
    ).sum(axis=1) > min_overlap
    return is_positive, is_positive | (
        compute_overlap_fractions(detections, labels.ignored).sum(axis=1) < 0.4
    )
