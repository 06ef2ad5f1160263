"""Building a coarse level's image from a finer level's tiles, so that no pixel is read twice."""

import math

import numpy as np

from ..arrays import UInt8Array
from ..geometry.transforms import Rectangle
from ..kernels.resampling import resize_into
from .tiling import TileLevel


class DownsampledLevel:
    """`pixels` is the single tile of `coarse_level`, once every tile of `fine_level` is added."""

    def __init__(self, fine_level: TileLevel, coarse_level: TileLevel) -> None:
        self._region = coarse_level.region
        self._fine_scale, self._coarse_scale = fine_level.scale, coarse_level.scale
        width, height = (max(1, round(size * self._coarse_scale)) for size in self._region[2:])
        self.pixels: UInt8Array = np.empty((height, width, 4), np.uint8)

    def add_tile(self, tile: Rectangle, tile_pixels: UInt8Array) -> None:
        (columns, left), (rows, top) = (self._get_output_span(tile, axis) for axis in (0, 1))
        step = self._fine_scale / self._coarse_scale
        resize_into(self.pixels[rows, columns], tile_pixels, step, top, left)

    def _get_output_span(self, tile: Rectangle, axis: int) -> tuple[slice, float]:
        """Return the output pixels fully inside `tile`, and the first one's offset in the tile."""
        start = tile[axis] - self._region[axis]
        end = start + tile[axis + 2]
        output_start = math.ceil(start * self._coarse_scale)
        output_end = None if end == self._region[axis + 2] else math.floor(end * self._coarse_scale)
        offset = (output_start / self._coarse_scale - start) * self._fine_scale
        return slice(output_start, output_end), offset
