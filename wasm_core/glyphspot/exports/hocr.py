"""hOCR 1.2, as XHTML: pages, content areas, paragraphs, lines and words with their boxes."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from ..core.result import Line, Word
from ..layout import Block
from ..layout.model import Cell
from .annotations import NamedResult
from .document import lay_out_result
from .markup import escape_markup

_CAPABILITIES = "ocr_page ocr_carea ocr_table ocr_par ocr_line ocrx_word ocrp_dir ocrp_wconf"
_HEADER = f"""<!DOCTYPE html>
<html xmlns="http://www.w3.org/1999/xhtml">
<head>
<title>Recognized text</title>
<meta http-equiv="Content-Type" content="text/html; charset=utf-8"/>
<meta name="ocr-system" content="glyphspot"/>
<meta name="ocr-capabilities" content="{_CAPABILITIES}"/>
</head>
<body>
"""


class _Element(NamedTuple):
    bounds: tuple[int, ...]  # left, top, right and bottom
    markup: str


def to_hocr(pages: Iterable[NamedResult]) -> Iterator[str]:
    yield _HEADER
    for page_index, (name, result) in enumerate(pages):
        areas = (
            area.markup + "\n"
            for block in lay_out_result(result)
            for area in _build_areas(block, result["lines"])
        )
        # Parsers split properties at every semicolon, even inside a quoted string.
        image = name.replace('"', "%22").replace(";", "%3B")
        properties = (
            f'image "{image}"; bbox 0 0 {result["width"]} {result["height"]}; '
            f"ppageno {result.get('page', 1) - 1}"
        )
        attributes = f'class="ocr_page" id="page_{page_index + 1}"'
        yield f'<div {attributes} title="{escape_markup(properties)}">\n{"".join(areas)}</div>\n'
    yield "</body>\n</html>\n"


def _build_areas(block: Block, lines: Sequence[Line]) -> Iterator[_Element]:
    """A table's cell is a paragraph. A paragraph that spans columns has an area in each."""
    cells = [cell for row in block.rows for cell in row if cell]
    if block.kind == "table":
        cell_lines = ([[*group] for _, group in groupby(cell, lambda s: s.y)] for cell in cells)
        paragraphs = [element for rows in cell_lines for element in _build_paragraph(rows, lines)]
        for table in _build_parent("div", "ocr_table", paragraphs):
            yield from _build_parent("div", "ocr_carea", [table])
        return
    starts = [
        index for index, cell in enumerate(cells) if not index or cell[0].y < cells[index - 1][0].y
    ]
    for start, end in zip(starts, [*starts[1:], None], strict=True):
        yield from _build_parent("div", "ocr_carea", _build_paragraph(cells[start:end], lines))


def _build_paragraph(rows: list[Cell], lines: Sequence[Line]) -> list[_Element]:
    return _build_parent("p", "ocr_par", [line for row in rows for line in _build_line(row, lines)])


def _build_line(segments: Cell, lines: Sequence[Line]) -> list[_Element]:
    words = []
    for segment in segments:
        line = lines[segment.line_index]
        line_words: Sequence[Word] = line.get("words") or [line]
        words += [_build_word(line_words[word.word_index]) for word in segment.words if word.text]
    line = lines[segments[0].line_index]
    angle = round(-line["angle"]) % 360  # hOCR measures counterclockwise
    direction = ' dir="rtl"' if line.get("direction") == "rtl" else ""
    return _build_parent("span", "ocr_line", words, f"; textangle {angle}" * bool(angle), direction)


def _build_word(word: Word) -> _Element:
    xs, ys = zip(*word["quad"], strict=True)
    bounds = math.floor(min(xs)), math.floor(min(ys)), math.ceil(max(xs)), math.ceil(max(ys))
    title = f"{_format_bbox(bounds)}; x_wconf {round(100 * word.get('confidence', 0))}"
    text = escape_markup(word["text"])
    return _Element(bounds, f'<span class="ocrx_word" title="{title}">{text}</span>')


def _build_parent(
    tag: str, class_name: str, children: list[_Element], properties: str = "", attributes: str = ""
) -> list[_Element]:
    """Return the element that encloses `children`, or an empty list if there are none."""
    if not children:
        return []
    lefts, tops, rights, bottoms = zip(*(child.bounds for child in children), strict=True)
    bounds = min(lefts), min(tops), max(rights), max(bottoms)
    content = (" " if tag == "span" else "\n").join(child.markup for child in children)
    title = _format_bbox(bounds) + properties
    markup = f'<{tag} class="{class_name}" title="{title}"{attributes}>{content}</{tag}>'
    return [_Element(bounds, markup)]


def _format_bbox(bounds: tuple[int, ...]) -> str:
    return "bbox " + " ".join(map(str, bounds))
