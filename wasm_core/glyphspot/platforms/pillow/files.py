"""An image file, and access to its pages or frames."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, BinaryIO, cast

from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from ...errors import OptionError, PictureError
from .errors import check_size, describe_unidentified_file, translate_decode_errors
from .formats import parse_webp_size, select_decoders
from .page import Page, read_pixel_aspect_ratio

if TYPE_CHECKING:
    from PIL.TiffImagePlugin import TiffImageFile

    from .pdf import PdfFile

_HEADER_BYTES = 8192  # as many as `filetype` inspects
_PDF_SIGNATURE = b"%PDF-"
_PDF_HEADER_BYTES = 1024  # viewers accept a PDF signature anywhere in this prefix
_THUMBNAIL_OR_MASK_BITS = 0b101  # of TIFF's NewSubfileType


class ImageFile:
    """Decodes pages on demand. Sequential access is fastest: a frame may depend on earlier ones."""

    def __init__(self, stream: BinaryIO) -> None:
        """`stream` must be seekable, and stay open for as long as pages are loaded."""
        self._stream = stream
        self._pdf: PdfFile | None = None
        header = stream.read(_HEADER_BYTES)
        with translate_decode_errors(parse_webp_size(header)):  # only WebP allocates on opening
            if (image := _open_raster_image(stream, header)) is None:
                self._pdf = _open_pdf(stream)
                self.page_count = self._pdf.page_count
                return
            check_size(*image.size)
            self._image, self._frame_indices = image, _list_page_frames(image)
        self.page_count = len(self._frame_indices)

    @cached_property
    def content(self) -> bytes:
        """The whole file, as stored."""
        position = self._stream.tell()
        self._stream.seek(0)
        content = self._stream.read()
        self._stream.seek(position)
        return content

    @property
    def is_pdf(self) -> bool:
        return self._pdf is not None

    def load_page(self, page_number: int | None = None) -> Page:
        """`page_number` starts at 1, which is also the default."""
        page_number = page_number or 1
        if page_number > self.page_count:
            raise OptionError(
                f"page must be at most {self.page_count} for this file, not {page_number}."
            )
        return self._pdf.render_page(page_number) if self._pdf else self._decode_frame(page_number)

    def close(self) -> None:
        if self._pdf:
            self._pdf.close()

    def _decode_frame(self, page_number: int) -> Page:
        image = self._image
        with translate_decode_errors(image.size):
            image.seek(self._frame_indices[page_number - 1])
        check_size(*image.size)
        with translate_decode_errors(image.size):
            aspect_ratio = read_pixel_aspect_ratio(image)
            image.load()
            # With the tags parsed and their raw bytes removed, exif_transpose does not serialize
            # them again, which fails on some cameras' nonstandard values.
            image.getexif()
            image.info.pop("exif", None)
            if self.page_count > 1:  # a later frame may depend on this one's pixels
                image = ImageOps.exif_transpose(image)
            else:
                ImageOps.exif_transpose(image, in_place=True)
            return Page(image, page_number, self.page_count, aspect_ratio)


def _open_raster_image(stream: BinaryIO, header: bytes) -> Image.Image | None:
    """Return None for a PDF."""
    if header.startswith(_PDF_SIGNATURE):
        return None
    try:
        return Image.open(stream, formats=select_decoders(header))
    except UnidentifiedImageError as error:
        if _PDF_SIGNATURE in header[:_PDF_HEADER_BYTES]:
            return None
        raise PictureError(describe_unidentified_file(header)) from error


def _open_pdf(stream: BinaryIO) -> PdfFile:
    from .pdf import PdfFile  # importing PDFium takes as long as one detection

    return PdfFile(stream)


def _list_page_frames(image: Image.Image) -> Sequence[int]:
    """Return the indices of the Pillow frames that count as pages, the primary frame first."""
    primary_index = image.tell()  # a HEIF opens at its primary image
    if image.format == "MPO":  # a JPEG with a camera's previews, depth maps or gain maps
        return [primary_index]
    if image.format == "TIFF":
        return _list_tiff_pages(cast("TiffImageFile", image)) or [primary_index]
    frame_count = getattr(image, "n_frames", 1)
    return [primary_index, *(index for index in range(frame_count) if index != primary_index)]


def _list_tiff_pages(image: TiffImageFile) -> list[int]:
    frame_indices = []
    for index in range(image.n_frames):
        with suppress(Exception):  # a damaged page raises its error when it is loaded
            image.seek(index)
        if not image.tag_v2.get(ExifTags.Base.NewSubfileType, 0) & _THUMBNAIL_OR_MASK_BITS:
            frame_indices.append(index)
    image.seek(0)
    return frame_indices
