"""Merges a table's printed rows into logical ones: wrapped cells, and two-line receipt items."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise

from .deskew import compute_median
from .model import Row, get_cell_text
from .rows import (
    MAX_INTERLEAVED_PITCH,
    MAX_TIGHT_PITCH,
    get_relative_pitch,
    get_row_height,
    get_row_y,
    has_amount,
    has_border_between,
)
from .tokens import count_amounts, is_number

_MIN_PADDING_RATIO = 1.13  # of the pitch between logical rows to the pitch inside a cell


def merge_wrapped_rows(rows: list[Row]) -> list[Row]:
    return [
        [[*chain(*column)] for column in zip(*group, strict=True)] for group in _group_rows(rows)
    ]


def _group_rows(rows: list[Row]) -> Iterator[list[Row]]:
    """Uses borders if most rows have them, otherwise cell padding, and otherwise the content."""
    is_border = [has_border_between(*pair) for pair in pairwise(rows)]
    groups = _split_rows(rows, is_border)
    is_ruled = len(groups) >= 3 and sum(map(_is_one_row, groups)) >= 0.75 * len(groups)
    if not is_ruled and (padded_groups := _split_at_padding(rows, is_border)):
        yield from padded_groups
        return
    for group in groups:
        yield from [group] if is_ruled and _is_one_row(group) else _split_by_content(group)


def _split_rows(rows: list[Row], is_boundary: Sequence[bool]) -> list[list[Row]]:
    starts = [0, *(index for index, is_start in enumerate(is_boundary, 1) if is_start)]
    return [rows[start:stop] for start, stop in pairwise([*starts, len(rows)])]


def _is_one_row(group: list[Row]) -> bool:
    """A logical row has at most one number per cell, and its printed rows are not all complete."""
    for column in zip(*group, strict=True):
        texts = [get_cell_text(cell) for cell in column if cell]
        if sum(map(is_number, texts)) > 1 or sum(count_amounts(text) > 0 for text in texts) > 1:
            return False
    if any(get_relative_pitch(*pair) > MAX_TIGHT_PITCH for pair in pairwise(group)):
        return False
    max_complete_count = 2 if len(group) == len(group[0]) == 2 else 1  # both cells may wrap
    return sum(all(row) and not _starts_in_lowercase(row) for row in group) <= max_complete_count


def _starts_in_lowercase(row: Row) -> bool:
    return any(get_cell_text(cell)[:1].islower() for cell in row)


def _split_at_padding(rows: list[Row], is_border: list[bool]) -> list[list[Row]] | None:
    """Splits at the largest step in the sorted pitches that gives valid logical rows."""
    ys = [get_row_y(row) for row in rows]
    height = compute_median(map(get_row_height, rows))
    pitches = [(below - above) / height for above, below in pairwise(ys)]
    steps = [
        (larger / max(smaller, 1), smaller)
        for smaller, larger in pairwise(sorted(pitches))
        if smaller < MAX_TIGHT_PITCH
    ]
    for ratio, max_pitch in sorted(steps, reverse=True)[:2]:
        if ratio < _MIN_PADDING_RATIO:
            break
        is_boundary = [
            pitch > max_pitch or border for pitch, border in zip(pitches, is_border, strict=True)
        ]
        groups = _split_rows(rows, is_boundary)
        if all(map(_is_one_row, groups)):
            return groups
    return None


def _split_by_content(rows: list[Row]) -> Iterator[list[Row]]:
    """Without padding, a printed row continues another only if it is incomplete."""
    is_gap = [get_relative_pitch(*pair) > MAX_TIGHT_PITCH for pair in pairwise(rows)]
    for section in _split_rows(rows, is_gap):
        name_side = _find_item_name_side(section)
        group = section[:1]
        for row in section[1:]:
            if _continues_row(group, row, name_side) and _is_one_row([*group, row]):
                group.append(row)
            else:
                yield group
                group = [row]
        yield group


def _is_name(row: Row) -> bool:
    return sum(map(bool, row)) == 1 and not row[-1] and not has_amount(row)


def _find_item_name_side(rows: list[Row]) -> str | None:
    """Where names alternate with rows of amounts, whether a name is "above" or "below" its own."""
    pattern = "".join("N" if _is_name(row) else "A" if has_amount(row) else "-" for row in rows)
    match = re.search(r"(?:N+A){2,}|(?:AN+){2,}", pattern)
    if not match:
        return None
    first_row = rows[match.start() + match[0].index("A")]
    return "above" if match[0][0] == "N" or not first_row[0] else "below"


def _continues_row(group: list[Row], row: Row, name_side: str | None) -> bool:
    previous = group[-1]
    if get_relative_pitch(previous, row) < MAX_INTERLEAVED_PITCH:
        return True
    if all(map(_is_name, group)) and has_amount(row):
        is_name_column_empty = not any(
            above and cell for above, cell in zip(previous, row, strict=True)
        )
        return is_name_column_empty or name_side == "above"
    if name_side and _is_name(row):
        return name_side == "below" and any(map(has_amount, group))
    return _is_wrapped_text(group, row)


def _is_wrapped_text(group: list[Row], row: Row) -> bool:
    """Whether `row` has only text, below text: in a few later columns, or in lowercase."""
    texts = [get_cell_text(cell) for cell in row if cell]
    columns = zip(row, zip(*group, strict=True), strict=True)
    texts_above = [get_cell_text([*chain(*column)]) for cell, column in columns if cell]
    if any(map(is_number, texts)) or has_amount(row) or not all(texts_above):
        return False
    if not row[0] and 2 * len(texts) <= len(row):
        return True
    is_lowercase_column = all(text[:1].islower() for text in texts_above)
    return _starts_in_lowercase(row) and not (is_lowercase_column and row[0])
