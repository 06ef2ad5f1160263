"""The text matcher of both search and redaction. It ignores case, accents and most punctuation."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise

from .normalization import normalize_character

Span = tuple[int, int]

# In characters.
_MIN_FUZZY_LENGTH = 4  # with one edit, a shorter phrase would match unrelated text
_MIN_DISTINCTIVE_LENGTH = 5  # such a phrase matches inside a word, and without its punctuation
_MIN_IDENTIFIER_DIGITS = 7  # in such a number, any punctuation only groups the digits
# An edit is allowed below this word confidence: in a short phrase, and in a distinctive one.
_MAX_SHORT_EDIT_CONFIDENCE, _MAX_EDIT_CONFIDENCE = 0.6, 0.9

_CONFUSABLES = str.maketrans("01i5", "olls")
_IRREGULAR_SPELLING = re.compile(r"[a-z][A-Z]|\d[^\W\d]|[^\W\d]\d")
_CJK_START = "\u2e80"
_MINUS = re.compile(r"[-−–]\W?$")
_THOUSANDS_GROUP = re.compile(r"[,.]\d{3}(?!\d)")


class _NormalizedText:
    """`folded` is `text` normalized, and `indices` maps each of its characters back."""

    def __init__(self, text: str) -> None:
        parts = [*map(normalize_character, text)]
        self.text, self.folded = text, "".join(parts)
        self.indices = [index for index, part in enumerate(parts) for _ in part]
        self.skeleton = self.folded.translate(_CONFUSABLES)

    def get_gap(self, index: int) -> str:
        """The spaces and punctuation before the folded character `index`."""
        start = self.indices[index - 1] + 1 if index else 0
        return self.text[start : self.indices[index] if index < len(self.indices) else None]

    def is_word_boundary(self, index: int) -> bool:
        if index in (0, len(self.folded)) or any(map(_is_delimiter, self.get_gap(index))):
            return True
        return max(self.folded[index - 1 : index + 1]) > _CJK_START  # CJK has no word delimiters


class TextMatcher:
    """Finds phrases in a text from `assemble_text` or `build_page_text`.

    `confidences` holds the recognizer's confidence for each character. Without it all are certain.
    """

    def __init__(self, text: str, confidences: Sequence[float] = ()) -> None:
        self._text, self._confidences = _NormalizedText(text), confidences

    def find_substrings(self, phrase: str) -> list[Span]:
        """Each match of `phrase`, also inside a word, but never across cells."""
        return self._find_spans(phrase, min_substring_length=1)

    def find_words(self, phrase: str) -> list[Span]:
        """Each match of `phrase` as whole words."""
        return self._find_spans(phrase, min_substring_length=len(self._text.folded) + 1)

    def find_for_redaction(self, phrase: str) -> list[Span]:
        """Each match as whole words or, if distinctive, inside one. It may span adjacent cells."""
        return self._find_spans(phrase, _MIN_DISTINCTIVE_LENGTH, spans_cells=True)

    def _find_spans(
        self, phrase: str, min_substring_length: int, *, spans_cells: bool = False
    ) -> list[Span]:
        text, query = self._text, _NormalizedText(unicodedata.normalize("NFC", phrase).strip())
        if not query.text:
            return []
        if not query.folded:
            return [match.span() for match in re.finditer(re.escape(query.text), text.text)]
        spans: list[Span] = []
        for start, end in _find_occurrences(text.skeleton, query.skeleton):
            is_whole = text.is_word_boundary(start) and text.is_word_boundary(end)
            if (
                (is_whole or end - start >= min_substring_length)
                and not (spans and start < spans[-1][1])
                and self._has_same_letters(query, start, end)
                and _has_same_gaps(text, query, start, is_whole=is_whole, spans_cells=spans_cells)
            ):
                spans.append((start, end))
        spans += self._find_misrecognized(
            query, {index for span in spans for index in range(*span)}
        )
        return sorted(filter(None, (_match_affixes(text, query, *span) for span in spans)))

    def _has_same_letters(self, query: _NormalizedText, start: int, end: int) -> bool:
        """Look-alikes differ in "hall" and "hail", but not in a misspelling such as "ha1I"."""
        text = self._text
        original = text.text[text.indices[start] : text.indices[end - 1] + 1]
        return (
            text.folded[start:end] == query.folded
            or bool(_IRREGULAR_SPELLING.search(original))
            or (query.text[0] == "I" and text.folded[start:end] == "l" + query.folded[1:])
        )

    def _find_misrecognized(self, query: _NormalizedText, exact_indices: set[int]) -> list[Span]:
        """Whole words within one edit of `query`, where the recognizer's confidence is low."""
        text, length = self._text, len(query.folded) + (max(query.folded) > _CJK_START)
        if length < _MIN_FUZZY_LENGTH or not self._confidences:
            return []
        is_short = length < _MIN_DISTINCTIVE_LENGTH
        max_confidence = _MAX_SHORT_EDIT_CONFIDENCE if is_short else _MAX_EDIT_CONFIDENCE
        return [
            (start, end)
            for start, end in _find_edit_candidates(text.skeleton, query.skeleton)
            if text.is_word_boundary(start)
            and text.is_word_boundary(end)
            and exact_indices.isdisjoint(range(start, end))
            and min(self._confidences[index] for index in text.indices[start:end]) < max_confidence
            and _is_within_one_edit(text.skeleton[start:end], query.skeleton)
            and not re.search("[\t\v\f]", text.text[text.indices[start] : text.indices[end - 1]])
        ]


