"""The two-stage CNN detector: proposals, grouping, refinement, scoring and NMS on one tile."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...arrays import FloatArray, UInt8Array, sigmoid
from ...core.options import Options
from ...core.trace import Trace
from ...errors import ModelError
from ...geometry.lines import TextLines
from ...geometry.nms import suppress_overlapping_lines
from ...kernels.layers import deserialize_layers
from ...kernels.network import Network
from ...kernels.resampling import build_octaves
from ...model_io import StateDict, require_array
from .candidates import Candidates, group_cells
from .config import PostprocessConfig
from .crop_padding import WORD_HEIGHT, WORD_PADDING, generate_padded_variants
from .output_spec import (
    CELL_CHANNELS,
    CELL_SIZE,
    COLUMN_CHANNELS,
    COLUMN_WIDTH,
    CROP_HEIGHT,
    PROPOSAL_PREFIX,
    REFINEMENT_PREFIX,
    REFINEMENT_STRIDE,
)
from .postprocess import DecodedLines, decode_lines
from .proposals import predict_cells
from .refinement import predict_columns
from .score_features import FEATURE_NAMES, compute_score_features

# A small image's text may be too small for the proposal cells, and upscaling it costs little.
UPSCALE_TARGET_AREA, MAX_UPSCALE_FACTOR = 600_000, 2.0
# A tile below this short side, in pixels, and this aspect ratio may be a tight crop of one word.
MAX_WORD_CROP_HEIGHT, MAX_WORD_CROP_ASPECT_RATIO = 600, 40

# Each network's expected output shape for a square input of CROP_HEIGHT pixels.
_PROPOSAL_GRID_SIZE = CROP_HEIGHT // (2 * CELL_SIZE)
_PROPOSAL_SHAPE = (_PROPOSAL_GRID_SIZE, _PROPOSAL_GRID_SIZE, 4 * CELL_CHANNELS)
_REFINEMENT_CHANNELS = REFINEMENT_STRIDE // COLUMN_WIDTH * COLUMN_CHANNELS
_REFINEMENT_SHAPE = (1, CROP_HEIGHT // REFINEMENT_STRIDE, _REFINEMENT_CHANNELS)


class CnnDetector:
    def __init__(self, state_dict: StateDict) -> None:
        self.proposal_network = _load_network(state_dict, PROPOSAL_PREFIX, _PROPOSAL_SHAPE)
        self.refinement_network = _load_network(state_dict, REFINEMENT_PREFIX, _REFINEMENT_SHAPE)
        self.config = PostprocessConfig.from_state_dict(state_dict)
        self._score_weights = require_array(state_dict, "score.weights", len(FEATURE_NAMES))
        self._score_bias = require_array(state_dict, "score.bias")

    def get_working_scale(self, width: int, height: int) -> float:
        scale = min(math.sqrt(UPSCALE_TARGET_AREA / (width * height)), MAX_UPSCALE_FACTOR)
        return scale if scale > 1.2 else 1.0

    def detect(self, tile: UInt8Array, options: Options, trace: Trace) -> TextLines:
        lines = self._propose_and_score(tile, trace)
        short_side, long_side = sorted(tile.shape[:2])
        if (
            short_side < MAX_WORD_CROP_HEIGHT
            and long_side < MAX_WORD_CROP_ASPECT_RATIO * short_side
            and not (lines.scores > 0.8).any()
        ):
            with trace.time_stage("inspection"):
                lines = TextLines.concatenate([lines, *self._detect_cropped_word(tile)])
        with trace.time_stage("lines"):
            return lines.select(suppress_overlapping_lines(lines))

    def _detect_cropped_word(self, tile: UInt8Array) -> Iterator[TextLines]:
        """Retry on padded copies of `tile`, keeping only the lines that fill its short side."""
        for padded_tile, scale in generate_padded_variants(tile):
            lines = self._propose_and_score(padded_tile, Trace())
            lines = lines.select(lines.boxes.heights > 0.8 * WORD_HEIGHT)
            yield lines.to_image_coordinates(-WORD_PADDING / scale, -WORD_PADDING / scale, scale)

    def _propose_and_score(self, tile: UInt8Array, trace: Trace) -> TextLines:
        lines, features = self.propose_lines(tile, trace)
        scores = sigmoid(features @ self._score_weights + self._score_bias)
        word_scores = lines.word_scores * (scores / lines.scores)[lines.word_line_indices]
        return replace(lines, scores=scores, word_scores=np.minimum(word_scores, 1))

    def propose_lines(self, tile: UInt8Array, trace: Trace) -> tuple[TextLines, FloatArray]:
        """Return the lines before NMS, and their (n, len(FEATURE_NAMES)) score features."""
        with trace.time_stage("cells"):
            pyramid = build_octaves(tile)
            cells = predict_cells(self.proposal_network, pyramid, self.config)
        with trace.time_stage("candidates"):
            candidates = group_cells(cells, self.config)
        if trace.records_stages:
            radii = np.full(len(cells.rows), 0.4)
            grid_points = np.array((cells.columns + 0.5, cells.rows + 0.5, radii))
            points = (grid_points * (CELL_SIZE << cells.octaves)).T
            legend = ("full size", "reduced")
            trace.record_stage("cells", "points", points, cells.octaves > 0, legend)
            trace.record_stage("candidates", "quads", candidates.boxes)
        with trace.time_stage("inspection"):
            if decoded_lines := self._refine_candidates(pyramid, candidates):
                lines, features = decoded_lines.lines, compute_score_features(decoded_lines, tile)
            else:
                lines, features = TextLines.empty(), np.empty((0, len(FEATURE_NAMES)))
        trace.record_stage("inspection", "quads", lines.word_boxes, legend=("words",))
        return lines, features

    def _refine_candidates(
        self, pyramid: list[UInt8Array], candidates: Candidates
    ) -> DecodedLines | None:
        if not len(candidates.boxes):
            return None
        columns = predict_columns(self.refinement_network, pyramid, candidates.boxes)
        return decode_lines(columns, candidates, self.config)


def _load_network(
    state_dict: StateDict, prefix: str, expected_shape: tuple[int, int, int]
) -> Network:
    network = Network(deserialize_layers(state_dict, prefix), state_dict, prefix)
    shape = network(np.zeros((CROP_HEIGHT, CROP_HEIGHT, 4), np.uint8)).shape
    if shape != expected_shape:
        raise ModelError(f"network {prefix!r} has output shape {shape}, expected {expected_shape}")
    return network
