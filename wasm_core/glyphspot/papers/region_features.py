"""The four region features of FASText section 3.3."""

from typing import NamedTuple

import numpy as np

from ..arrays import FloatArray
from ..kernels import native
from .keypoints import Keypoints
from .masks import AREA, BOTTOM, LEFT, LEVEL, RIGHT, TOP, Masks
from .pyramid import PADDING_BYTES


class ShapeMeasurements(NamedTuple):
    """(n,) each, in pixels of each region's pyramid level."""

    perimeter: FloatArray
    hull_area: FloatArray
    hole_area: FloatArray


class RegionFeatures(NamedTuple):
    """(n,) each. All are ratios, so they are invariant to scale and rotation."""

    compactness: FloatArray
    convex_hull_ratio: FloatArray
    holes_ratio: FloatArray
    stroke_area_ratio: FloatArray


def measure_shapes(masks: Masks) -> ShapeMeasurements:
    table = masks.table
    padded_areas = (table[:, RIGHT] - table[:, LEFT] + 2) * (table[:, BOTTOM] - table[:, TOP] + 2)
    scratch = np.empty(padded_areas.max(initial=0) + 2 * PADDING_BYTES, np.uint8)
    stack, shapes = np.empty(len(scratch), np.int32), np.empty((len(table), 3), np.float32)
    addresses = (array.ctypes.data for array in (masks.runs, scratch, stack, shapes))
    native.measure_shapes(table.ctypes.data, len(table), *addresses)
    return ShapeMeasurements(*shapes.T)


def compute_character_stroke_area(
    masks: Masks, keypoints: Keypoints, margin: int, circle_size: int = 12
) -> FloatArray:
    """Compute equation 4 (n,), from FASText keypoints detected with `margin` and `circle_size`."""
    keypoints = np.ascontiguousarray(keypoints)
    scratch, areas = np.empty_like(masks.pyramid.pixels), np.empty(len(masks), np.int32)
    native.compute_character_stroke_areas(
        *(masks.pyramid.c_struct, margin, circle_size),
        *(keypoints.ctypes.data, len(keypoints)),
        *(masks.table.ctypes.data, len(masks), masks.runs.ctypes.data),
        *(scratch.ctypes.data, areas.ctypes.data),
    )
    return areas.astype(np.float32)


def measure_regions(
    masks: Masks, keypoints: Keypoints, margin: int, circle_size: int = 12
) -> tuple[RegionFeatures, FloatArray]:
    """Return the features, and A(r) of equation 5: (n,) convex hull areas in image pixels."""
    areas, shapes = masks.table[:, AREA].astype(np.float32), measure_shapes(masks)
    stroke_areas = compute_character_stroke_area(masks, keypoints, margin, circle_size)
    features = RegionFeatures(
        compactness=np.sqrt(areas) / shapes.perimeter,
        convex_hull_ratio=areas / shapes.hull_area,
        holes_ratio=shapes.hole_area / areas,
        stroke_area_ratio=stroke_areas / areas,
    )
    area_scales = masks.pyramid.level_scales.prod(axis=1)[masks.table[:, LEVEL]]
    return features, shapes.hull_area * area_scales
