"""Scores a layout against a labeled page. Words match by position, so misread text is no error."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

import glyphspot
from glyphspot.core.result import Line, get_quads
from glyphspot.layout import Block, compute_layout
from glyphspot.layout.model import Cell

from .pages import LabeledPage, Unit, generate_pages

WordId = tuple[int, int]  # the indices of the line, and of the word in it


class PageScore(NamedTuple):
    """Whether each labeled unit is correct. One in which no word was detected is not."""

    paragraphs: dict[Unit, bool]
    cells: dict[Unit, bool]
    kinds: dict[Unit, bool]  # heading, paragraph, list or code


def score_pages(seeds: Iterable[int]) -> Iterator[tuple[LabeledPage, PageScore]]:
    for page in generate_pages(seeds):
        lines = glyphspot.detect(page.pixels, read="auto")["lines"]
        yield page, score_page(page, lines, compute_layout(lines))


def score_page(page: LabeledPage, lines: Sequence[Line], layout: list[Block]) -> PageScore:
    """A paragraph is correct if one unwrapped line has exactly its words, in order, and it is in
    the longest sequence of such paragraphs that is in reading order. A listing is one paragraph.

    A cell is correct if one cell has exactly its words, in order, in the table, row and column that
    correspond to its own.
    """
    word_indices = _match_words(page, lines)
    expected: dict[Unit, list[int]] = {unit: [] for unit in page.word_units}
    for word_index in sorted(set(word_indices.values())):
        expected[page.word_units[word_index]].append(word_index)

    def get_words(cells: Iterable[Cell]) -> tuple[int, ...]:
        ids = (
            (segment.line_index, word.word_index)
            for cell in cells
            for segment in cell
            for word in segment.words
        )
        return tuple(dict.fromkeys(word_indices[id] for id in ids if id in word_indices))

    paragraphs = {
        get_words(cells): (index, kind)
        for index, (kind, cells) in enumerate(_iterate_items(layout))
    }
    cells = {
        get_words([cell]): (block_index, row_index, column_index)
        for block_index, block in enumerate(layout)
        for row_index, row in enumerate(block.rows)
        for column_index, cell in enumerate(row)
        if block.kind == "table"
    }
    detected = {unit: tuple(words) for unit, words in expected.items() if words}
    whole = {unit: paragraphs[words] for unit, words in detected.items() if words in paragraphs}
    paragraph_units = [unit for unit in expected if unit[0] != "cell"]
    ordered = _find_increasing_subsequence(
        [whole[unit][0] for unit in paragraph_units if unit in whole]
    )
    correct_cells = _find_correct_cells(
        {
            unit: cells[words]
            for unit, words in detected.items()
            if unit[0] == "cell" and words in cells
        }
    )
    return PageScore(
        {unit: unit in whole and whole[unit][0] in ordered for unit in paragraph_units},
        {unit: unit in correct_cells for unit in expected if unit[0] == "cell"},
        {unit: unit in whole and whole[unit][1] == unit[0] for unit in paragraph_units},
    )


def _match_words(page: LabeledPage, lines: Sequence[Line]) -> dict[WordId, int]:
    """Map each detected word to the labeled word that contains its center, if there is one."""
    words = {
        (line_index, word_index): word
        for line_index, line in enumerate(lines)
        for word_index, word in enumerate(line["words"])
    }
    centers = get_quads([*words.values()]).mean(axis=1)[:, None]
    points = cv2.perspectiveTransform(centers, np.linalg.inv(page.homography))
    starts, ends = page.word_bounds[:, :2], page.word_bounds[:, 2:]
    distances = (np.abs(points - (starts + ends) / 2) / ((ends - starts) / 2 + 2)).max(axis=2)
    return {
        id: int(row.argmin()) for id, row in zip(words, distances, strict=True) if row.min() < 1
    }


def _iterate_items(layout: list[Block]) -> Iterator[tuple[str, list[Cell]]]:
    for block in layout:
        is_listing = block.kind == "code"
        ranges = (
            [range(len(block.rows))] if is_listing else [item.row_indices for item in block.items]
        )
        for row_indices in ranges:
            yield block.kind, [cell for index in row_indices for cell in block.rows[index]]


def _find_increasing_subsequence(values: list[int]) -> list[int]:
    best_by_length: list[list[int]] = [[]]
    for value in values:
        length = bisect_left(best_by_length, value, 1, key=lambda sequence: sequence[-1])
        best_by_length[length : length + 1] = [[*best_by_length[length - 1], value]]
    return best_by_length[-1]


def _find_correct_cells(positions: dict[Unit, tuple[int, int, int]]) -> set[Unit]:
    """`positions` holds the (block, row, column) of each cell that has the right words."""
    units_by_table = defaultdict(list)
    for unit in positions:
        units_by_table[unit[1]].append(unit)
    blocks = _match_by_majority((unit[1], block) for unit, (block, _, _) in positions.items())
    correct: set[Unit] = set()
    for table, table_units in units_by_table.items():
        units = [unit for unit in table_units if positions[unit][0] == blocks.get(table)]
        rows = _match_by_majority((unit[2], positions[unit][1]) for unit in units)
        columns = _match_by_majority((unit[3], positions[unit][2]) for unit in units)
        correct.update(
            unit
            for unit in units
            if positions[unit][1:] == (rows.get(unit[2]), columns.get(unit[3]))
        )
    return correct


def _match_by_majority(pairs: Iterable[tuple[Hashable, int]]) -> dict[Hashable, int]:
    """A one-to-one mapping, which prefers the most frequent pairs."""
    mapping: dict[Hashable, int] = {}
    for (expected, actual), _ in Counter(pairs).most_common():
        if expected not in mapping and actual not in mapping.values():
            mapping[expected] = actual
    return mapping
