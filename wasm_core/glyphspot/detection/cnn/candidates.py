"""Grouping collinear cells into line candidates, by connected components."""

from dataclasses import dataclass

import numpy as np

from ...arrays import BoolArray, FloatArray, IndexArray
from ...geometry.boxes import merge_boxes
from ...geometry.collinearity import find_collinear_pairs
from ...geometry.curves import fit_arcs
from ...geometry.segment_ops import (
    IndexPairs,
    average_by_group,
    get_group_ranges,
    label_connected_components,
    sum_by_group,
)
from ...geometry.shapes import TextBoxes
from ...geometry.transforms import normalize_text_angle, rotate_points
from .centerline_points import CenterlinePoints, find_adjacent_cells
from .config import PostprocessConfig
from .output_spec import CELL_SIZE
from .proposals import CellPredictions

MIN_MEAN_PROBABILITY = 0.4  # a lower value detects fainter text, and refines more candidates
# In pixels, for octaves 0, 1, and 2 onwards: a finer octave resolves smaller text better.
MIN_HEIGHT_BY_OCTAVE = np.array([0, 7, 11])
MAX_MERGE_GAP = 1.5  # line heights: refinement decides whether such fragments are one line
MAX_RELATIVE_CURVATURE = 1.0  # radians per line height: a tighter arc has no room for letters
MIN_RELIABLE_ASPECT_RATIO = 1.5  # centerline length / height, below which the angle is unreliable
# A group with a high residual is regrouped with each (minimum probability, collinearity tolerance)
# in turn. Stricter values separate closer lines, and fragment more lines.
REGROUPING_THRESHOLDS = ((0.5, 0.55), (0.7, 0.35))
_HORIZONTAL_PRIOR_WEIGHT = 30  # in cells: with few cells, the dominant angle defaults to 0


@dataclass(frozen=True)
class Candidates:
    """n boxes, and the mean centerline probability (n,) of each one's cells."""

    boxes: TextBoxes
    probabilities: FloatArray


def group_cells(cells: CellPredictions, config: PostprocessConfig) -> Candidates:
    """Group cells into line candidates, in the pixel coordinates of octave 0."""
    if not len(cells.rows):
        return Candidates(TextBoxes.empty(), np.empty(0))
    points, links = CenterlinePoints.from_cells(cells), find_adjacent_cells(cells)
    links = links.select(points.are_collinear(links))
    group_ids = label_connected_components(len(points), links)
    boxes, rms_residuals = _fit_centerlines(points, group_ids, config)
    for min_probability, tolerance in REGROUPING_THRESHOLDS:
        regroup_mask = (rms_residuals > config.max_rms_residual * boxes.heights)[group_ids]
        if not regroup_mask.any():
            break
        points, links = _prune_graph(points, links, regroup_mask, min_probability, tolerance)
        if not len(points):
            return Candidates(boxes[:0], np.empty(0))
        group_ids = label_connected_components(len(points), links)
        boxes, rms_residuals = _fit_centerlines(points, group_ids, config)

    cell_counts, heights = np.bincount(group_ids), boxes.heights
    probabilities = np.bincount(group_ids, points.probabilities) / cell_counts
    octaves = np.empty(len(cell_counts), np.intp)
    octaves[group_ids] = points.octaves
    keep_mask = probabilities > MIN_MEAN_PROBABILITY
    keep_mask &= cell_counts * CELL_SIZE**2 > 0.06 * heights**2
    keep_mask &= heights > MIN_HEIGHT_BY_OCTAVE.take(octaves, mode="clip")
    boxes = _snap_to_dominant_angle(boxes, points, config).pad((CELL_SIZE + 0.3 * heights) / 2, 0)
    boxes = boxes.scale(1 << octaves)
    return _merge_fragments(boxes[keep_mask], probabilities[keep_mask], octaves[keep_mask])


def _prune_graph(
    points: CenterlinePoints,
    links: IndexPairs,
    regroup_mask: BoolArray,
    min_probability: float,
    tolerance: float,
) -> tuple[CenterlinePoints, IndexPairs]:
    """Within `regroup_mask`, drop low-probability points and the links that fail `tolerance`."""
    keep_mask, (a, b) = ~regroup_mask | (points.probabilities > min_probability), links
    is_parallel = points.cos[a] * points.cos[b] + points.sin[a] * points.sin[b] > 0.3
    is_valid = keep_mask[a] & keep_mask[b] & is_parallel & points.are_collinear(links, tolerance)
    kept_links = np.array(links.select(~regroup_mask[a] | is_valid))
    return points.select(keep_mask), IndexPairs(*(np.cumsum(keep_mask) - 1)[kept_links])


