"""Joins the parts of a paragraph or a list that continues in the next column, or after a gap."""

from .column_evidence import MIN_PROSE_LENGTH
from .fonts import estimate_font
from .model import Block, Item
from .text_rows import MAX_SLACK, MAX_SLACK_AFTER_SENTENCE, TextRow
from .tokens import ends_sentence, is_caption
from .unwrap import unwrap_lines

_MAX_FLOAT_COUNT = 2  # footnotes, captions and tables, on each side of a column break
_MAX_SIZE_RATIO = 1.15


def join_columns(columns: list[list[Block]]) -> list[Block]:
    """A paragraph takes the position of its start, before any footnote that interrupts it."""
    blocks: list[Block] = []
    for column in columns:
        column = _join_list_items(column)
        if indices := _find_continuation(blocks, column):
            blocks[indices[0]] = _join_blocks(blocks[indices[0]], column.pop(indices[1]))
        blocks += column
    return blocks


def _join_list_items(column: list[Block]) -> list[Block]:
    """Items with space between them are separate blocks at first."""
    blocks = column[:1]
    for block in column[1:]:
        if block.kind == blocks[-1].kind == "list":
            blocks[-1] = _append_block(blocks[-1], block)
        else:
            blocks.append(block)
    return blocks


def _find_continuation(blocks: list[Block], column: list[Block]) -> tuple[int, int] | None:
    for first_index in range(len(blocks) - 1, max(len(blocks) - _MAX_FLOAT_COUNT - 2, -1), -1):
        for second_index, second in enumerate(column[: _MAX_FLOAT_COUNT + 1]):
            is_adjacent = first_index == len(blocks) - 1 and second_index == 0
            if _is_continuation(blocks[first_index], second, is_adjacent=is_adjacent):
                return first_index, second_index
    return None


def _is_continuation(first: Block, second: Block, *, is_adjacent: bool) -> bool:
    if not _may_continue(first, second):
        return False
    rows = [TextRow.from_row(first.rows[index]) for index in first.items[-1].row_indices]
    last, next_rows = rows[-1], [*map(TextRow.from_row, second.rows[:2])]
    next_row = next_rows[0]
    if last.length < MIN_PROSE_LENGTH * last.height or next_row.start < last.start:
        return False
    if next_row.continues_sentence(last):
        return True
    is_indented = next_row.is_indented_from(next_rows[-1])
    if first.kind == "list" or len(rows) == 1 or is_indented or next_row.y >= last.y:
        return False
    width = max(row.end for row in rows) - min(row.start for row in rows)
    slack = (width - last.length - next_row.first_word_length) / last.height
    if not ends_sentence(last.text):
        return slack < MAX_SLACK
    # After a full stop, only the absence of the usual first-line indent shows a continuation.
    omits_indent = rows[0].is_indented_from(rows[1]) and len(next_rows) > 1
    return is_adjacent and omits_indent and slack < MAX_SLACK_AFTER_SENTENCE


def _may_continue(first: Block, second: Block) -> bool:
    if first.kind not in ("paragraph", "list") or second.kind != "paragraph":
        return False
    smaller, larger = sorted(estimate_font(b.iterate_segments()).size for b in (first, second))
    return larger < _MAX_SIZE_RATIO * smaller and not is_caption(second.items[0].text)


def _append_block(first: Block, second: Block) -> Block:
    offset = len(first.rows)
    items = [
        item._replace(
            row_indices=range(item.row_indices.start + offset, item.row_indices.stop + offset)
        )
        for item in second.items
    ]
    return first._replace(rows=first.rows + second.rows, items=[*first.items, *items])


def _join_blocks(first: Block, second: Block) -> Block:
    block, index = _append_block(first, second), len(first.items) - 1
    head, tail = block.items[index : index + 2]
    row_indices = range(head.row_indices.start, tail.row_indices.stop)
    item = Item(unwrap_lines((head.text, tail.text)), row_indices, head.marker)
    return block._replace(items=[*block.items[:index], item, *block.items[index + 2 :]])
