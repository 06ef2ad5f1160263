"""Decides whether a gutter separates columns, which are read in sequence, or a table's cells."""

from bisect import bisect
from itertools import pairwise

from .deskew import LineSegment, compute_median
from .rows import MAX_TIGHT_PITCH, MIN_BORDER_DISTANCE
from .tokens import is_alphabetic, starts_mid_sentence

Side = list[LineSegment]  # the segments on one side of a gutter, from top to bottom

# In line heights.
MIN_PROSE_LENGTH, _MAX_INDENT, _MAX_RAGGEDNESS = 8, 3, 5
_MAX_WRAP_PITCH, _ROW_TOLERANCE, _MAX_OVERLAP_DISTANCE = 2.1, 0.3, 0.75
_MIN_NARROW_GUTTER_ROWS = 7  # word gaps in so many rows seldom align at random
_LONG_PARAGRAPH_WRAPS = 4  # more than a table's cell usually has
_MIN_RELATED_ROW_FRACTION = 0.7  # in a table


def separates_columns(all_left: Side, all_right: Side, height: float) -> bool:
    """Columns are prose on both sides, a long paragraph on one, or sides with unrelated rows."""
    left, right = _select_adjacent_segments(all_left, all_right, height)
    if (row_count := min(len(left), len(right))) < 2:
        return False
    stacks = [*map(_group_wrapped_lines, (left, right))]
    fewer_wraps, more_wraps = sorted(map(_count_prose_wraps, stacks))
    crossing_count = len({s.line_index for s in left} & {s.line_index for s in right})
    if 2 * crossing_count > row_count:  # the gutter is about as narrow as a space
        return row_count >= _MIN_NARROW_GUTTER_ROWS and fewer_wraps >= _LONG_PARAGRAPH_WRAPS
    longest_wraps = max(_count_prose_wraps([stack]) for side in stacks for stack in side)
    has_long_paragraph = longest_wraps >= _LONG_PARAGRAPH_WRAPS
    if _count_shared_borders(left, right) >= 3 or _are_labeled_numbers(left, right):
        return False
    if not has_long_paragraph and _are_cells_aligned(*stacks):
        return False
    if fewer_wraps >= 1 and more_wraps >= 2:
        return True
    if row_count < 3:
        return False
    is_prose = more_wraps > _LONG_PARAGRAPH_WRAPS and not any(map(_is_numeric, (left, right)))
    if has_long_paragraph or is_prose:
        return True
    # A sparse column, such as the badges in a menu, belongs to its neighbor whatever lies beyond.
    return _are_rows_unrelated(all_left, all_right) and _compute_aligned_fraction(left, right) < 1


def _select_adjacent_segments(left: Side, right: Side, height: float) -> tuple[Side, Side]:
    """The third nearest segment defines a side's edge, since a heading may protrude."""
    left_edge = min(sorted(segment.end for segment in left)[-3:], default=0)
    right_edge = max(sorted(segment.start for segment in right)[:3], default=0)
    return (
        [segment for segment in left if segment.end > left_edge - _MAX_RAGGEDNESS * height],
        [segment for segment in right if segment.start < right_edge + _MAX_INDENT * height],
    )


def _group_wrapped_lines(side: Side) -> list[Side]:
    stacks, width = [side[:1]], compute_median(segment.length for segment in side)
    for above, segment in pairwise(side):
        is_close = 0.5 < (segment.y - above.y) / above.height < _MAX_WRAP_PITCH
        if is_close and above.length > 0.7 * width and starts_mid_sentence(segment.text):
            stacks[-1].append(segment)
        else:
            stacks.append([segment])
    return stacks


def _count_prose_wraps(stacks: list[Side]) -> int:
    return sum(
        segment.length > MIN_PROSE_LENGTH * segment.height and is_alphabetic(segment.text)
        for stack in stacks
        for segment in stack[:-1]
    )


def _get_border_ys(side: Side) -> list[float]:
    """Excludes the edges of a neighboring line, which blur can make as uniform as a border."""
    line_ys = [segment.y for segment in side]
    return sorted(
        y
        for segment in side
        for y in segment.border_ys
        if _get_distance(y, line_ys) > MIN_BORDER_DISTANCE * segment.height
    )