def _fit_centerlines(
    points: CenterlinePoints, group_ids: IndexArray, config: PostprocessConfig
) -> tuple[TextBoxes, FloatArray]:
    """Fit a straight line or an arc to each group. Return the boxes and RMS residuals in pixels."""
    weights = points.probabilities
    mean_x, mean_y, heights, cos, sin = average_by_group(
        group_ids, weights, points.x, points.y, points.heights, points.cos, points.sin
    )
    x, y = points.x - mean_x[group_ids], points.y - mean_y[group_ids]
    # Second moments give a long group's angle precisely; a short group relies on its cells'
    # predicted angle. Both are vectors at twice the angle, so they can be added.
    moment_cos, moment_sin = average_by_group(group_ids, weights, x * x - y * y, 2 * x * y)
    prior_weight = 0.5 * heights**2
    doubled_angles = np.arctan2(moment_sin + prior_weight * sin, moment_cos + prior_weight * cos)
    angles = normalize_text_angle(doubled_angles / 2)
    cos, sin = np.cos(angles)[group_ids], np.sin(angles)[group_ids]
    along, across = x * cos + y * sin, y * cos - x * sin
    start, end = get_group_ranges(group_ids, len(angles), along, along)
    dx, dy = rotate_points((start + end) / 2, np.zeros(len(angles)), angles)
    boxes = TextBoxes.from_columns(mean_x + dx, mean_y + dy, end - start, heights, angles)
    rms_residuals = np.sqrt(average_by_group(group_ids, weights, across * across)[0])

    # For points uniform on an arc, the straight fit's RMS residual is 0.3 of the sagitta.
    may_be_curved = rms_residuals > 0.3 * config.min_relative_sagitta * heights
    may_be_curved &= boxes.lengths > heights
    if not may_be_curved.any():
        return boxes, rms_residuals
    point_mask = may_be_curved[group_ids]
    arc_ids = (np.cumsum(may_be_curved) - 1)[group_ids[point_mask]]
    arcs, arc_residuals = _fit_curved_centerlines(points.select(point_mask), arc_ids)
    arcs = arcs.replace(heights=heights[may_be_curved])
    is_better_fit = arc_residuals < 0.75 * rms_residuals[may_be_curved]
    is_better_fit &= arcs.relative_sagittas > config.min_relative_sagitta
    is_better_fit &= np.abs(arcs.curvatures) * arcs.heights < MAX_RELATIVE_CURVATURE
    curved_indices = np.flatnonzero(may_be_curved)[is_better_fit]
    rms_residuals[curved_indices] = arc_residuals[is_better_fit]
    return boxes.replace_rows(curved_indices, arcs[is_better_fit]), rms_residuals


def _fit_curved_centerlines(
    points: CenterlinePoints, group_ids: IndexArray
) -> tuple[TextBoxes, FloatArray]:
    circles = fit_arcs(group_ids, points.probabilities, points.x, points.y)
    along, across = circles[group_ids].image_to_local(points.x, points.y)
    start, end = get_group_ranges(group_ids, len(circles), along, along)
    arcs = circles.get_sub_boxes((start + end) / 2, circles.heights, end - start, circles.heights)
    return arcs, np.sqrt(average_by_group(group_ids, points.probabilities, across * across)[0])


def _snap_to_dominant_angle(
    boxes: TextBoxes, points: CenterlinePoints, config: PostprocessConfig
) -> TextBoxes:
    """Set short candidates within `config.max_angle_snap` of the dominant angle to that angle."""
    weights = points.probabilities**2
    sin_sum, cos_sum = points.sin @ weights, points.cos @ weights + _HORIZONTAL_PRIOR_WEIGHT
    dominant_angle = np.arctan2(sin_sum, cos_sum) / 2
    is_near = np.abs(np.sin(boxes.angles - dominant_angle)) < np.sin(config.max_angle_snap)
    is_short = (boxes.lengths < MIN_RELIABLE_ASPECT_RATIO * boxes.heights) & ~boxes.is_curved
    angles = np.where(is_near & is_short, normalize_text_angle(dominant_angle), boxes.angles)
    return boxes.replace(angles=angles)


def _merge_fragments(
    boxes: TextBoxes, probabilities: FloatArray, octaves: IndexArray
) -> Candidates:
    """Merge collinear boxes within each octave, so that a poor octave cannot degrade a good one."""
    a, b = pairs = find_collinear_pairs(boxes, MAX_MERGE_GAP)
    scale_ids = np.maximum(octaves, 1)  # the sparse full-scale pass only supplements half scale
    pairs = pairs.select((scale_ids[a] == scale_ids[b]) & ~boxes.is_curved[a] & ~boxes.is_curved[b])
    if not len(pairs.first):
        return Candidates(boxes, probabilities)
    group_ids = label_connected_components(len(boxes), pairs)
    merged_boxes = merge_boxes(boxes, group_ids)
    heights, merged_probabilities = average_by_group(
        group_ids, boxes.lengths * probabilities, boxes.heights, probabilities
    )
    # An arc is alone in its group, but merging may have rotated its angle by 180 degrees.
    signs = np.cos(boxes.angles - merged_boxes.angles[group_ids])
    curvatures = sum_by_group(group_ids, boxes.curvatures * signs)
    merged_boxes = merged_boxes.replace(heights=heights, curvatures=curvatures)
    return Candidates(merged_boxes, merged_probabilities)
