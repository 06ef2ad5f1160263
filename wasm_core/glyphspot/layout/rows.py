"""Groups the segments of a column into printed rows, and each row into cells."""

from bisect import bisect
from collections.abc import Iterator
from itertools import chain, pairwise

from .deskew import LineSegment, WordSpan, compute_median
from .model import Cell, Row, get_cell_text
from .tokens import (
    count_amounts,
    is_alphabetic,
    is_amount,
    is_number,
    split_list_marker,
    starts_mid_sentence,
)

# In line heights.
_ROW_TOLERANCE = 0.42
MAX_INTERLEAVED_PITCH = 0.8  # a closer row is vertically centered on its neighbor's cells
MAX_TIGHT_PITCH = 1.75  # rows without padding, as on a receipt or inside a cell
_MIN_CELL_GAP = 0.75  # between two segments in different cells
_MAX_WORD_GAP = 1.2  # a wider gap between words splits a line into two cells
_MAX_JUSTIFIED_GAP = 6
MIN_BORDER_DISTANCE = 0.42  # from a row's center: a closer edge belongs to its glyphs
_BULLET_LOOKALIKES = frozenset("eo0°®©«».")


def build_rows(segments: list[LineSegment]) -> list[Row]:
    rows = [
        _group_into_cells(_remove_overlaps(_restore_bullet(row)))
        for row in _group_into_rows(segments)
    ]
    for index, row in enumerate(rows):
        neighbors = rows[max(index - 2, 0) : index] + rows[index + 1 : index + 3]
        if len(row) > 1 and (_is_list_item(row) or _is_justified(row, neighbors)):
            rows[index] = [join_cells(row)]
    return rows


def _restore_bullet(row: list[LineSegment]) -> list[LineSegment]:
    """A bullet is often recognized as a round glyph. It is narrower, and a wider gap follows."""
    first = row[0]
    if first.words[0].text not in _BULLET_LOOKALIKES or len(row) > 2:
        return row
    bullet, *words = (word for segment in row for word in segment.words)
    if not (words and is_alphabetic(words[0].text)):
        return row
    gap, *spaces = (right.start - left.end for left, right in pairwise([bullet, *words]))
    min_gap = max(0.35 * row[-1].height, 1.5 * min(spaces, default=row[-1].height))
    if bullet.end - bullet.start < 0.5 * row[-1].height and min_gap < gap < 1.2 * row[-1].height:
        return [first._replace(words=[bullet._replace(text="•"), *first.words[1:]]), *row[1:]]
    return row


def join_cells(row: Row) -> Cell:
    return [segment for cell in row for segment in cell]


def get_row_y(row: Row) -> float:
    return compute_median(cell[0].y for cell in row if cell)


def get_row_height(row: Row) -> float:
    return compute_median(cell[0].height for cell in row if cell)


def get_relative_pitch(upper: Row, lower: Row) -> float:
    """The distance between two rows' centers, in line heights."""
    return (
        2 * (get_row_y(lower) - get_row_y(upper)) / (get_row_height(upper) + get_row_height(lower))
    )


def has_border_between(upper: Row, lower: Row) -> bool:
    """Whether a ruled line or a shading edge separates two rows, by a vote of their segments."""
    top = get_row_y(upper) + MIN_BORDER_DISTANCE * get_row_height(upper)
    bottom = get_row_y(lower) - MIN_BORDER_DISTANCE * get_row_height(lower)
    segments = join_cells(upper + lower)
    votes = sum(any(top < y < bottom for y in segment.border_ys) for segment in segments)
    return votes >= 0.4 * len(segments)


def has_amount(row: Row) -> bool:
    return any(count_amounts(get_cell_text(cell)) for cell in row)


def compute_overlap(first: Cell, second: Cell) -> float:
    """The width that two cells of single rows share, which is negative for a gap."""
    return min(first[-1].end, second[-1].end) - max(first[0].start, second[0].start)


def _group_into_rows(segments: list[LineSegment]) -> list[list[LineSegment]]:
    """Compares a segment with its nearest neighbor in the row, to follow a warped page."""
    rows: list[list[LineSegment]] = []
    for segment in sorted(segments, key=lambda segment: segment.y):
        row = rows[-1] if rows else []
        index = bisect(row, segment.start, key=lambda other: other.start)
        neighbors = row[max(index - 1, 0) : index + 1]
        nearest = max(
            neighbors, key=lambda other: compute_overlap([segment], [other]), default=None
        )
        if nearest and abs(segment.y - nearest.y) < _ROW_TOLERANCE * max(
            segment.height, nearest.height
        ):
            row.insert(index, segment)
        else:
            rows.append([segment])
    return rows


