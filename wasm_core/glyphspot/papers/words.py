"""Converts clusters to output lines: splits words at wide gaps, and pads every box."""

import numpy as np

from ..arrays import FloatArray
from ..geometry.lines import TextLines
from .clusters import Clusters, compute_sorted_gaps

# A word gap exceeds MIN_WORD_GAP line heights plus MEAN_GAP_WEIGHT times the line's mean gap.
MIN_WORD_GAP = 0.14  # higher merges close words; lower splits a word at a narrow letter
MEAN_GAP_WEIGHT = 1.2  # higher keeps widely spaced letters in one word, but merges short words
# In line heights. Higher covers antialiased edges and missed serifs, but overlaps adjacent boxes.
PADDING_ALONG, PADDING_ACROSS = 0.2, 0.04


def split_words(clusters: Clusters, scores: FloatArray) -> TextLines:
    """Return the padded line and word boxes. A word has its line's height and score."""
    heights, line_count = clusters.boxes.heights, len(clusters)
    order, gaps = compute_sorted_gaps(clusters.region_extents, clusters.line_indices)
    line_indices = clusters.line_indices[order]
    is_inner_gap = (gaps > 0) & np.isfinite(gaps)
    clipped_gaps = np.minimum(gaps, heights[line_indices] / 2)  # so no outlier dominates the mean
    gap_sums = np.bincount(line_indices[is_inner_gap], clipped_gaps[is_inner_gap], line_count)
    gap_counts = np.bincount(line_indices[is_inner_gap], minlength=line_count)
    mean_gaps = gap_sums / np.maximum(gap_counts, 1)
    is_word_start = gaps > (MIN_WORD_GAP * heights + MEAN_GAP_WEIGHT * mean_gaps)[line_indices]

    word_indices, word_line_indices = np.cumsum(is_word_start) - 1, line_indices[is_word_start]
    region_extents = clusters.region_extents.select(order)
    word_extents = region_extents.merge_groups(word_indices, len(word_line_indices))
    line_extents = clusters.line_extents.select(word_line_indices)
    word_extents = word_extents._replace(top=line_extents.top, bottom=line_extents.bottom)
    word_boxes = word_extents.to_boxes(clusters.angles[word_line_indices])
    line_boxes, word_boxes = (
        boxes.pad_relative(PADDING_ALONG, PADDING_ACROSS) for boxes in (clusters.boxes, word_boxes)
    )
    return TextLines(line_boxes, scores, word_boxes, scores[word_line_indices], word_line_indices)
