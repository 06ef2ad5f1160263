"""Layout analysis: headings, paragraphs, lists, tables and code, in reading order."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from ..core.result import Line, Result, Word
from .code import build_listing, find_listings
from .columns import split_into_columns
from .continuation import join_columns
from .deskew import deskew_lines
from .headings import mark_headings
from .model import Block, BlockKind, Row
from .paragraphs import build_text_blocks
from .rows import build_rows
from .table_columns import align_columns
from .table_detection import find_tables
from .table_rows import merge_wrapped_rows

__all__ = ["Block", "BlockKind", "compute_layout", "compute_reading_order", "sort_by_reading_order"]

_CACHED_PAGE_COUNT = 4


@dataclass(frozen=True)
class _Page:
    """Lines in a canonical order, which are compared by the `keys` of their content."""

    keys: tuple[tuple[object, ...], ...]
    lines: list[Line] = field(compare=False)


def compute_layout(lines: Sequence[Line]) -> list[Block]:
    """The blocks of `lines` in reading order, at any page rotation.

    The analysis is cached by content, so that sorting, redaction and every export share one.
    """
    keys = [*map(_get_line_key, lines)]
    order = sorted(range(len(lines)), key=keys.__getitem__)
    blocks = _analyze_page(_Page(tuple(keys[i] for i in order), [lines[i] for i in order]))
    return [_renumber_lines(block, order) for block in blocks]


def compute_reading_order(lines: Sequence[Line]) -> list[int]:
    """The indices of `lines` in reading order. Duplicates, which no block contains, are last."""
    segments = (segment for block in compute_layout(lines) for segment in block.iterate_segments())
    return [*dict.fromkeys([*(segment.line_index for segment in segments), *range(len(lines))])]


def sort_by_reading_order(result: Result) -> Result:
    """A copy of `result` with its lines in reading order."""
    lines = result["lines"]
    return {**result, "lines": [lines[index] for index in compute_reading_order(lines)]}


@lru_cache(_CACHED_PAGE_COUNT)
def _analyze_page(page: _Page) -> list[Block]:
    blocks = []
    for segments in deskew_lines(page.lines):
        columns = [[*_build_blocks(build_rows(column))] for column in split_into_columns(segments)]
        blocks += mark_headings(join_columns(columns))
    return blocks


def _build_blocks(rows: list[Row]) -> Iterator[Block]:
    """Code is found first, since its aligned comments and values look like a table."""
    for is_listing, section in _partition_rows(rows, find_listings):
        if is_listing:
            yield build_listing(section)
            continue
        for is_table, block_rows in _partition_rows(section, find_tables):
            if is_table:
                yield Block("table", merge_wrapped_rows(align_columns(block_rows)))
            else:
                yield from build_text_blocks(block_rows)


def _partition_rows(
    rows: list[Row], find_ranges: Callable[[list[Row]], Iterable[range]]
) -> Iterator[tuple[bool, list[Row]]]:
    """Yield (True, rows) for each found range, and (False, rows) for those before and after."""
    start = 0
    for indices in find_ranges(rows):
        yield False, rows[start : indices.start]
        yield True, rows[indices.start : indices.stop]
        start = indices.stop
    yield False, rows[start:]


def _get_line_key(line: Line) -> tuple[object, ...]:
    return (
        _get_word_key(line),
        tuple(map(_get_word_key, line.get("words", ()))),
        line.get("direction", ""),
        line.get("stroke_width", 0),
        tuple(line.get("borders", ())),
        line.get("has_bullet", False),
    )


def _get_word_key(word: Word) -> tuple[object, ...]:
    return tuple(map(tuple, word["quad"])), word.get("text", "")


def _renumber_lines(block: Block, line_indices: list[int]) -> Block:
    rows = [
        [[s._replace(line_index=line_indices[s.line_index]) for s in cell] for cell in row]
        for row in block.rows
    ]
    return block._replace(rows=rows)
