"""Images that are rendered lazily, one chunk of rows at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from ..arrays import UInt8Array
from ..geometry.transforms import Rectangle

_CHUNK_PIXELS = 1_000_000


@dataclass(frozen=True)
class ChunkedImage:
    """An opaque image that may not fit in memory. Yields (rows, width, 4) RGBA from the top."""

    width: int
    height: int
    render_chunk: Callable[[Rectangle], UInt8Array]
    is_gray: bool = False

    @staticmethod
    def from_array(pixels: UInt8Array) -> ChunkedImage:
        """Wrap a (height, width, 4) RGBA or (height, width) grayscale array."""
        height, width = pixels.shape[:2]
        is_gray = pixels.ndim == 2

        def render_chunk(chunk: Rectangle) -> UInt8Array:
            rows = pixels[chunk.y : chunk.y + chunk.height]
            return gray_to_rgba(rows) if is_gray else rows

        return ChunkedImage(width, height, render_chunk, is_gray)

    def __iter__(self) -> Iterator[UInt8Array]:
        return map(self.render_chunk, split_into_row_chunks(self.width, self.height))


def gray_to_rgba(gray: UInt8Array) -> UInt8Array:
    return np.stack((gray, gray, gray, np.full_like(gray, 255)), axis=-1)


def split_into_row_chunks(width: int, height: int) -> list[Rectangle]:
    row_count = max(1, _CHUNK_PIXELS // width)
    return [Rectangle(0, y, width, min(row_count, height - y)) for y in range(0, height, row_count)]
