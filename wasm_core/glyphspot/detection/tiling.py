"""Planning the overlapping tiles, and the scales, at which an image is processed."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import BoolArray
from ..core.options import Options
from ..errors import OptionError
from ..geometry.boxes import compute_half_extents
from ..geometry.shapes import TextBoxes
from ..geometry.transforms import Rectangle

# In pixels after scaling. The tile size bounds memory use, and a line whose height is below the
# overlap lies entirely within one row of tiles.
TILE_SIZE = 2048
TILE_OVERLAP = 192
LEVEL_SCALE_FACTOR = 8


@dataclass(frozen=True)
class TileLevel:
    """The tiles that cover `region` at one scale, and the range of line heights kept from them."""

    region: Rectangle
    scale: float
    tiles: list[Rectangle]
    min_line_height: float
    max_line_height: float

    def get_ownership_mask(self, tile: Rectangle, boxes: TextBoxes) -> BoolArray:
        """Return which boxes `tile` reports. It drops those entirely in a neighbor's half of an
        overlap, where the tile's edge may have truncated them."""
        is_owned = np.ones(len(boxes), bool)
        inset = 0.45 * TILE_OVERLAP / self.scale
        half_extents = compute_half_extents(boxes.replace(heights=0))
        for axis, center in enumerate((boxes.x, boxes.y)):
            start, end = tile[axis], tile[axis] + tile[axis + 2]
            if start > self.region[axis]:
                is_owned &= center + half_extents[axis] > start + inset
            if end < self.region[axis] + self.region[axis + 2]:
                is_owned &= center - half_extents[axis] < end - inset
        return is_owned


def plan_detection_levels(
    width: int, height: int, options: Options, get_working_scale: Callable[[int, int], float]
) -> list[TileLevel]:
    """Plan the levels for `options.rectangle`, at the detector's scale capped by `max_side`."""
    region = get_detection_region(width, height, options.rectangle)
    scale = get_working_scale(region.width, region.height)
    if options.max_side:
        scale = min(scale, options.max_side / max(region.width, region.height))
    return plan_levels(region, scale)


def get_detection_region(width: int, height: int, rectangle: Sequence[float] | None) -> Rectangle:
    """Round `rectangle` outwards to integer pixels, and clip it to the image."""
    x, y, region_width, region_height = rectangle or (0, 0, width, height)
    left, top = math.floor(max(0, x)), math.floor(max(0, y))
    right = math.ceil(min(width, x + region_width))
    bottom = math.ceil(min(height, y + region_height))
    if left >= right or top >= bottom:
        raise OptionError(f"The rectangle {rectangle} lies outside the {width}x{height} image.")
    return Rectangle(left, top, right - left, bottom - top)


def plan_levels(region: Rectangle, scale: float) -> list[TileLevel]:
    """Plan tiles at `scale`, then coarser levels for the text that tile seams would split."""
    levels: list[TileLevel] = []
    min_line_height = 0.0
    while True:
        tiles = _split_into_tiles(region, scale)
        is_last_level = len(tiles) == 1 or min(region.width, region.height) * scale <= TILE_OVERLAP
        max_line_height = math.inf if is_last_level else TILE_OVERLAP / scale
        levels.append(TileLevel(region, scale, tiles, min_line_height, max_line_height))
        if is_last_level:
            return levels
        # The height ranges overlap, since two levels measure one line differently.
        min_line_height = 0.6 * TILE_OVERLAP / scale
        scale /= LEVEL_SCALE_FACTOR


def _split_into_tiles(region: Rectangle, scale: float) -> list[Rectangle]:
    """A non-square region with no more pixels than a tile, like most screenshots, is one tile."""
    short_side, long_side = sorted(size * scale for size in region[2:])
    if short_side * long_side <= TILE_SIZE**2 and long_side <= 2 * TILE_SIZE:
        return [region]
    return [
        Rectangle(x, y, width, height)
        for y, height in _split_axis(region.y, region.height, scale)
        for x, width in _split_axis(region.x, region.width, scale)
    ]


def _split_axis(start: int, size: int, scale: float) -> list[tuple[int, int]]:
    """Return the (start, size) of the fewest equal, overlapping tiles along one axis."""
    overlap = TILE_OVERLAP / scale
    tile_count = math.ceil((size - overlap) / (TILE_SIZE / scale - overlap))
    if tile_count <= 1:
        return [(start, size)]
    tile_size = math.ceil((size + (tile_count - 1) * overlap) / tile_count)
    return [
        (start + i * (size - tile_size) // (tile_count - 1), tile_size) for i in range(tile_count)
    ]
