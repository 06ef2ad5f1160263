"""Finds vertical channels of whitespace, which may separate columns of text or of a table."""

from bisect import bisect
from collections.abc import Iterator
from itertools import pairwise
from math import inf
from typing import NamedTuple

from .deskew import Interval, LineSegment, merge_intervals

Band = list[LineSegment]


class Gutter(NamedTuple):
    """The x interval from `start` to `end` has no word in any of `band_indices`."""

    start: float
    end: float
    band_indices: range

    @property
    def center(self) -> float:
        return (self.start + self.end) / 2


def split_into_bands(segments: list[LineSegment]) -> list[Band]:
    """Splits at horizontal whitespace. Uses half of each height, since close rows overlap."""
    y_intervals = merge_intervals(
        ((segment.y - segment.height / 4, segment.y + segment.height / 4) for segment in segments),
        1e-6,
    )
    bands, tops = [Band() for _ in y_intervals], [top for top, _ in y_intervals]
    for segment in segments:
        bands[bisect(tops, segment.y) - 1].append(segment)
    return bands


def find_gutters(bands: list[Band], min_width: float) -> Iterator[Gutter]:
    """Sweeps down the page, narrowing each channel until a word blocks it.

    Channels pass between words, since the detector may join lines across a narrow gutter.
    """
    gaps_by_band = [_find_gaps(band, min_width) for band in bands]
    active: list[tuple[Interval, int]] = []
    for band_index, gaps in enumerate([*gaps_by_band, []]):
        continued, unused_gaps = [], dict.fromkeys(gaps)
        for interval, first_index in active:
            overlaps = [*_intersect_gaps(interval, gaps, min_width)]
            for gap, overlap in overlaps:
                continued.append((overlap, first_index))
                unused_gaps.pop(gap, None)
            if not overlaps and interval[1] - interval[0] < inf and band_index > first_index + 1:
                yield _extend_upward(
                    interval, range(first_index, band_index), gaps_by_band, min_width
                )
        active = continued + [(gap, band_index) for gap in unused_gaps]


def _find_gaps(band: Band, min_width: float) -> list[Interval]:
    words = ((word.start, word.end) for segment in band for word in segment.words)
    occupied = [(-inf, -inf), *merge_intervals(words, min_width), (inf, inf)]
    return [(left[1], right[0]) for left, right in pairwise(occupied)]


def _intersect_gaps(
    interval: Interval, gaps: list[Interval], min_width: float
) -> Iterator[tuple[Interval, Interval]]:
    """Yield each of the sorted `gaps` that overlaps `interval` by `min_width`, and the overlap."""
    start, end = interval
    for gap in gaps[max(bisect(gaps, (start, inf)) - 1, 0) : bisect(gaps, (end, inf))]:
        overlap = max(start, gap[0]), min(end, gap[1])
        if overlap[1] - overlap[0] >= min_width:
            yield gap, overlap


def _extend_upward(
    interval: Interval, band_indices: range, gaps_by_band: list[list[Interval]], min_width: float
) -> Gutter:
    """A channel starts late if another one, which then ended, had taken the gaps above it."""
    first_index = band_indices.start
    while first_index and (
        overlaps := [*_intersect_gaps(interval, gaps_by_band[first_index - 1], min_width)]
    ):
        interval, first_index = overlaps[-1][1], first_index - 1
    return Gutter(*interval, range(first_index, band_indices.stop))
