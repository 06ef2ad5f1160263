"""Finds personally identifiable information (PII) in recognized text, and boxes to redact it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypedDict

from ..core.options import PRIVATE, PRIVATE_KINDS, Options
from ..core.result import Line, Quad, Result, get_outlines, get_text_boxes, get_words
from ..errors import OptionError
from ..layout import compute_reading_order
from ..layout.text import CharacterOrigin
from .boxes import LINE_KIND, LOW_CONFIDENCE_KIND, PHRASE_KIND, outlines_to_redaction_boxes
from .fuzzy_match import TextMatcher
from .match_boxes import compute_match_quads
from .page_text import build_page_text
from .patterns import FINDERS, MatchSpan, find_pii_spans
from .patterns.names import find_name_parts, is_full_name
from .unrecognized import (
    find_long_fallback_boxes,
    find_low_confidence_runs,
    find_masked_card_digits,
)

_TOKEN_KINDS = ("email", "key")  # these grow across `joined` words


class PiiMatch(TypedDict):
    """`kinds` holds every kind that the item could be, starting with the likeliest: `kind`."""

    kind: str
    kinds: list[str]
    text: str
    quads: list[Quad]


@dataclass
class _Item:
    kinds: list[str]
    characters: set[CharacterOrigin]


def set_covers(result: Result, matches: Sequence[PiiMatch]) -> Result:
    """A copy of `result` whose `covers` and `cover_kinds` are those of `matches`."""
    covers = [quad for match in matches for quad in match["quads"]]
    kinds = [match["kind"] for match in matches for _ in match["quads"]]
    return {**result, "covers": covers, "cover_kinds": kinds}


def select_redaction_boxes(result: Result, options: Options) -> list[Quad]:
    """The boxes that `options` redact."""
    return set_covers(result, find_pii_matches(result, options))["covers"]


def find_pii_matches(result: Result, options: Options) -> list[PiiMatch]:
    """The items that `options` redact, in reading order."""
    lines, fallback_lines = result["lines"], [{"quad": quad} for quad in result.get("suspects", ())]
    if not options.is_selective_redaction:
        ordered_lines = (lines[index] for index in compute_reading_order(lines))
        return [*map(_line_to_match, [*ordered_lines, *fallback_lines])]
    if any("text" not in line for line in lines):
        raise OptionError(
            'result has lines without "text", which hide and hide_text need. Pass read="auto".'
        )
    fallback_boxes, page = get_text_boxes(fallback_lines), _SearchablePage(lines)
    kinds = _parse_kinds(options.hide)
    items = page.find_items(kinds)
    if "card" in kinds:
        items += (
            _Item(["card"], {*item}) for item in find_masked_card_digits(lines, fallback_boxes)
        )
    exempt_characters = page.find_exempt_characters(options.keep_text)
    for item in items:
        item.characters -= exempt_characters
    items = _nest_items(_merge_items(items)) + _merge_items(page.find_phrases(options.hide_text))
    matches = [
        PiiMatch(
            kind=item.kinds[0],
            kinds=item.kinds,
            text=_get_text(lines, item.characters),
            quads=compute_match_quads(lines, item.characters, fallback_boxes),
        )
        for item in sorted(items, key=lambda item: min(item.characters))
    ]
    exempt_words = {origin[:2] for origin in exempt_characters}
    unrecognized = [
        *find_low_confidence_runs(lines, exempt_words),
        *(("", quads) for quads in find_long_fallback_boxes(fallback_boxes, lines)),
    ]
    return matches + [_build_match(LOW_CONFIDENCE_KIND, *pair) for pair in unrecognized]


def _parse_kinds(hide: str | None) -> set[str]:
    kinds = set(hide.split(",")) if hide else set()
    return set(PRIVATE_KINDS) if PRIVATE in kinds else kinds


def _build_match(kind: str, text: str, quads: list[Quad]) -> PiiMatch:
    return PiiMatch(kind=kind, kinds=[kind], text=text, quads=quads)


def _line_to_match(line: Mapping[str, Any]) -> PiiMatch:
    quads = outlines_to_redaction_boxes(get_outlines([line]))
    return _build_match(LINE_KIND, line.get("text", ""), quads)


class _SearchablePage:
    """Finds items in the text of `build_page_text`, as sets of the lines' characters."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self._words = [*map(get_words, lines)]
        self._text, self._origins = build_page_text(lines)
        confidences = [
            self._words[origin[0]][origin[1]].get("confidence", 1) if origin else 1
            for origin in self._origins
        ]
        self._matcher = TextMatcher(self._text, confidences)

    def find_items(self, kinds: set[str]) -> list[_Item]:
        spans = [*find_pii_spans(self._text, kinds)]
        names = {self._text[start:end] for kind, start, end in spans if kind == "name"}
        spans += [("name", *span) for span in find_name_parts(self._text, self._matcher, names)]
        return [*map(self._build_item, spans)]

    def find_phrases(self, phrases: Sequence[str]) -> list[_Item]:
        spans = [span for phrase in phrases for span in self._matcher.find_for_redaction(phrase)]
        spans += find_name_parts(self._text, self._matcher, filter(is_full_name, phrases))
        return [self._build_item((PHRASE_KIND, *span)) for span in spans]

    def find_exempt_characters(self, phrases: Sequence[str]) -> set[CharacterOrigin]:
        """The matches are exact, since an approximate one could exempt another person's number."""
        matcher = TextMatcher(self._text if phrases else "")
        spans = (span for phrase in phrases for span in matcher.find_words(phrase))
        return {origin for start, end in spans for origin in self._origins[start:end] if origin}

    def _build_item(self, span: MatchSpan) -> _Item:
        kind, start, end = span
        characters = {*filter(None, self._origins[start:end])}
        if kind in _TOKEN_KINDS and characters:
            characters.update(self._find_joined_characters(min(characters), max(characters)))
        return _Item([kind], characters)

    def _find_joined_characters(
        self, first: CharacterOrigin, last: CharacterOrigin
    ) -> Iterator[CharacterOrigin]:
        """The characters of the words that are `joined` to an item's first and last character."""
        for (line_index, word_index, char_index), step in ((first, -1), (last, 1)):
            words = self._words[line_index]
            if char_index != (0 if step < 0 else len(words[word_index]["text"]) - 1):
                continue
            while 0 <= word_index + step < len(words) and words[word_index + max(step, 0)].get(
                "joined"
            ):
                word_index += step
                for char_index in range(len(words[word_index].get("text", ""))):
                    yield CharacterOrigin(line_index, word_index, char_index)


