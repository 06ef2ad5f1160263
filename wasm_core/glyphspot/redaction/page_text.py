"""Joins a page's words in every order in which an item could continue, for pattern matching.

Layout analysis picks one reading order, and any error in it would leak the rest of a wrapped item.
Here a line is followed both by its neighbor in the row and by the line below it in its column.
"""

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from ..core.result import Line
from ..layout.deskew import LineSegment, deskew_lines
from ..layout.text import CharacterOrigin, join_segments

# In line heights.
_MAX_SPACE_WIDTH = 0.9  # a wider gap separates cells, and gives a tab
_MAX_NEAR_GAP = 5  # a wider gap gives two tabs
# Cells are merged across each of these gaps in turn: not at all, within a column, and whole rows.
_MERGE_GAPS = (-math.inf, 2.5, math.inf)
_MAX_WRAP_PITCH = 2.3  # from a line to its continuation. A line of digits has a low box.
_MIN_PROSE_LENGTH, _MAX_PROSE_WRAP_PITCH = 15, 3  # long lines may be double-spaced
_MAX_STACK_PITCH = 4.5  # between a label and the value below it
_MAX_REPEATED_RUNS = 4  # of a column that another column has already included


class _Run(NamedTuple):
    """Consecutive segments of one row, and their extent."""

    segments: Sequence[LineSegment]
    start: float
    end: float
    y: float
    height: float


def build_page_text(lines: Sequence[Line]) -> tuple[str, list[CharacterOrigin | None]]:
    r"""The text of every column, and each character's origin (None for a separator).

    A word appears in several columns. The separators are " " between words, "\t" between cells,
    "\n" at a possible line wrap, "\v" before a line that is further below, and "\f" after a column.
    """
    columns: dict[object, list[tuple[LineSegment, str]]] = {}
    for segments in deskew_lines(lines):
        rows = _group_into_rows([cell for line in segments for cell in _split_at_gaps(line)])
        for max_gap in _MERGE_GAPS:
            for runs in _trace_columns([_merge_into_runs(row, max_gap) for row in rows]):
                column = [*_pair_with_separators(runs)]
                columns[tuple((cell.line_index, cell.start) for cell, _ in column)] = column
    return join_segments(pair for column in columns.values() for pair in column)


def _split_at_gaps(line: LineSegment) -> list[LineSegment]:
    """The line's cells. Their words stay in logical order, which differs in bidirectional text."""
    words = sorted(word for word in line.words if word.text)
    cells = [words[:1]] if words else []
    for word, next_word in pairwise(words):
        if next_word.start - word.end > _MAX_SPACE_WIDTH * line.height:
            cells.append([])
        cells[-1].append(next_word)
    return [line.select_words(sorted(cell, key=lambda word: word.word_index)) for cell in cells]


def _group_into_rows(segments: list[LineSegment]) -> list[list[LineSegment]]:
    rows: list[list[LineSegment]] = []
    for segment in sorted(segments, key=lambda segment: segment.y):
        if rows and segment.y - rows[-1][0].y < min(segment.height, rows[-1][0].height) / 2:
            rows[-1].append(segment)
        else:
            rows.append([segment])
    return [sorted(row, key=lambda segment: segment.start) for row in rows]


def _merge_into_runs(row: list[LineSegment], max_gap: float) -> list[_Run]:
    groups = [row[:1]]
    for segment, next_segment in pairwise(row):
        if _measure_gap(segment, next_segment) > max_gap:
            groups.append([])
        groups[-1].append(next_segment)
    return [
        _Run(group, group[0].start, group[-1].end, group[0].y, max(cell.height for cell in group))
        for group in groups
    ]


def _measure_gap(segment: LineSegment, next_segment: LineSegment) -> float:
    return (next_segment.start - segment.end) / max(segment.height, next_segment.height, 1)


def _trace_columns(rows: list[list[_Run]]) -> Iterator[list[_Run]]:
    """Chains of runs, each followed by the run below it. Every run is in at least one."""
    visited: set[tuple[int, int]] = set()
    for first in ((i, j) for i, row in enumerate(rows) for j in range(len(row))):
        if first in visited:
            continue
        column, repeat_count = [], 0
        indices: tuple[int, int] | None = first
        while indices and repeat_count < _MAX_REPEATED_RUNS:
            repeat_count += indices in visited
            visited.add(indices)
            column.append(rows[indices[0]][indices[1]])
            indices = _find_run_below(rows, *indices)
        yield column


def _find_run_below(
    rows: list[list[_Run]], row_index: int, run_index: int
) -> tuple[int, int] | None:
    """The indices of the first run that overlaps this one horizontally, in the nearest row."""
    run = rows[row_index][run_index]
    for next_row_index in range(row_index + 1, len(rows)):
        row = rows[next_row_index]
        if row[0].y - run.y > _MAX_STACK_PITCH * run.height:
            break
        index = bisect_right(row, run.start - run.height, key=lambda other: other.end)
        if index < len(row) and row[index].start < run.end + run.height / 2:
            return next_row_index, index
    return None


def _pair_with_separators(column: list[_Run]) -> Iterator[tuple[LineSegment, str]]:
    for run, next_run in zip(column, [*column[1:], None], strict=True):
        for segment, next_segment in pairwise(run.segments):
            gap = _measure_gap(segment, next_segment)
            yield segment, "\t" * ((gap > _MAX_SPACE_WIDTH) + (gap > _MAX_NEAR_GAP)) or " "
        yield run.segments[-1], "\f" if not next_run else "\n" if _can_wrap(run, next_run) else "\v"


def _can_wrap(run: _Run, next_run: _Run) -> bool:
    if _has_several_cells(run) and _has_several_cells(next_run):
        return False  # in a table, each cell wraps within its own column
    height, last_segment = max(run.height, next_run.height), run.segments[-1]
    is_prose = last_segment.end - last_segment.start > _MIN_PROSE_LENGTH * height
    return next_run.y - run.y < (_MAX_PROSE_WRAP_PITCH if is_prose else _MAX_WRAP_PITCH) * height


def _has_several_cells(run: _Run) -> bool:
    return any(_measure_gap(*pair) > _MAX_SPACE_WIDTH for pair in pairwise(run.segments))
