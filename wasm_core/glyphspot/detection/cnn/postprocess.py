"""Decoding the refinement network's column predictions into line and word boxes."""

from dataclasses import dataclass

import numpy as np

from ...arrays import BoolArray, FloatArray, IndexArray, sigmoid
from ...geometry.curves import enclose_curved_boxes
from ...geometry.lines import TextLines
from ...geometry.segment_ops import average_by_group
from ...geometry.shapes import TextBoxes
from .candidates import Candidates
from .config import PostprocessConfig
from .output_spec import (
    COLUMN_WIDTH,
    CROP_TEXT_HEIGHT,
    LINE_BOTTOM,
    LINE_LOGIT,
    LINE_TOP,
    WORD_BOTTOM,
    WORD_LOGIT,
    WORD_TOP,
)
from .refinement import ColumnPredictions

MIN_LINE_LOGIT = -1.1
# The total length of confident text in a tile, in line heights, up to which it is scene text, and
# from which it is a dense page.
SPARSE_TEXT_LENGTH, DENSE_TEXT_LENGTH = 100, 250
MAX_MARGIN_HEIGHT = 28  # pixels: a taller line's margin is that of this height
MIN_WORD_SAGITTA = 0.05  # line heights: a flatter word of a curved line gets a straight box


@dataclass(frozen=True)
class DecodedLines:
    """n lines scored by the refinement network alone, with the inputs of their score features.

    `body_boxes` are the line boxes before they are extended to their words, and `candidates` are
    the proposals that they came from.
    """

    lines: TextLines
    body_boxes: TextBoxes
    candidates: Candidates


@dataclass(frozen=True)
class _CenterlineFit:
    """A parabola for each of n lines, in its candidate's local coordinates."""

    centers: FloatArray
    slopes: FloatArray  # at `centers`
    curvatures: FloatArray

    @staticmethod
    def from_points(
        line_ids: IndexArray,
        weights: FloatArray,
        x: FloatArray,
        y: FloatArray,
        candidate_boxes: TextBoxes,
        config: PostprocessConfig,
    ) -> _CenterlineFit:
        """Fit by ridge regression, which keeps a short line parallel to its candidate."""
        heights = candidate_boxes.heights
        centers, mean_y = average_by_group(line_ids, weights, x, y)
        x, y = x - centers[line_ids], y - mean_y[line_ids]
        xx, xy, xxy, xxxx = average_by_group(
            line_ids, weights, x * x, x * y, x * x * y, (x * x) ** 2
        )
        slopes = xy / (xx + 0.1 * heights**2)
        curvatures = 2 * xxy / (xxxx - xx**2 + 0.1 * heights**4)
        relative_sagittas = np.abs(curvatures) * 1.5 * xx / heights  # length**2 is 12 variances
        is_curved = candidate_boxes.is_curved | (relative_sagittas > config.min_relative_sagitta)
        return _CenterlineFit(centers, slopes, curvatures * is_curved)


