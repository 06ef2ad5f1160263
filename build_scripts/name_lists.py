"""Rebuilds models/names.npz: `python -m build_scripts.name_lists GIVEN_NAMES SURNAMES DICT`.

All three sources are in the public domain.

GIVEN_NAMES  The directory of yobYYYY.txt files: the US Social Security Administration's baby names.
SURNAMES     dist.all.last: the US Census Bureau's surnames of 1990, by frequency.
DICT         /usr/share/dict, with Debian's packages miscfiles and scowl. The words are Grady Ward's
             and Brian Kelk's most frequent ones (SCOWL's levels 10 and 20), and those entries of
             Webster's Second International (1934) that SCOWL rates as current.
"""

import csv
import sys
from collections import Counter
from pathlib import Path

import numpy as np

from glyphspot.model_io import DEFAULT_MODEL_DIRECTORY, save_state_dict
from glyphspot.redaction.normalization import normalize_text
from glyphspot.redaction.word_lists import MODEL_NAME

GIVEN_NAME_COUNT, FREQUENT_GIVEN_NAME_COUNT = 15_000, 2_500
SURNAME_COUNT, FREQUENT_SURNAME_COUNT = 15_000, 3_000
# Capitalized or recent words, which the sources lack.
EXTRA_WORDS = """
    january february march april may june july august september october november december
    jan feb mar apr jun jul aug sep sept oct nov dec
    monday tuesday wednesday thursday friday saturday sunday mon tue wed thu fri sat sun
    english french german spanish american british european america europe asia africa
    inc ltd llc plc corp co gmbh dept tel fax ext ref no id ok iban bic vat pdf url api faq ceo
    email online website internet login logout signup username inbox app admin download upload
    checkout dashboard sidebar navbar toolbar widget blog wifi laptop smartphone database metadata
    postcode cardholder mastercard paypal plugin inline tabbed dropdown popup tooltip
"""
# Frequent names that are far more frequent as a capitalized word of another kind.
NON_NAMES = """
    january march august monday friday sunday america asia english french german
    the a an in on to so do be my no you he her his of or and are can new more best good
    state street city page price day week list card case key north south east west
"""


def read_given_names(directory: Path) -> list[str]:
    counts = Counter[str]()
    for path in sorted(directory.glob("yob*.txt")):
        for name, _, count in csv.reader(path.read_text().splitlines()):
            counts[name.lower()] += int(count)
    return [name for name, _ in counts.most_common()]


def read_words(directory: Path) -> set[str]:
    def read_levels(*levels: int) -> set[str]:
        paths = (
            directory / "scowl" / f"{variety}-words.{level}"
            for variety in ("english", "american", "british")
            for level in levels
        )
        return {word for path in paths for word in path.read_text("latin-1").split()}

    webster_words = set((directory / "web2").read_text().split())
    words = read_levels(10, 20) | (read_levels(35, 40, 50) & webster_words)
    return {normalize_text(word) for word in words if word.isalpha()} | set(EXTRA_WORDS.split())


def main(given_name_directory: Path, surname_path: Path, dictionary_directory: Path) -> None:
    given_names = read_given_names(given_name_directory)
    surnames = [line.split()[0].lower() for line in surname_path.read_text().splitlines()]
    non_names = set(NON_NAMES.split())
    word_lists = {
        "given_names": set(given_names[:GIVEN_NAME_COUNT]),
        "frequent_given_names": set(given_names[:FREQUENT_GIVEN_NAME_COUNT]) - non_names,
        "surnames": set(surnames[:SURNAME_COUNT]),
        "frequent_surnames": set(surnames[:FREQUENT_SURNAME_COUNT]) - non_names,
        "words": read_words(dictionary_directory),
    }
    arrays = {
        name: np.frombuffer("\n".join(sorted(words)).encode(), np.uint8)
        for name, words in word_lists.items()
    }
    save_state_dict(MODEL_NAME, DEFAULT_MODEL_DIRECTORY, arrays)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
