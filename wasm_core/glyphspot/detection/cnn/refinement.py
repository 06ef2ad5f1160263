"""The second stage: run the refinement network on a rectified crop of each candidate."""

from dataclasses import dataclass

import numpy as np

from ...arrays import FloatArray, IndexArray, UInt8Array
from ...geometry.segment_ops import expand_ranges
from ...geometry.shapes import TextBoxes
from ...kernels.network import ACTIVATION_SCALE, Network
from ...kernels.resampling import rectify_crops
from .output_spec import (
    COLUMN_CHANNELS,
    COLUMN_WIDTH,
    CROP_HEIGHT,
    CROP_TEXT_HEIGHT,
    REFINEMENT_STRIDE,
)

END_CONTEXT = 1.25  # line heights cropped beyond each end of a candidate, where its line may extend
BATCH_WIDTH = 8192  # in pixels: bounds memory use on a dense page


@dataclass(frozen=True)
class ColumnPredictions:
    """n columns, left to right within each candidate, with the network's outputs (8, n).

    `along` (n,) is each column's center relative to its candidate's, and `widths` (n,) its width,
    both in tile pixels.
    """

    candidate_indices: IndexArray
    along: FloatArray
    widths: FloatArray
    outputs: FloatArray


def get_crop_boxes(candidates: TextBoxes) -> TextBoxes:
    return candidates.pad_relative(END_CONTEXT, (CROP_HEIGHT / CROP_TEXT_HEIGHT - 1) / 2)


def get_crop_widths(crop_boxes: TextBoxes) -> IndexArray:
    """Return each crop's width at `CROP_HEIGHT`, rounded up to a multiple of the stride."""
    stride_counts = crop_boxes.lengths / crop_boxes.heights * (CROP_HEIGHT / REFINEMENT_STRIDE)
    return np.ceil(stride_counts).astype(np.intp) * REFINEMENT_STRIDE


def get_column_positions(
    crop_boxes: TextBoxes, crop_widths: IndexArray
) -> tuple[IndexArray, FloatArray, FloatArray]:
    """Return the `candidate_indices`, `along` and `widths` of `ColumnPredictions`."""
    column_counts = crop_widths // COLUMN_WIDTH
    candidate_indices, column_offsets = expand_ranges(-column_counts // 2, column_counts)
    widths = (crop_boxes.lengths / column_counts)[candidate_indices]
    return candidate_indices, (column_offsets + 0.5) * widths, widths


def predict_columns(
    network: Network, pyramid: list[UInt8Array], candidates: TextBoxes
) -> ColumnPredictions:
    """Run the network on batches of concatenated crops. `candidates` must not be empty."""
    crop_boxes = get_crop_boxes(candidates)
    crop_widths = get_crop_widths(crop_boxes)
    batch_ids = np.cumsum(crop_widths) // BATCH_WIDTH
    batch_masks = (batch_ids == batch_id for batch_id in sorted(set(batch_ids.tolist())))
    batch_outputs = [
        network(rectify_crops(pyramid, crop_boxes[mask], CROP_HEIGHT, crop_widths[mask]))
        for mask in batch_masks
    ]
    outputs = np.concatenate(batch_outputs, axis=1).reshape(-1, COLUMN_CHANNELS)
    float_outputs = outputs.T.astype(np.float64, order="C") / ACTIVATION_SCALE
    return ColumnPredictions(*get_column_positions(crop_boxes, crop_widths), float_outputs)
