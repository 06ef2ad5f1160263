"""Measures what layout needs from pixels: font weight, ruled lines, shading and bullets.

Each measurement samples a small fixed-size crop per line, and is stored on the line, so that a
result can be filtered, saved and laid out without its image.
"""

import numpy as np

from ..arrays import BoolArray, FloatArray, IndexArray
from ..core.result import Line, Result, get_text_boxes
from ..geometry.shapes import TextBoxes
from ..image.crops import extract_rectified_crops
from ..image.source import PixelSource
from ..kernels.filters import convert_to_gray

_ROWS_PER_LINE_HEIGHT = 20
# Crop sizes as (length, height) in line heights.
_STROKE_CROP_SIZE = (6, 0.3)  # inside the x-height, where a row crosses mostly stems
_BORDER_CROP_SIZE = (3, 4.8)
_BULLET_CROP_SIZE = (1.6, 1)
_MIN_BORDER_DISTANCE = 0.45  # line heights: a closer edge is the baseline or an underline
_MIN_BORDER_CONTRAST = 7  # gray levels
_MIN_BULLET_CONTRAST = 40
_EDGE_SPAN = 3  # rows over which an edge is measured, which tolerates an error in the line's angle


def add_appearance(source: PixelSource, result: Result) -> Result:
    """A copy of `result` whose lines have `stroke_width`, `borders` and, if true, `has_bullet`."""
    if not (lines := result["lines"]):
        return result
    boxes = get_text_boxes(lines)
    is_rtl = np.array([line.get("direction") == "rtl" for line in lines])
    measurements = zip(
        _measure_stroke_widths(source, boxes).round(2).tolist(),
        _measure_border_distances(source, boxes).round(1).tolist(),
        _detect_bullets(source, boxes, is_rtl).tolist(),
        strict=True,
    )
    measured_lines: list[Line] = []
    for line, (stroke_width, borders, has_bullet) in zip(lines, measurements, strict=True):
        measured_lines.append({**line, "stroke_width": stroke_width, "borders": borders})
        if has_bullet:
            measured_lines[-1]["has_bullet"] = True
    return {**result, "lines": measured_lines}


def _sample_crops(
    source: PixelSource,
    boxes: TextBoxes,
    along: FloatArray,
    lengths: FloatArray,
    relative_height: float,
    column_count: int,
) -> FloatArray:
    """Return (n, rows, `column_count`) gray crops centered at `along` on each centerline."""
    row_count = round(relative_height * _ROWS_PER_LINE_HEIGHT)
    heights = relative_height * boxes.heights
    crop_boxes = boxes.get_sub_boxes(along, 0 * along, lengths, heights)
    crops = extract_rectified_crops(
        source, crop_boxes, row_count, np.full(len(boxes), column_count)
    )
    gray = convert_to_gray(crops).reshape(row_count, len(boxes), column_count)
    return gray.transpose(1, 0, 2).astype(np.float32)


def _measure_stroke_widths(source: PixelSource, boxes: TextBoxes) -> FloatArray:
    """The mean horizontal run length of ink: its area, divided by half its count of edges."""
    (max_length, height), column_count = _STROKE_CROP_SIZE, 128
    lengths = np.minimum(boxes.lengths, max_length * boxes.heights)
    crops = _sample_crops(source, boxes, 0 * lengths, lengths, height, column_count)
    levels = np.sort(crops[:, ::2, ::2].reshape(len(crops), -1), axis=1)
    darkest, lightest = (levels[:, index, None, None] for index in (4, -5))
    ink = ((crops - darkest) / np.maximum(lightest - darkest, 1) * 1.5 - 0.25).clip(0, 1)
    # Ink is the minority, except in an extra bold font, whose counters are then measured instead.
    ink = np.where(ink.mean(axis=(1, 2), keepdims=True) > 0.5, 1 - ink, ink)
    edge_counts = np.abs(np.diff(ink, axis=2)).sum(axis=(1, 2))
    run_lengths = 2 * ink.sum(axis=(1, 2)) / np.maximum(edge_counts, 1)
    widths: FloatArray = run_lengths * lengths / column_count
    return widths


def _measure_border_distances(source: PixelSource, boxes: TextBoxes) -> FloatArray:
    """The (n, 2) pixel distances to the nearest long horizontal edge above and below, or 0."""
    length, height = _BORDER_CROP_SIZE
    crops = _sample_crops(source, boxes, 0 * boxes.x, length * boxes.heights, height, 12)
    steps = crops[:, _EDGE_SPAN:] - crops[:, :-_EDGE_SPAN]
    # Unlike the edges of glyphs, a border has a similar step in nearly every column.
    mean_steps = steps.mean(axis=2, keepdims=True)
    is_similar = steps * mean_steps > mean_steps**2 / 2
    is_edge = is_similar.sum(axis=2) >= crops.shape[2] - 1
    is_edge &= np.abs(mean_steps[..., 0]) > _MIN_BORDER_CONTRAST
    offsets = (np.arange(is_edge.shape[1]) - is_edge.shape[1] // 2) / _ROWS_PER_LINE_HEIGHT
    distances = [
        np.where(is_edge & (sign * offsets >= _MIN_BORDER_DISTANCE), sign * offsets, np.inf).min(1)
        for sign in (-1, 1)
    ]
    relative_distances: FloatArray = np.where(np.isfinite(distances), distances, 0).T
    return relative_distances * boxes.heights[:, None]


def _detect_bullets(source: PixelSource, boxes: TextBoxes, is_rtl: BoolArray) -> BoolArray:
    """Whether a small disk or square, which the text detector ignores, precedes each line."""
    length, height = _BULLET_CROP_SIZE
    lengths = length * boxes.heights
    along = np.where(is_rtl, 1, -1) * (boxes.lengths + lengths) / 2
    crops = _sample_crops(
        source, boxes, along, lengths, height, round(length * _ROWS_PER_LINE_HEIGHT)
    )
    contrast = np.abs(crops - crops[:, :1].mean(axis=2, keepdims=True))
    peaks = contrast.max(axis=(1, 2))
    ink = contrast > peaks[:, None, None] / 2
    (top, bottom), (left, right) = (_find_extents(ink.any(axis=axis)) for axis in (2, 1))
    ink_width, ink_height = right - left, bottom - top
    is_bullet: BoolArray = (
        (peaks > _MIN_BULLET_CONTRAST)
        & (np.minimum(ink_width, ink_height) >= 3)
        & (ink_height <= _ROWS_PER_LINE_HEIGHT / 2)
        & (np.abs(ink_width - ink_height) <= 2)
        & (np.abs(top + bottom - _ROWS_PER_LINE_HEIGHT) <= 6)
        & (left > 0)
        & (right < ink.shape[2])
        & (ink.sum(axis=(1, 2)) > 0.55 * ink_width * ink_height)
    )
    return is_bullet


def _find_extents(mask: BoolArray) -> tuple[IndexArray, IndexArray]:
    """The first true index in each row of `mask`, and one past the last."""
    return mask.argmax(axis=1), mask.shape[1] - mask[:, ::-1].argmax(axis=1)