def _remove_overlaps(row: list[LineSegment]) -> Iterator[LineSegment]:
    """Pieces of a curved line may overlap. Of two copies of a word, the wider is complete."""
    previous = row[0]
    for segment in row[1:]:
        pair = [previous, segment]
        if segment.start < previous.end:
            pair = _remove_duplicate_words(segment, [previous])
            pair = sorted(pair + _remove_duplicate_words(previous, pair))
        *completed, previous = pair
        yield from completed
    yield previous


def _remove_duplicate_words(segment: LineSegment, others: list[LineSegment]) -> list[LineSegment]:
    """What remains of `segment`, which may be nothing."""
    words = [
        word
        for word in segment.words
        if not any(_is_fragment(word, other) for part in others for other in part.words)
    ]
    return [segment.select_words(words)] if words else []


def _is_fragment(word: WordSpan, other: WordSpan) -> bool:
    """Whether `other` covers `word` and contains its text. A cut glyph at an end may be misread."""
    width = word.end - word.start
    overlap = min(word.end, other.end) - max(word.start, other.start)
    inner_text = word.text[1:-1] if len(word.text) > 3 else word.text
    is_covered = overlap > width / 2 and other.end - other.start >= width
    return is_covered and inner_text != "" and inner_text in other.text


def _group_into_cells(segments: Iterator[LineSegment]) -> Row:
    cells: Row = []
    for segment in chain.from_iterable(map(_split_at_cell_gaps, segments)):
        previous = cells[-1][-1] if cells else None
        if previous and not _is_cell_gap(previous, segment):
            cells[-1].append(segment)
        else:
            cells.append([segment])
    return cells


def _get_min_cell_gap(segment: LineSegment) -> float:
    """In line heights. A space in a wide monospaced font is as wide as a character."""
    word = max(segment.words, key=lambda word: len(word.text))
    advance = (word.end - word.start) / len(word.text) if len(word.text) > 2 else 0
    return min(max(_MIN_CELL_GAP, 1.4 * advance / segment.height), _MAX_WORD_GAP)


def _is_cell_gap(left: LineSegment, right: LineSegment) -> bool:
    gap = (right.start - left.end) / min(left.height, right.height)
    return gap > _get_min_cell_gap(left) or _are_separate_numbers(
        left.words[-1], right.words[0], gap
    )


def _split_at_cell_gaps(segment: LineSegment) -> list[LineSegment]:
    if len(segment.words) == 1:
        return [segment]
    pairs = [*pairwise(sorted(segment.words))]
    gaps = [(right.start - left.end) / segment.height for left, right in pairs]
    max_gap = min(_MAX_WORD_GAP, max(_get_min_cell_gap(segment), 2.5 * min(gaps)))
    split_xs = [
        (left.end + right.start) / 2
        for (left, right), gap in zip(pairs, gaps, strict=True)
        if gap > max_gap or _are_separate_numbers(left, right, gap)
    ]
    return segment.split_at(split_xs) if split_xs else [segment]


def _are_separate_numbers(left: WordSpan, right: WordSpan, gap: float) -> bool:
    """Two amounts never share a cell. A narrow space may group thousands, as in "1 250.00"."""
    if not is_amount(right.text):
        return False
    return is_amount(left.text) or (gap > 0.45 and is_number(left.text))


def _is_list_item(row: Row) -> bool:
    """Whether the row is a bullet or a number, followed by text."""
    if len(row) != 2 or -compute_overlap(*row) > 2.5 * get_row_height(row):
        return False
    marker, text = map(get_cell_text, row)
    return split_list_marker(f"{marker} {text}")[0] == marker and is_alphabetic(text)


def _is_justified(row: Row, neighbors: list[Row]) -> bool:
    """Whether the gaps are stretched spaces: about equal, and covered by words in nearby rows."""
    words = sorted(word for segment in join_cells(row) for word in segment.words)
    gaps = [right.start - left.end for left, right in pairwise(words)]
    height = get_row_height(row)
    if max(gaps) > min(_MAX_JUSTIFIED_GAP * height, 1.5 * compute_median(gaps) + 0.4 * height):
        return False
    if 3 * sum(starts_mid_sentence(word.text) for word in words) < len(words) or has_amount(row):
        return False
    text_rows = [cell for cell, *others in neighbors if not others]
    return any(
        abs(cell[-1].end - words[-1].end) < height
        and abs(cell[0].start - words[0].start) < 2 * height
        for cell in text_rows
    )
