"""Pixel sources: region-by-region access to an image that may not fit in memory."""

import math
from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import NDArray

from ..arrays import UInt8Array
from ..geometry.transforms import Rectangle
from ..kernels.filters import is_opaque
from ..kernels.resampling import resize_into
from .pdf_page import PdfPage
from .transparency import choose_matte_color

_MAX_CHUNK_PIXELS = 4_000_000  # per call to `crop` while resizing


class PixelSource(ABC):
    """An image as it is displayed. Each platform supplies its size and `crop`.

    Resizing and alpha compositing are implemented here, so that all platforms give equal results.
    """

    page_number = page_count = 1  # a platform overrides these for a page of a longer file
    pdf_page: PdfPage | None = None  # set if the pixels are a rendered PDF page

    def __init__(self, width: int, height: int) -> None:
        self.width, self.height = width, height
        self.matte_color: NDArray[np.uint16] | None = None  # RGBA, once transparency was read
        self._cached_crop: tuple[Rectangle, UInt8Array] | None = None

    @abstractmethod
    def crop(self, rectangle: Rectangle) -> UInt8Array:
        """Return a region as (height, width, 4) straight-alpha RGBA, with contiguous rows."""

    def read(self, rectangle: Rectangle, scale: float = 1.0) -> UInt8Array:
        """Return an opaque region resized by `scale`. It may be a view: do not write to it."""
        if scale == 1:
            return self._crop_opaque(rectangle)
        x, y, width, height = rectangle
        output_height, output_width = (max(1, round(size * scale)) for size in (height, width))
        output = np.empty((output_height, output_width, 4), np.uint8)
        chunk_height = max(1, int(_MAX_CHUNK_PIXELS / width * scale))
        for start_row in range(0, output_height, chunk_height):
            chunk = output[start_row : start_row + chunk_height]
            top = max(0, math.floor(start_row / scale) - 1)
            bottom = min(height, math.ceil((start_row + len(chunk)) / scale) + 1)
            pixels = self._crop_opaque(Rectangle(x, y + top, width, bottom - top))
            resize_into(chunk, pixels, 1 / scale, start_row / scale - top)
        return output

    def _crop_opaque(self, rectangle: Rectangle) -> UInt8Array:
        """The last crop is cached, since recognition rereads the pixels that detection read."""
        if not (self._cached_crop and self._cached_crop[0].contains(rectangle)):
            self._cached_crop = None  # free the old crop before allocating the new one
            self._cached_crop = rectangle, self._flatten_alpha(self.crop(rectangle))
        (left, top, *_), pixels = self._cached_crop
        x, y, width, height = rectangle
        return pixels[y - top : y - top + height, x - left : x - left + width]

    def _flatten_alpha(self, pixels: UInt8Array) -> UInt8Array:
        if is_opaque(pixels):
            return pixels
        if self.matte_color is None:
            self.matte_color = self._choose_matte_color()
        alpha = pixels[..., 3:].astype(np.uint16)
        opaque_pixels: UInt8Array = (
            (pixels * alpha + self.matte_color * (255 - alpha) + 127) // 255
        ).astype(np.uint8)
        opaque_pixels[..., 3] = 255
        return opaque_pixels

    def _choose_matte_color(self) -> NDArray[np.uint16]:
        chunk_height = max(1, _MAX_CHUNK_PIXELS // self.width)
        return choose_matte_color(
            self.crop(Rectangle(0, y, self.width, min(chunk_height, self.height - y)))
            for y in range(0, self.height, chunk_height)
        )


class ArraySource(PixelSource):
    """A pixel source over a (height, width, 4) uint8 RGBA array."""

    def __init__(self, pixels: UInt8Array) -> None:
        super().__init__(pixels.shape[1], pixels.shape[0])
        self._pixels = np.ascontiguousarray(pixels)

    def crop(self, rectangle: Rectangle) -> UInt8Array:
        x, y, width, height = rectangle
        return self._pixels[y : y + height, x : x + width]
