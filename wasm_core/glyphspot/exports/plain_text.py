"""Plain text in reading order: a blank line between blocks, and tabs between a row's cells."""

from collections.abc import Iterable, Iterator
from typing import TypedDict

from ..core.result import Result
from ..layout.text import assemble_text
from .annotations import NamedResult
from .document import BlockStructure, TextRows, iterate_text_blocks, lay_out_result
from .html_fragment import format_html_block
from .links import Link, find_links
from .spreadsheet import format_tsv_row


class LaidOut(TypedDict):
    """A block is a list of rows, and a row a list of cells. `structure` has one entry per block."""

    text: str
    html: str
    blocks: list[TextRows]
    structure: list[BlockStructure]
    links: list[Link]


def build_document(result: Result) -> LaidOut:
    """The text, HTML, blocks and links of a recognized `result`."""
    layout = lay_out_result(result)
    blocks = [*iterate_text_blocks(layout)]
    unwrapped_text, _ = assemble_text(layout)
    return LaidOut(
        text=_format_page(blocks),
        html="".join(format_html_block(*block) for block in blocks),
        blocks=[rows for rows, _ in blocks],
        structure=[structure for _, structure in blocks],
        links=find_links(unwrapped_text),
    )


def to_plain_text(pages: Iterable[NamedResult]) -> Iterator[str]:
    """A blank line separates pages, like blocks."""
    separator = ""
    for _, result in pages:
        if text := _format_page(iterate_text_blocks(lay_out_result(result))):
            yield separator + text
            separator = "\n"


def _format_page(blocks: Iterable[tuple[TextRows, BlockStructure]]) -> str:
    return "\n".join("\n".join(_format_lines(*block)) + "\n" for block in blocks)


def _format_lines(rows: TextRows, structure: BlockStructure) -> list[str]:
    if structure["kind"] == "table":
        return [format_tsv_row(cell["text"] for cell in row) for row in rows]
    if structure["kind"] == "code":
        return [item["text"] for item in structure["items"]]
    return [cell["text"] for [cell] in rows]