def decode_lines(
    columns: ColumnPredictions, candidates: Candidates, config: PostprocessConfig
) -> DecodedLines | None:
    """Decode runs of text columns into lines and words. Return None if there is no text."""
    outputs, candidate_indices = columns.outputs, columns.candidate_indices
    line_probabilities = sigmoid(outputs[LINE_LOGIT])
    line_mask = outputs[LINE_LOGIT] > MIN_LINE_LOGIT
    line_runs = _label_runs(line_mask, candidate_indices)
    # A run entirely in the end context is a neighboring line, which has a candidate of its own.
    is_in_candidate = np.abs(columns.along) < candidates.boxes.lengths[candidate_indices] / 2
    is_valid_run = np.bincount(line_runs, line_mask & is_in_candidate) > 0
    density = _estimate_text_density(line_probabilities)

    def interpolate(sparse_value: float, dense_value: float) -> float:
        return sparse_value + (dense_value - sparse_value) * density

    word_ratio = interpolate(config.word_probability_ratio, config.dense_word_probability_ratio)
    min_margin = interpolate(config.min_margin, config.dense_min_margin)
    word_mask = line_mask & is_valid_run[line_runs]
    word_mask &= sigmoid(outputs[WORD_LOGIT]) > word_ratio * line_probabilities
    text_columns = np.flatnonzero(word_mask)
    if not len(text_columns):
        return None

    word_ids = _label_runs(word_mask, candidate_indices)[text_columns] - 1
    line_ids = np.cumsum(np.diff(line_runs[text_columns], prepend=-1) > 0) - 1
    parent_indices = candidate_indices[text_columns[_find_group_starts(line_ids)]]
    parent_boxes = candidates.boxes[parent_indices]
    along, probabilities = columns.along[text_columns], line_probabilities[text_columns]
    edges = outputs[:, text_columns] * parent_boxes.heights[line_ids]
    center_y = (edges[LINE_TOP] + edges[LINE_BOTTOM]) / 2
    fit = _CenterlineFit.from_points(line_ids, probabilities, along, center_y, parent_boxes, config)

    def build_boxes(group_ids: IndexArray, top_channel: int, bottom_channel: int) -> TextBoxes:
        first = _find_group_starts(group_ids)
        last, line_indices = np.append(first[1:], len(group_ids)) - 1, line_ids[first]
        centroid, top, bottom = average_by_group(
            group_ids, probabilities, along, edges[top_channel], edges[bottom_channel]
        )
        midpoint = (along[first] + along[last]) / 2
        span = along[last] - along[first] + columns.widths[text_columns[first]]
        curvature = fit.curvatures[line_indices]
        slope = fit.slopes[line_indices] + curvature * (midpoint - fit.centers[line_indices])
        # The mean of an arc's edges lies on the concave side of its midpoint.
        across = (top + bottom) / 2 + slope * (midpoint - centroid) - curvature * span**2 / 24
        slope_factor = np.hypot(1, slope)
        height = np.maximum(bottom - top, 0.2 * parent_boxes.heights[line_indices]) / slope_factor
        length = span * slope_factor
        boxes = parent_boxes[line_indices].get_sub_boxes(midpoint, across, length, height)
        angles, curvatures = boxes.angles + np.arctan(slope), boxes.curvatures + curvature
        return boxes.replace(angles=angles, curvatures=curvatures).pad(
            np.maximum(config.end_margin * height, min_margin),
            np.maximum(config.side_margin * height, min_margin),
        )

    bodies = build_boxes(line_ids, LINE_TOP, LINE_BOTTOM).straighten(config.min_relative_sagitta)
    word_line_indices = line_ids[_find_group_starts(word_ids)]
    min_sagittas = np.where(bodies.is_curved, MIN_WORD_SAGITTA, np.inf)[word_line_indices]
    word_boxes = build_boxes(word_ids, WORD_TOP, WORD_BOTTOM).straighten(min_sagittas)
    group_ids = np.concatenate((np.arange(len(bodies)), word_line_indices))
    boxes = enclose_curved_boxes(bodies, group_ids, TextBoxes.concatenate((bodies, word_boxes)))
    margin_unit = np.minimum(boxes.heights, MAX_MARGIN_HEIGHT)
    boxes = boxes.pad(
        interpolate(0, config.dense_line_end_margin) * margin_unit,
        interpolate(0, config.dense_line_side_margin) * margin_unit,
    )
    word_scores = np.bincount(word_ids, probabilities) / np.bincount(word_ids)
    scores = np.bincount(line_ids, probabilities) / np.bincount(line_ids)

    lines = TextLines(boxes, scores, word_boxes, word_scores, word_line_indices)
    parents = Candidates(parent_boxes, candidates.probabilities[parent_indices])
    return DecodedLines(lines, bodies, parents)


def _estimate_text_density(line_probabilities: FloatArray) -> float:
    """Return a value from 0 for scene text to 1 for a dense page."""
    text_length = int(np.count_nonzero(line_probabilities > 0.9)) * COLUMN_WIDTH / CROP_TEXT_HEIGHT
    density = (text_length - SPARSE_TEXT_LENGTH) / (DENSE_TEXT_LENGTH - SPARSE_TEXT_LENGTH)
    return min(max(density, 0), 1)


def _label_runs(mask: BoolArray, candidate_indices: IndexArray) -> IndexArray:
    """Count for each column the runs of `mask` started so far. No run spans two candidates."""
    is_run_start = mask.copy()
    is_run_start[1:] &= ~mask[:-1] | (candidate_indices[1:] != candidate_indices[:-1])
    return np.cumsum(is_run_start)


def _find_group_starts(group_ids: IndexArray) -> IndexArray:
    """Find the first index of each group in the sorted `group_ids`."""
    return np.searchsorted(group_ids, np.arange(group_ids[-1] + 1))
