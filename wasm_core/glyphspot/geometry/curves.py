"""Fitting curved boxes to points, polygons and other boxes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..arrays import FloatArray, IndexArray
from .boxes import enclose_boxes, quads_to_boxes
from .segment_ops import average_by_group
from .shapes import TextBoxes
from .transforms import normalize_text_angle


def fit_arcs(group_ids: IndexArray, weights: FloatArray, x: FloatArray, y: FloatArray) -> TextBoxes:
    """Fit a circle to each group of points. Return it as a zero-size box nearest the centroid.

    This is Taubin's fit (1991), which degenerates to a straight line for collinear points.
    """
    mean_x, mean_y = average_by_group(group_ids, weights, x, y)
    x, y = x - mean_x[group_ids], y - mean_y[group_ids]
    rms_radius = np.sqrt(average_by_group(group_ids, weights, x * x + y * y)[0]) + 1e-9
    terms = ((x * x + y * y) / rms_radius[group_ids] - rms_radius[group_ids]) / 2, x, y
    products = (a * b for a in terms for b in terms)
    moments = np.transpose(average_by_group(group_ids, weights, *products)).reshape(-1, 3, 3)
    # The circle is the zero set of this linear combination of the terms.
    quadratic_coefficient, normal_x, normal_y = np.linalg.eigh(moments).eigenvectors[..., 0].T
    normal_angle = np.arctan2(normal_y, normal_x)
    distance = quadratic_coefficient * rms_radius / (1 + np.hypot(normal_x, normal_y))
    angles = normalize_text_angle(normal_angle - np.pi / 2)
    x, y = mean_x + distance * np.cos(normal_angle), mean_y + distance * np.sin(normal_angle)
    curvatures = -quadratic_coefficient / rms_radius * np.sin(normal_angle - angles)
    return TextBoxes.from_columns(x, y, angles=angles, curvatures=curvatures)


def enclose_curved_boxes(
    references: TextBoxes, group_ids: IndexArray, boxes: TextBoxes
) -> TextBoxes:
    """Return for each group i the smallest box concentric with `references[i]` that contains it."""
    if not references.curvatures.any() and not boxes.curvatures.any():
        return enclose_boxes(boxes, group_ids, references.angles)
    box_indices, top, bottom = boxes.sample_edge_points()
    x, y = np.concatenate((top, bottom)).T
    return references.enclose_points(np.tile(group_ids[box_indices], 2), x, y)


def outlines_to_boxes(outlines: Sequence[Any]) -> TextBoxes:
    """Fit boxes to quads, and to longer polygons whose top and bottom vertices are paired."""
    quads = [
        outline
        if len(outline) == 4
        else [outline[i] for i in (0, len(outline) // 2 - 1, len(outline) // 2, -1)]
        for outline in outlines
    ]
    boxes = quads_to_boxes(np.array(quads, np.float64).reshape(-1, 4, 2))
    is_curved = np.array([len(outline) > 4 for outline in outlines], bool)
    if not is_curved.any():
        return boxes
    edge_pairs = [
        np.split(np.asarray(outlines[i], np.float64), 2) for i in np.flatnonzero(is_curved).tolist()
    ]
    top = np.concatenate([top for top, _ in edge_pairs])
    bottom = np.concatenate([bottom[::-1] for _, bottom in edge_pairs])
    group_ids = np.repeat(np.arange(len(edge_pairs)), [len(top) for top, _ in edge_pairs])
    midpoints, weights = ((top + bottom) / 2).T, np.ones(len(group_ids))
    arcs = fit_arcs(group_ids, weights, *midpoints).enclose_points(group_ids, *midpoints)
    _, top_offsets = arcs[group_ids].image_to_local(*top.T)
    _, bottom_offsets = arcs[group_ids].image_to_local(*bottom.T)
    (heights,) = average_by_group(group_ids, weights, np.abs(bottom_offsets - top_offsets))
    return boxes.replace_rows(is_curved, arcs.replace(heights=heights))
