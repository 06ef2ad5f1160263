"""The laid-out text of a result as plain data, from which every text format is written."""

from collections.abc import Iterator
from typing import TypedDict

from ..core.result import Result
from ..errors import OptionError
from ..layout import Block, BlockKind, compute_layout
from ..layout.model import Cell, get_cell_text


class TextCell(TypedDict):
    """`lines` are the indices of the result's lines that contribute to `text`."""

    text: str
    lines: list[int]


class TextItem(TextCell):
    """An unwrapped line. `rows` are indices into its block, and `marker` is a bullet or number."""

    marker: str
    rows: list[int]


class BlockStructure(TypedDict):
    """`level` is 1 to 6 for a heading, otherwise 0. A table has no `items`."""

    kind: BlockKind
    level: int
    items: list[TextItem]


TextRows = list[list[TextCell]]


def lay_out_result(result: Result) -> list[Block]:
    if any("text" not in line for line in result["lines"]):
        raise OptionError('result has lines without "text", which layout needs. Pass read="auto".')
    return compute_layout(result["lines"])


def iterate_text_blocks(layout: list[Block]) -> Iterator[tuple[TextRows, BlockStructure]]:
    """Yield each block's rows and structure, without the rows and blocks that have no text."""
    for block in layout:
        rows: TextRows = []
        output_indices: dict[int, int] = {}
        for row_index, row in enumerate(block.rows):
            cells = [*map(_serialize_cell, row)]
            if any(cell["text"] for cell in cells):
                output_indices[row_index] = len(rows)
                rows.append(cells)
        items = []
        for text, row_indices, marker in block.items:
            indices = [output_indices[index] for index in row_indices if index in output_indices]
            lines = dict.fromkeys(line for index in indices for line in rows[index][0]["lines"])
            if indices or block.kind == "code":  # blank lines of code are kept
                items.append(TextItem(text=text, lines=[*lines], marker=marker, rows=indices))
        if rows:
            yield rows, BlockStructure(kind=block.kind, level=block.level, items=items)


def _serialize_cell(cell: Cell) -> TextCell:
    line_indices = dict.fromkeys(segment.line_index for segment in cell)
    return TextCell(text=get_cell_text(cell), lines=[*line_indices])
