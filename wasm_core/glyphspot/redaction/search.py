"""Searches a result's recognized text, as it is laid out."""

from typing import TypedDict

from ..core.result import Quad, Result
from ..geometry.shapes import TextBoxes
from ..layout import compute_layout
from ..layout.text import assemble_text
from .fuzzy_match import TextMatcher
from .match_boxes import compute_match_quads


class SearchMatch(TypedDict):
    """`lines` are the indices of the result's lines that the match spans."""

    text: str
    lines: list[int]
    quads: list[Quad]


def search_text(result: Result, query: str) -> list[SearchMatch]:
    """Each match of `query`, in reading order. It may span a line wrap, but not table cells."""
    lines, matches = result["lines"], []
    text, origins = assemble_text(compute_layout(lines))
    for start, end in TextMatcher(text).find_substrings(query):
        characters = [*filter(None, origins[start:end])]
        matches.append(
            SearchMatch(
                text=" ".join(text[start:end].split()),
                lines=[*dict.fromkeys(origin.line_index for origin in characters)],
                quads=compute_match_quads(lines, characters, TextBoxes.empty()),
            )
        )
    return matches
