"""Infers a table's columns, and assigns the cells of each printed row to them."""

from bisect import bisect
from collections.abc import Iterator
from itertools import pairwise

from .deskew import Interval
from .model import Cell, Row, get_cell_text
from .tokens import count_amounts, is_number


def align_columns(rows: list[Row]) -> list[Row]:
    """Return `rows` with one cell per column. A spanning cell is in its first column."""
    columns = _infer_columns(rows)
    rows = [
        [part for cell in row for part in _split_fused_cell(cell, columns, row)] for row in rows
    ]
    grid = []
    for row in rows:
        cells: dict[int, Cell] = {}
        previous_index = -1
        for cell in row:
            index = _find_column(cell, columns)
            if index <= previous_index and _needs_own_column(cells[previous_index], cell):
                index = previous_index + 1
            previous_index = max(index, previous_index)
            cells[previous_index] = cells.get(previous_index, []) + cell
        grid.append(cells)
    used_indices = sorted({index for cells in grid for index in cells})
    return [[cells.get(index, []) for index in used_indices] for cells in grid]


def _needs_own_column(previous: Cell, cell: Cell) -> bool:
    """Text may join the cell before it, as after a section number. Numbers and amounts do not."""
    texts = get_cell_text(previous), get_cell_text(cell)
    return is_number(texts[1]) or any(map(count_amounts, texts))


def _infer_columns(rows: list[Row]) -> list[Interval]:
    """Adds the rows with most and narrowest cells first, so that a spanning cell joins nothing."""
    columns: list[Interval] = []
    for row in sorted(rows, key=lambda row: (-len(row), sum(c[-1].end - c[0].start for c in row))):
        for cell in row if len(row) > 1 or len(columns) < 2 else ():
            start, end = cell[0].start, cell[-1].end
            indices = _find_overlapping_columns((start, end), columns)
            if len(indices) == 1:
                column_start, column_end = columns[indices.start]
                start, end = min(start, column_start), max(end, column_end)
            if len(indices) <= 1:
                columns[indices.start : indices.stop] = [(start, end)]
    return _merge_exclusive_columns(columns, rows)


def _merge_exclusive_columns(columns: list[Interval], rows: list[Row]) -> list[Interval]:
    """A header and its values may be aligned differently, and then have no x in common."""
    max_cell_count = max(2, *map(len, rows))
    if len(columns) <= max_cell_count:
        return columns
    row_indices: list[set[int]] = [set() for _ in columns]
    for row_index, row in enumerate(rows):
        for cell in row:
            row_indices[_find_column(cell, columns)].add(row_index)
    while len(columns) > max_cell_count:
        candidates = [
            (columns[index + 1][0] - columns[index][1], index)
            for index, (left, right) in enumerate(pairwise(row_indices))
            if left.isdisjoint(right)
            and (min(len(left), len(right)) <= 1 or len(columns) > max_cell_count + 1)
        ]
        if not candidates:
            break
        _, index = min(candidates)
        columns[index] = columns[index][0], columns.pop(index + 1)[1]
        row_indices[index] |= row_indices.pop(index + 1)
    return columns


def _find_overlapping_columns(interval: Interval, columns: list[Interval]) -> range:
    first = bisect(columns, interval[0], key=lambda column: column[1])
    return range(first, bisect(columns, interval[1], key=lambda column: column[0]))


def _find_column(cell: Cell, columns: list[Interval]) -> int:
    start, end = cell[0].start, cell[-1].end
    indices = _find_overlapping_columns((start, end), columns)
    if len(indices) > 1 and is_number(get_cell_text(cell)):
        return indices[-1]  # numbers are right-aligned
    if indices:
        return indices.start
    neighbors = range(max(indices.start - 1, 0), min(indices.start + 1, len(columns)))
    return min(neighbors, key=lambda index: max(columns[index][0] - end, start - columns[index][1]))


def _split_fused_cell(cell: Cell, columns: list[Interval], row: Row) -> Iterator[Cell]:
    """Two close cells may be detected as one line. Splits it at a wide word gap in a gutter."""
    indices = _find_overlapping_columns((cell[0].start, cell[-1].end), columns)
    if len(indices) < 2:
        yield cell
        return
    gaps = [
        (left.end, right.start)
        for left, right in pairwise(sorted(word for segment in cell for word in segment.words))
    ]
    gutters = [
        (left[1], right[0]) for left, right in pairwise(columns[indices.start : indices.stop])
    ]
    height = cell[0].height
    # A cell that is alone in its row may span columns, so its spaces are no evidence.
    space = min((end - start for start, end in gaps), default=0) if len(row) == 1 else 0

    def is_cell_gap(gap: Interval, gutter: Interval) -> bool:
        width = gap[1] - gap[0]
        if len(row) > 1 and width > height / 4 and abs(gap[1] - gutter[1]) < height / 2:
            return True
        return width > max(0.6 * height, 1.5 * space) and gap[0] < gutter[1] and gap[1] > gutter[0]

    split_xs = [sum(gap) / 2 for gap in gaps if any(is_cell_gap(gap, other) for other in gutters)]
    parts: dict[int, Cell] = {}
    for part in (part for segment in cell for part in segment.split_at(split_xs)):
        parts.setdefault(bisect(split_xs, (part.start + part.end) / 2), []).append(part)
    yield from parts.values()
