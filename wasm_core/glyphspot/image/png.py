"""A streaming PNG encoder, for the browser.

A canvas would need the whole image at once, which iOS rejects above 16.7 megapixels.
"""

import struct
import zlib
from collections.abc import Iterator

import numpy as np

from .row_chunks import ChunkedImage

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_COLOR_TYPE_GRAY, _COLOR_TYPE_RGB = 0, 2
_FILTER_SUB = 1  # stores each pixel's difference from its left neighbor


def encode_png(image: ChunkedImage) -> Iterator[bytes]:
    """Yield the bytes of a PNG file that has no metadata."""
    color_type = _COLOR_TYPE_GRAY if image.is_gray else _COLOR_TYPE_RGB
    header = struct.pack(">IIBB3x", image.width, image.height, 8, color_type)
    yield _SIGNATURE + _encode_chunk(b"IHDR", header)
    yield from (_encode_chunk(b"IDAT", payload) for payload in _compress_rows(image))
    yield _encode_chunk(b"IEND", b"")


def _compress_rows(image: ChunkedImage) -> Iterator[bytes]:
    """Yield the zlib stream of Sub-filtered scanlines."""
    compressor, channel_count = zlib.compressobj(level=1), 1 if image.is_gray else 3
    for rows in image:
        deltas = np.diff(rows, axis=1, prepend=np.uint8(0))[..., :channel_count]
        scanlines = np.insert(deltas.reshape(len(rows), -1), 0, _FILTER_SUB, axis=1)
        yield compressor.compress(scanlines.tobytes())
    yield compressor.flush()


def _encode_chunk(chunk_type: bytes, payload: bytes) -> bytes:
    checksum = struct.pack(">I", zlib.crc32(chunk_type + payload))
    return struct.pack(">I", len(payload)) + chunk_type + payload + checksum
