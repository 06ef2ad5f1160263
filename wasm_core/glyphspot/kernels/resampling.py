"""Resizing and rectification of (height, width, 4) uint8 RGBA images."""

import numpy as np

from ..arrays import IndexArray, UInt8Array
from ..geometry.segment_ops import expand_ranges
from ..geometry.shapes import TextBoxes
from ..geometry.transforms import rotate_points
from . import native

_CROP_DTYPE = np.dtype(  # a gs_crop
    [("transform", np.float32, 6), ("first_column", np.int32), ("column_count", np.int32)]
)
_SEGMENT_WIDTH = 4  # columns per straight segment of a curved crop: the sampler's SIMD width


def resize_into(
    output: UInt8Array, image: UInt8Array, step: float, top: float = 0.0, left: float = 0.0
) -> None:
    """Fill `output` with one pixel per `step` pixels of `image`, starting at (left, top)."""
    scratch = np.empty(4 * image.shape[1], np.uint16)
    source, destination = native.wrap_image(image), native.wrap_image(output)
    native.resize(source, destination, left, top, step, step, scratch.ctypes.data)


def build_octaves(image: UInt8Array) -> list[UInt8Array]:
    """Return `image` and its successive 2x reductions, while both sides have 8 pixels or more."""
    octaves = [image]
    while min(image.shape[:2]) >= 16:
        image = np.empty((image.shape[0] // 2, image.shape[1] // 2, 4), np.uint8)
        native.downsample_2x(native.wrap_image(octaves[-1]), native.wrap_image(image))
        octaves.append(image)
    return octaves


def rectify_crops(
    octaves: list[UInt8Array], boxes: TextBoxes, crop_height: int, crop_widths: IndexArray
) -> UInt8Array:
    """Return the boxes' rectified crops, concatenated to (crop_height, sum(crop_widths), 4).

    `octaves` comes from `build_octaves`. Each crop is sampled from the one nearest to its scale.
    """
    if boxes.curvatures.any():
        boxes, crop_widths = _split_curved_boxes(boxes, crop_widths)
    x, y, length, height, angle, _ = boxes.table.T
    cos, sin = np.cos(angle), np.sin(angle)
    column_step, row_step = boxes.lengths / crop_widths, boxes.heights / crop_height
    dx, dy = rotate_points(length / 2, height / 2, angle)
    transforms = np.array(
        (x - dx, y - dy, column_step * cos, column_step * sin, -row_step * sin, row_step * cos)
    )
    reductions = np.maximum(row_step, 1) * 1.3
    octave_indices = np.minimum(np.log2(reductions).astype(np.intp), len(octaves) - 1)

    crops = np.empty(len(boxes), _CROP_DTYPE)
    crops["transform"] = (transforms / (1 << octave_indices)).T
    crops["column_count"] = crop_widths
    crops["first_column"] = np.cumsum(crop_widths) - crop_widths
    output = np.empty((crop_height, int(crop_widths.sum()), 4), np.uint8)
    destination = native.wrap_image(output)
    for index in set(octave_indices.tolist()):
        source, octave_crops = native.wrap_image(octaves[index]), crops[octave_indices == index]
        native.sample_crops(source, octave_crops.ctypes.data, len(octave_crops), destination)
    return output


def _split_curved_boxes(boxes: TextBoxes, crop_widths: IndexArray) -> tuple[TextBoxes, IndexArray]:
    """Approximate curved boxes by short straight segments. Returns those, and their crop widths."""
    max_widths = np.where(boxes.is_curved, _SEGMENT_WIDTH, crop_widths)
    segment_counts = -(-crop_widths // max_widths)
    box_indices, segment_indices = expand_ranges(np.zeros_like(crop_widths), segment_counts)
    first_columns = segment_indices * max_widths[box_indices]
    column_steps = (boxes.lengths / crop_widths)[box_indices]
    widths = np.minimum(max_widths[box_indices], crop_widths[box_indices] - first_columns)
    along = (first_columns + (widths - crop_widths[box_indices]) / 2) * column_steps
    segments = boxes[box_indices].get_sub_boxes(
        along, np.zeros(len(along)), widths * column_steps, boxes.heights[box_indices]
    )
    return segments, widths
