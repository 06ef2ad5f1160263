"""Test-time augmentation: recognizes each uncertain word again, cropped with other margins."""

import math
from bisect import bisect
from collections import defaultdict
from collections.abc import Callable

import numpy as np

from ..geometry.shapes import TextBoxes
from .hypothesis import LineHypothesis, RecognizedWord

_LOW_CONFIDENCE_THRESHOLD = 0.85  # a higher one gains little, and takes much longer
_MAX_TOKEN_PROBABILITY = 0.9
# From a word's outer character to its end: a fraction of the way to the next word, and a limit in
# line heights.
_GAP_FRACTION, _MAX_END_DISTANCE = 0.45, 0.7
_CROP_MARGINS = ((0.0, -0.07), (0.1, 0.08))  # at the ends and at the sides, in line heights

_WordIndex = tuple[int, int]  # of the line, and within it


def refine_uncertain_words(
    lines: TextBoxes,
    hypotheses: list[LineHypothesis],
    recognize: Callable[[str, TextBoxes], list[LineHypothesis]],
) -> list[LineHypothesis]:
    """`recognize` takes the name of a model and the boxes to run it on."""
    for margins in _CROP_MARGINS:
        replacements: dict[_WordIndex, LineHypothesis] = {}
        for model_name, indices in _group_uncertain_words(hypotheses).items():
            boxes = lines[[line_index for line_index, _ in indices]]
            sizes = zip(indices, boxes.lengths.tolist(), boxes.heights.tolist(), strict=True)
            spans = [
                _measure_span(hypotheses[line_index], word_index, length, height)
                for (line_index, word_index), length, height in sizes
            ]
            starts, ends = np.array(spans).T
            boxes = boxes.get_sub_boxes(
                (starts + ends) / 2, 0 * starts, ends - starts, boxes.heights
            )
            results = recognize(model_name, boxes.pad_relative(*margins))
            for (line_index, word_index), words, span in zip(indices, results, spans, strict=True):
                word = hypotheses[line_index][word_index]
                replacements[line_index, word_index] = _merge_words(
                    word, _trim_to_span(words, *span)
                )
        hypotheses = [
            [
                replacement
                for word_index, word in enumerate(words)
                for replacement in replacements.get((line_index, word_index), [word])
            ]
            for line_index, words in enumerate(hypotheses)
        ]
    return hypotheses


def _group_uncertain_words(hypotheses: list[LineHypothesis]) -> dict[str, list[_WordIndex]]:
    indices_by_model = defaultdict(list)
    for line_index, words in enumerate(hypotheses):
        for word_index, word in enumerate(words):
            is_uncertain = word.confidence < _LOW_CONFIDENCE_THRESHOLD
            if is_uncertain and word.token_probability < _MAX_TOKEN_PROBABILITY:
                indices_by_model[word.model_name].append((line_index, word_index))
    return indices_by_model


def _measure_span(
    words: LineHypothesis, index: int, length: float, height: float
) -> tuple[float, float]:
    """The start and the end of word `index`, in pixels along its line from the center."""
    first, last = words[index].char_positions[0], words[index].char_positions[-1]
    start, end = -length / 2, length / 2
    if index:
        gap = first - words[index - 1].char_positions[-1]
        start = first - min(_GAP_FRACTION * gap, _MAX_END_DISTANCE * height)
    if index + 1 < len(words):
        gap = words[index + 1].char_positions[0] - last
        end = last + min(_GAP_FRACTION * gap, _MAX_END_DISTANCE * height)
    return start, max(end, start + 1)


def _trim_to_span(words: LineHypothesis, start: float, end: float) -> LineHypothesis:
    """`words` in line coordinates, without the characters of the span's neighbors."""
    trimmed = []
    for word in words:
        positions = [position + (start + end) / 2 for position in word.char_positions]
        inside = slice(bisect(positions, start), bisect(positions, end))
        if positions[inside]:
            logits = word.logits if positions[inside] == positions else ()
            trimmed.append(
                word._replace(
                    text=word.text[inside], char_positions=positions[inside], logits=logits
                )
            )
    return trimmed


def _merge_words(first: RecognizedWord, second: LineHypothesis) -> LineHypothesis:
    """The more confident reading. A disagreement lowers the confidence of the `second`."""
    if len(second) == 1:
        logits = first.logits + second[0].logits
        first, second = first._replace(logits=logits), [second[0]._replace(logits=logits)]
    confidence = math.prod(word.confidence for word in second) if second else 0
    # Only the whole line shows the case of letters whose two forms differ in size alone.
    if [word.text.lower() for word in second] == [first.text.lower()]:
        return [first.cap_confidence(max(first.confidence, confidence))]
    if confidence <= max(first.confidence, first.token_probability):
        return [first]
    return [word.cap_confidence(word.confidence * (1 - first.confidence / 2)) for word in second]
