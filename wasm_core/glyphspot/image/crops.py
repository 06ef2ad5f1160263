"""Rectified crops: rotated or curved boxes resampled to axis-aligned rectangles."""

import math

import numpy as np

from ..arrays import FloatArray, IndexArray, UInt8Array
from ..geometry.shapes import TextBoxes
from ..geometry.transforms import Rectangle
from ..kernels.resampling import build_octaves, rectify_crops
from .source import PixelSource

_MAX_READ_PIXELS = 4_500_000
_MAX_DOWNSCALE_FACTOR = 0.6  # above this, resizing first is slow and no better than direct sampling


def extract_rectified_crop(source: PixelSource, box: TextBoxes, row_count: int) -> UInt8Array:
    """Rectify one box to `row_count` rows, preserving its aspect ratio."""
    column_count = max(1, round(float(box.lengths[0]) * row_count / max(float(box.heights[0]), 1)))
    return extract_rectified_crops(source, box, row_count, np.array([column_count]))


def extract_rectified_crops(
    source: PixelSource, boxes: TextBoxes, row_count: int, column_counts: IndexArray
) -> UInt8Array:
    """Rectify one or more boxes into a (row_count, sum(column_counts), 4) opaque RGBA array.

    The image border is replicated. Consecutive boxes share one read of `source`.
    """
    scale = row_count / max(float(boxes.heights.min()), 1)
    scale = 1 if scale > _MAX_DOWNSCALE_FACTOR else scale
    corners, size = boxes.to_quads().reshape(-1, 2), np.array([source.width, source.height])
    padding = math.ceil(1 / scale)
    start = np.clip(corners.min(axis=0) - padding, 0, size - 1).astype(np.intp)
    end = np.clip(np.ceil(corners.max(axis=0)) + padding, start + 1, size).astype(np.intp)
    (left, top), (width, height) = start.tolist(), (end - start).tolist()
    if width * height * scale**2 > _MAX_READ_PIXELS and column_counts.sum() > 1:
        crops = [
            extract_rectified_crops(source, batch_boxes, row_count, batch_column_counts)
            for batch_boxes, batch_column_counts in _split_batch(boxes, column_counts)
        ]
        return np.concatenate(crops, axis=1)
    pixels = source.read(Rectangle(left, top, width, height), scale)
    octaves = build_octaves(pixels) if boxes.heights.max() * scale > 1.5 * row_count else [pixels]
    region_boxes = boxes.to_image_coordinates(-left * scale, -top * scale, 1 / scale)
    return rectify_crops(octaves, region_boxes, row_count, column_counts)


def get_pixel_center_offsets(count: int, size: float) -> FloatArray:
    """Return the offsets from a box's center of `count` pixels that span `size` image pixels."""
    return ((np.arange(count) + 0.5) / count - 0.5) * size


def _split_batch(boxes: TextBoxes, column_counts: IndexArray) -> list[tuple[TextBoxes, IndexArray]]:
    """Split a batch in half. A single box is split too: a diagonal one may span the whole image."""
    if len(boxes) == 1:
        total_count, first_count = int(column_counts[0]), int(column_counts[0]) // 2
        column_counts = np.array([first_count, total_count - first_count])
        column_width = boxes.lengths / total_count
        along = np.array([first_count - total_count, first_count]) / 2 * column_width
        lengths = column_counts * column_width
        boxes = boxes[[0, 0]].get_sub_boxes(along, np.zeros(2), lengths, boxes.heights)
    middle = len(boxes) // 2
    return [(boxes[:middle], column_counts[:middle]), (boxes[middle:], column_counts[middle:])]
