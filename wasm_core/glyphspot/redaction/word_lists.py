"""Given names, surnames and English words. `build_scripts.name_lists` has their sources."""

from dataclasses import dataclass, fields
from functools import cache

from ..model_io import DEFAULT_MODEL_DIRECTORY, StateDict, load_model, require_array
from .normalization import normalize_text

MODEL_NAME = "names"
_MIN_COMPOUND_PART_LENGTH = 4
_INFLECTIONS = (
    *((suffix, "") for suffix in ("s", "es", "ed", "ing", "ly")),
    *((suffix, "e") for suffix in ("ed", "ing")),
    *((suffix, "y") for suffix in ("ies", "ied")),
)


@dataclass(frozen=True)
class WordLists:
    """Normalized words. The frequent names are those that outweigh a word of the same spelling."""

    given_names: frozenset[str]
    frequent_given_names: frozenset[str]
    surnames: frozenset[str]
    frequent_surnames: frozenset[str]
    words: frozenset[str]

    @staticmethod
    def from_state_dict(state_dict: StateDict) -> WordLists:
        """Each array holds the bytes of a list, with one word per line."""
        arrays = (require_array(state_dict, field.name, None) for field in fields(WordLists))
        return WordLists(*(frozenset(array.tobytes().decode().split()) for array in arrays))


@cache
def load_word_lists() -> WordLists:
    return load_model(WordLists.from_state_dict, MODEL_NAME, DEFAULT_MODEL_DIRECTORY)


def is_dictionary_word(text: str) -> bool:
    """Whether `text` is an English word, or a hyphenated compound of such words."""
    words = load_word_lists().words
    return all(
        part in words
        or any(
            part.endswith(suffix) and part.removesuffix(suffix) + ending in words
            for suffix, ending in _INFLECTIONS
            if len(part) > len(suffix) + 2
        )
        for part in map(normalize_text, text.strip("-").split("-"))
    )


def is_compound_word(text: str) -> bool:
    """Whether `text` joins two English words, as "timeline" does."""
    splits = range(_MIN_COMPOUND_PART_LENGTH, len(text) - _MIN_COMPOUND_PART_LENGTH + 1)
    return any(is_dictionary_word(text[:i]) and is_dictionary_word(text[i:]) for i in splits)


def is_given_name(text: str) -> bool:
    lists = load_word_lists()
    return _is_listed(text, lists.given_names, lists.frequent_given_names)


def is_surname(text: str) -> bool:
    lists = load_word_lists()
    return _is_listed(text, lists.surnames, lists.frequent_surnames)


def _is_listed(text: str, names: frozenset[str], frequent_names: frozenset[str]) -> bool:
    first_part = normalize_text(text.partition("-")[0])
    return first_part in (frequent_names if is_dictionary_word(text) else names)
