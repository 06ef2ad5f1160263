"""Printed rows outside tables, and the test of whether one wraps onto the next."""

from typing import NamedTuple

from .deskew import Interval, compute_median
from .fonts import Font, estimate_font
from .model import Cell, Row, get_cell_text
from .rows import join_cells
from .tokens import ends_sentence, split_list_marker

# In line heights.
_MIN_INDENT = 0.55
_MIN_WRAPPED_LENGTH = 9
_MIN_WRAPPED_CAPITALS_LENGTH = 22  # short rows of capitals are an address or a sign
_CENTER_TOLERANCE = 0.35
_MAX_RAGGEDNESS = 4
# The room that may remain after a row, beyond the length of the word that wrapped.
MAX_SLACK_AFTER_SENTENCE, MAX_SLACK, _MAX_SLACK_MID_SENTENCE = 0.5, 2, 3


class TextRow(NamedTuple):
    """`marker` is the row's bullet or number, if it may have one."""

    cell: Cell
    text: str
    marker: str
    y: float
    height: float
    font: Font

    @staticmethod
    def from_row(row: Row) -> TextRow:
        cell = join_cells(row)
        text = get_cell_text(cell)
        marker = split_list_marker(text)[0] or ("•" if cell[0].has_bullet else "")
        y = compute_median(segment.y for segment in cell)
        height = max(segment.height for segment in cell)
        return TextRow(cell, text, marker, y, height, estimate_font(cell))

    @property
    def start(self) -> float:
        return self.cell[0].start

    @property
    def end(self) -> float:
        return self.cell[-1].end

    @property
    def length(self) -> float:
        return self.end - self.start

    @property
    def is_long(self) -> bool:
        return self.length > _MIN_WRAPPED_LENGTH * self.height

    @property
    def first_word_length(self) -> float:
        word = self.cell[0].words[0]
        # Chinese, Japanese and Korean can wrap inside what is recognized as one word.
        return 2 * self.height if word.text[:1] >= "\u2e80" else word.end - word.start

    def is_indented_from(self, other: TextRow) -> bool:
        return self.start > other.start + _MIN_INDENT * self.height

    def continues_sentence(self, above: TextRow) -> bool:
        return self.text[:1].islower() and not ends_sentence(above.text)


def is_wrapped(
    line: list[TextRow], row: TextRow, next_row: TextRow | None, margins: Interval
) -> bool:
    """Whether `row` continues the logical `line`: its first word did not fit on the row above."""
    first, above = line[0], line[-1]
    if _starts_list_item(line, row, next_row):
        return False
    room = margins[1] - above.end + (above.start - margins[0] if _is_centered(above, row) else 0)
    slack = (room - row.first_word_length) / row.height
    if row.continues_sentence(above):
        if len(line) == 1 and " " not in above.text and not above.text.endswith("-"):
            return False  # a list of file names or addresses
        return slack < _MAX_SLACK_MID_SENTENCE or above.is_long
    if first.marker and first.is_indented_from(row):
        return False
    if row.is_indented_from(above):
        if first.marker and above is first:
            return True  # a hanging indent
        if _starts_indented_paragraph(line, row, next_row, margins):
            return False
    is_label = above.text.isupper() and above.length < _MIN_WRAPPED_CAPITALS_LENGTH * row.height
    max_slack = MAX_SLACK_AFTER_SENTENCE if ends_sentence(above.text) else MAX_SLACK
    return slack < max_slack and (len(line) > 1 or (above.is_long and not is_label))


def _starts_list_item(line: list[TextRow], row: TextRow, next_row: TextRow | None) -> bool:
    """A wrapped row may also start with a dash or a number, so a marker needs other evidence."""
    if not row.marker:
        return False
    is_list_next = next_row is not None and (next_row.marker or next_row.is_indented_from(row))
    return bool(line[0].marker or ends_sentence(line[-1].text) or is_list_next)


def _starts_indented_paragraph(
    line: list[TextRow], row: TextRow, next_row: TextRow | None, margins: Interval
) -> bool:
    is_full = row.end > margins[1] - _MAX_RAGGEDNESS * row.height
    if is_full and next_row and next_row.start < margins[0] + _CENTER_TOLERANCE * row.height:
        return True
    return not _is_centered(line[-1], row) and (ends_sentence(line[-1].text) or len(line) > 1)


def _is_centered(above: TextRow, row: TextRow) -> bool:
    center_offset = abs(row.start + row.end - above.start - above.end) / 2
    is_start_aligned = abs(row.start - above.start) < 0.2 * row.height
    return not is_start_aligned and center_offset < _CENTER_TOLERANCE * row.height
