"""Tables for spreadsheets: CSV and tab-separated rows, protected against formula injection."""

import csv
import io
import re
from collections.abc import Iterable, Iterator

from ..core.result import Result
from .annotations import NamedResult
from .document import iterate_text_blocks, lay_out_result

# A spreadsheet strips the quotes and whitespace around a cell before it checks for a formula.
_FORMULA = re.compile(r'["\s]*[-=+@＝＋－＠].', re.DOTALL)
_NUMBER = re.compile(r"[-+] ?[$€£¥₹]? ?\d[\d.,]* ?[%$€£¥₹]?")
_BULLET = re.compile(r"^- (?=[^\W\d])")


def escape_formula(text: str) -> str:
    """Return a cell that a spreadsheet parses as text, or as a number."""
    text = _BULLET.sub("– ", text)
    return "'" + text if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def format_csv(rows: Iterable[Iterable[object]]) -> str:
    buffer = io.StringIO()
    csv.writer(buffer).writerows((escape_formula(str(value)) for value in row) for row in rows)
    return buffer.getvalue()


def format_tsv_row(texts: Iterable[str]) -> str:
    """Only a leading quote starts a quoted field, so `12" pipe` stays readable as plain text."""
    fields = (
        '"' + text.replace('"', '""') + '"' if text.startswith('"') else text
        for text in map(escape_formula, texts)
    )
    return "\t".join(fields).rstrip()


def to_csv(pages: Iterable[NamedResult]) -> Iterator[str]:
    yield format_csv(_pad_rows([row for _, result in pages for row in _iterate_table_rows(result)]))


def to_batch_csv(pages: Iterable[NamedResult]) -> str:
    """Each table row follows its file's name and its page number, under a header."""
    rows = [
        [name, str(result.get("page", 1)), *row]
        for name, result in pages
        for row in _iterate_table_rows(result)
    ]
    column_count = max(map(len, rows), default=2) - 2
    header = ["file", "page", *(f"column_{index + 1}" for index in range(column_count))]
    return format_csv(_pad_rows([header, *rows]))


def _iterate_table_rows(result: Result) -> Iterator[list[str]]:
    for rows, structure in iterate_text_blocks(lay_out_result(result)):
        if structure["kind"] == "table":
            yield from ([cell["text"] for cell in row] for row in rows)


def _pad_rows(rows: list[list[str]]) -> list[list[str]]:
    """RFC 4180 requires the same number of fields in every record."""
    field_count = max(map(len, rows), default=0)
    return [row + [""] * (field_count - len(row)) for row in rows]
