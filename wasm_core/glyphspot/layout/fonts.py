"""Estimates font size and weight, in units that are comparable within a page."""

from collections.abc import Iterable
from typing import NamedTuple

from .deskew import LineSegment

_NARROW_CHARACTERS, _WIDE_CHARACTERS = "iljtfrI.,:;!'()-", "mwMW"


class Font(NamedTuple):
    """`size` is proportional to the em. `stroke_width` is in pixels, and 0 if unknown."""

    size: float
    stroke_width: float

    def is_bolder_than(self, other: Font) -> bool:
        return self.stroke_width / self.size > 1.25 * other.stroke_width / other.size > 0


def estimate_font(segments: Iterable[LineSegment]) -> Font:
    """Averages over characters. The size combines height and width, since each alone is noisy."""
    total_units = total_width = total_height = total_stroke_width = 0.0
    for segment in segments:
        width = sum(word.end - word.start for word in segment.words)
        units = _count_width_units(segment.text) or 2 * width / segment.height or 1
        total_units += units
        total_width += width
        total_height += units * segment.height
        total_stroke_width += units * segment.stroke_width
    size = (2 * max(total_width, 1) * total_height) ** 0.5 / total_units
    return Font(size, total_stroke_width / total_units)


def _count_width_units(text: str) -> float:
    """The expected width of `text` without spaces, where a typical lowercase letter is 1."""
    return (
        len(text)
        - text.count(" ")
        - 0.45 * sum(map(text.count, _NARROW_CHARACTERS))
        + 0.5 * sum(map(text.count, _WIDE_CHARACTERS))
        + 0.25 * sum(map(str.isupper, text))
        + (0 if text.isascii() else 0.8 * sum(character >= "\u2e80" for character in text))
    )
