"""The mask of the image blocks that a sparse convolution computes."""

import numpy as np

from ...arrays import BoolArray
from ...kernels.network import BLOCK_SIZE

# Up to this pixel count, filled rectangles cost little more, and give faint text more context.
RECTANGLE_FILL_MAX_AREA = 1_000_000


def build_compute_mask(cell_mask: BoolArray, cell_size: int, height: int, width: int) -> BoolArray:
    """Mark the blocks that contain a set cell of `cell_size` pixels, dilated by one block."""
    rows, columns = np.divmod(np.flatnonzero(cell_mask), cell_mask.shape[1])
    block_mask = np.zeros((-(-height // BLOCK_SIZE), -(-width // BLOCK_SIZE)), bool)
    rows, columns = rows * cell_size // BLOCK_SIZE, columns * cell_size // BLOCK_SIZE
    block_mask[rows.clip(max=len(block_mask) - 1), columns.clip(max=block_mask.shape[1] - 1)] = True
    for view in (block_mask, block_mask.T):
        view[1:] |= view[:-1]
        view[:-1] |= view[1:]
    if height * width <= RECTANGLE_FILL_MAX_AREA:
        _fill_rectangles(block_mask)
    return block_mask


def _fill_rectangles(block_mask: BoolArray) -> None:
    """Fill, in place, the leaves of a recursive XY-cut along empty rows and columns."""
    for top, bottom in _find_row_runs(block_mask):
        column_runs = _find_row_runs(block_mask[top:bottom].T)
        for left, right in column_runs:
            if len(column_runs) > 1:
                _fill_rectangles(block_mask[top:bottom, left:right])
            else:
                block_mask[top:bottom, left:right] = True


def _find_row_runs(block_mask: BoolArray) -> list[list[int]]:
    """Find the [start, end) of each run of non-empty rows."""
    boundaries = np.flatnonzero(np.diff(block_mask.any(axis=1), prepend=False, append=False))
    return boundaries.reshape(-1, 2).tolist()
