"""Text lines with their words: the output of every detector."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import BoolArray, FloatArray, IndexArray
from .shapes import TextBoxes


@dataclass(frozen=True)
class TextLines:
    """n lines and their m words. Every line has at least one word, and words are ordered along it.

    `scores` (n,) and `word_scores` (m,) are text probabilities. `word_line_indices` (m,) gives each
    word's line, and is non-decreasing.
    """

    boxes: TextBoxes
    scores: FloatArray
    word_boxes: TextBoxes
    word_scores: FloatArray
    word_line_indices: IndexArray

    @staticmethod
    def empty() -> TextLines:
        return TextLines(
            TextBoxes.empty(), np.empty(0), TextBoxes.empty(), np.empty(0), np.empty(0, np.intp)
        )

    @staticmethod
    def concatenate(batches: Sequence[TextLines]) -> TextLines:
        offsets = np.cumsum([0, *map(len, batches[:-1])])
        word_line_indices = [
            batch.word_line_indices + offset for batch, offset in zip(batches, offsets, strict=True)
        ]
        return TextLines(
            TextBoxes.concatenate([batch.boxes for batch in batches]),
            np.concatenate([batch.scores for batch in batches]),
            TextBoxes.concatenate([batch.word_boxes for batch in batches]),
            np.concatenate([batch.word_scores for batch in batches]),
            np.concatenate(word_line_indices),
        )

    def __len__(self) -> int:
        return len(self.boxes)

    def select(self, line_mask: BoolArray) -> TextLines:
        word_mask = line_mask[self.word_line_indices]
        return TextLines(
            self.boxes[line_mask],
            self.scores[line_mask],
            self.word_boxes[word_mask],
            self.word_scores[word_mask],
            (np.cumsum(line_mask) - 1)[self.word_line_indices[word_mask]],
        )

    def to_image_coordinates(self, x: float, y: float, scale: float) -> TextLines:
        """Convert from the coordinates of a tile with origin (x, y), resized by `scale`."""
        return replace(
            self,
            boxes=self.boxes.to_image_coordinates(x, y, scale),
            word_boxes=self.word_boxes.to_image_coordinates(x, y, scale),
        )
