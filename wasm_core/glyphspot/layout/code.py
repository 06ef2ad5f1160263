"""Finds source code among printed rows, and restores its indentation."""

import re
from bisect import bisect
from collections.abc import Iterator
from itertools import accumulate, pairwise
from math import remainder

from .deskew import WordSpan, compute_median, merge_intervals
from .model import Block, Item, Row
from .rows import get_relative_pitch, get_row_y, join_cells

_CODE = re.compile(
    r"""[{}]\W{0,2}$ | ^[})\]] | [)\]];$           # delimiters
    | [A-Za-z_]\((?!s\))\S | \w\[\w                # a call or an index, but not "item(s)"
    | \w\ ?(?:[-+*/|!=<>:]=|=>|->|&&)\ ?\S         # operators
    | ^(?:\w+\ )?[a-z_][\w.]*\ ?=\ ?\S             # an assignment
    | ^</?[a-z] | ^(?://|\#include|\$\ [a-z])      # a tag, a comment or a shell prompt
    | ^"\w+": | ^[a-z_]+:$                         # JSON and YAML keys
    | ^(?:def|class|for|if|elif|while|except|with)\b.*:$
    | ^(?:return|import|from\ \S+\ import|const|let|var)\ \S+(?:\ \S+){0,2}$
    """,
    re.VERBOSE,
)
_MAX_LINE_PITCH = 1.8  # line heights
_MAX_BLANK_LINE_COUNT = 2
_MAX_ADVANCE_DEVIATION = 0.045  # the median relative deviation of a monospaced font's advances


def find_listings(rows: list[Row]) -> Iterator[range]:
    """A listing is a sequence of closely spaced sections, separated by blank lines."""
    is_code = [bool(_CODE.search(_get_text(row))) for row in rows]
    if sum(is_code) < 2:
        return
    groups: list[list[range]] = []
    for section in _split_into_sections(rows):
        if groups and _continues_listing(rows, groups[-1], section, is_code):
            groups[-1].append(section)
        else:
            groups.append([section])
    for group in groups:
        indices = range(group[0].start, group[-1].stop)
        code_count = sum(is_code[indices.start : indices.stop])
        is_monospaced = _is_monospaced(rows[indices.start : indices.stop])
        if code_count >= max(2, (0.25 if is_monospaced else 0.7) * len(indices)):
            yield indices


def build_listing(rows: list[Row]) -> Block:
    """Places each word at the character column where it is printed."""
    advance = compute_median(_measure_advances(rows) or [rows[0][0][0].height / 2])
    line_pitch = min((get_row_y(b) - get_row_y(a) for a, b in pairwise(rows)), default=1)
    indents = _compute_indents([row[0][0].start for row in rows], advance)
    items: list[Item] = []
    for index, row in enumerate(rows):
        pitch = get_row_y(row) - get_row_y(rows[max(index - 1, 0)])
        blank_count = min(int(pitch / max(line_pitch, 1) - 0.6), _MAX_BLANK_LINE_COUNT)
        items += [Item("", range(index, index))] * blank_count
        text = " " * indents[index] + _space_words(_get_words(row), advance)
        items.append(Item(text, range(index, index + 1)))
    return Block("code", [[join_cells(row)] for row in rows], items)


def _compute_indents(starts: list[float], advance: float) -> list[int]:
    """Starts vary with side bearings, so they are clustered, and snapped to the usual indent."""
    clusters = merge_intervals(((x, x) for x in starts), 0.75 * advance)
    levels = [compute_median(x for x in starts if low <= x <= high) for low, high in clusters]
    steps = [(right - left) / advance for left, right in pairwise(levels)]
    unit = max(round(compute_median(steps or [1])), 1)
    if unit in (3, 5):  # rare, and within the error of 4
        unit = 4 if abs(compute_median(steps) - 4) < 0.8 else unit
    snapped_steps = (
        unit * round(step / unit) if abs(remainder(step, unit)) < unit / 4 else round(step)
        for step in steps
    )
    indents, lows = [0, *accumulate(snapped_steps)], [low for low, _ in clusters]
    return [indents[bisect(lows, start) - 1] for start in starts]


def _get_words(row: Row) -> list[WordSpan]:
    return [word for segment in join_cells(row) for word in segment.words if word.text]


def _get_text(row: Row) -> str:
    return " ".join(word.text for word in _get_words(row))


def _space_words(words: list[WordSpan], advance: float) -> str:
    space_counts = [
        max(1, int((right.start - left.end) / advance)) for left, right in pairwise(words)
    ]
    return "".join(
        " " * count + word.text for count, word in zip([0, *space_counts], words, strict=False)
    )


def _split_into_sections(rows: list[Row]) -> list[range]:
    pitches = [get_relative_pitch(*pair) for pair in pairwise(rows)]
    starts = [0]
    for index, pitch in enumerate(pitches):
        if pitch > min(_MAX_LINE_PITCH, 1.35 * max(min(pitches[max(index - 2, 0) : index + 3]), 1)):
            starts.append(index + 1)
    return [range(*bounds) for bounds in pairwise([*starts, len(rows)])]


def _continues_listing(
    rows: list[Row], group: list[range], section: range, is_code: list[bool]
) -> bool:
    if (
        get_relative_pitch(*rows[section.start - 1 : section.start + 1])
        > (_MAX_BLANK_LINE_COUNT + 1) * _MAX_LINE_PITCH
    ):
        return False

    def may_be_code(indices: range) -> bool:
        section_rows = rows[indices.start : indices.stop]
        return 2 * sum(is_code[indices.start : indices.stop]) >= len(indices) or (
            _is_monospaced(section_rows) and not _get_text(section_rows[0])[:1].isupper()
        )

    return may_be_code(group[0]) and may_be_code(section)


def _measure_advances(rows: list[Row]) -> list[float]:
    """The width per character of each longer word. Side bearings are about a sixth of one."""
    words = (word for row in rows for word in _get_words(row) if len(word.text) >= 3)
    return [
        (word.end - word.start) / (len(word.text) - 0.15) for word in words if word.end > word.start
    ]


def _is_monospaced(rows: list[Row]) -> bool:
    if len(advances := _measure_advances(rows)) < 2:
        return False
    advance = compute_median(advances)
    return compute_median(abs(other / advance - 1) for other in advances) < _MAX_ADVANCE_DEVIATION
