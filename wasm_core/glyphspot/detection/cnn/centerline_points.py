"""The centerline points that cells predict, and the links between them."""

from dataclasses import dataclass

import numpy as np

from ...arrays import BoolArray, FloatArray, IndexArray, sigmoid
from ...geometry.segment_ops import IndexPairs
from .output_spec import (
    CELL_SIZE,
    CENTERLINE_LOGIT,
    COS_2_ANGLE,
    LOG_HEIGHT,
    OFFSET_X,
    OFFSET_Y,
    REFERENCE_HEIGHT,
    SIN_2_ANGLE,
)
from .proposals import CellPredictions

_NO_CELL = -1


@dataclass(frozen=True)
class CenterlinePoints:
    """n points in the pixel coordinates of their octaves, with each one's predicted line.

    `cos` and `sin` are of twice the line's angle, so that they are invariant to a 180° rotation.
    """

    x: FloatArray
    y: FloatArray
    heights: FloatArray
    cos: FloatArray
    sin: FloatArray
    probabilities: FloatArray
    octaves: IndexArray

    @staticmethod
    def from_cells(cells: CellPredictions) -> CenterlinePoints:
        outputs = cells.outputs
        heights = REFERENCE_HEIGHT * np.exp(outputs[LOG_HEIGHT].clip(-2, 2))
        x = (cells.columns + 0.5) * CELL_SIZE + outputs[OFFSET_X] * heights
        y = (cells.rows + 0.5) * CELL_SIZE + outputs[OFFSET_Y] * heights
        cos, sin = outputs[COS_2_ANGLE], outputs[SIN_2_ANGLE]
        probabilities = sigmoid(outputs[CENTERLINE_LOGIT])
        return CenterlinePoints(x, y, heights, cos, sin, probabilities, cells.octaves)

    def __len__(self) -> int:
        return len(self.x)

    def select(self, mask: BoolArray) -> CenterlinePoints:
        return CenterlinePoints(*(array[mask] for array in vars(self).values()))

    def are_collinear(self, pairs: IndexPairs, tolerance: float = 1.0) -> BoolArray:
        """Test whether each second point is on the first's line. Cells of adjacent lines fail."""
        a, b = pairs
        dx, dy, cos, sin = self.x[b] - self.x[a], self.y[b] - self.y[a], self.cos[a], self.sin[a]
        norm = np.sqrt(cos * cos + sin * sin) + 1e-6
        # This is (dy cos t - dx sin t) squared, written with the cosine and sine of 2 t.
        squared_distance = (
            dx * dx + dy * dy - ((dx * dx - dy * dy) * cos + 2 * dx * dy * sin) / norm
        ) / 2
        is_collinear: BoolArray = (
            squared_distance < (tolerance * (2.5 + 0.03 * self.heights[a])) ** 2
        )
        return is_collinear


def find_adjacent_cells(cells: CellPredictions) -> IndexPairs:
    """Find enough pairs of 8-adjacent cells in each octave to span every connected component."""
    width = int(cells.columns.max()) + 2
    keys = (cells.octaves * (int(cells.rows.max()) + 2) + cells.rows) * width + cells.columns
    index_grid = np.full(int(keys.max()) + width + 2, _NO_CELL)
    index_grid[keys] = np.arange(len(keys))
    right, below = index_grid[keys + 1], index_grid[keys + width]
    # A diagonal link is redundant where a 4-adjacent neighbor already connects the two cells.
    needs_diagonal = (right == _NO_CELL) & (below == _NO_CELL)
    below_right = np.where(needs_diagonal, index_grid[keys + width + 1], _NO_CELL)
    below_left = np.where(below == _NO_CELL, index_grid[keys + width - 1], _NO_CELL)
    neighbors = np.concatenate((right, below, below_right, below_left))
    link_indices = np.flatnonzero(neighbors != _NO_CELL)
    return IndexPairs(link_indices % len(keys), neighbors[link_indices])
