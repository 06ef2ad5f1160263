"""Transforms lines to deskewed page coordinates, with x mirrored for right-to-left pages."""

from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from ..arrays import FloatArray
from ..core.result import Line, get_quads, get_text_boxes
from ..geometry.shapes import TextBoxes
from ..geometry.transforms import rotate_points
from .dewarp import fit_page_warp

_MAX_ANGLE_DIFFERENCE = 0.6  # radians, between a line and its orientation group
_MAX_ORIENTATION_GROUPS = 6  # the last group takes all remaining lines
_MIN_RELIABLE_ASPECT_RATIO = 4  # a shorter line's angle is a poor estimate of the page's
_SKEW_OFFSETS = np.linspace(-0.04, 0.04, 41)  # radians, searched around the lines' median angle

Interval = tuple[float, float]


class WordSpan(NamedTuple):
    start: float
    end: float
    text: str
    word_index: int  # in its line


class LineSegment(NamedTuple):
    """A line, or some of its words. `start` and `end` are x, and `y` is the center, in pixels."""

    start: float
    end: float
    y: float
    height: float
    words: Sequence[WordSpan]
    line_index: int
    stroke_width: float = 0  # 0 where it was not measured
    border_ys: Sequence[float] = ()  # of the nearest ruled lines or shading edges
    has_bullet: bool = False

    @property
    def length(self) -> float:
        return self.end - self.start

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words if word.text)

    def select_words(self, words: Sequence[WordSpan]) -> LineSegment:
        start, end = min(word.start for word in words), max(word.end for word in words)
        has_bullet = self.has_bullet and start == self.start
        return self._replace(start=start, end=end, words=words, has_bullet=has_bullet)

    def split_at(self, xs: Sequence[float]) -> list[LineSegment]:
        """Split at the sorted `xs`. Each part keeps its words in logical order."""
        parts: dict[int, list[WordSpan]] = {}
        for word in self.words:
            parts.setdefault(bisect(xs, (word.start + word.end) / 2), []).append(word)
        return [self.select_words(parts[index]) for index in sorted(parts)]


def compute_median(values: Iterable[float]) -> float:
    """`np.median` is slow on few values, and `statistics` would enlarge the browser download."""
    ordered = sorted(values)
    return (ordered[len(ordered) // 2] + ordered[~(len(ordered) // 2)]) / 2


def merge_intervals(intervals: Iterable[Interval], min_gap: float) -> list[Interval]:
    """The sorted union of `intervals`, with gaps narrower than `min_gap` closed."""
    merged: list[Interval] = []
    for start, end in sorted(intervals):
        if merged and start - merged[-1][1] < min_gap:
            start, end = merged[-1][0], max(end, merged.pop()[1])
        merged.append((start, end))
    return merged


def deskew_lines(lines: Sequence[Line]) -> Iterator[list[LineSegment]]:
    """The segments of each orientation group, starting with the dominant orientation."""
    boxes, remaining = get_text_boxes(lines), np.arange(len(lines))
    rtl_score = sum(len(line.get("text", "")) * (1 if _is_rtl(line) else -1) for line in lines)
    x_sign = -1 if rtl_score > 0 else 1
    for groups_left in range(_MAX_ORIENTATION_GROUPS, 0, -1):
        if not len(remaining):
            return
        angle = _find_dominant_angle(boxes[remaining])
        group_mask = np.cos(boxes.angles[remaining] - angle) > np.cos(_MAX_ANGLE_DIFFERENCE)
        group_mask |= groups_left == 1
        line_indices, remaining = remaining[group_mask], remaining[~group_mask]
        angle = _estimate_skew_angle(boxes[line_indices], angle)
        yield _build_segments(lines, line_indices.tolist(), boxes[line_indices], angle, x_sign)


def _is_rtl(line: Line) -> bool:
    return line.get("direction") == "rtl"


def _find_dominant_angle(boxes: TextBoxes) -> float:
    """The length-weighted mode. A mean would skew a horizontal page for one vertical caption."""
    longest = boxes[np.argsort(-boxes.lengths)[:200]]
    support = (np.cos(longest.angles[:, None] - longest.angles) > 0.98) @ longest.lengths
    return float(longest.angles[support.argmax()])


def _estimate_skew_angle(boxes: TextBoxes, angle: float) -> float:
    """The angle, near the long lines' weighted median, at which centers align best in rows."""
    offsets = np.sin(boxes.angles - angle)
    reliability = np.minimum(boxes.lengths / (_MIN_RELIABLE_ASPECT_RATIO * boxes.heights + 1), 1)
    weights = boxes.lengths * reliability
    order = np.argsort(offsets)
    angle += offsets[order[np.searchsorted(np.cumsum(weights[order]), weights.sum() / 2)]]
    _, across = rotate_points(boxes.x, boxes.y, -(angle + _SKEW_OFFSETS[:, None]))
    y_steps: FloatArray = np.diff(np.sort(across), axis=1) / (np.median(boxes.heights) + 1e-6)
    # Rows of unrelated columns also align at some skew, so the offset is penalized.
    penalties = np.abs(_SKEW_OFFSETS) * (10 + weights.sum() / 200)
    costs = np.minimum(y_steps, 0.5).sum(axis=1) + penalties
    return float(angle + _SKEW_OFFSETS[costs.argmin()])


def _build_segments(
    lines: Sequence[Line], line_indices: list[int], boxes: TextBoxes, angle: float, x_sign: int
) -> list[LineSegment]:
    x, y = rotate_points(boxes.x, boxes.y, -angle)
    warp = fit_page_warp(boxes.replace(x=x, y=y, angles=boxes.angles - angle))
    _, center_ys = warp.rectify(np.array([x, y]))
    words_by_line = [lines[index].get("words") or [lines[index]] for index in line_indices]
    corners = get_quads([word for words in words_by_line for word in words]).reshape(-1, 2)
    corner_xs, _ = warp.rectify(np.array(rotate_points(corners[:, 0], corners[:, 1], -angle)))
    # The midpoints of a word's ends, which are independent of how its box is rotated.
    xs = np.sort(x_sign * corner_xs.reshape(-1, 4), axis=1)
    starts, ends = xs[:, :2].mean(axis=1).tolist(), xs[:, 2:].mean(axis=1).tolist()
    texts = (word.get("text", "") for words in words_by_line for word in words)
    word_indices = (index for words in words_by_line for index in range(len(words)))
    word_spans = [*map(WordSpan, starts, ends, texts, word_indices, strict=True)]
    word_ranges = pairwise([0, *accumulate(map(len, words_by_line))])
    return [
        _build_segment(lines[line_index], line_index, word_spans[first:last], center_y, height)
        for line_index, (first, last), center_y, height in zip(
            line_indices,
            word_ranges,
            center_ys.tolist(),
            boxes.heights.clip(1).tolist(),
            strict=True,
        )
    ]


def _build_segment(
    line: Line, line_index: int, words: list[WordSpan], y: float, height: float
) -> LineSegment:
    above, below = line.get("borders", (0, 0))
    return LineSegment(
        start=min(word.start for word in words),
        end=max(word.end for word in words),
        y=y,
        height=height,
        words=words,
        line_index=line_index,
        stroke_width=line.get("stroke_width", 0),
        border_ys=[y + offset for offset in (-above, below) if offset],
        has_bullet=line.get("has_bullet", False),
    )
