"""Histograms of oriented gradients (HOG) of rectified line crops: FASTroke section III-C."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import BoolArray, FloatArray, IndexArray, UInt8Array
from ..geometry.shapes import TextBoxes
from ..kernels import native
from ..kernels.resampling import rectify_crops
from .pyramid import PADDING_BYTES

CELL_SIZE, BIN_COUNT, HOG_SCALE = 4, 8, 256  # GS_HOG_CELL, GS_HOG_BINS and GS_HOG_SCALE
ROW_COUNT = 6  # in cells: four for the line, and one of context above and below
_TEXT_ROW_COUNT = 4
WINDOW_WIDTH, WINDOW_STRIDE = 4, 2  # in cells. A line is resized to hold whole windows
# Gradient magnitude per bin. Higher avoids amplifying a blank crop, but attenuates faint text.
_NOISE_FLOOR = 4


class LineHogs(NamedTuple):
    """The normalized HOG cells of n lines, concatenated along the column axis.

    `histograms` is (total columns, ROW_COUNT, BIN_COUNT). `column_counts` (n,) is each line's width
    in cells, and `energies` (n,) its mean gradient magnitude.
    """

    histograms: NDArray[np.int16]
    column_counts: IndexArray
    energies: FloatArray

    def get_window_ranges(self) -> tuple[IndexArray, IndexArray]:
        """Return (n,) each: the index of a line's first sliding window, and its window count."""
        step_counts = self.column_counts // WINDOW_STRIDE
        window_counts = step_counts - (WINDOW_WIDTH // WINDOW_STRIDE - 1)
        return np.cumsum(step_counts) - step_counts, window_counts


def compute_hog(image: UInt8Array) -> NDArray[np.int16]:
    """Return (columns, rows, BIN_COUNT) for an RGBA image with sides divisible by CELL_SIZE."""
    height, width = image.shape[:2]
    scratch = np.empty((width + PADDING_BYTES) * height, np.uint8)
    histograms = np.empty((width // CELL_SIZE, height // CELL_SIZE, BIN_COUNT), np.int16)
    native.compute_hog(native.wrap_image(image), scratch.ctypes.data, histograms.ctypes.data)
    return histograms


def compute_line_hogs(
    octaves: list[UInt8Array], boxes: TextBoxes, is_inverted: BoolArray
) -> LineHogs:
    """Compute the HOG of each box padded by one cell, on the inverted image if `is_inverted`."""
    if not len(boxes):
        histograms = np.empty((0, ROW_COUNT, BIN_COUNT), np.int16)
        return LineHogs(histograms, np.empty(0, np.intp), np.empty(0))
    cell_sizes = boxes.heights / _TEXT_ROW_COUNT
    crop_boxes = boxes.replace(
        lengths=boxes.lengths + 2 * cell_sizes, heights=ROW_COUNT * cell_sizes
    )
    step_counts = np.rint(crop_boxes.lengths / cell_sizes / WINDOW_STRIDE).astype(np.intp)
    column_counts = np.maximum(step_counts * WINDOW_STRIDE, WINDOW_WIDTH)
    crops = rectify_crops(octaves, crop_boxes, ROW_COUNT * CELL_SIZE, column_counts * CELL_SIZE)
    histograms = compute_hog(crops)
    lines = np.empty((len(boxes), 2), np.int32)  # one gs_hog_line per row
    lines[:, 0], lines[:, 1] = column_counts * ROW_COUNT, is_inverted
    energies = np.empty(len(boxes), np.float32)
    native.normalize_hog(
        lines.ctypes.data, len(lines), _NOISE_FLOOR, histograms.ctypes.data, energies.ctypes.data
    )
    return LineHogs(histograms, column_counts, energies)
