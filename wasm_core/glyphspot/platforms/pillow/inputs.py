"""Opens every accepted input: a path, bytes, a binary file object, a Pillow image or an array."""

from collections.abc import Buffer, Iterator
from contextlib import closing, contextmanager
from io import BytesIO, TextIOBase
from os import PathLike
from pathlib import Path
from typing import IO, Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from ...errors import OptionError, PictureError
from .errors import check_size, translate_decode_errors
from .files import ImageFile
from .page import Page, read_pixel_aspect_ratio

type ImageInput = str | PathLike[str] | Buffer | IO[bytes] | Image.Image | NDArray[Any]
type OpenedInput = ImageFile | DecodedImage


class DecodedImage:
    """A Pillow image or an array, with the interface of an `ImageFile` of one page.

    Its page is its current frame, since seeking would discard the caller's edits to the pixels.
    """

    page_count, is_pdf, content = 1, False, None

    def __init__(self, image: Image.Image | NDArray[Any]) -> None:
        self._image = image

    def load_page(self, page_number: int | None = None) -> Page:
        image = self._image
        current_page = image.tell() + 1 if isinstance(image, Image.Image) else 1
        if page_number not in (None, current_page):
            raise OptionError(
                f"page={page_number} requires a file, but this is an image of page {current_page}. "
                "For a Pillow image, seek to the frame."
            )
        if isinstance(image, np.ndarray):
            return Page(_convert_array_to_image(image))
        check_size(*image.size)
        with translate_decode_errors(image.size):
            aspect_ratio = read_pixel_aspect_ratio(image)
            return Page(ImageOps.exif_transpose(image), pixel_aspect_ratio=aspect_ratio)


@contextmanager
def open_file(image: ImageInput) -> Iterator[OpenedInput]:
    """Give access to the pages of `image`, or raise `PictureError`. A file object stays open."""
    if isinstance(image, Image.Image | np.ndarray):
        yield DecodedImage(image)
        return
    with _open_stream(image) as stream, closing(ImageFile(stream)) as file:
        yield file


def open_image(image: ImageInput, page: int | None = None) -> Page:
    """Decode one page to sRGB with its EXIF orientation applied, or raise `PictureError`."""
    with open_file(image) as file:
        return file.load_page(page)


def get_pdf_content(file: OpenedInput) -> bytes | None:
    return file.content if file.is_pdf else None


def get_input_name(image: ImageInput) -> str:
    """Return the file name of a path or of a file object, and otherwise "picture"."""
    path = image if isinstance(image, str | PathLike) else getattr(image, "name", None)
    is_path = isinstance(path, str | PathLike) and path != "<stdin>"
    return Path(path).name if path and is_path else "picture"


def _open_stream(image: str | PathLike[str] | Buffer | IO[bytes]) -> BinaryIO:
    """Return a seekable stream, which the caller closes."""
    if isinstance(image, Buffer):
        return BytesIO(image)
    if not isinstance(image, str | PathLike):
        return BytesIO(_read_file_object(image))
    try:
        stream = Path(image).open("rb")  # noqa: SIM115
    except OSError as error:
        raise PictureError(f"Cannot open {image}: {error.strerror}. Check the path.") from error
    if stream.seekable():
        return stream
    with stream:  # a pipe, such as /dev/stdin
        return BytesIO(_read_file_object(stream))


def _read_file_object(file: IO[bytes]) -> bytes:
    """Read from the start, as Pillow does, so that one file object serves several calls."""
    if isinstance(file, TextIOBase):
        raise PictureError('Expected a binary file object, not a text one. Open it with mode "rb".')
    if not hasattr(file, "read"):
        raise PictureError(
            "Expected a path, bytes, a binary file object, a Pillow image or a numpy array, "
            f"not {type(file).__name__}."
        )
    try:
        if hasattr(file, "seekable") and file.seekable():
            file.seek(0)
        return file.read()
    except (OSError, ValueError) as error:  # ValueError: the file is closed
        raise PictureError(f"Cannot read the file object: {error}") from error


def _convert_array_to_image(array: NDArray[Any]) -> Image.Image:
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    if array.ndim != 2 and array.shape[2:] not in ((3,), (4,)):
        raise PictureError(
            "Expected an array of shape (height, width), (height, width, 3) for RGB or "
            f"(height, width, 4) for RGBA, not {array.shape}."
        )
    if array.dtype != np.uint8:
        raise PictureError(
            f"Expected an array of uint8, not {array.dtype}, whose white level is unknown. "
            "Scale it to the range 0 to 255, then use astype(numpy.uint8)."
        )
    check_size(array.shape[1], array.shape[0])
    return Image.fromarray(array)
