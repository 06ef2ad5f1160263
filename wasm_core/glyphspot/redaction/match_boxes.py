"""Converts matched characters to the boxes that cover them."""

from collections.abc import Iterable, Sequence

import numpy as np

from ..core.result import Line, Quad, Word, get_outlines, get_text_boxes, get_words
from ..geometry.boxes import compute_half_extents
from ..geometry.shapes import TextBoxes
from ..layout.text import CharacterOrigin
from .boxes import outlines_to_redaction_boxes

# In line heights.
_MAX_EXTENSION_GAP = 2  # between a line's end and a fallback box that continues a match
_END_OVERHANG = 0.3  # a line's box may clip a bracket at its end
# Of the distance to the adjacent character's position: CTC positions are not glyph centers.
_NEIGHBOR_OVERLAP_FRACTION = 0.75


def compute_match_quads(
    lines: Sequence[Line], characters: Iterable[CharacterOrigin], fallback_boxes: TextBoxes
) -> list[Quad]:
    """The redaction boxes for `characters`: one for each run of consecutive words in a line."""
    runs: list[tuple[int, dict[int, list[int]]]] = []
    for line_index, word_index, char_index in sorted(characters):
        if not runs or runs[-1][0] != line_index or word_index > max(runs[-1][1]) + 1:
            runs.append((line_index, {}))
        runs[-1][1].setdefault(word_index, []).append(char_index)
    return [
        quad
        for line_index, indices_by_word in runs
        for quad in _compute_line_quads(lines[line_index], indices_by_word, fallback_boxes)
    ]


def _compute_line_quads(
    line: Line, indices_by_word: dict[int, list[int]], fallback_boxes: TextBoxes
) -> list[Quad]:
    """`indices_by_word` maps a word's index in `line` to the indices of its matched characters."""
    box, words = get_text_boxes([line]), get_words(line)
    endpoints = []
    for word_index, char_indices in indices_by_word.items():
        along, _ = box.image_to_local(*get_outlines([words[word_index]])[0].T)
        fractions = _compute_character_extent(words[word_index], char_indices)
        endpoints += [along.min() + fraction * np.ptp(along) for fraction in fractions]
    start, end = min(endpoints), max(endpoints)
    half_length, height = float(box.lengths[0]) / 2, float(box.heights[0])
    along, across = box.image_to_local(fallback_boxes.x, fallback_boxes.y)
    half_extents, _ = compute_half_extents(fallback_boxes, box.angles)
    extends_line = (np.abs(across) < height / 2) & (half_length < np.abs(along))
    extends_line &= np.abs(along) - half_extents < half_length + _MAX_EXTENSION_GAP * height
    # A match at a line's end also takes the rest of the line, and fallback boxes that extend it.
    if start < height / 4 - half_length:
        starts = (along - half_extents)[extends_line & (along < 0)]
        start = starts.min(initial=-half_length) - _END_OVERHANG * height
    if end > half_length - height / 4:
        ends = (along + half_extents)[extends_line & (along > 0)]
        end = ends.max(initial=half_length) + _END_OVERHANG * height
    center, length = np.array([(start + end) / 2]), np.array([end - start])
    match_box = box.get_sub_boxes(center, np.zeros(1), length, box.heights)
    return outlines_to_redaction_boxes(match_box.to_outlines())


def _compute_character_extent(word: Word, char_indices: list[int]) -> tuple[float, float]:
    """The characters' start and end as fractions of the word's length. (0, 1) without `places`."""
    positions = word.get("places", [])
    if len(positions) != len(word["text"]):
        return 0, 1
    matched_positions = [positions[index] for index in char_indices]
    low, high = min(matched_positions), max(matched_positions)
    before = max((position for position in positions if position < low), default=None)
    after = min((position for position in positions if position > high), default=None)
    return (
        0 if before is None else low - _NEIGHBOR_OVERLAP_FRACTION * (low - before),
        1 if after is None else high + _NEIGHBOR_OVERLAP_FRACTION * (after - high),
    )