def _count_shared_borders(left: Side, right: Side) -> int:
    tolerance = _ROW_TOLERANCE * left[0].height
    left_ys, right_ys = map(_get_border_ys, (left, right))
    shared_ys = [y for y in left_ys if _get_distance(y, right_ys) < tolerance]
    if 2 * len(shared_ys) < max(len(left_ys), len(right_ys)):
        return 0
    return bool(shared_ys) + sum(
        below - above > 2 * tolerance for above, below in pairwise(shared_ys)
    )


def _are_cells_aligned(left_stacks: list[Side], right_stacks: list[Side]) -> bool:
    """Whether most stacks have their top, or their center, in common with one on the other side."""
    tolerance = _ROW_TOLERANCE * left_stacks[0][0].height
    tops = [stack[0].y for stack in right_stacks]
    centers = [(stack[0].y + stack[-1].y) / 2 for stack in right_stacks]
    aligned_count = max(
        sum(_get_distance(stack[0].y, tops) < tolerance for stack in left_stacks),
        sum(_get_distance((s[0].y + s[-1].y) / 2, centers) < tolerance for s in left_stacks),
    )
    fewer, more = sorted((len(left_stacks), len(right_stacks)))
    line_count = sum(map(len, left_stacks + right_stacks))
    return aligned_count >= max(3, 0.75 * fewer, 0.7 * more, line_count / 7)


def _compute_aligned_fraction(left: Side, right: Side) -> float:
    fewer, more = sorted((left, right), key=len)
    ys = [segment.y for segment in more]
    return sum(_get_distance(s.y, ys) < _ROW_TOLERANCE * s.height for s in fewer) / len(fewer)


def _are_labeled_numbers(left: Side, right: Side) -> bool:
    """True of a price list or an index, whose lowercase labels would otherwise pass as prose."""
    return _is_numeric(right) and _compute_aligned_fraction(left, right) >= 0.85


def _is_numeric(side: Side) -> bool:
    return sum(not is_alphabetic(segment.text) for segment in side) >= 0.6 * len(side)


def _are_rows_unrelated(left: Side, right: Side) -> bool:
    """Whether the sides' rows are side by side, but neither aligned nor centered on each other.

    Rows that alternate, as in a chat or on a receipt, do not partly overlap.
    """
    if _is_numeric(left) or _is_numeric(right):
        return False
    fewer, more = sorted(map(_select_one_per_row, (left, right)), key=len)
    other_ys = [segment.y for segment in more]
    midpoints, other_midpoints = map(_get_wrapped_cell_centers, (fewer, more))
    related_count = overlapping_count = 0
    for y, height in ((segment.y, segment.height) for segment in fewer):
        nearest_y = _find_nearest(y, other_ys)
        offset = abs(nearest_y - y) / height
        centering = min(_get_distance(y, other_midpoints), _get_distance(nearest_y, midpoints))
        is_related = offset < _ROW_TOLERANCE or centering < _ROW_TOLERANCE / 2 * height
        related_count += is_related
        overlapping_count += not is_related and offset < _MAX_OVERLAP_DISTANCE
    return overlapping_count >= 2 and related_count < _MIN_RELATED_ROW_FRACTION * len(fewer)


def _select_one_per_row(side: Side) -> Side:
    rows = side[:1]
    for segment in side:
        if segment.y - rows[-1].y > _ROW_TOLERANCE * segment.height:
            rows.append(segment)
    return rows


def _get_wrapped_cell_centers(rows: Side) -> list[float]:
    pairs = pairwise(rows)
    return [(a.y + b.y) / 2 for a, b in pairs if b.y - a.y < MAX_TIGHT_PITCH * a.height]


def _find_nearest(value: float, sorted_values: list[float]) -> float:
    index = bisect(sorted_values, value)
    neighbors = sorted_values[max(index - 1, 0) : index + 1]
    return min(neighbors, key=lambda other: abs(other - value), default=float("inf"))


def _get_distance(value: float, sorted_values: list[float]) -> float:
    return abs(_find_nearest(value, sorted_values) - value)