def _merge_items(items: Iterable[_Item]) -> list[_Item]:
    """Unite the items of one kind that share a character, and drop the empty ones."""
    owners: dict[tuple[str, CharacterOrigin], _Item] = {}
    for item in items:
        keys = ((item.kinds[0], character) for character in item.characters)
        overlapping = {id(owners[key]): owners[key] for key in keys if key in owners}
        largest, *others = sorted(
            [*overlapping.values(), item], key=lambda other: -len(other.characters)
        )
        for other in [*others, item]:
            largest.characters |= other.characters
            owners |= {(item.kinds[0], character): largest for character in other.characters}
    return [*{id(item): item for item in owners.values()}.values()]


def _nest_items(items: list[_Item]) -> list[_Item]:
    """Replace an item that lies inside another by an entry in that one's `kinds`."""
    outer_items: list[_Item] = []
    items_by_character: dict[CharacterOrigin, list[_Item]] = defaultdict(list)
    for item in sorted(
        items, key=lambda item: (-len(item.characters), [*FINDERS].index(item.kinds[0]))
    ):
        candidates = items_by_character[min(item.characters)]
        if outer := next(
            (other for other in candidates if item.characters <= other.characters), None
        ):
            outer.kinds = [*dict.fromkeys(outer.kinds + item.kinds)]
            continue
        outer_items.append(item)
        for character in item.characters:
            items_by_character[character].append(item)
    return outer_items


def _get_text(lines: Sequence[Line], characters: set[CharacterOrigin]) -> str:
    words: dict[tuple[int, int], str] = defaultdict(str)
    for line_index, word_index, char_index in sorted(characters):
        words[line_index, word_index] += get_words(lines[line_index])[word_index]["text"][
            char_index
        ]
    return " ".join(words.values())
