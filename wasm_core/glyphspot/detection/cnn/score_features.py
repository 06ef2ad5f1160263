"""The features of the logistic regression that gives a line its final score."""

import numpy as np

from ...arrays import FloatArray, UInt8Array
from ...geometry.shapes import TextBoxes
from .postprocess import DecodedLines

# In the order of "score.weights" in the model file, which must never change.
FEATURE_NAMES = (
    "refinement_logit",
    "proposal_logit",
    "log_aspect_ratio",
    "log_height",
    "height_change",
    "length_change",
    "log_similar_line_count",
    "log_excess_height",
    "angle_sine",
    "relative_sagitta",
    "background_uniformity",
    "is_isolated",
    "small_isolated_weight",
)
_RING_DISTANCES = np.array([0.9, 1.6, 3, 6])  # from the line, in line heights
_SAMPLES_PER_RING = 12
_UNIFORMITY_TOLERANCE = 8  # in 8-bit levels


def compute_score_features(decoded_lines: DecodedLines, tile: UInt8Array) -> FloatArray:
    """Compute the (n, len(FEATURE_NAMES)) feature matrix."""
    boxes, body_boxes = decoded_lines.lines.boxes, decoded_lines.body_boxes
    candidates = decoded_lines.candidates
    refinement_logits = _probability_to_logit(decoded_lines.lines.scores)
    uniformity, is_isolated = _measure_background_uniformity(boxes, tile)
    # At a coarse octave, a text block on a uniform background also looks like an isolated glyph.
    is_isolated *= boxes.heights < 2 * boxes.heights[refinement_logits > 1].min(initial=np.inf)
    features = (
        refinement_logits,
        _probability_to_logit(candidates.probabilities),
        np.log(boxes.lengths / boxes.heights),
        np.log(np.minimum(boxes.heights, 32)),
        np.abs(np.log(body_boxes.heights / candidates.boxes.heights)),
        np.abs(np.log(body_boxes.lengths / candidates.boxes.lengths)),
        np.log1p(
            np.minimum(_count_similar_lines(boxes.heights, (refinement_logits > 2) * 1.0), 30)
        ),
        np.log(np.maximum(boxes.heights, 32) / 32),
        np.abs(np.sin(boxes.angles)),
        np.minimum(boxes.relative_sagittas, 1),
        uniformity,
        is_isolated,
        is_isolated * np.log(32 / np.minimum(boxes.heights, 32)),
    )
    return np.array(features).T


def _count_similar_lines(heights: FloatArray, is_confident: FloatArray) -> FloatArray:
    """Count the other confident lines of similar height: a single "1" is likelier in a table."""
    bins = (2 * np.log2(np.maximum(heights, 1))).astype(np.intp) + 1
    histogram = np.bincount(bins, is_confident, bins.max(initial=0) + 2)
    counts: FloatArray = histogram[bins - 1] + histogram[bins] + histogram[bins + 1] - is_confident
    return counts


def _measure_background_uniformity(
    boxes: TextBoxes, tile: UInt8Array
) -> tuple[FloatArray, FloatArray]:
    """Sample rings around each box. Return the uniform fraction of the innermost ring, and whether
    the box is one glyph with all rings uniform.

    A single stroke on a uniform background is probably text, and in foliage or railings clutter.
    """
    angles = np.linspace(0, 2 * np.pi, _SAMPLES_PER_RING, endpoint=False)[:, None]
    radii = _RING_DISTANCES[:, None, None] * np.maximum(boxes.heights, 12)
    along, across = np.cos(angles) * (boxes.lengths / 2 + radii), np.sin(angles) * radii
    x, y = boxes.local_to_image(along, across)
    rows, columns = (
        np.minimum(np.maximum(coordinates, 0), size - 1).astype(np.intp)
        for coordinates, size in ((y, tile.shape[0]), (x, tile.shape[1]))
    )
    green = tile[rows, columns, 1].astype(np.int16)
    is_uniform = np.abs(green - green[0, 0]) < _UNIFORMITY_TOLERANCE
    is_single_glyph = boxes.lengths < 1.5 * boxes.heights
    return is_uniform[0].mean(axis=0), is_uniform.all(axis=(0, 1)) * is_single_glyph


def _probability_to_logit(probabilities: FloatArray) -> FloatArray:
    return np.log((probabilities + 0.002) / (1.002 - probabilities))