def _is_delimiter(character: str) -> bool:
    return unicodedata.category(character) not in ("Mn", "Lm", "Cf")


def _find_occurrences(text: str, query: str) -> Iterator[Span]:
    start = -1
    while (start := text.find(query, start + 1)) >= 0:
        yield start, start + len(query)


def _has_same_gaps(
    text: _NormalizedText, query: _NormalizedText, start: int, *, is_whole: bool, spans_cells: bool
) -> bool:
    """Whether the spaces and punctuation inside a match keep its meaning."""
    is_identifier = sum(map(str.isdigit, query.folded)) >= _MIN_IDENTIFIER_DIGITS
    for index, pair in enumerate(map("".join, pairwise(query.folded)), start=1):
        gap, query_gap = text.get_gap(start + index), query.get_gap(index)
        if "\f" in gap or "\v" in gap:
            return False
        if "\t" in gap and not (spans_cells and (query_gap or is_identifier)):
            return False
        if pair.isdigit() and not is_identifier:
            is_grouped = _THOUSANDS_GROUP.match(text.text, text.indices[start + index] - 1)
            if bool(gap.strip()) != bool(query_gap.strip()) and not is_grouped:
                return False
        # Otherwise the end of one word and the start of the next would match.
        is_split = gap.isspace() and not query_gap and max(pair) < _CJK_START
        if is_split and not (is_identifier or (is_whole and not pair.isdigit())):
            return False
    return True


def _match_affixes(
    text: _NormalizedText, query: _NormalizedText, start: int, end: int
) -> Span | None:
    """The span in `text.text` with the query's outer punctuation, or None if it lacks a sign."""
    prefix, suffix = query.get_gap(0), query.get_gap(len(query.folded))
    before, after = text.get_gap(start), text.get_gap(end)
    first, last = text.indices[start], text.indices[end - 1] + 1
    if query.folded[0].isdigit():
        minus = _MINUS.search(before)
        if _MINUS.search(prefix):
            return minus and (first - len(minus[0]), last)
        if "+" in prefix and minus:
            return None
    if before.endswith(prefix) and after.startswith(suffix):
        return first - len(prefix), last + len(suffix)
    return (first, last) if len(query.folded) >= _MIN_DISTINCTIVE_LENGTH else None


def _find_edit_candidates(text: str, query: str) -> list[Span]:
    """One edit leaves one half of `query` intact, so exact matches of a half give candidates."""
    lengths, half = range(len(query) - 1, len(query) + 2), len(query) // 2
    spans = {(i, i + n) for i, _ in _find_occurrences(text, query[:half]) for n in lengths}
    spans |= {(i - n, i) for _, i in _find_occurrences(text, query[half:]) for n in lengths}
    return sorted((start, end) for start, end in spans if start >= 0 and end <= len(text))


def _is_within_one_edit(candidate: str, query: str) -> bool:
    """An edit is a substitution, insertion, deletion, split ("m" to "rn") or merge."""
    min_length = min(len(candidate), len(query))
    prefix_length = next((i for i in range(min_length) if candidate[i] != query[i]), min_length)
    remainder = min_length - prefix_length
    suffix_length = next((i for i in range(remainder) if candidate[~i] != query[~i]), remainder)
    return remainder - suffix_length <= 1
