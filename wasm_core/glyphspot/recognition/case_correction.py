"""Lowercases lone letters whose cases differ only in size, which a resized crop does not show."""

import re

import numpy as np

from ..geometry.shapes import TextBoxes
from .hypothesis import LineHypothesis

_SIZE_AMBIGUOUS = re.compile("[COSUVWXZ]+")
_CAP_HEIGHT_TEXT = re.compile("(?=.*[ABD-HK-NPRTY2-9bdfhk])[^gjpqyJQ,;()]+")
_MAX_LOWERCASE_HEIGHT_RATIO = 0.9  # to the median box height of the neighbors, margins included
_MAX_NEIGHBOR_DISTANCE, _MAX_NEIGHBOR_HEIGHT = 4, 1.6  # line heights
_MIN_NEIGHBOR_COUNT = 3


def correct_case(lines: TextBoxes, hypotheses: list[LineHypothesis]) -> list[LineHypothesis]:
    texts = [words[0].text if len(words) == 1 else "" for words in hypotheses]
    line_indices = [index for index, text in enumerate(texts) if _SIZE_AMBIGUOUS.fullmatch(text)]
    if not line_indices:
        return hypotheses
    references = lines[[bool(_CAP_HEIGHT_TEXT.fullmatch(text)) for text in texts]]
    corrected = [*hypotheses]
    for index in line_indices:
        height = lines.heights[index]
        _, across = lines[[index]].image_to_local(references.x, references.y)
        is_near = np.abs(across) < _MAX_NEIGHBOR_DISTANCE * height
        heights = references.heights[is_near & (references.heights < _MAX_NEIGHBOR_HEIGHT * height)]
        if len(heights) < _MIN_NEIGHBOR_COUNT:
            continue
        if height < _MAX_LOWERCASE_HEIGHT_RATIO * np.median(heights):
            corrected[index] = [hypotheses[index][0]._replace(text=texts[index].lower())]
    return corrected
