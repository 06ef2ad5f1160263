"""The geometry and color of regions (FASTroke's components): the input of line clustering."""

from dataclasses import dataclass

import numpy as np

from ..arrays import BoolArray, FloatArray, IndexArray
from ..geometry.boxes import find_nearby_pairs
from ..geometry.segment_ops import IndexPairs
from ..geometry.shapes import TextBoxes
from ..image.color import srgb_to_lab
from ..kernels import native
from .masks import BRIGHT, Masks

SEPARATION_OFFSET = float(1 << 20)  # in pixels: exceeds any coordinate in a tile


@dataclass(frozen=True)
class Regions:
    """n regions in image pixels. The last axis of every array indexes the region.

    `centroids` is (2, n). `extreme_points` (2, 8, n) holds x and y of the farthest point in each of
    8 directions, clockwise from the right. `colors` (3, n) is the mean L*a*b* color, and
    `is_bright` (n,) the polarity.
    """

    centroids: FloatArray
    extreme_points: FloatArray
    colors: FloatArray
    is_bright: BoolArray

    def __len__(self) -> int:
        return len(self.is_bright)

    def select(self, indices: IndexArray) -> Regions:
        return Regions(*(array.take(indices, axis=-1) for array in vars(self).values()))

    def concatenate(self, other: Regions) -> Regions:
        array_pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return Regions(*(np.concatenate(arrays, axis=-1) for arrays in array_pairs))

    def get_bounds(self) -> tuple[FloatArray, FloatArray, FloatArray, FloatArray]:
        """Return left, top, right and bottom, (n,) each."""
        x, y = self.extreme_points
        return x[4], y[6], x[0], y[2]

    def to_boxes(self) -> TextBoxes:
        left, top, right, bottom = self.get_bounds()
        x, y = (left + right) / 2, (top + bottom) / 2
        return TextBoxes.from_columns(x, y, right - left, bottom - top)


def find_same_polarity_pairs(
    regions: Regions, boxes: TextBoxes, padding: FloatArray | float = 0.0
) -> IndexPairs:
    """Run `find_nearby_pairs` on one box per region. Offsetting one polarity halves its work."""
    offset_boxes = boxes.replace(y=boxes.y + regions.is_bright * SEPARATION_OFFSET)
    return find_nearby_pairs(offset_boxes, padding)


def describe_regions(masks: Masks) -> Regions:
    """Compute each mask's centroid, extreme points, mean color and polarity."""
    pyramid, count = masks.pyramid, len(masks)
    appearances = np.empty((count, 21), np.float32)  # one gs_appearance per row
    native.describe_regions(
        *(native.wrap_image(pyramid.image), pyramid.c_struct),
        *(masks.table.ctypes.data, count, masks.runs.ctypes.data),
        appearances.ctypes.data,
    )
    columns = appearances.T.copy()
    extreme_points = columns[2:18].reshape(8, 2, count).transpose(1, 0, 2)
    is_bright = masks.table[:, BRIGHT] == 1
    return Regions(columns[:2], extreme_points, srgb_to_lab(columns[18:]), is_bright)
