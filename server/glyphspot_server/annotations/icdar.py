"""Parses ICDAR-style rows: the coordinates of a box or polygon, then an optional transcription.

No delimiter marks the end of the coordinates, and a text such as "1,250" also starts with numbers.
"""

import re
from collections.abc import Sequence

import numpy as np
import shapely

from glyphspot.arrays import FloatArray

from .row_parser import NumericColumn, parse_leading_numbers
from .types import (
    IGNORE_MARKER,
    Label,
    check_pixel_coordinates,
    compute_enclosing_quad,
    parse_polygon,
    parse_quad,
)

_CTW_TEXT_PREFIX = re.compile("^####(?=.)")
_TRAILING_EMPTY_COLUMN = re.compile("^(.*)[,;]$")
_MLT_SCRIPT_COLUMN = re.compile(
    r"^(?:Arabic|Bangla|Chinese|Hindi|Japanese|Korean|Latin|Mixed|None|Symbols)\s*[,;\t]\s*(.*)"
)
_AMBIGUOUS_THOUSANDS = re.compile(r"[1-9]\d?,\d{3}")
_ZERO_PADDED_NUMBER = re.compile(r"0\d")

# The distance from a polygon's last point to its first, as a multiple of the smallest such
# distance. Higher values parse more irregular polygons in full, and more numeric texts as points.
_CLOSING_TOLERANCE = 3
# Four points are a complete box below the first skew, and cannot be one above the second.
_MAX_BOX_SKEW, _MIN_NON_BOX_SKEW = 0.02, 0.3
# How many leading numbers an unquoted transcription may have.
_MAX_NUMBERS_IN_TEXT = 5


def parse_row(row: str) -> Label:
    """Parse two corners (ICDAR 2013), four (ICDAR 2015), or any number of points (curved text)."""
    columns = parse_leading_numbers(row)
    points, coordinate_count = _extract_points(columns)
    for token, _ in columns[:coordinate_count]:
        if _AMBIGUOUS_THOUSANDS.fullmatch(token):
            raise ValueError(
                f"{token} may have a decimal comma or thousands separator: use a point or none"
            )
    text = columns[coordinate_count - 1].remainder
    if len(points) == 4:
        return _build_label(parse_quad(points), text)
    polygon = parse_polygon(points)
    label = _build_label(compute_enclosing_quad(polygon), _CTW_TEXT_PREFIX.sub("", text))
    return label._replace(polygon=polygon)


def strip_extra_columns(labels: Sequence[Label]) -> Sequence[Label]:
    """Remove a trailing empty column or a leading script column, if every text in a file has it."""
    for pattern, min_row_count in ((_TRAILING_EMPTY_COLUMN, 2), (_MLT_SCRIPT_COLUMN, 1)):
        matches = [pattern.fullmatch(label.text) for label in labels if label.text]
        if len(matches) >= min_row_count and all(matches):
            texts = [_strip_quotes(pattern.sub(r"\1", label.text or "")) for label in labels]
            labels = [
                label._replace(text=text or None) for label, text in zip(labels, texts, strict=True)
            ]
    return labels


def _build_label(quad: FloatArray, text: str) -> Label:
    ignored = IGNORE_MARKER in (_strip_quotes(field.strip()) for field in re.split("[,;\t]", text))
    return Label(quad, ignored, None if ignored else _strip_quotes(text) or None)


def _strip_quotes(text: str) -> str:
    return re.sub(r'^"(.*)"$', r"\1", text)


def _extract_points(columns: Sequence[NumericColumn]) -> tuple[FloatArray, int]:
    """Return the (n, 2) points of a row's shape, and the number of columns that they consume."""
    values = np.array([column.value for column in columns])
    # Five to seven unquoted numbers mean a quad with a missing value, or another format.
    if len(values) != 4 and len(values) < 8:
        raise ValueError('expected x1,y1,x2,y2,x3,y3,x4,y4,text or left,top,right,bottom,"text"')
    check_pixel_coordinates(values[1:9])  # YOLO's rows start with a class
    if len(values) == 4:
        left, top, right, bottom = values
        if right < left or bottom < top:
            raise ValueError("expected left,top,right,bottom, not a width and a height")
        return np.array([[left, top], [right, top], [right, bottom], [left, bottom]]), 4
    if len(values) == 32:  # CTW1500's first release: the bounds, then 14 offsets from their corner
        offsets = values[4:].reshape(-1, 2)
        if np.abs(offsets.max(axis=0) - (values[2:4] - values[:2])).max() <= 2:
            return offsets + values[:2], 32
    if (
        len(values) == 9
        and _measure_skew(values[1:]) < _MAX_BOX_SKEW
        and _measure_skew(values[:8]) > _MIN_NON_BOX_SKEW
    ):
        raise ValueError("expected x1 first, not an index or a class")

    padded_indices = [
        index for index in range(8, len(columns)) if _ZERO_PADDED_NUMBER.match(columns[index].token)
    ]
    points: FloatArray = values[: min(padded_indices, default=len(values)) // 2 * 2].reshape(-1, 2)
    if not columns[-1].remainder.startswith(('"', IGNORE_MARKER)):
        points = _truncate_at_closing_point(points)
    if len(values) - points.size > _MAX_NUMBERS_IN_TEXT or _is_self_intersecting(points):
        raise ValueError(
            "expected a polygon's points in order around it, then the text, in double quotes if "
            "it starts with numbers"
        )
    return points, points.size


def _truncate_at_closing_point(points: FloatArray) -> FloatArray:
    """A polygon ends near its first point, whereas numbers of the text give distant points."""
    if _measure_skew(points[:4]) < _MAX_BOX_SKEW:
        return points[:4]
    distances = np.hypot(*(points[3:] - points[0]).T)
    return points[: 4 + np.flatnonzero(distances <= _CLOSING_TOLERANCE * distances.min())[-1]]


def _is_self_intersecting(points: FloatArray) -> bool:
    """Small annotation errors are tolerated, and a quad's corners may be in any order."""
    polygon = shapely.Polygon(points)
    return len(points) > 4 and bool(polygon.area < 0.8 * shapely.make_valid(polygon).area)


def _measure_skew(corners: FloatArray) -> float:
    """Return the deviation of four corners from a parallelogram, as a fraction of the diagonal."""
    a, b, c, d = corners.reshape(4, 2)
    return float(np.hypot(*(a - b + c - d)) / max(np.hypot(*(a - c)), 1))
