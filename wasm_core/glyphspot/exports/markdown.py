"""CommonMark with GitHub's tables. Recognized text is escaped, so that it never becomes markup."""

import re
from collections.abc import Iterable, Iterator

from .annotations import NamedResult
from .document import BlockStructure, TextItem, TextRows, iterate_text_blocks, lay_out_result

_INLINE_MARKUP = re.compile(
    r"""[\\`*\[<|~]
    | (?<![^\W_])_ | _(?![^\W_])  # an underscore inside a word is literal
    | &(?=\#?\w+;)                # an entity
    | (?<!\S)\#(?=\#*(?:\s|$))    # opens or closes a heading
    | \$(?!\d)                    # math on GitHub, unlike a price
    """,
    re.VERBOSE,
)
_BLOCK_MARKUP = re.compile(r"^(?:\d+(?=[.)](?:\s|$))|(?=[>=]|[-+](?:\s|$)|--|:-))")
_ORDERED_MARKER = re.compile(r"[0-9]{1,9}[.)]")


def to_markdown(pages: Iterable[NamedResult]) -> Iterator[str]:
    separator = ""
    for _, result in pages:
        if blocks := [_format_block(*pair) for pair in iterate_text_blocks(lay_out_result(result))]:
            yield separator + "\n\n".join(blocks) + "\n"
            separator = "\n"


def _format_block(rows: TextRows, structure: BlockStructure) -> str:
    texts = [item["text"] for item in structure["items"]]
    match structure["kind"]:
        case "table":
            return _format_table(rows)
        case "code":
            return _format_code("\n".join(texts))
        case "heading":
            return f"{'#' * structure['level']} {_escape_inline(' '.join(texts))}"
        case "list":
            return "\n".join(map(_format_list_item, structure["items"]))
        case "paragraph":
            return "  \n".join(map(_escape_line, texts))


def _format_table(rows: TextRows) -> str:
    header, *body = ([_escape_inline(cell["text"]) for cell in row] for row in rows)
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *body))


def _format_code(code: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}\n{code}\n{fence}"


def _format_list_item(item: TextItem) -> str:
    """Markdown has no marker such as "(a)", which therefore follows a bullet."""
    marker, text = item["marker"], item["text"]
    if _ORDERED_MARKER.fullmatch(marker):
        return f"{marker} {_escape_line(text)}"
    return "- " + _escape_line(f"{marker} {text}" if len(marker) > 1 else text)


def _escape_inline(text: str) -> str:
    return _INLINE_MARKUP.sub(r"\\\g<0>", text)


def _escape_line(text: str) -> str:
    return _BLOCK_MARKUP.sub(r"\g<0>\\", _escape_inline(text))
