"""Groups consecutive rows of text into paragraphs and lists."""

from collections.abc import Iterator
from itertools import pairwise

from .deskew import compute_median
from .model import Block, Item, Row
from .rows import has_border_between
from .text_rows import TextRow, is_wrapped
from .tokens import ends_sentence, starts_mid_sentence
from .unwrap import unwrap_lines

LogicalLine = list[TextRow]

# In line heights. The more a row looks wrapped, the farther below it the next one may be.
_MAX_PITCH, _MAX_WRAPPED_PITCH, _MAX_DOUBLE_SPACED_PITCH = 1.6, 1.9, 2.8
_MIN_DOUBLE_SPACED_LENGTH = 18
# Times the line pitch nearby.
_MAX_PITCH_RATIO, _MAX_MID_SENTENCE_PITCH_RATIO = 1.27, 1.42
_MAX_SIZE_RATIO, _MAX_MID_SENTENCE_SIZE_RATIO = 1.1, 1.7
_CONTEXT_ROW_COUNT = 4  # on each side of a gap, to estimate the line pitch


def build_text_blocks(rows: list[Row]) -> Iterator[Block]:
    for section in _split_into_sections([*map(TextRow.from_row, rows)]):
        groups: list[list[LogicalLine]] = []
        for line in _split_into_logical_lines(section):
            if groups and _shares_block(groups[-1][-1], line):
                groups[-1].append(line)
            else:
                groups.append([line])
        yield from map(_build_block, groups)


def _split_into_sections(rows: list[TextRow]) -> Iterator[list[TextRow]]:
    """Splits at vertical gaps, at borders, and where the font changes."""
    start = 0
    for index, (above, below) in enumerate(pairwise(rows)):
        is_gap = _is_gap(above, below, _estimate_line_pitch(rows, index))
        if is_gap or _is_separated(above, below) or _is_font_change(above, below):
            yield rows[start : index + 1]
            start = index + 1
    if rows:
        yield rows[start:]


def _estimate_line_pitch(rows: list[TextRow], index: int) -> float:
    """The median of the smallest pitches near `rows[index]`, in its font size."""
    size = max(rows[index].font.size, rows[index + 1].font.size)
    context = rows[max(index - _CONTEXT_ROW_COUNT, 0) : index + _CONTEXT_ROW_COUNT + 2]
    pitches = [
        max(below.y - above.y, 0.9 * size)
        for above, below in pairwise(context)
        if above is rows[index] or 0.9 < above.font.size / size < 1.15
    ]
    return compute_median(pitch for pitch in pitches if pitch <= 1.2 * min(pitches))


def _is_gap(above: TextRow, below: TextRow, line_pitch: float) -> bool:
    height = max(above.height, below.height)
    if above.length > _MIN_DOUBLE_SPACED_LENGTH * height and not ends_sentence(above.text):
        max_pitch = _MAX_DOUBLE_SPACED_PITCH
    else:
        max_pitch = _MAX_WRAPPED_PITCH if above.is_long or below.text[:1].islower() else _MAX_PITCH
    ratio = _MAX_MID_SENTENCE_PITCH_RATIO if below.continues_sentence(above) else _MAX_PITCH_RATIO
    return below.y - above.y > min(ratio * line_pitch, max_pitch * height)


def _is_separated(above: TextRow, below: TextRow) -> bool:
    if min(above.end, below.end) < max(above.start, below.start) - 2 * above.height:
        return True
    return not starts_mid_sentence(below.text) and has_border_between([above.cell], [below.cell])


def _is_font_change(above: TextRow, below: TextRow) -> bool:
    smaller, larger = sorted((above.font.size, below.font.size))
    if below.text[:1].islower():
        return larger > _MAX_MID_SENTENCE_SIZE_RATIO * smaller
    may_be_heading = above.length < 0.85 * below.length and not ends_sentence(above.text)
    size_error = 1.5 / max(min(len(above.text), len(below.text)), 5)  # larger for few characters
    is_resized = larger > (_MAX_SIZE_RATIO + size_error) * smaller
    return is_resized or (may_be_heading and above.font.is_bolder_than(below.font))


def _split_into_logical_lines(rows: list[TextRow]) -> list[LogicalLine]:
    margins = min(row.start for row in rows), max(row.end for row in rows)
    lines = [rows[:1]]
    for row, next_row in zip(rows[1:], [*rows[2:], None], strict=False):
        if is_wrapped(lines[-1], row, next_row, margins):
            lines[-1].append(row)
        else:
            lines.append([row])
    return lines


def _shares_block(previous: LogicalLine, line: LogicalLine) -> bool:
    """The items of a list share a block, and so do the short lines of an address or a poem."""
    if previous[0].marker or line[0].marker:
        return bool(previous[0].marker and line[0].marker)
    return len(previous) == len(line) == 1 or not ends_sentence(previous[-1].text)


def _build_block(lines: list[LogicalLine]) -> Block:
    items, rows = [], list[Row]()
    for line in lines:
        text = unwrap_lines(row.text for row in line).removeprefix(line[0].marker).lstrip()
        items.append(Item(text, range(len(rows), len(rows) + len(line)), line[0].marker))
        rows += ([row.cell] for row in line)
    return Block("list" if items[0].marker else "paragraph", rows, items)
