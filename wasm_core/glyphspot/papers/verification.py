"""Verifies candidate lines with a two-classifier cascade: the last stages of both methods.

A candidate is often only a segment of its line. So a fast classifier filters the candidates, the
remaining ones are re-segmented, and a second classifier scores the complete lines.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..arrays import BoolArray, FloatArray, UInt8Array, sigmoid
from ..geometry.collinearity import CollinearityLimits, find_line_continuations
from ..geometry.lines import TextLines
from ..geometry.nms import non_max_suppression
from ..geometry.segment_ops import average_by_group
from ..geometry.shapes import TextBoxes
from ..kernels.resampling import build_octaves
from .clusters import Clusters, Proposal, snap_to_horizontal
from .diacritics import attach_diacritics
from .hog import LineHogs, compute_line_hogs
from .joining import merge_collinear_lines, merge_line_pairs
from .recovery import resegment_lines
from .words import split_words

MIN_CANDIDATE_LOG_ODDS = -2.0  # lower refines weaker candidates, each of which costs time
MIN_LINE_SCORE = 0.02  # lower gives more lines at high sensitivity, mostly false positives
# Looser limits bridge wide spaces and missed words, but also column gutters.
MERGE_LIMITS = CollinearityLimits(
    max_gap=2.2, min_vertical_overlap=0.7, max_height_ratio=2.2, max_drift=0.7
)
# ΔE between accepted candidates. Higher merges lines under uneven lighting, but also two signs.
MAX_MERGE_COLOR_DIFFERENCE = 35.0
# Lines above this score merge regardless of color, though not across the gap between two signs.
# A lower score or looser limits merge more lines split by a shadow, but append non-text to them.
HIGH_SCORE_THRESHOLD = 0.3
HIGH_SCORE_MERGE_LIMITS = CollinearityLimits(
    max_gap=0.6, min_vertical_overlap=0.7, max_height_ratio=1.6, max_drift=0.7
)


# Maps an image's octaves and m lines to (m,) the log odds that each line is text.
LineScorer = Callable[[list[UInt8Array], Clusters], FloatArray]


def create_hog_scorer(classifier: Callable[[LineHogs], FloatArray]) -> LineScorer:
    def score_lines(octaves: list[UInt8Array], clusters: Clusters) -> FloatArray:
        return classifier(compute_line_hogs(octaves, clusters.boxes, clusters.is_bright))

    return score_lines


@dataclass(frozen=True)
class Verifier:
    """The two classifiers of the cascade. `final_classifier` has the role of FASText's OCR."""

    candidate_classifier: LineScorer
    final_classifier: LineScorer

    def __call__(self, proposal: Proposal) -> TextLines:
        octaves = build_octaves(proposal.masks.pyramid.image)
        clusters = refine_candidates(
            proposal, octaves, self.candidate_classifier, MIN_CANDIDATE_LOG_ODDS
        )
        scores = sigmoid(self.final_classifier(octaves, clusters))
        # Of two overlapping lines with high scores, the shorter is usually only a segment.
        ranks = scores * clusters.boxes.lengths**0.25
        keep_mask = suppress_overlaps(clusters.boxes, scores > MIN_LINE_SCORE, ranks)
        clusters, scores = clusters.select_lines(keep_mask), scores[keep_mask]
        return split_words(*_merge_high_score_lines(clusters, scores))


def refine_candidates(
    proposal: Proposal, octaves: list[UInt8Array], classifier: LineScorer, min_log_odds: float
) -> Clusters:
    """Keep the candidates that `classifier` scores above `min_log_odds`, and complete them."""
    clusters, pyramid = proposal.clusters, proposal.masks.pyramid
    log_odds = classifier(octaves, clusters)
    ranks = log_odds + np.log(clusters.boxes.lengths)
    keep_mask = suppress_overlaps(clusters.boxes, log_odds > min_log_odds, ranks)
    clusters = clusters.select_lines(keep_mask)
    if proposal.fragments is not None:
        clusters = attach_diacritics(clusters, proposal.fragments)
    clusters = resegment_lines(pyramid, clusters)
    clusters = merge_collinear_lines(clusters, MERGE_LIMITS, MAX_MERGE_COLOR_DIFFERENCE)
    # Second pass, now that the height and color of the whole line are known.
    return snap_to_horizontal(resegment_lines(pyramid, snap_to_horizontal(clusters)))


def suppress_overlaps(boxes: TextBoxes, candidate_mask: BoolArray, ranks: FloatArray) -> BoolArray:
    """Apply NMS to the boxes in `candidate_mask` (n,), and return the (n,) mask of those kept."""
    keep_mask = candidate_mask.copy()
    keep_mask[candidate_mask] = non_max_suppression(boxes[candidate_mask], ranks[candidate_mask])
    return keep_mask


def _merge_high_score_lines(clusters: Clusters, scores: FloatArray) -> tuple[Clusters, FloatArray]:
    """Merge the lines that a shadow or a color change has split, and average their scores."""
    pairs = find_line_continuations(clusters.boxes, HIGH_SCORE_MERGE_LIMITS)
    min_scores = np.minimum(scores[pairs.first], scores[pairs.second])
    pairs = pairs.select(min_scores > HIGH_SCORE_THRESHOLD)
    if not len(pairs.first):
        return clusters, scores
    merged_clusters, group_indices = merge_line_pairs(clusters, pairs)
    return merged_clusters, average_by_group(group_indices, clusters.boxes.lengths, scores)[0]
