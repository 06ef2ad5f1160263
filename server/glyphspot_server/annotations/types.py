"""Format-independent annotation types, and validation of their coordinates."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import shapely

from glyphspot.arrays import BoolArray, FloatArray
from glyphspot.errors import GlyphspotError

IGNORE_MARKER = "###"  # ICDAR's transcription for a "don't care" region
_FLAGS_BY_TEXT = {
    **dict.fromkeys(("true", "1", "1.0"), True),
    **dict.fromkeys(("false", "0", "0.0", "none", ""), False),
}


class LabelError(GlyphspotError):
    """A directory's annotations cannot be loaded."""


class Label(NamedTuple):
    """`quad` is (4, 2) and encloses the text. `polygon` is an optional tighter (n, 2) outline."""

    quad: FloatArray
    ignored: bool
    text: str | None
    polygon: FloatArray | None = None


@dataclass(frozen=True)
class ImageAnnotation:
    """The n labels of one page: `quads` (n, 4, 2) in pixels, `ignored` (n,), and `texts`.

    `polygons` maps a label's index to its (point_count, 2) outline, if it has one. A page with a
    full transcription in `text` also has a `language`.
    """

    path: Path
    label_file: Path
    quads: FloatArray
    ignored: BoolArray
    texts: tuple[str | None, ...]
    polygons: Mapping[int, FloatArray] = field(default_factory=dict)
    page: int = 1
    language: str = ""
    text: str = ""

    @property
    def outlines(self) -> list[FloatArray]:
        """Each label's polygon, or its quad if it has none."""
        return [self.polygons.get(index, quad) for index, quad in enumerate(self.quads)]


def parse_quad(values: Any) -> FloatArray:
    quad = np.array(values, dtype=np.float64)
    if quad.size != 8 or not np.isfinite(quad).all():
        raise ValueError(f"a quad must be four points of two finite numbers, got {quad.tolist()}")
    check_pixel_coordinates(quad)
    return quad.reshape(4, 2)


def parse_polygon(values: Any) -> FloatArray:
    polygon = np.array(values, dtype=np.float64)
    if polygon.size < 6 or polygon.size % 2 or not np.isfinite(polygon).all():
        raise ValueError(
            f"a polygon must be three or more points of two finite numbers, got {polygon.tolist()}"
        )
    check_pixel_coordinates(polygon)
    return polygon.reshape(-1, 2)


def compute_enclosing_quad(polygon: FloatArray) -> FloatArray:
    """Return the (4, 2) minimum-area rectangle, clockwise from the corner nearest `polygon[0]`."""
    rectangle = shapely.orient_polygons(shapely.oriented_envelope(shapely.multipoints(polygon)))
    corners: FloatArray = np.resize(shapely.get_coordinates(rectangle), (4, 2))
    return np.roll(corners, -np.hypot(*(corners - polygon[0]).T).argmin(), axis=0)


def parse_page_number(fields: Mapping[str, Any]) -> int:
    if fields.get("page") is None:
        return 1
    page_number = float(parse_numbers(fields, "page"))
    if not page_number.is_integer() or page_number < 1:
        raise ValueError(f'"page" must be an integer of at least 1, got {fields["page"]!r}')
    return int(page_number)


def parse_numbers(fields: Mapping[str, Any], key: str) -> FloatArray:
    """Return a JSON number or nested list of numbers, which may be quoted, as an array."""
    with suppress(TypeError, ValueError):
        if np.isfinite(numbers := np.array(fields[key], dtype=np.float64)).all():
            return numbers
    raise ValueError(f'"{key}" must contain only finite numbers, got {fields[key]!r}')


def parse_flag(fields: Mapping[str, Any], key: str) -> bool:
    """Return a JSON boolean, which may be quoted or be 0 or 1. A missing one is false."""
    flag = _FLAGS_BY_TEXT.get(str(fields.get(key)).strip().lower())
    if flag is None:
        raise ValueError(f'"{key}" must be true, false, 1 or 0, got {fields[key]!r}')
    return flag


def parse_transcription(value: Any) -> str | None:
    """Return None for a missing or blank text. A spreadsheet writes the text 250 as a number."""
    return None if value is None else str(value).strip() or None


def check_pixel_coordinates(values: FloatArray) -> None:
    if 0 < np.abs(values).max() < 1.5 and (values % 1).any():
        raise ValueError("expected pixels, not fractions of the image size such as YOLO's")
