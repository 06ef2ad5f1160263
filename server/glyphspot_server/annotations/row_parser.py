"""Parses the leading numbers of a label row, with any delimiter and decimal separator."""

import re
from itertools import takewhile
from typing import NamedTuple

import shapely

_NUMBER = r"[-+]?\d+(?:\.\d*)?(?:[eE][-+]?\d+)?"
# Each matches a number, which a spreadsheet may have quoted, and the delimiter after it.
_COMMA_DELIMITED = re.compile(rf'("?)(?P<number>{_NUMBER})\1(?:\s*,\s*|$)')
_DECIMAL_COMMA = re.compile(rf'("?)(?P<number>[-+]?\d+,\d+|{_NUMBER})\1(?:\s*;\s*|\s+|$)')
_ANY_DELIMITER = re.compile(rf'("?)(?P<number>{_NUMBER})\1(?:\s*[,;]\s*|\s+|$)')
# Spreadsheets that write decimal commas delimit by semicolons or tabs, and group thousands so.
_SPACED_THOUSANDS = re.compile(r"[1-9][ \u00a0\u202f'’]\d{3}([.,]\d+)?")
_DOTTED_THOUSANDS = re.compile(r"[1-9]\.\d{3}(,\d+)?")


class NumericColumn(NamedTuple):
    """A number's source text, and the `remainder` of the row after it."""

    token: str
    remainder: str

    @property
    def value(self) -> float:
        return float(self.token.replace(",", "."))


def parse_leading_numbers(row: str) -> list[NumericColumn]:
    if len(columns := _scan_columns(row, _COMMA_DELIMITED)) >= 8:
        return columns
    _check_thousands_separators(row)
    columns = _scan_columns(row, _DECIMAL_COMMA)
    if len(columns) >= 4 and not _are_coordinate_pairs(columns):
        return columns
    return _scan_columns(row, _ANY_DELIMITER)


def _check_thousands_separators(row: str) -> None:
    """Reject 1 010, and 1.010 unless another coordinate shows that points mark decimals."""
    fields = re.split("[;\t]", row)
    coordinates = [field.strip(' "') for field in fields[: 8 if len(fields) >= 8 else 4]]
    dotted_fields = [field for field in coordinates if "." in field]
    grouped_fields = [field for field in coordinates if _SPACED_THOUSANDS.fullmatch(field)]
    if all(map(_DOTTED_THOUSANDS.fullmatch, dotted_fields)):
        grouped_fields += dotted_fields
    if grouped_fields:
        raise ValueError(f"{grouped_fields[0]} may have a thousands separator: remove it")


def _scan_columns(row: str, pattern: re.Pattern[str]) -> list[NumericColumn]:
    columns = []
    # A quoted number is the transcription, unless all numbers are quoted.
    quote = '"' * row.startswith('"')
    while (match := pattern.match(row)) and match[1] == quote:
        row = row[match.end() :]
        columns.append(NumericColumn(match["number"], row))
    return columns


def _are_coordinate_pairs(columns: list[NumericColumn]) -> bool:
    """Return whether "10,20" means x and y.

    Parsed as points, numbers with decimal commas give a self-intersecting or degenerate polygon.
    """
    pairs = takewhile(lambda pair: len(pair) == 2, (column.token.split(",") for column in columns))
    points = [(int(x), int(y)) for x, y in pairs]
    if len(points) < 4 or not shapely.Polygon(points).is_valid:
        return False
    left, top, right, bottom = (column.value for column in columns[:4])
    if len(points) == 4 and left < right and top < bottom:
        raise ValueError("the commas may separate x from y or mark decimals: use decimal points")
    return True
