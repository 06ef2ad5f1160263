"""Converts visual order to logical order.

This inverts the subset of the Unicode bidirectional algorithm that can be inferred from an image.
"""

import re
from collections.abc import Iterator

RTL_CHARACTERS = "\u0590-\u065f\u066e-\u06ef\u06fa-\u06ff\u200c"  # a regex character class
_LTR_LETTERS = "A-Za-z\u00c0-\u024f\u0300-\u052f\u0900-\u11ff\u1e00-\u1eff\u3040-\ud7ff"
_DIGITS = "0-9\u0660-\u0669\u06f0-\u06f9"
_NON_RTL = f"[^{RTL_CHARACTERS}]*"

_LTR_RUN = re.compile(
    "|".join(
        (
            rf"(?=[^{RTL_CHARACTERS}{_LTR_LETTERS}]*[{_LTR_LETTERS}])"
            rf"[@#]?[{_LTR_LETTERS}{_DIGITS}](?:{_NON_RTL}[{_LTR_LETTERS}{_DIGITS}])?",
            # The prefix of a phone number shows that its groups were set from left to right.
            rf"(?:\+[{_DIGITS}]+|[0٠۰][{_DIGITS}]{{2,}})(?=(?:[- ]?[{_DIGITS}]){{6}})"
            rf"(?:[- ][{_DIGITS}]+)+",
            rf"(?P<number>[+$€£₪#]?[{_DIGITS}]+(?:[-.,:/٫٬][{_DIGITS}]+)*%?)",
        )
    )
)
_RTL_RUN = re.compile(f"[{RTL_CHARACTERS}](?:[^{_LTR_LETTERS}]*[{RTL_CHARACTERS}])?")
# Matches if the nearest letter to the right, the one before in logical order, is Arabic.
_ARABIC_CONTEXT = re.compile(f"[^{RTL_CHARACTERS}{_LTR_LETTERS}]*[\u0620-\u064a\u066e-\u06d5]")
_ARABIC_INDIC_DIGIT, _NUMBER_GROUP = re.compile("[\u0660-\u0669]"), re.compile("[^-]+")
_WORD = re.compile(f"([{RTL_CHARACTERS}]+)|[{_LTR_LETTERS}]+")
_MIRROR_TABLE = str.maketrans("()[]{}<>«»", ")(][}{><»«")


def has_right_to_left(line: str) -> bool:
    return bool(_RTL_RUN.search(line))


def is_right_to_left(line: str) -> bool:
    """A majority vote of the words, in which both end words count twice: either may be first."""
    word_is_rtl = [bool(word) for word in _WORD.findall(line)]
    votes = word_is_rtl + word_is_rtl[:1] + word_is_rtl[-1:]
    return any(votes) and 2 * sum(votes) >= len(votes)


def reorder_line(line: str, *, right_to_left: bool) -> tuple[str, list[int]]:
    """`line` in logical order, and the index in `line` of each output character."""
    characters, order = list(line), list(range(len(line)))
    spans = [(0, len(line))] if right_to_left else [run.span() for run in _RTL_RUN.finditer(line)]
    for start, end in spans:
        characters[start:end] = line[start:end].translate(_MIRROR_TABLE)
        for run_start, run_end in _find_ltr_runs(line, start, end):
            characters[run_start:run_end] = line[run_start:run_end]
            order[run_start:run_end] = reversed(range(run_start, run_end))
        order[start:end] = order[start:end][::-1]
    return "".join(characters[index] for index in order), order


def _find_ltr_runs(line: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    for run in _LTR_RUN.finditer(line, start, end):
        is_arabic_number = run["number"] and (
            _ARABIC_INDIC_DIGIT.search(run[0]) or _ARABIC_CONTEXT.match(line, run.end())
        )
        # Rules W2 and W4: a hyphen joins European numbers, but not Arabic ones.
        groups = _NUMBER_GROUP.finditer(line, *run.span()) if is_arabic_number else [run]
        yield from (group.span() for group in groups)
