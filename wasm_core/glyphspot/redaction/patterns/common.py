"""Character classes and helpers that the rules of several kinds share."""

import re
from collections.abc import Callable, Iterator
from itertools import chain

Span = tuple[int, int]

_CASED_CHARACTERS = [*map(chr, chain(range(0x41, 0x530), range(0x1E00, 0x1F00)))]
UPPER = f"[{''.join(filter(str.isupper, _CASED_CHARACTERS))}]"
MARKS = "\u0300-\u036f\u0900-\u0963"  # combining marks and vowel signs, which \w omits
CJK = "\u2e80-\ud7ff"  # these adjoin other text with no space
LETTER = rf"(?:[^\W\d_]|[{MARKS}])"
WORD_START, WORD_END = rf"(?<![^\W{CJK}])", rf"(?![^\W{CJK}])"
CELL_START, CELL_END = r"(?<![^\t\n\v\f])", r"(?![^\t\n\v\f])"
# A digit, or a letter that OCR confuses with one and that does not begin a word.
DIGIT = r"(?:\d|[OoIl|](?![a-km-np-zA-HJ-NP-Z]))"

# A hint in brackets, the mark of a required field, a colon, and a blank to fill in.
_LABEL_SUFFIX = re.compile(
    r"(?: ?\([^)\n\f]{0,20}\))?[.\"']?(?: ?\*)? ?(?P<colon>[:#=;])?[ _.]*(?P<gap>[\t\n\v]*)[_\"']*"
)
_LONG_WORD = re.compile("[a-z]{7,9}")
_REST_OF_CELL = re.compile(r"[^\t\n\v\f]+")
_MAX_LINE_LENGTH_RATIO = 1.6  # in characters, of two lines of equal width
_NEXT_CELL_BELOW = re.compile(r"[^\t\n\v\f]{0,20}[\n\v]")


def count_digits(text: str) -> int:
    return sum(map(str.isdigit, text))


def is_cell_start(text: str, index: int) -> bool:
    return index == 0 or text[index - 1] in "\t\n\v\f"


def is_forced_break(text: str, start: int, end: int) -> bool:
    """Whether the token that ends a line at `end` fills it, so that it may continue."""
    line_start = text.rfind("\n", start, end) + 1 or start
    if not (is_cell_start(text, line_start) and text.startswith("\n", end)):
        return False
    # The next line of a wrapped paragraph would be much longer.
    next_line = _REST_OF_CELL.match(text, end + 1)
    return not next_line or len(next_line[0]) <= _MAX_LINE_LENGTH_RATIO * (end - line_start)


def join_alternatives(phrases: str) -> str:
    """A case-insensitive pattern for comma-separated `phrases`.

    A space may be a wrap or be missing, and OCR may have inserted one into a long word.
    """
    alternatives = [
        " ?".join(phrase) if _LONG_WORD.fullmatch(phrase) else phrase.replace(" ", r"[ \n]?")
        for phrase in sorted(re.split(r",\s+", phrases.strip()), key=len, reverse=True)
    ]
    return f"(?i:{'|'.join(alternatives)})"


def build_word_pattern(phrases: str) -> str:
    """As `join_alternatives`, for whole words. Digits may follow, or "is" without its space."""
    return rf"{WORD_START}{join_alternatives(phrases)}(?:(?![^\W\d_{CJK}])|(?<=[a-z]{{5}})(?=is ))"


def find_spans(
    pattern: str, text: str, validator: Callable[[str], object] = bool
) -> Iterator[Span]:
    """The matches that pass `validator`. If `pattern` has a capture group, that is the match."""
    for match in re.finditer(pattern, text):
        start, end = match.span(match.lastindex or 0)
        if validator(text[start:end]):
            yield start, end


def find_labeled_values(
    label: str, text: str, read_value: Callable[[str, int, bool], Span | None]
) -> Iterator[Span]:
    """The value after each match of `label`, and every value below it if it heads a column.

    `read_value(text, index, is_field)` returns the span of the value at `index`, if there is one.
    `is_field` is whether the label has a colon or a cell of its own, unlike a word in a sentence.
    """
    for match in re.finditer(label, text):
        suffix = _LABEL_SUFFIX.match(text, match.end())
        assert suffix, "every part of _LABEL_SUFFIX is optional"
        fills_cell = bool(suffix["gap"]) and is_cell_start(text, match.start())
        is_header = fills_cell and not suffix["colon"] and "\t" not in suffix["gap"]
        span = read_value(text, suffix.end(), fills_cell or bool(suffix["colon"]))
        while span:
            yield span
            cell = _NEXT_CELL_BELOW.match(text, span[1]) if is_header else None
            span = cell and read_value(text, cell.end(), True)
