"""The first stage: run the proposal network, and collect the cells on text centerlines."""

import math
from dataclasses import dataclass

import numpy as np

from ...arrays import BoolArray, FloatArray, IndexArray, UInt8Array
from ...kernels.network import ACTIVATION_SCALE, BLOCK_SIZE, Activations, Network
from .compute_mask import build_compute_mask
from .config import PostprocessConfig
from .crop_padding import pad_image
from .output_spec import (
    CELL_CHANNELS,
    CELL_SIZE,
    CENTERLINE_LOGIT,
    LOG_HEIGHT,
    REFERENCE_HEIGHT,
    SMALL_TEXT_LOGIT,
)

# A probability of 0.27: refinement removes false positives, but cannot recover false negatives.
MIN_CENTERLINE_LOGIT = -1.0

# A tile with more pixels is processed at half scale, and at full scale only around small text.
HALF_SCALE_MIN_AREA = 620_000
MIN_SMALL_TEXT_LOGIT = -3.0
MAX_SMALL_TEXT_HEIGHT = 30  # pixels: a block may truncate taller text, which half scale resolves
_EDGE_THRESHOLD = 8  # the 8-bit difference between adjacent pixels at quarter scale
# In a sparse image, a maximum centerline logit between these two is raised to the second.
_MIN_PROMOTABLE_LOGIT, _PROMOTED_LOGIT = -7, 2

# The network was trained on images far larger than a word, so a shorter side is edge-padded.
MIN_UNPADDED_SIZE, BORDER_PADDING = 96, 24


@dataclass(frozen=True)
class CellPredictions:
    """n cells: their octave, row and column indices (n,), and the network's outputs (8, n)."""

    octaves: IndexArray
    rows: IndexArray
    columns: IndexArray
    outputs: FloatArray


@dataclass(frozen=True)
class _OutputMap:
    """The (rows / 2, 2, columns / 2, 2, 8) fixed-point outputs for one region of one octave."""

    outputs: Activations
    octave: int
    top: int = 0
    left: int = 0
    max_line_height: float | None = None


