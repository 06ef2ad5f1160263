"""Finds the runs of printed rows that are tables."""

from collections.abc import Iterator
from itertools import pairwise

from .deskew import compute_median, merge_intervals
from .model import Cell, Row, get_cell_text
from .rows import (
    MAX_INTERLEAVED_PITCH,
    MAX_TIGHT_PITCH,
    compute_overlap,
    get_relative_pitch,
    get_row_height,
    get_row_y,
    has_amount,
    has_border_between,
)
from .tokens import is_number

# In line heights.
_MAX_ROW_PITCH = 4.6
_MIN_ISOLATED_GAP = 2  # between the cells of a table that has one row
_EDGE_TOLERANCE = 0.6
_MAX_SINGLE_CELL_ROWS = 8  # in sequence, inside a table
_CONTEXT_ROW_COUNT = 6


def find_tables(rows: list[Row]) -> Iterator[range]:
    """Links the rows that have several cells, and adds the wrapped lines at either end."""
    rows, groups = _add_centered_cells(rows), list[list[int]]()
    for index in (index for index, row in enumerate(rows) if len(row) > 1):
        if groups and _continues_table(rows, groups[-1], index):
            groups[-1].append(index)
        else:
            groups.append([index])
    min_start = 0
    for group in groups:
        if len(group) == 1 and not _is_isolated_table_row(rows[group[0]]):
            continue
        start = _extend_table(rows, group, range(group[0], min_start - 1, -1))
        min_start = _extend_table(rows, group, range(group[-1], len(rows))) + 1
        yield range(start, min_start)


def _add_centered_cells(rows: list[Row]) -> list[Row]:
    """Cells centered on two-line neighbors form a row of their own. Completes all three rows."""
    output, pitches = rows.copy(), _get_pitches(rows)
    for index in range(1, len(rows) - 1):
        if max(pitches[index - 1 : index + 1]) > MAX_INTERLEAVED_PITCH:
            continue
        for target, source in ((index - 1, index), (index, index - 1), (index + 1, index)):
            y, row = get_row_y(rows[target]), output[target]
            cells = [cell for cell in rows[source] if not _count_overlaps(cell, row)]
            output[target] = sorted(row + [[part._replace(y=y) for part in cell] for cell in cells])
    return output


def _continues_table(rows: list[Row], group: list[int], index: int) -> bool:
    """Whether `rows[index]` is in the table whose rows with several cells are `group`."""
    upper, *between, lower = span = rows[group[-1] : index + 1]
    pitches = _get_pitches(span)
    if max(pitches) > _MAX_ROW_PITCH or len(between) > _MAX_SINGLE_CELL_ROWS:
        return False
    fullest = max((rows[row_index] for row_index in group[-_CONTEXT_ROW_COUNT:]), key=len)
    context = rows[max(group[0], group[-1] - _CONTEXT_ROW_COUNT) : group[-1] + 1]
    row_pitch = max(_get_pitches(context), default=max(pitches))
    if between and min(pitches[0], pitches[-1]) > max(1.1 * row_pitch, MAX_TIGHT_PITCH):
        return False  # a heading or a caption between two tables
    if any(_count_overlaps(cell, row) > 1 for [cell] in between for row in (upper, lower)):
        # Only on a receipt: an item's name may span the columns of its quantity and price.
        is_item_name = len(between) <= 3 and min(pitches[0], pitches[-1]) < MAX_TIGHT_PITCH
        return (
            is_item_name
            and any(map(has_amount, (upper, lower)))
            and _are_edges_aligned(fullest, lower)
        )
    if max(pitches) < MAX_TIGHT_PITCH or _are_edges_aligned(fullest, lower):
        return True
    if max(pitches) > 1.35 * row_pitch:
        return _are_columns_equal(fullest, lower)
    return _are_columns_compatible(fullest, lower)


def _get_pitches(rows: list[Row]) -> list[float]:
    return [get_relative_pitch(*pair) for pair in pairwise(rows)]


def _count_overlaps(cell: Cell, row: Row) -> int:
    return sum(compute_overlap(cell, other) > 0 for other in row)


def _are_columns_equal(first: Row, second: Row) -> bool:
    return len(first) == len(second) and all(
        compute_overlap(*cells) > 0 for cells in zip(first, second, strict=True)
    )


def _are_columns_compatible(first: Row, second: Row) -> bool:
    """Whether overlaying the rows closes at most one gap between cells."""
    merged = merge_intervals(((cell[0].start, cell[-1].end) for cell in first + second), 0)
    return len(merged) >= max(len(first), len(second), 3) - 1


def _are_edges_aligned(first: Row, second: Row) -> bool:
    """Whether the rows end at the same x, or their last cells start there."""
    tolerance = _EDGE_TOLERANCE * get_row_height(first)
    upper, lower = first[-1], second[-1]
    return min(abs(upper[-1].end - lower[-1].end), abs(upper[0].start - lower[0].start)) < tolerance


def _is_isolated_table_row(row: Row) -> bool:
    widest_gap = max(-compute_overlap(*cells) for cells in pairwise(row))
    return widest_gap > _MIN_ISOLATED_GAP * get_row_height(row) or is_number(get_cell_text(row[-1]))


def _extend_table(rows: list[Row], group: list[int], indices: range) -> int:
    """Return the last of `indices`, which lead away from the table, that belongs to it."""
    fullest = max((rows[index] for index in group), key=len)
    pitches = _get_pitches(rows[group[0] : group[-1] + 1])
    max_pitch = min(MAX_TIGHT_PITCH, 1.2 * compute_median(pitches or [0]) + 0.2)
    has_two_line_items = len(pitches) > 1.5 * (len(group) - 1) and has_amount(rows[group[-1]])
    for inner, outer in pairwise(indices):
        upper, lower = rows[min(inner, outer)], rows[max(inner, outer)]
        cell, *other_cells = rows[outer]
        is_in_column = _count_overlaps(cell, fullest) == 1
        is_item_name = has_two_line_items and cell[-1].end < fullest[-1][0].start
        is_close = get_relative_pitch(upper, lower) < max_pitch and not has_border_between(
            upper, lower
        )
        if other_cells or not (is_close and (is_in_column or is_item_name)):
            return inner
    return indices[-1]
