"""The recognizer's input: rectified grayscale line crops, concatenated horizontally."""

import numpy as np

from ..arrays import IndexArray, UInt8Array
from ..geometry.shapes import TextBoxes
from ..kernels.filters import standardize_crops

# In crop pixels.
CROP_HEIGHT = 32
COLUMN_STRIDE = 4  # per output position of the network
FRAME_WIDTH = 2  # per CTC frame
# In line heights. Larger margins recover letters that a box clips, but include more of other text.
END_MARGIN, SIDE_MARGIN = 0.25, 0.1
# The network's largest stride, so that a crop's output does not depend on its offset in a batch.
_WIDTH_MULTIPLE = 8


def add_crop_margins(lines: TextBoxes) -> TextBoxes:
    return lines.pad_relative(END_MARGIN, SIDE_MARGIN)


def compute_crop_widths(crop_boxes: TextBoxes, width_scale: float) -> IndexArray:
    """(n,) widths in pixels at `CROP_HEIGHT`. A `width_scale` of 1 preserves the aspect ratio."""
    aspect_ratios = crop_boxes.lengths / np.maximum(crop_boxes.heights, 1)
    multiples = aspect_ratios * (width_scale * CROP_HEIGHT / _WIDTH_MULTIPLE)
    crop_widths: IndexArray = np.maximum(np.rint(multiples), 2).astype(np.intp) * _WIDTH_MULTIPLE
    return crop_widths


def build_network_input(crops: UInt8Array, crop_widths: IndexArray) -> UInt8Array:
    """Standardize each crop and apply 2 x 2 space-to-depth: (CROP_HEIGHT / 2, width / 2, 4)."""
    pixel_pairs = standardize_crops(crops, crop_widths).view(np.uint16)
    return np.stack((pixel_pairs[::2], pixel_pairs[1::2]), axis=-1).view(np.uint8)
