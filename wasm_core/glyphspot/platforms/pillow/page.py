"""A decoded page, as a pixel source for the pipeline."""

from typing import TYPE_CHECKING, cast

import numpy as np
from PIL import ExifTags, Image

from ...arrays import UInt8Array
from ...core.result import Result
from ...geometry.transforms import Rectangle
from ...image.source import PixelSource
from .color import convert_to_8_bit, convert_to_srgb
from .errors import check_size

if TYPE_CHECKING:
    from PIL.TiffImagePlugin import TiffImageFile

# Pillow copies the pixels four times. Chunks of rows stay in the CPU cache: five times as fast.
_CHUNK_PIXELS = 64_000
# Fax modes have up to 4 times the resolution along one axis. Other ratios are faulty metadata.
_MIN_STRETCH, _MAX_STRETCH = 1.02, 4.5


class Page(PixelSource):
    """One of a file's `page_count` pages. Only crops are converted to RGBA, which saves a copy."""

    def __init__(
        self,
        image: Image.Image,
        page_number: int = 1,
        page_count: int = 1,
        pixel_aspect_ratio: float = 1,
    ) -> None:
        """Takes ownership of `image`, whose EXIF orientation must already be applied.

        `pixel_aspect_ratio` is a pixel's width divided by its height.
        """
        srgb_image = convert_to_srgb(convert_to_8_bit(image), image.info.get("icc_profile"))
        self._image = _stretch_to_square_pixels(srgb_image, pixel_aspect_ratio)
        super().__init__(*self._image.size)
        self.page_number, self.page_count = page_number, page_count

    def crop(self, rectangle: Rectangle) -> UInt8Array:
        x, y, width, height = rectangle
        pixels, chunk_height = np.empty((height, width, 4), np.uint8), 1 + _CHUNK_PIXELS // width
        for top in range(0, height, chunk_height):
            bounds = (x, y + top, x + width, y + min(top + chunk_height, height))
            pixels[top : top + chunk_height] = np.asarray(self._image.crop(bounds).convert("RGBA"))
        return pixels

    def add_page_fields(self, result: Result) -> Result:
        """Return a copy of `result`, with `page` and `pages` if the file has several pages."""
        return cast("Result", {**result, **build_page_fields(self.page_number, self.page_count)})


def read_pixel_aspect_ratio(image: Image.Image) -> float:
    """A displayed pixel's width divided by its height. Call it before `image` is loaded.

    Only TIFF is stretched, since browsers ignore the resolution of the other formats.
    """
    if image.format != "TIFF":
        return 1
    tags = cast("TiffImageFile", image).tag_v2
    x, y = (tags.get(tag) for tag in (ExifTags.Base.XResolution, ExifTags.Base.YResolution))
    if not (x and y):
        return 1
    return float(x / y if tags.get(ExifTags.Base.Orientation, 1) > 4 else y / x)


def _stretch_to_square_pixels(image: Image.Image, pixel_aspect_ratio: float) -> Image.Image:
    x_scale, y_scale = max(pixel_aspect_ratio, 1), max(1 / pixel_aspect_ratio, 1)
    if not _MIN_STRETCH <= x_scale * y_scale <= _MAX_STRETCH:
        return image
    size = int(image.width * x_scale + 0.5), int(image.height * y_scale + 0.5)
    check_size(*size)
    if image.mode in ("1", "P"):  # which Pillow resizes without interpolation
        image = image.convert("L" if image.mode == "1" else "RGBA")
    return image.resize(size, Image.Resampling.BILINEAR)


def build_page_fields(page_number: int, page_count: int) -> dict[str, int]:
    """Return the result fields that identify a page, or {} for a single-page file."""
    return {"page": page_number, "pages": page_count} if page_count > 1 else {}
