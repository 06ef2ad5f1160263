"""The refinement network's targets and loss weights for each column of a crop."""

from dataclasses import dataclass

import numpy as np

from glyphspot.arrays import BoolArray, FloatArray, IndexArray
from glyphspot.detection.cnn.output_spec import (
    CROP_HEIGHT,
    CROP_TEXT_HEIGHT,
    LINE_BOTTOM,
    LINE_LOGIT,
    LINE_TOP,
    WORD_BOTTOM,
    WORD_LOGIT,
    WORD_TOP,
)
from glyphspot.detection.cnn.refinement import END_CONTEXT, get_column_positions
from glyphspot.geometry.shapes import TextBoxes

from ..labels import Labels

TARGET_COUNT = 6
_END_ZONE_COLUMNS = 8
_OUT_OF_RANGE = 9.0  # a mismatch or distance that excludes a label


@dataclass(frozen=True)
class _Columns:
    """n columns, each field (n,): position in the image, width, and the candidate's height."""

    x: FloatArray
    y: FloatArray
    angles: FloatArray
    widths: FloatArray
    candidate_heights: FloatArray
    is_short: BoolArray  # whether the candidate could be a single character


@dataclass(frozen=True)
class _RelativeLabels:
    """m labels relative to n columns. Each field is (m, n), with lengths in candidate heights.

    `end_distance` is in columns instead, to the label's nearer end, and is negative outside it.
    """

    end_distance: FloatArray
    center_offset: FloatArray
    half_height: FloatArray
    height_ratio: FloatArray
    angle_sine: FloatArray

    def __getitem__(self, label_slice: slice) -> _RelativeLabels:
        return _RelativeLabels(*(field[label_slice] for field in vars(self).values()))


def compute_column_targets(
    crop_boxes: TextBoxes, crop_widths: IndexArray, labels: Labels
) -> FloatArray:
    """Return (columns, 2 * TARGET_COUNT): the expected outputs, then their loss weights."""
    crop_indices, along, widths = get_column_positions(crop_boxes, crop_widths)
    column_crops = crop_boxes[crop_indices]
    candidate_heights = column_crops.heights * CROP_TEXT_HEIGHT / CROP_HEIGHT
    columns = _Columns(
        *column_crops.local_to_image(along, np.zeros(len(along))),
        column_crops.angles + column_crops.curvatures * along,
        widths,
        candidate_heights,
        is_short=column_crops.lengths < (2 * END_CONTEXT + 1.8) * candidate_heights,
    )
    nearby_labels = labels.select_near(columns.x, columns.y, candidate_heights, crop_indices)
    relative_labels = _project_labels(
        TextBoxes.concatenate((nearby_labels.lines, nearby_labels.words, nearby_labels.ignored)),
        columns,
    )
    line_end = len(nearby_labels.lines)
    word_end = len(nearby_labels.lines) + len(nearby_labels.words)

    targets, weights = np.zeros((2, TARGET_COUNT, len(crop_indices)), np.float32)
    weights[[LINE_LOGIT, WORD_LOGIT]] = 1
    ignored_labels = relative_labels[word_end:]
    is_ignored = (
        (ignored_labels.end_distance > -1)
        & (np.abs(ignored_labels.center_offset) < ignored_labels.half_height + 0.2)
    ).any(axis=0)
    if line_end:
        line_indices, mismatch = _fill_line_targets(
            relative_labels[:line_end], nearby_labels.lines, targets, weights
        )
        is_on_line = mismatch < 1
        is_ignored = np.where(is_on_line, mismatch > 0.9, is_ignored | (mismatch < 1.15))
        if word_end > line_end:
            _fill_word_targets(
                relative_labels[line_end:word_end],
                nearby_labels.word_line_indices[:, None] == line_indices,
                is_on_line,
                targets,
                weights,
            )
        else:  # With line-level labels, word targets are known only at the line's ends.
            heights_from_end = (
                relative_labels.end_distance[line_indices, np.arange(len(line_indices))]
                * widths
                / candidate_heights
            )
            targets[WORD_LOGIT] = targets[LINE_LOGIT]
            weights[WORD_LOGIT] = ~is_on_line | (heights_from_end < 0.4)
    weights[[LINE_LOGIT, WORD_LOGIT]] *= ~is_ignored
    return np.concatenate((targets, weights)).T


