"""Aligns detected word boxes with recognized words, so that text and boxes agree.

Recognition gives the word count and approximate positions. Detection gives the exact edges.
"""

from bisect import bisect
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..core.result import Line, Word, get_text_boxes, serialize_words
from ..geometry.shapes import TextBoxes
from .hypothesis import LineHypothesis, RecognizedWord
from .scripts import LATIN
from .text_normalization import Transcript

# In line heights.
_GAP_TOLERANCE = 0.15  # how far outside a recognized space a detected gap may be, and still match
_DEFAULT_HALF_GAP = 0.08  # half the gap between two words where none was detected
_NO_SPLIT_CHARACTERS = frozenset("@/_")  # wide characters inside addresses
# Times the line's median distance between characters. A capital after a lowercase letter is itself
# evidence of a new word.
_MIN_SPLIT_STEP_RATIO, _MIN_SPLIT_STEP_RATIO_AT_CAPITAL = 1.3, 1.2


class _LineRelativeBox(NamedTuple):
    """A word's extent along and across its line, in pixels from the line's center."""

    start: float
    end: float
    top: float
    bottom: float


def align_word_boxes(
    lines: list[Line],
    line_boxes: TextBoxes,
    hypotheses: list[LineHypothesis],
    transcripts: list[Transcript],
    image_size: tuple[int, int],
) -> list[list[Word]]:
    """Each line's words with their text. A line with no recognized word keeps its word boxes."""
    words_by_line = [line["words"] for line in lines]
    boxes_by_line = _compute_relative_boxes(lines, line_boxes)
    heights, line_indices, changed_boxes = line_boxes.heights.tolist(), [], []
    for line_index, (hypothesis, height) in enumerate(zip(hypotheses, heights, strict=True)):
        if not hypothesis:
            continue
        aligned_boxes = _align_line(sorted(boxes_by_line[line_index]), hypothesis, height)
        if aligned_boxes != boxes_by_line[line_index]:
            line_indices += [line_index] * len(aligned_boxes)
            changed_boxes += aligned_boxes
            boxes_by_line[line_index] = aligned_boxes
    if line_indices:
        start, end, top, bottom = np.array(changed_boxes).T
        word_boxes = line_boxes[line_indices].get_sub_boxes(
            (start + end) / 2, (top + bottom) / 2, end - start, bottom - top
        )
        scores = np.array([lines[line_index]["score"] for line_index in line_indices])
        new_words = serialize_words(word_boxes.straighten(0.05), scores, *image_size)
        replacements: dict[int, list[Word]] = {}
        for line_index, word in zip(line_indices, new_words, strict=True):
            replacements.setdefault(line_index, []).append(word)
        words_by_line = [
            replacements.get(line_index, words) for line_index, words in enumerate(words_by_line)
        ]
    return [*map(_attach_text, words_by_line, boxes_by_line, transcripts, strict=True)]


