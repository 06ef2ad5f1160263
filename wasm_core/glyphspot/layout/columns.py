"""Column segmentation by recursive XY-cut at the tallest gutter that separates columns."""

from collections.abc import Iterator
from itertools import groupby, pairwise
from math import inf
from operator import attrgetter

from .column_evidence import MIN_PROSE_LENGTH, Side, separates_columns
from .deskew import LineSegment, compute_median, merge_intervals
from .gutters import Band, Gutter, find_gutters, split_into_bands

# In line heights.
_MIN_GUTTER_WIDTH, _MAX_SPACE_WIDTH = 0.35, 0.55
_MIN_SECTION_GAP = 0.5  # of whitespace, between the columns and a title or a footer
_MIN_FIGURE_HEIGHT = 4
_MIN_TABLE_ROW_COUNT = 3
_MAX_RECURSION_DEPTH = 16


def split_into_columns(segments: list[LineSegment], depth: int = 0) -> Iterator[list[LineSegment]]:
    """The segments of each column, in reading order."""
    if not segments:
        return
    bands = split_into_bands(segments)
    height = compute_median(segment.height for segment in segments)
    if depth == _MAX_RECURSION_DEPTH or not (gutter := _select_gutter(bands, height)):
        yield segments
        return
    above = [segment for band in bands[: gutter.band_indices.start] for segment in band]
    below = [segment for band in bands[gutter.band_indices.stop :] for segment in band]
    for region in (above, *_split_at_gutter(bands, gutter), below):
        yield from split_into_columns(region, depth + 1)


def _select_gutter(bands: list[Band], height: float) -> Gutter | None:
    table_extents, gaps = [*map(_get_table_row_extent, bands)], _measure_gaps(bands)
    candidates = (
        candidate
        for gutter in find_gutters(bands, _MIN_GUTTER_WIDTH * height)
        for part in _split_at_tables(gutter, table_extents)
        for candidate in _split_at_figures(part, gaps, height)
    )
    for gutter in sorted(candidates, key=lambda gutter: (-len(gutter.band_indices), gutter.start)):
        if separates_columns(*_split_at_gutter(bands, gutter), height):
            return _trim_footer(_trim_header(gutter, bands, gaps, height), bands, gaps, height)
    return None


def _measure_gaps(bands: list[Band]) -> list[float]:
    """The height of the whitespace above each band, and below the last one."""
    tops = [min(segment.y - segment.height / 2 for segment in band) for band in bands]
    bottoms = [max(segment.y + segment.height / 2 for segment in band) for band in bands]
    return [top - bottom for top, bottom in zip([*tops, inf], [-inf, *bottoms], strict=True)]


def _split_at_figures(gutter: Gutter, gaps: list[float], height: float) -> list[Gutter]:
    """A tall gap across all columns holds a figure, above and below which they are read in turn."""
    indices = gutter.band_indices
    splits = [index for index in indices[1:] if gaps[index] > _MIN_FIGURE_HEIGHT * height]
    bounds = pairwise([indices.start, *splits, indices.stop])
    return [gutter._replace(band_indices=range(*pair)) for pair in bounds]


def _get_table_row_extent(band: Band) -> tuple[float, float] | None:
    """The x interval of a band that is one row of at least three short segments."""
    ys = [segment.y for segment in band]
    is_row = len(band) >= 3 and max(ys) - min(ys) < 0.35 * band[0].height
    if is_row and all(segment.length < MIN_PROSE_LENGTH * segment.height for segment in band):
        return min(segment.start for segment in band), max(segment.end for segment in band)
    return None


def _split_at_tables(
    gutter: Gutter, table_extents: list[tuple[float, float] | None]
) -> Iterator[Gutter]:
    """A gutter ends at a table that spans it, even where it meets a gap between two cells."""

    def is_spanning_row(band_index: int) -> bool:
        extent = table_extents[band_index]
        return extent is not None and extent[0] < gutter.center < extent[1]

    start, stop = gutter.band_indices.start, gutter.band_indices.stop
    for is_table, group in groupby(gutter.band_indices, is_spanning_row):
        if is_table and len(indices := [*group]) >= _MIN_TABLE_ROW_COUNT:
            if indices[0] > start:
                yield gutter._replace(band_indices=range(start, indices[0]))
            start = indices[-1] + 1
    if stop > start:
        yield gutter._replace(band_indices=range(start, stop))


def _split_at_gutter(bands: list[Band], gutter: Gutter) -> tuple[Side, Side]:
    left, right, x = Side(), Side(), gutter.center
    for segment in (segment for index in gutter.band_indices for segment in bands[index]):
        for part in segment.split_at([x]) if segment.start < x < segment.end else [segment]:
            (left if part.start < x else right).append(part)
    return sorted(left, key=attrgetter("y")), sorted(right, key=attrgetter("y"))


def _trim_header(gutter: Gutter, bands: list[Band], gaps: list[float], height: float) -> Gutter:
    """Excludes the titles and the running header that the gutter passes by coincidence."""
    min_gap = _MIN_SECTION_GAP * height
    for count, index in enumerate(gutter.band_indices[:-2]):
        band = bands[index]
        is_spanning = _spans_gutter(band, gutter) and max(gaps[index + 1 : index + 3]) > min_gap
        is_title = gaps[index + 1] > min_gap or band[0].height > 1.3 * height
        ends_paragraph = gaps[index] < min_gap
        is_in_columns = _starts_right_column(band, gutter, height) or (
            count > 0 and _is_two_sided(band, gutter)
        )
        if not is_spanning and (is_in_columns or not (is_title or ends_paragraph)):
            break
        gutter = gutter._replace(band_indices=gutter.band_indices[1:])
    return gutter


def _trim_footer(gutter: Gutter, bands: list[Band], gaps: list[float], height: float) -> Gutter:
    """Excludes a page number, a running footer, and the heading of the section below."""
    for count, index in enumerate(reversed(gutter.band_indices[2:])):
        band = bands[index]
        is_in_columns = _starts_right_column(band, gutter, height) or (
            count > 0 and _is_two_sided(band, gutter)
        )
        is_long = any(segment.length > MIN_PROSE_LENGTH * height for segment in band)
        is_left_only = all(segment.end < gutter.center for segment in band)
        is_footnote = is_long and is_left_only and gaps[index + 1] >= gaps[index]
        if is_in_columns or is_footnote or gaps[index] < 2 * _MIN_SECTION_GAP * height:
            break
        gutter = gutter._replace(band_indices=gutter.band_indices[:-1])
    return gutter


def _starts_right_column(band: Band, gutter: Gutter, height: float) -> bool:
    starts = (word.start for segment in band for word in segment.words)
    return any(gutter.center < x < gutter.end + 2 * height for x in starts)


def _spans_gutter(band: Band, gutter: Gutter) -> bool:
    """Whether the gutter passes through an ordinary space."""
    words = ((word.start, word.end) for segment in band for word in segment.words)
    runs = merge_intervals(words, _MAX_SPACE_WIDTH * band[0].height)
    return any(start < gutter.center < end for start, end in runs)


def _is_two_sided(band: Band, gutter: Gutter) -> bool:
    return len({segment.start < gutter.center for segment in band}) == 2
