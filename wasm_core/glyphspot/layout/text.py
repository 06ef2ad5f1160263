"""Joins laid-out blocks into one string for matching, with a map back to the words."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from .deskew import LineSegment
from .model import Block


class CharacterOrigin(NamedTuple):
    """The location of one character in a result's lines."""

    line_index: int
    word_index: int
    char_index: int


def assemble_text(blocks: Sequence[Block]) -> tuple[str, list[CharacterOrigin | None]]:
    r"""The text in reading order, and each character's origin (None for a separator).

    The separators are " " between words, "\n" at a line wrap, "\t" between cells, and "\f" after a
    table row or a block.
    """
    return join_segments(pair for block in blocks for pair in _pair_with_separators(block))


def join_segments(
    pairs: Iterable[tuple[LineSegment, str]],
) -> tuple[str, list[CharacterOrigin | None]]:
    """The text of each (segment, following separator), and each character's origin."""
    parts: list[str] = []
    origins: list[CharacterOrigin | None] = []
    for segment, separator in pairs:
        words = [word for word in segment.words if word.text]
        for word in words:
            suffix = separator if word is words[-1] else " "
            parts += word.text, suffix
            origins += [
                CharacterOrigin(segment.line_index, word.word_index, char_index)
                for char_index in range(len(word.text))
            ]
            origins += [None] * len(suffix)
        if parts and not words and separator != " ":
            parts.append(separator)
            origins += [None] * len(separator)
    return "".join(parts), origins


def _pair_with_separators(block: Block) -> Iterator[tuple[LineSegment, str]]:
    for row in block.rows:
        row_separator = "\f" if block.kind == "table" or row is block.rows[-1] else "\n"
        for cell in row:
            for segment, next_segment in pairwise(cell):
                is_wrap = next_segment.y - segment.y > segment.height / 2
                yield segment, "\n" if is_wrap else " "
            if cell:
                yield cell[-1], row_separator if cell is row[-1] else "\t"