def split_words_at_gaps(
    lines: list[Line], line_boxes: TextBoxes, hypotheses: list[LineHypothesis]
) -> list[LineHypothesis]:
    """Insert missed spaces where a detected gap coincides with a wide step between characters."""
    split_hypotheses = []
    for boxes, words in zip(_compute_relative_boxes(lines, line_boxes), hypotheses, strict=True):
        if len(boxes) > len(words):
            steps = sorted(
                right - left for word in words for left, right in pairwise(word.char_positions)
            )
            median_step = steps[(len(steps) - 1) // 2] if steps else 0
            gap_centers = [(left.end + right.start) / 2 for left, right in pairwise(sorted(boxes))]
            words = [part for word in words for part in _split_word(word, gap_centers, median_step)]
        split_hypotheses.append(words)
    return split_hypotheses


def _split_word(
    word: RecognizedWord, gap_centers: list[float], median_step: float
) -> list[RecognizedWord]:
    positions = word.char_positions
    gap_indices = {bisect(positions, center) for center in gap_centers} - {0, len(positions)}
    split_indices = sorted(
        index
        for index in gap_indices
        if positions[index] - positions[index - 1]
        > _get_split_ratio(word.text, index) * median_step
        and _NO_SPLIT_CHARACTERS.isdisjoint(word.text[index - 1 : index + 1])
    )
    if not (split_indices and word.script is LATIN and word.text.isascii() and word.text):
        return [word]
    word = word.cap_confidence(word.confidence)._replace(logits=())
    spans = (slice(start, end) for start, end in pairwise([0, *split_indices, None]))
    return [word._replace(text=word.text[span], char_positions=positions[span]) for span in spans]


def _get_split_ratio(text: str, index: int) -> float:
    is_at_capital = text[index - 1 : index].islower() and text[index : index + 1].isupper()
    return _MIN_SPLIT_STEP_RATIO_AT_CAPITAL if is_at_capital else _MIN_SPLIT_STEP_RATIO


def fit_lines_to_words(lines: list[Line], line_boxes: TextBoxes) -> TextBoxes:
    """Shrink `line_boxes` vertically to their words: in dense print they have extra margin."""
    vertical_extents = [
        (min(box.top for box in boxes), max(box.bottom for box in boxes))
        for boxes in _compute_relative_boxes(lines, line_boxes)
    ]
    heights = line_boxes.heights
    top, bottom = np.clip(np.transpose(vertical_extents), -heights / 2, heights / 2)
    return line_boxes.get_sub_boxes(0 * top, (top + bottom) / 2, line_boxes.lengths, bottom - top)


def _attach_text(
    words: list[Word], boxes: list[_LineRelativeBox], transcript: Transcript
) -> list[Word]:
    """`words` in logical order, with `text`, `confidence` and `places` (fractions of the box)."""
    if not transcript.words:
        return [{**word, "text": "", "confidence": 0.0, "places": []} for word in words]
    output_words: list[Word] = []
    for box_index, word in zip(transcript.box_indices, transcript.words, strict=True):
        box, positions = boxes[box_index], word.char_positions[: len(word.text)]
        scale = 1000 / max(box.end - box.start, 1)
        fractions = [int((position - box.start) * scale) / 1000 for position in positions]
        confidence = round(word.confidence, 3)
        output_words.append(
            {**words[box_index], "text": word.text, "confidence": confidence, "places": fractions}
        )
    return output_words


def _compute_relative_boxes(
    lines: list[Line], line_boxes: TextBoxes
) -> list[list[_LineRelativeBox]]:
    word_counts = [len(line["words"]) for line in lines]
    word_boxes = get_text_boxes([word for line in lines for word in line["words"]])
    parent_boxes = line_boxes[np.repeat(np.arange(len(lines)), word_counts)]
    along, across = parent_boxes.image_to_local(word_boxes.x, word_boxes.y)
    half_length, half_height = word_boxes.lengths / 2, word_boxes.heights / 2
    edges = along - half_length, along + half_length, across - half_height, across + half_height
    boxes = [*map(_LineRelativeBox._make, np.transpose(edges).tolist())]
    return [boxes[start:end] for start, end in pairwise([0, *np.cumsum(word_counts).tolist()])]


def _align_line(
    detected_boxes: list[_LineRelativeBox], hypothesis: LineHypothesis, height: float
) -> list[_LineRelativeBox]:
    """One box per recognized word. Equals `detected_boxes` if both split the line alike."""
    gaps = [(left.end, right.start) for left, right in pairwise(detected_boxes)]
    edges, tolerance = [detected_boxes[0].start], _GAP_TOLERANCE * height
    for left, right in pairwise(hypothesis):
        low, high = left.char_positions[-1] - tolerance, right.char_positions[0] + tolerance
        center, half_gap = (low + high) / 2, _DEFAULT_HALF_GAP * height
        candidates = (gap for gap in gaps if low < sum(gap) / 2 < high and gap[0] > edges[-1])
        default_gap = center - half_gap, center + half_gap
        edges += min(candidates, key=lambda gap: abs(sum(gap) / 2 - center), default=default_gap)
    edges.append(detected_boxes[-1].end)

    aligned_boxes = []
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        overlapping = [box for box in detected_boxes if box.start < (start + end) / 2 < box.end]
        overlapping += [box for box in detected_boxes if start < (box.start + box.end) / 2 < end]
        top = min(box.top for box in overlapping or detected_boxes)
        bottom = max(box.bottom for box in overlapping or detected_boxes)
        aligned_boxes.append(_LineRelativeBox(start, max(end, start + 1), top, bottom))
    return aligned_boxes
