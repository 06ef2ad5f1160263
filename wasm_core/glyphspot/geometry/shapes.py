"""The geometry of a line, word or region: a rotated box, optionally bent along a circular arc.

Local coordinates are in pixels: `along` is the arc length on the centerline from its midpoint, and
`across` is the distance from the centerline, positive downwards.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..arrays import BoolArray, FloatArray, IndexArray
from .segment_ops import expand_ranges, get_group_ranges
from .transforms import rotate_points

# Limits on the arc that one straight segment approximates: its angle in radians, and its sagitta in
# box heights. Lower values fit closer, with more vertices.
_MAX_SEGMENT_ANGLE, _MAX_SEGMENT_SAGITTA = 0.25, 0.03
_COLUMN_INDICES = {
    name: i for i, name in enumerate(("x", "y", "lengths", "heights", "angles", "curvatures"))
}
_UNIT_CORNERS = np.array([[-0.5, 0.5, 0.5, -0.5], [-0.5, -0.5, 0.5, 0.5]])


class _ColumnDescriptor:
    def __set_name__(self, owner: type, name: str) -> None:
        self._index = ..., _COLUMN_INDICES[name]

    def __get__(self, boxes: TextBoxes, owner: type) -> FloatArray:
        return boxes.table[self._index]


class TextBoxes:
    """n boxes, stored as one (n, 6) table so that selecting rows is one numpy call."""

    x, y = _ColumnDescriptor(), _ColumnDescriptor()  # the centerline's midpoint
    lengths, heights = _ColumnDescriptor(), _ColumnDescriptor()  # along and across the centerline
    angles = _ColumnDescriptor()  # of the tangent at the midpoint, in radians
    curvatures = _ColumnDescriptor()  # in radians per pixel, positive for an arch

    def __init__(self, table: FloatArray) -> None:
        self.table = table

    @staticmethod
    def from_columns(
        x: FloatArray,
        y: FloatArray,
        lengths: FloatArray | float = 0.0,
        heights: FloatArray | float = 0.0,
        angles: FloatArray | float = 0.0,
        curvatures: FloatArray | float = 0.0,
    ) -> TextBoxes:
        table = np.empty((*x.shape, len(_COLUMN_INDICES)))
        for i, column in enumerate((x, y, lengths, heights, angles, curvatures)):
            table[..., i] = column
        return TextBoxes(table)

    @staticmethod
    def empty() -> TextBoxes:
        return TextBoxes(np.empty((0, len(_COLUMN_INDICES))))

    @staticmethod
    def concatenate(batches: Sequence[TextBoxes]) -> TextBoxes:
        if not batches:
            return TextBoxes.empty()
        return TextBoxes(np.concatenate([batch.table for batch in batches]))

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, index: Any) -> TextBoxes:
        """Select rows with any numpy index. Method arguments broadcast against its shape."""
        return TextBoxes(self.table[index])

    @property
    def areas(self) -> FloatArray:
        return self.lengths * self.heights

    @property
    def is_curved(self) -> BoolArray:
        is_curved: BoolArray = self.curvatures != 0
        return is_curved

    @property
    def relative_sagittas(self) -> FloatArray:
        """The approximate distance from each arc's midpoint to its chord, in box heights."""
        sagittas = np.abs(self.curvatures) * self.lengths**2 / 8
        relative_sagittas: FloatArray = sagittas / np.maximum(self.heights, 1e-6)
        return relative_sagittas

    def replace(self, **columns: FloatArray | float) -> TextBoxes:
        """Return a copy with the named columns replaced."""
        table = self.table.copy()
        for name, column in columns.items():
            table[..., _COLUMN_INDICES[name]] = column
        return TextBoxes(table)

    def replace_rows(self, index: BoolArray | IndexArray, replacements: TextBoxes) -> TextBoxes:
        """Return a copy with the rows at `index` replaced."""
        table = self.table.copy()
        table[index] = replacements.table
        return TextBoxes(table)

    def to_image_coordinates(self, x: float, y: float, scale: float) -> TextBoxes:
        """Convert from the coordinates of a tile with origin (x, y), resized by `scale`."""
        factors, offsets = np.array([1 / scale] * 4 + [1, scale]), np.array([x, y, 0, 0, 0, 0])
        return TextBoxes(self.table * factors + offsets)

    def scale(self, factors: FloatArray | IndexArray) -> TextBoxes:
        """Scale each box about the image origin by its entry of `factors` (n,)."""
        return TextBoxes(self.table * factors[..., None] ** np.array([1.0, 1, 1, 1, 0, -1]))

    def rotate_180(self) -> TextBoxes:
        """Reverse the text direction, which swaps top and bottom. The covered area is unchanged."""
        angles = self.angles - np.copysign(np.pi, self.angles - 1e-9)
        return self.replace(angles=angles, curvatures=-self.curvatures)

    def pad_relative(self, along: float, across: float) -> TextBoxes:
        """Pad each end by `along`, and the top and bottom by `across`, in box heights."""
        return self.pad(along * self.heights, across * self.heights)

    def pad(self, along: FloatArray | float, across: FloatArray | float) -> TextBoxes:
        """Pad each end by `along`, and the top and bottom by `across`, in pixels."""
        return self.replace(lengths=self.lengths + 2 * along, heights=self.heights + 2 * across)

    def local_to_image(
        self, along: FloatArray, across: FloatArray
    ) -> tuple[FloatArray, FloatArray]:
        """Convert local coordinates to image (x, y)."""
        if self.curvatures.any():
            arc_angle = self.curvatures * along
            chord = along * np.sinc(arc_angle / (2 * np.pi))
            along, across = (
                chord * np.cos(arc_angle / 2) - across * np.sin(arc_angle),
                chord * np.sin(arc_angle / 2) + across * np.cos(arc_angle),
            )
        dx, dy = rotate_points(along, across, self.angles)
        return self.x + dx, self.y + dy

    def image_to_local(self, x: FloatArray, y: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Convert image coordinates to local (along, across)."""
        u, v = rotate_points(x - self.x, y - self.y, -self.angles)
        if not self.curvatures.any():
            return u, v
        # The point relative to the center of curvature, in radii.
        sin, cos = self.curvatures * u, 1 - self.curvatures * v
        along = np.divide(np.arctan2(sin, cos), self.curvatures, out=u.copy(), where=self.is_curved)
        return along, (2 * v - self.curvatures * (u * u + v * v)) / (1 + np.hypot(sin, cos))

    def get_sub_boxes(
        self, along: FloatArray, across: FloatArray, length: FloatArray, height: FloatArray
    ) -> TextBoxes:
        """Return concentric boxes whose midpoints are at these local coordinates."""
        radius_ratio = np.maximum(1 - self.curvatures * across, 0.1)
        angles, curvatures = self.angles + self.curvatures * along, self.curvatures / radius_ratio
        x, y = self.local_to_image(along, across)
        return TextBoxes.from_columns(x, y, length * radius_ratio, height, angles, curvatures)

    def enclose_points(self, group_ids: IndexArray, x: FloatArray, y: FloatArray) -> TextBoxes:
        """Return for each box i the smallest concentric box that contains the points of group i."""
        along, across = self[group_ids].image_to_local(x, y)
        start, end = get_group_ranges(group_ids, len(self), along, along)
        top, bottom = get_group_ranges(group_ids, len(self), across, across)
        return self.get_sub_boxes((start + end) / 2, (top + bottom) / 2, end - start, bottom - top)

    def sample_edge_points(self) -> tuple[IndexArray, FloatArray, FloatArray]:
        """Return the box index (m,) and the top and bottom vertex (m, 2) at every segment end."""
        counts = self._count_segments()
        box_indices, vertex_indices = expand_ranges(np.zeros_like(counts), counts + 1)
        boxes = self[box_indices]
        along = (vertex_indices / counts[box_indices] - 0.5) * boxes.lengths
        top, bottom = (
            np.array(boxes.local_to_image(along, side * boxes.heights)).T for side in (-0.5, 0.5)
        )
        return box_indices, top, bottom

    def to_outlines(self) -> list[FloatArray]:
        """Return each box's (k, 2) polygon: along the top edge, then back along the bottom."""
        box_indices, top, bottom = self.sample_edge_points()
        ranges = np.split(np.arange(len(box_indices)), np.cumsum(np.bincount(box_indices)))[:-1]
        return [np.concatenate((top[indices], bottom[indices[::-1]])) for indices in ranges]

    def split_into_segments(self) -> tuple[IndexArray, TextBoxes]:
        """Cover the boxes with straight segments, without gaps. Return (box indices, segments)."""
        if not self.curvatures.any():
            return np.arange(len(self)), self
        counts = self._count_segments()
        box_indices, segment_indices = expand_ranges(np.zeros_like(counts), counts)
        boxes = self[box_indices]
        length = boxes.lengths / counts[box_indices]
        along = (segment_indices + 0.5) * length - boxes.lengths / 2
        arcs = boxes.get_sub_boxes(along, np.zeros_like(along), length, boxes.heights)
        return box_indices, arcs.get_oriented_bounds()

    def get_oriented_bounds(self) -> TextBoxes:
        """Return each box's smallest straight bounding box at the same angle."""
        if not self.curvatures.any():
            return self
        arcs = self[self.is_curved]
        along = arcs.lengths * np.linspace(-0.5, 0.5, 33)[:, None]
        edge_points = [arcs.local_to_image(along, side * arcs.heights) for side in (-0.5, 0.5)]
        x, y = np.concatenate(edge_points, 1)
        group_ids = np.tile(np.arange(len(arcs)), len(x))
        bounds = arcs.replace(curvatures=0).enclose_points(group_ids, x.ravel(), y.ravel())
        return self.replace_rows(self.is_curved, bounds)

    def straighten(self, min_relative_sagitta: FloatArray | float) -> TextBoxes:
        """Replace the arcs flatter than `min_relative_sagitta` with their oriented bounds."""
        is_flat = self.is_curved & (self.relative_sagittas < min_relative_sagitta)
        if not is_flat.any():
            return self
        return self.replace_rows(is_flat, self[is_flat].get_oriented_bounds())

    def to_quads(self) -> FloatArray:
        """Return the (n, 4, 2) corners of the oriented bounds, clockwise from the top left."""
        x, y, length, height, angle, _ = self.get_oriented_bounds().table.T[:, :, None]
        dx, dy = rotate_points(length * _UNIT_CORNERS[0], height * _UNIT_CORNERS[1], angle)
        return np.stack((x + dx, y + dy), axis=-1)

    def _count_segments(self) -> IndexArray:
        counts_by_angle: FloatArray = np.abs(self.curvatures) * self.lengths / _MAX_SEGMENT_ANGLE
        counts_by_sagitta: FloatArray = np.sqrt(self.relative_sagittas / _MAX_SEGMENT_SAGITTA)
        required_counts: FloatArray = np.maximum(counts_by_angle, counts_by_sagitta)
        counts = np.ceil(np.minimum(required_counts, 64)).astype(np.intp)
        return np.where(self.is_curved, np.maximum(counts, 2), 1)
