"""Recognizes a stream's lines when they appear, and again at intervals to vote on their text."""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, cast

import numpy as np

from ..core.result import Line, get_text_boxes
from .tracking import TrackedLine

type RecognizeLines = Callable[[list[Line]], list[Line]]

# Costs are in line heights of text. The budget accrues with time, not per frame, so a stream with
# a low frame rate is recognized as soon as a camera's is.
_BUDGET_PER_SECOND = 300
_MAX_BUDGET = 150  # what a static scene saves up for the next change, which bounds a frame's delay
_LINE_OVERHEAD, _BATCH_OVERHEAD = 2, 10
_MAX_REVOTE_COST = 36  # per batch of lines that already have text
_REVOTE_INTERVAL = 4  # frames between such batches, since much of a batch's cost is fixed
_MIN_BACKOFF, _MAX_BACKOFF = 3, 48  # frames until a line's next vote, by the weight of its text
_TEXT_FIELDS = ("text", "confidence", "direction", "script", "unread")
_VOTE_DECAY = 0.9  # multiplies the earlier votes at each new recognition


@dataclass
class _TextVotes:
    """One track's vote weight and latest recognized line for each candidate text."""

    next_frame: int
    weights: dict[str, float] = field(default_factory=dict)
    lines: dict[str, Line] = field(default_factory=dict)
    best_line: Line | None = None

    def add_vote(self, line: Line, frame_index: int) -> None:
        """A line that could not be recognized casts no vote, and is retried."""
        if "unread" in line:
            self.best_line = self.best_line if self.weights else line
            self.next_frame = frame_index + _MIN_BACKOFF
        elif "text" in line:
            self._count_text(line)
            certainty = min(self.weights[line["text"]] / 2, 1) * (self.best_line is line)
            backoff = _MIN_BACKOFF + (_MAX_BACKOFF - _MIN_BACKOFF) * certainty
            self.next_frame = frame_index + round(backoff)

    def _count_text(self, line: Line) -> None:
        text = line["text"]
        self.weights = {
            candidate: _VOTE_DECAY * weight
            for candidate, weight in self.weights.items()
            if weight > 0.01
        }
        self.weights[text] = self.weights.get(text, 0) + line["confidence"] ** 4 + 0.011
        self.lines = {
            candidate: line if candidate == text else self.lines[candidate]
            for candidate in self.weights
        }
        self.best_line = self.lines[max(self.weights, key=self.weights.__getitem__)]


class IncrementalRecognizer:
    """Assigns each tracked line the text that wins a confidence-weighted vote across frames."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._frame_index = 0
        self._votes: dict[int, _TextVotes] = {}
        self._clock = clock
        self._budget: float = _MAX_BUDGET
        self._last_update_time = clock()

    def update(
        self,
        lines: Sequence[TrackedLine],
        recognize_lines: RecognizeLines,
        *,
        is_gradual: bool = True,
    ) -> list[TrackedLine]:
        """With `is_gradual`, lines beyond the frame's budget have no text until a later frame."""
        self._frame_index += 1
        self._votes = {
            line["id"]: self._votes.get(line["id"]) or _TextVotes(self._frame_index)
            for line in lines
        }
        elapsed_time = self._clock() - self._last_update_time
        self._budget = min(self._budget + _BUDGET_PER_SECOND * elapsed_time, _MAX_BUDGET)
        if batch := self._select_batch(lines, self._budget if is_gradual else math.inf):
            for line in batch:  # so that lines that wait for a download do not starve the others
                self._votes[line["id"]].next_frame = self._frame_index + 1
            for recognized_line in recognize_lines([*batch]):
                votes = self._votes[cast("TrackedLine", recognized_line)["id"]]
                votes.add_vote(recognized_line, self._frame_index)
        self._last_update_time = self._clock()
        return [self._attach_text(line) for line in lines]

    def _select_batch(self, lines: Sequence[TrackedLine], budget: float) -> list[TrackedLine]:
        """Select the lines without text, or else those due for a vote: oldest, then tallest."""
        due = [line for line in lines if self._votes[line["id"]].next_frame <= self._frame_index]
        pending = [line for line in due if not self._votes[line["id"]].weights]
        if not pending and self._frame_index % _REVOTE_INTERVAL == 0:
            pending, budget = due, min(budget, _MAX_REVOTE_COST)
        if not pending or budget < _BATCH_OVERHEAD:
            return []
        boxes = get_text_boxes(pending)
        deadlines = np.array([self._votes[line["id"]].next_frame for line in pending])
        order = np.lexsort((-boxes.heights, deadlines))
        costs = np.cumsum((boxes.lengths / np.maximum(boxes.heights, 1) + _LINE_OVERHEAD)[order])
        batch_size = max(int(np.sum(costs <= budget)), 1)
        self._budget -= float(costs[batch_size - 1]) + _BATCH_OVERHEAD
        return [pending[index] for index in order[:batch_size].tolist()]

    def _attach_text(self, line: TrackedLine) -> TrackedLine:
        best_line: Mapping[str, Any] = self._votes[line["id"]].best_line or {}
        text_fields = {key: best_line[key] for key in _TEXT_FIELDS if key in best_line}
        return cast("TrackedLine", {**line, **text_fields})
