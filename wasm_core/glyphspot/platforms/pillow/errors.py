"""Converts decoder failures to `PictureError`s that name the cause and the remedy."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from PIL import Image

from ...errors import GlyphspotError, PictureError
from .formats import EXTENSIONS

MAX_PIXELS = 200_000_000
OUT_OF_MEMORY_MESSAGE = "There is not enough memory for the image. Downscale it."

_SUPPORTED_FORMATS_HINT = "Use JPEG, PNG, WebP, AVIF, GIF, BMP, TIFF, HEIC or PDF."
_TOO_LARGE_MESSAGE = f"The image exceeds {MAX_PIXELS // 10**6} megapixels. Downscale or crop it."
_DAMAGED_MESSAGE = "The image is damaged or truncated. Copy or download it again."

# Upper bounds on a decoder's working memory: WebP's canvases, and thread stacks.
_DECODER_BYTES_PER_PIXEL = 12
_DECODER_OVERHEAD_BYTES = 64 * 2**20

# Pillow rejects twice this setting, which by default is just below MAX_PIXELS.
if Image.MAX_IMAGE_PIXELS is not None:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS // 2)


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise PictureError(_TOO_LARGE_MESSAGE)
    if width * height == 0:
        raise PictureError(f"The image is empty: its size is {width}x{height} pixels.")


@contextmanager
def translate_decode_errors(size: tuple[int, int]) -> Iterator[None]:
    """Convert any decoder exception to a `PictureError`. `size` is the image's (width, height)."""
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            yield
    except GlyphspotError:
        raise
    except Image.DecompressionBombError as error:
        raise PictureError(_TOO_LARGE_MESSAGE) from error
    except MemoryError as error:
        raise PictureError(OUT_OF_MEMORY_MESSAGE) from error
    except Exception as error:
        # Each decoder has its own exception types, and uses the same for corrupt data as for a
        # failed allocation. So report corruption only if there was enough memory to decode.
        message = _DAMAGED_MESSAGE if _has_memory_to_decode(*size) else OUT_OF_MEMORY_MESSAGE
        raise PictureError(message) from error


def _has_memory_to_decode(width: int, height: int) -> bool:
    try:
        np.empty(width * height * _DECODER_BYTES_PER_PIXEL + _DECODER_OVERHEAD_BYTES, np.uint8)
    except MemoryError:
        return False
    return True


def describe_unidentified_file(header: bytes) -> str:
    """Return the error message for a file that starts with `header` and that no decoder accepts."""
    import filetype

    if not header:
        return "The file is empty. Copy or download it again."
    extension = filetype.guess_extension(header)
    if extension is None:
        return f"The file is not an image. {_SUPPORTED_FORMATS_HINT}"
    if f".{extension}" in EXTENSIONS:
        return _DAMAGED_MESSAGE
    return f"The file type {extension.upper()} is not supported. {_SUPPORTED_FORMATS_HINT}"
