"""Finds text that could hold private data because it was recognized badly, or not at all."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from ..arrays import IndexArray
from ..core.result import Line, Quad, Word, get_outlines, get_text_boxes, get_words
from ..geometry.boxes import compute_center_offsets, find_nearby_pairs, find_overlapping_pairs
from ..geometry.segment_ops import label_connected_components
from ..geometry.shapes import TextBoxes
from ..layout.text import CharacterOrigin
from .boxes import outlines_to_redaction_boxes

_LOW_CONFIDENCE_THRESHOLD = 0.5
# In line heights.
_MIN_PII_LENGTH = 3.5  # a shorter box cannot hold PII, and is usually an icon
_MAX_FRAGMENT_GAP, _MAX_TOUCHING_GAP = 1.5, 0.2
_MAX_MASK_DISTANCE = 3  # before a line, within which a card's mask is sought
_MIN_MASK_LENGTH, _MAX_DOT_HEIGHT = 0.6, 0.65
_LAST_CARD_DIGITS = re.compile(r"\d{4}[.,)]?")


def find_low_confidence_runs(
    lines: Sequence[Line], exempt_words: set[tuple[int, int]]
) -> Iterator[tuple[str, list[Quad]]]:
    """The text and boxes of each `unread` line, and of each long run of low-confidence words.

    `exempt_words` holds (line index, word index) pairs.
    """
    for line_index, line in enumerate(lines):
        if "unread" in line:
            yield "", outlines_to_redaction_boxes(get_outlines([line]))
            continue
        flagged_words = [
            (_is_uncertain(word) and (line_index, word_index) not in exempt_words, word)
            for word_index, word in enumerate(get_words(line))
        ]
        for is_flagged, run in groupby(flagged_words, key=lambda pair: pair[0]):
            words = [word for _, word in run]
            if is_flagged and (
                get_text_boxes(words).lengths.sum()
                >= _MIN_PII_LENGTH * get_text_boxes([line]).heights[0]
            ):
                text = " ".join(word.get("text", "") for word in words).strip()
                yield text, outlines_to_redaction_boxes(get_outlines(words))


def _is_uncertain(word: Word) -> bool:
    return word.get("confidence", 0) < _LOW_CONFIDENCE_THRESHOLD


def find_long_fallback_boxes(
    fallback_boxes: TextBoxes, lines: Sequence[Line]
) -> Iterator[list[Quad]]:
    """The redaction boxes of each row of fallback boxes in which one could hold PII.

    They include any number that touches them, since the missed text may be the rest of it.
    """
    long_mask = fallback_boxes.lengths >= _MIN_PII_LENGTH * fallback_boxes.heights
    line_boxes, row_labels = get_text_boxes(lines), _label_rows(fallback_boxes)
    labels = {
        int(row_labels[index])
        for index in np.flatnonzero(long_mask).tolist()
        if _holds_unrecognized_text(fallback_boxes[[index]], line_boxes)
    }
    numbers = get_text_boxes(
        [word for line in lines for word in get_words(line) if word.get("text", "").isdigit()]
    )
    fallback_indices, number_indices = find_overlapping_pairs(
        fallback_boxes.pad_relative(_MAX_TOUCHING_GAP, 0), numbers.replace(heights=0)
    )
    for label in sorted(labels):
        touching_numbers = numbers[np.unique(number_indices[row_labels[fallback_indices] == label])]
        boxes = TextBoxes.concatenate((fallback_boxes[row_labels == label], touching_numbers))
        yield outlines_to_redaction_boxes(boxes.to_outlines())


def _holds_unrecognized_text(box: TextBoxes, line_boxes: TextBoxes) -> bool:
    """A button around a recognized line holds no other text."""
    along, across = box.image_to_local(line_boxes.x, line_boxes.y)
    inside_mask = (np.abs(along) < box.lengths / 2) & (np.abs(across) < box.heights / 4)
    unrecognized_length = box.lengths[0] - line_boxes.lengths[inside_mask].sum()
    return bool(unrecognized_length >= _MIN_PII_LENGTH * box.heights[0] / 2)


def _label_rows(boxes: TextBoxes) -> IndexArray:
    """Label the chains of adjacent boxes of similar height: the fragments of one missed line."""
    pairs = find_nearby_pairs(boxes, _MAX_FRAGMENT_GAP / 2 * boxes.heights)
    first, second = boxes[pairs.first], boxes[pairs.second]
    _, across = compute_center_offsets(first, second)
    min_heights, max_heights = np.sort((first.heights, second.heights), axis=0)
    is_same_row = (np.abs(across) < min_heights / 2) & (max_heights < 2 * min_heights)
    return label_connected_components(len(boxes), pairs.select(is_same_row))


def find_masked_card_digits(
    lines: Sequence[Line], fallback_boxes: TextBoxes
) -> Iterator[list[CharacterOrigin]]:
    """Each group of four digits that follows a mask, such as "••••", which was not recognized."""
    candidates = [
        (line_index, word_index)
        for line_index, line in enumerate(lines)
        for word_index, word in enumerate(get_words(line))
        if _LAST_CARD_DIGITS.fullmatch(word.get("text", ""))
    ]
    symbols = [
        word
        for line in lines
        for word in get_words(line)
        if _is_uncertain(word) and not re.search(r"\d", word.get("text", ""))
    ]
    digit_boxes = get_text_boxes([get_words(lines[i])[j] for i, j in candidates])
    mask_boxes = TextBoxes.concatenate((get_text_boxes(symbols), fallback_boxes))
    digit_indices, mask_indices = find_overlapping_pairs(
        digit_boxes.pad_relative(_MAX_MASK_DISTANCE, 0), mask_boxes
    )
    digits, masks = digit_boxes[digit_indices], mask_boxes[mask_indices]
    along, across = digits.image_to_local(masks.x, masks.y)
    gaps = (-along - (digits.lengths + masks.lengths) / 2) / digits.heights
    is_mask = (along < -digits.lengths / 2) & (np.abs(across) < digits.heights / 2)
    is_mask &= (mask_indices < len(symbols)) | (masks.heights < _MAX_DOT_HEIGHT * digits.heights)
    lengths = np.bincount(digit_indices, is_mask * masks.lengths / digits.heights, len(candidates))
    is_adjacent = np.bincount(digit_indices, is_mask & (gaps < 1), len(candidates)) > 0
    for index in np.flatnonzero(is_adjacent & (lengths >= _MIN_MASK_LENGTH)).tolist():
        yield [CharacterOrigin(*candidates[index], char_index) for char_index in range(4)]
