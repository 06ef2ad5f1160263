"""PDF objects as plain Python values, so that a page can be encoded without loading pypdf.

A `str` is a name, without its slash, and `bytes` is a string. A dictionary with the key `STREAM`
is a stream, and that entry is its encoded data.
"""

import zlib
from typing import Any, NamedTuple

STREAM = "stream"

PdfDictionary = dict[str, Any]
Matrix = tuple[float, float, float, float, float, float]


class PageImage(NamedTuple):
    """A page's image as horizontal `strips` of image XObjects from the top: usually just one.

    `orientation` is the EXIF value that displays the strips. `resolution` is in pixels per inch,
    or 0 if unknown.
    """

    strips: list[PdfDictionary]
    orientation: int = 1
    resolution: float = 0


def create_flate_stream(data: bytes) -> PdfDictionary:
    return {"Filter": "FlateDecode", STREAM: zlib.compress(data, 9)}


def create_image(
    size: tuple[int, int], color_space: object, bit_depth: int, data: bytes, **entries: object
) -> PdfDictionary:
    """An image XObject (ISO 32000-1, 8.9.5). `data` is Flate-encoded unless `Filter` is given."""
    return {
        "Subtype": "Image",
        "Width": size[0],
        "Height": size[1],
        "ColorSpace": color_space,
        "BitsPerComponent": bit_depth,
        "Filter": "FlateDecode",
        **entries,
        STREAM: data,
    }


def create_color_space(component_count: int, icc_profile: bytes = b"") -> object:
    """Like the decoders, this ignores an `icc_profile` for another number of components."""
    name, signature = {1: ("Gray", b"GRAY"), 3: ("RGB", b"RGB "), 4: ("CMYK", b"CMYK")}[
        component_count
    ]
    if icc_profile[16:20] != signature:
        return f"Device{name}"
    return ["ICCBased", {"N": component_count, **create_flate_stream(icc_profile)}]


def create_palette(colors: bytes, icc_profile: bytes = b"") -> object:
    """An indexed color space. `colors` has the three RGB bytes of each entry."""
    return ["Indexed", create_color_space(3, icc_profile), len(colors) // 3 - 1, colors]


def create_png_predictor(width: int, component_count: int, bit_depth: int) -> PdfDictionary:
    """The `DecodeParms` for scanlines that start with a PNG filter type."""
    return {
        "Predictor": 15,
        "Columns": width,
        "Colors": component_count,
        "BitsPerComponent": bit_depth,
    }


def format_numbers(*numbers: float, decimals: int = 6) -> str:
    """Operands for a content stream, which allows no exponents."""
    return " ".join(f"{number:z.{decimals}f}".rstrip("0").rstrip(".") for number in numbers)
