"""The output of layout analysis."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from .deskew import LineSegment

Cell = list[LineSegment]
Row = list[Cell]  # in a table, one cell per column, which may be empty; otherwise one cell
BlockKind = Literal["heading", "paragraph", "list", "table", "code"]


class Item(NamedTuple):
    """A logical line: a paragraph up to a hard line break, a list item, or a line of code."""

    text: str
    row_indices: range  # in its block
    marker: str = ""  # a list item's bullet or number, which `text` excludes


class Block(NamedTuple):
    """A table has no `items`. `level` is 1 to 6 for a heading."""

    kind: BlockKind
    rows: list[Row]
    items: Sequence[Item] = ()
    level: int = 0

    def iterate_segments(self) -> Iterator[LineSegment]:
        return (segment for row in self.rows for cell in row for segment in cell)


def get_cell_text(cell: Cell) -> str:
    return " ".join(word for segment in cell for word in segment.text.split())