def predict_cells(
    network: Network, pyramid: list[UInt8Array], config: PostprocessConfig
) -> CellPredictions:
    """Run the network on a tile's octaves, and return the cells above `MIN_CENTERLINE_LOGIT`."""
    first_octave = int(pyramid[0][..., 0].size > HALF_SCALE_MIN_AREA)
    # The network covers heights from 7 to 90 pixels, so the expensive second octave is skipped. The
    # later ones cost almost nothing, and detect large text redundantly.
    octave_indices = (first_octave, *range(first_octave + 2, len(pyramid)))
    output_maps = [_run_at_scale(network, pyramid[octave], octave) for octave in octave_indices]
    edge_cells = _find_sparse_edges(pyramid, config)
    if first_octave:
        small_text_logits = output_maps[0].outputs[..., SMALL_TEXT_LOGIT]
        cell_mask = small_text_logits > int(MIN_SMALL_TEXT_LOGIT * ACTIVATION_SCALE)
        cell_mask = cell_mask.reshape(2 * len(cell_mask), -1)
        edge_rows, edge_columns = (indices // 2 for indices in edge_cells)  # to half-scale cells
        max_row, max_column = len(cell_mask) - 1, cell_mask.shape[1] - 1
        cell_mask[edge_rows.clip(max=max_row), edge_columns.clip(max=max_column)] = True
        if cell_mask.any():
            output_maps.append(_run_high_resolution_pass(network, pyramid[0], cell_mask))
    if len(edge_cells[0]):
        _promote_top_cell(output_maps)
    cells_per_map = map(_select_centerline_cells, output_maps)
    octaves, rows, columns, outputs = map(np.concatenate, zip(*cells_per_map, strict=True))
    float_outputs = outputs.T.astype(np.float32, order="C") / ACTIVATION_SCALE
    return CellPredictions(octaves, rows, columns, float_outputs)


def _find_sparse_edges(
    pyramid: list[UInt8Array], config: PostprocessConfig
) -> tuple[IndexArray, IndexArray]:
    """Find the (rows, columns) of the cells on edges. Both are empty unless the image is sparse."""
    green = pyramid[min(2, len(pyramid) - 1)][..., 1].astype(np.int16)
    edge_mask = np.abs(green[:, 1:] - green[:, :-1]) > _EDGE_THRESHOLD
    max_edge_count = config.max_sparse_edge_density * edge_mask.size
    is_sparse = len(pyramid) > 3 and np.count_nonzero(edge_mask) < max_edge_count
    rows, columns = np.nonzero(edge_mask if is_sparse else edge_mask[:0])
    return rows, columns


def _promote_top_cell(output_maps: list[_OutputMap]) -> None:
    """Shift the logits so that the top cell is refined: a tiny isolated glyph scores like noise."""
    logit_maps = [output_map.outputs[..., CENTERLINE_LOGIT] for output_map in output_maps]
    max_logit = max(int(logits.max(initial=-(1 << 14))) for logits in logit_maps)
    if _MIN_PROMOTABLE_LOGIT * ACTIVATION_SCALE < max_logit < _PROMOTED_LOGIT * ACTIVATION_SCALE:
        for logits in logit_maps:
            logits += _PROMOTED_LOGIT * ACTIVATION_SCALE - max_logit


def _run_at_scale(network: Network, image: UInt8Array, octave: int) -> _OutputMap:
    margins = [BORDER_PADDING * (size < MIN_UNPADDED_SIZE) for size in image.shape[:2]]
    top, left = (margin // (2 * CELL_SIZE) for margin in margins)
    outputs = _run_network(network, pad_image(image, margins[0], margins[1]))
    return _OutputMap(outputs[top : len(outputs) - top, :, left : outputs.shape[2] - left], octave)


def _run_high_resolution_pass(
    network: Network, image: UInt8Array, cell_mask: BoolArray
) -> _OutputMap:
    """Run at full scale, only on the blocks around the half-scale cells in `cell_mask`."""
    block_mask = build_compute_mask(cell_mask, 2 * CELL_SIZE, *image.shape[:2])
    (top, bottom), (left, right) = (
        np.flatnonzero(block_mask.any(axis))[[0, -1]].tolist() for axis in (1, 0)
    )
    y, x = top * BLOCK_SIZE, left * BLOCK_SIZE
    window = image[y : (bottom + 1) * BLOCK_SIZE, x : (right + 1) * BLOCK_SIZE]
    outputs = _run_network(network, window, block_mask[top : bottom + 1, left : right + 1])
    return _OutputMap(outputs, 0, y, x, MAX_SMALL_TEXT_HEIGHT)


def _run_network(
    network: Network, image: UInt8Array, block_mask: BoolArray | None = None
) -> Activations:
    outputs = network(image, block_mask)
    return outputs.reshape(len(outputs), -1, 2, 2, CELL_CHANNELS).transpose(0, 2, 1, 3, 4)


def _select_centerline_cells(
    output_map: _OutputMap,
) -> tuple[IndexArray, IndexArray, IndexArray, Activations]:
    outputs = output_map.outputs
    cell_mask = outputs[..., CENTERLINE_LOGIT] > int(MIN_CENTERLINE_LOGIT * ACTIVATION_SCALE)
    if output_map.max_line_height:
        max_log_height = math.log(output_map.max_line_height / REFERENCE_HEIGHT)
        cell_mask &= outputs[..., LOG_HEIGHT] < int(max_log_height * ACTIVATION_SCALE)
    rows, columns = np.divmod(np.flatnonzero(cell_mask), max(1, 2 * cell_mask.shape[2]))
    return (
        np.full(len(rows), output_map.octave),
        rows + output_map.top // CELL_SIZE,
        columns + output_map.left // CELL_SIZE,
        outputs[rows >> 1, rows & 1, columns >> 1, columns & 1],
    )
