"""Merging the fragments of lines and words that overlapping tiles detected."""

import numpy as np

from .boxes import compute_center_offsets, compute_overlap_lengths, find_nearby_pairs, merge_boxes
from .collinearity import find_collinear_pairs
from .lines import TextLines
from .segment_ops import average_by_group, label_connected_components


def stitch_tile_lines(lines_per_tile: list[TextLines]) -> TextLines:
    """Merge collinear straight lines from different tiles. Curved lines are left unmerged."""
    curved_lines = [lines.select(lines.boxes.is_curved) for lines in lines_per_tile]
    straight_lines = [lines.select(~lines.boxes.is_curved) for lines in lines_per_tile]
    return TextLines.concatenate([_stitch_straight_lines(straight_lines), *curved_lines])


def _stitch_straight_lines(lines_per_tile: list[TextLines]) -> TextLines:
    lines = TextLines.concatenate(lines_per_tile)
    if not len(lines):
        return lines
    tile_indices = np.repeat(np.arange(len(lines_per_tile)), [*map(len, lines_per_tile)])

    a, b = pairs = find_collinear_pairs(lines.boxes)
    cross_tile_pairs = pairs.select(tile_indices[a] != tile_indices[b])
    line_ids = label_connected_components(len(lines), cross_tile_pairs)
    merged_boxes = merge_boxes(lines.boxes, line_ids)
    (scores,) = average_by_group(line_ids, lines.boxes.lengths, lines.scores)

    words = lines.word_boxes
    word_tile_indices = tile_indices[lines.word_line_indices]
    word_line_ids = line_ids[lines.word_line_indices]
    a, b = pairs = find_nearby_pairs(words)
    overlap, _ = compute_overlap_lengths(words[a], words[b])
    min_length = np.minimum(words.lengths[a], words.lengths[b])
    is_same_word = overlap > 0.4 * np.minimum(min_length, words.heights[a])
    is_same_word &= word_line_ids[a] == word_line_ids[b]
    is_same_word &= word_tile_indices[a] != word_tile_indices[b]
    word_ids = label_connected_components(len(words), pairs.select(is_same_word))
    merged_words = merge_boxes(words, word_ids)
    (word_scores,) = average_by_group(word_ids, words.lengths, lines.word_scores)

    line_indices = np.empty(len(merged_words), np.intp)
    line_indices[word_ids] = word_line_ids
    along, _ = compute_center_offsets(merged_boxes[line_indices], merged_words)
    order = np.lexsort((along, line_indices))
    return TextLines(
        merged_boxes, scores, merged_words[order], word_scores[order], line_indices[order]
    )
