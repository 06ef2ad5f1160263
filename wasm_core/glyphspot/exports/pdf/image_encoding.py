"""Encodes pixels as a PDF image: without loss, or compactly for a redacted copy."""

import math
import zlib
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ...arrays import UInt8Array
from ...image import jpeg
from ...image.row_chunks import ChunkedImage
from ...kernels.filters import dilate
from .objects import (
    STREAM,
    PdfDictionary,
    create_color_space,
    create_image,
    create_palette,
    create_png_predictor,
)

_PNG_FILTER_SUB = 1
_MAX_GRAY_CHROMA = 8  # the largest difference between a gray pixel's channels
# Lossless is preferred up to this multiple of the lossy size, plus these bytes.
_MAX_LOSSLESS_SIZE_RATIO, _LOSSLESS_ALLOWANCE_BYTES = 1.25, 4096

# Black print on white paper needs only four gray levels, since all other tones are at edges.
_LINE_ART_STEP = 85
_EDGE_RADIUS, _MIN_EDGE_CONTRAST = 3, 64
_MAX_FLAT_ERROR = 8  # the most that quantization may change a pixel that is not at an edge
_MAX_SPECK_PIXELS = 40  # per chunk, that exceed it: fewer than one faint character has


def encode_lossless(image: ChunkedImage) -> PdfDictionary:
    """An image XObject with exactly the pixels of `image`."""
    palette = _find_palette(image)
    size = image.width, image.height
    is_gray = palette is not None and _is_gray(palette.view(np.uint8).reshape(-1, 4), 0)
    if palette is None or (is_gray and len(palette) > 16):
        component_count = 1 if is_gray else 3
        data = _compress(_filter_rows(rows[..., :component_count]) for rows in image)
        predictor = create_png_predictor(image.width, component_count, 8)
        return create_image(
            size, create_color_space(component_count), 8, data, DecodeParms=predictor
        )
    bit_depth = next(depth for depth in (1, 2, 4, 8) if len(palette) <= 2**depth)
    data = _compress(
        _pack_samples(np.searchsorted(palette, _view_as_colors(rows)), bit_depth) for rows in image
    )
    colors = palette.view(np.uint8).reshape(-1, 4)[:, :3].tobytes()
    return create_image(size, create_palette(colors), bit_depth, data)


def encode_compact(image: ChunkedImage) -> PdfDictionary:
    """An image XObject in four gray levels or as JPEG, unless lossless is nearly as small."""
    size = image.width, image.height
    is_gray = all(_is_gray(rows, _MAX_GRAY_CHROMA) for rows in image)
    if is_gray and all(_is_line_art(rows[..., 1]) for rows in image):
        data = _compress(_pack_samples(_quantize_line_art(rows[..., 1]), 2) for rows in image)
        lossy = create_image(size, create_color_space(1), 2, data)
    elif max(size) <= jpeg.MAX_SIDE:
        # Flate removes most of what JPEG spends on blank paper.
        data = zlib.compress(jpeg.encode_jpeg(replace(image, is_gray=is_gray)))
        color_space = create_color_space(1 if is_gray else 3)
        lossy = create_image(size, color_space, 8, data, Filter=["FlateDecode", "DCTDecode"])
    else:
        return encode_lossless(image)
    if _find_palette(image) is None:  # lossless would be slow, and many times as large
        return lossy
    lossless = encode_lossless(image)
    max_size = _MAX_LOSSLESS_SIZE_RATIO * len(data) + _LOSSLESS_ALLOWANCE_BYTES
    return lossless if len(lossless[STREAM]) <= max_size else lossy


def _find_palette(image: ChunkedImage) -> NDArray[np.uint32] | None:
    """The sorted RGBA colors of `image`, or None if it has more than 256."""
    palette = np.empty(0, np.uint32)
    for rows in image:
        colors = _view_as_colors(rows).ravel()
        run_colors = colors[np.append(True, colors[1:] != colors[:-1])]
        palette = np.unique(np.concatenate((palette, run_colors)))
        if len(palette) > 256:
            return None
    return palette


def _view_as_colors(rows: UInt8Array) -> NDArray[np.uint32]:
    return np.ascontiguousarray(rows).view(np.uint32)[..., 0]


def _is_gray(pixels: UInt8Array, max_chroma: int) -> bool:
    green = pixels[..., 1].astype(np.int16)
    return all(np.abs(pixels[..., channel] - green).max() <= max_chroma for channel in (0, 2))


def _quantize_line_art(gray: UInt8Array) -> NDArray[np.int16]:
    return (gray.astype(np.int16) + _LINE_ART_STEP // 2) // _LINE_ART_STEP


def _is_line_art(gray: UInt8Array) -> bool:
    """Whether quantization changes only edges, and so loses no shading, photo or faint text."""
    gray = np.ascontiguousarray(gray)
    contrast = dilate(gray, _EDGE_RADIUS) - ~dilate(~gray, _EDGE_RADIUS)
    errors = np.abs(_quantize_line_art(gray) * _LINE_ART_STEP - gray)
    is_lost = (errors > _MAX_FLAT_ERROR) & (contrast < _MIN_EDGE_CONTRAST)
    return int(np.count_nonzero(is_lost)) <= _MAX_SPECK_PIXELS


def _pack_samples(samples: NDArray[np.integer], bit_depth: int) -> UInt8Array:
    """Pack (height, width) samples of `bit_depth` bits, with each row padded to whole bytes."""
    samples_per_byte = 8 // bit_depth
    packed = np.zeros((len(samples), math.ceil(samples.shape[1] / samples_per_byte)), np.uint8)
    for index in range(samples_per_byte):
        column_samples = samples[:, index::samples_per_byte].astype(np.uint8)
        packed[:, : column_samples.shape[1]] |= column_samples << 8 - bit_depth * (index + 1)
    return packed


def _filter_rows(rows: UInt8Array) -> UInt8Array:
    deltas = np.diff(rows, axis=1, prepend=np.uint8(0))
    return np.insert(deltas.reshape(len(rows), -1), 0, _PNG_FILTER_SUB, axis=1)


def _compress(chunks: Iterable[UInt8Array]) -> bytes:
    compressor = zlib.compressobj()
    return b"".join(
        [*(compressor.compress(chunk.tobytes()) for chunk in chunks), compressor.flush()]
    )
