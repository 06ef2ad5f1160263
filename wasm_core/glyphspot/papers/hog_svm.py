"""The line classifier as published in FASTroke section III-C: an SVM directly on the HOG.

Lines vary in length, but an SVM needs a fixed-size input. So the columns of cells are pooled along
the line, with no learned layer between the HOG and the SVM.
"""

import numpy as np

from ..arrays import FloatArray
from ..model_io import StateDict, require_array
from .hog import BIN_COUNT, HOG_SCALE, ROW_COUNT, LineHogs

DESCRIPTOR_SIZE = 4 * ROW_COUNT * BIN_COUNT


def pool_hog_columns(hogs: LineHogs) -> FloatArray:
    """Return (n, DESCRIPTOR_SIZE) descriptors of four columns of cells per line.

    They are the left context column, the mean and RMS of the line's columns, and the right one.
    """
    if not len(hogs.column_counts):
        return np.empty((0, DESCRIPTOR_SIZE))
    columns = hogs.histograms.reshape(-1, ROW_COUNT * BIN_COUNT) / np.float32(HOG_SCALE)
    ends = np.cumsum(hogs.column_counts)
    first_indices, last_indices = ends - hogs.column_counts, ends - 1
    # Even-indexed sums cover a line's columns; odd ones cover the context between two lines.
    bounds = np.ravel((first_indices + 1, last_indices), "F")
    counts = hogs.column_counts[:, None] - 2
    means, mean_squares = (
        np.add.reduceat(values, bounds)[::2] / counts for values in (columns, columns**2)
    )
    return np.hstack((columns[first_indices], means, np.sqrt(mean_squares), columns[last_indices]))


class HogSvm:
    def __init__(self, state_dict: StateDict, prefix: str) -> None:
        weights = require_array(state_dict, f"{prefix}.weights", DESCRIPTOR_SIZE)
        self._weights = weights.astype(float)
        self._bias = float(require_array(state_dict, f"{prefix}.bias"))

    def __call__(self, hogs: LineHogs) -> FloatArray:
        """Return (n,) the log odds that each line is text."""
        log_odds: FloatArray = pool_hog_columns(hogs) @ self._weights + self._bias
        return log_odds
