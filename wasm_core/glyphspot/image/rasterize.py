"""Rasterizing polygons to signed distance fields."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import FloatArray
from ..geometry.transforms import Rectangle


@dataclass(frozen=True)
class DistancePatch:
    """The signed distance field of one polygon, over the slice `window` of a region.

    `x` (columns,) and `y` (rows, 1) are pixel centers in image coordinates. `signed_distance`
    (rows, columns) is in pixels, and positive inside the polygon.
    """

    window: tuple[slice, slice]
    x: FloatArray
    y: FloatArray
    signed_distance: FloatArray


def rasterize_outlines(
    outlines: Sequence[FloatArray], region: Rectangle, padding: float = 0.0
) -> Iterator[tuple[int, DistancePatch]]:
    """Yield (index, patch) for each polygon within `padding` of `region`. Quads must be convex."""
    if not len(outlines):
        return
    origin, size, vertices = region[:2], region[2:], np.concatenate(outlines)
    offsets = np.cumsum([0, *map(len, outlines[:-1])])
    minima, maxima = np.minimum.reduceat(vertices, offsets), np.maximum.reduceat(vertices, offsets)
    starts = np.clip(np.floor(minima - padding) - origin, 0, size).astype(np.intp)
    ends = np.clip(np.ceil(maxima + padding) - origin, 0, size).astype(np.intp)
    for i in np.flatnonzero((starts < ends).all(axis=1)).tolist():
        (left, top), (right, bottom) = starts[i].tolist(), ends[i].tolist()
        x = np.arange(left, right, dtype=np.float32) + (region.x + 0.5)
        y = np.arange(top, bottom, dtype=np.float32)[:, None] + (region.y + 0.5)
        is_quad = len(outlines[i]) == 4
        compute_distance = _compute_quad_distance if is_quad else _compute_polygon_distance
        window = np.s_[top:bottom, left:right]
        yield i, DistancePatch(window, x, y, compute_distance(outlines[i], x, y))


def _compute_polygon_distance(vertices: FloatArray, x: FloatArray, y: FloatArray) -> FloatArray:
    squared_distance = np.full((len(y), len(x)), np.inf, np.float32)
    is_inside = np.zeros(squared_distance.shape, bool)
    edges = np.roll(vertices, -1, axis=0) - vertices
    for (vertex_x, vertex_y), (dx, dy) in zip(vertices.tolist(), edges.tolist(), strict=True):
        u, v = x - vertex_x, y - vertex_y
        t = np.clip((u * dx + v * dy) / (dx * dx + dy * dy or 1), 0, 1)
        np.minimum(squared_distance, (u - t * dx) ** 2 + (v - t * dy) ** 2, out=squared_distance)
        if dy:  # the even-odd rule, with a ray to the right
            is_inside ^= ((v >= 0) != (v >= dy)) & (u < v * (dx / dy))
    return np.where(is_inside, np.sqrt(squared_distance), -np.sqrt(squared_distance))


def _compute_quad_distance(quad: FloatArray, x: FloatArray, y: FloatArray) -> FloatArray:
    edges = np.roll(quad, -1, axis=0) - quad
    inward_normals = np.stack((-edges[:, 1], edges[:, 0]), axis=1)
    if np.sum(inward_normals * quad) > 0:  # the winding is counterclockwise
        inward_normals = -inward_normals
    distance: FloatArray = np.full((len(y), len(x)), np.inf, np.float32)
    for (vertex_x, vertex_y), (dx, dy) in zip(quad.tolist(), inward_normals.tolist(), strict=True):
        if length := (dx * dx + dy * dy) ** 0.5:
            edge_distance = (x - vertex_x) * (dx / length) + (y - vertex_y) * (dy / length)
            np.minimum(distance, edge_distance, out=distance)
    return distance