def _project_labels(boxes: TextBoxes, columns: _Columns) -> _RelativeLabels:
    boxes = boxes[:, None]
    along, across = boxes.image_to_local(columns.x, columns.y)
    relative_angle = boxes.angles + boxes.curvatures * along - columns.angles
    cos = np.cos(relative_angle)
    sin = np.sin(relative_angle)
    length = boxes.lengths
    height = boxes.heights
    # A single character's direction is ambiguous, so a short candidate may cross a square label.
    is_transposed = (length < 1.4 * height) & (length > 0.7 * height) & (np.abs(sin) > 0.71)
    if (is_transposed := is_transposed & columns.is_short).any():
        along, across, length, height, cos, sin = np.where(
            is_transposed,
            np.broadcast_arrays(across, -along, height, length, -sin, cos),
            np.broadcast_arrays(along, across, length, height, cos, sin),
        )
    projected_height = np.copysign(abs(cos).clip(min=0.5), cos) * columns.candidate_heights
    end_distance = (length / 2 - np.abs(along)) / columns.widths
    return _RelativeLabels(
        end_distance,
        -across / projected_height,
        height / np.abs(projected_height) / 2,
        height / columns.candidate_heights,
        sin,
    )


def _fill_line_targets(
    relative_labels: _RelativeLabels, lines: TextBoxes, targets: FloatArray, weights: FloatArray
) -> tuple[IndexArray, FloatArray]:
    """Fill the targets from each column's best line, and return its index and mismatch.

    A mismatch of 1 is the limit for a positive: an offset of half a height, twice or half the
    height, or an angle of 27 degrees.
    """
    offset_error = np.abs(relative_labels.center_offset) / (
        0.55 * relative_labels.height_ratio.clip(min=1)
    )
    log_height_ratio = np.log2(relative_labels.height_ratio)
    mismatches = np.max(
        [offset_error, abs(log_height_ratio), abs(relative_labels.angle_sine) / 0.45], axis=0
    )
    mismatches[relative_labels.end_distance < -0.5] = _OUT_OF_RANGE
    line_indices = mismatches.argmin(axis=0)
    best_indices = line_indices, np.arange(len(line_indices))
    is_on_line = mismatches[best_indices] < 1
    targets[LINE_LOGIT] = is_on_line * np.minimum(
        relative_labels.end_distance[best_indices] + 0.5, 1
    )
    targets[[LINE_TOP, LINE_BOTTOM]] = relative_labels.center_offset[best_indices] + np.outer(
        (-1, 1), relative_labels.half_height[best_indices]
    )
    weights[[LINE_TOP, LINE_BOTTOM]] = is_on_line
    # A short line has fewer columns, but should weigh as much as a long one.
    short_line_weight = np.sqrt(3 * lines.heights / lines.lengths)[line_indices]
    # Weight the zone past a line's end, where a rule or the next table column could be merged in.
    is_in_end_zone = (
        (relative_labels.end_distance > -_END_ZONE_COLUMNS)
        & (np.abs(relative_labels.center_offset) < 0.5)
    ).any(axis=0)
    weights[LINE_LOGIT] = np.where(is_on_line, np.clip(short_line_weight, 1, 2), 1 + is_in_end_zone)
    return line_indices, mismatches[best_indices]


def _fill_word_targets(
    relative_labels: _RelativeLabels,
    same_line_mask: BoolArray,
    is_on_line: BoolArray,
    targets: FloatArray,
    weights: FloatArray,
) -> None:
    end_distances = np.where(same_line_mask, relative_labels.end_distance, -_OUT_OF_RANGE)
    best_indices = end_distances.argmax(axis=0), np.arange(len(is_on_line))
    max_end_distance = end_distances[best_indices]
    end_distances[best_indices] = -_OUT_OF_RANGE
    # However close two words are, label one or two columns between them as a gap.
    is_gap = end_distances.max(axis=0) > max_end_distance - 2
    targets[WORD_LOGIT] = is_on_line * ~is_gap * np.clip(max_end_distance + 0.5, 0, 1)
    targets[[WORD_TOP, WORD_BOTTOM]] = relative_labels.center_offset[best_indices] + np.outer(
        (-1, 1), relative_labels.half_height[best_indices]
    )
    weights[WORD_LOGIT] = np.where(is_on_line, 2.0, 0.5)
    weights[[WORD_TOP, WORD_BOTTOM]] = is_on_line & (max_end_distance > 0)
