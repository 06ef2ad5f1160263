r"""Rules that find each kind of PII in the text of `build_page_text`.

They tolerate OCR errors, so no check digit has to be valid. In their patterns "\n" is a possible
line wrap, "\v" leads to a line further below, "\t" to the next cell, and "\f" ends a column.
"""

import re
from collections.abc import Callable, Collection, Iterable, Iterator

from . import addresses, emails, identity, names, numbers, secrets
from .common import Span

MatchSpan = tuple[str, int, int]  # kind, start, end

# Where items of several kinds have the same characters, the first of these kinds names them.
FINDERS: dict[str, Callable[[str], Iterable[Span]]] = {
    "email": emails.find_emails,
    "iban": numbers.find_ibans,
    "card": numbers.find_cards,
    "ip": numbers.find_ip_addresses,
    "id": identity.find_ids,
    "birth-date": identity.find_birth_dates,
    "phone": numbers.find_phone_numbers,
    "key": secrets.find_secrets,
    "address": addresses.find_addresses,
    "name": names.find_names,
}
_PUNCTUATION_TO_ASCII = str.maketrans("：（）＠．，＋／–—−‐‑", ":()@.,+/-----")


def find_pii_spans(text: str, kinds: Collection[str] = tuple(FINDERS)) -> Iterator[MatchSpan]:
    """The span of each match in `text`. Matches may overlap, also within one kind."""
    text = convert_to_ascii_forms(text)
    for kind, find_spans in FINDERS.items():
        if kind in kinds:
            yield from ((kind, start, end) for start, end in find_spans(text))


def convert_to_ascii_forms(text: str) -> str:
    """Replace other scripts' digits and punctuation one for one, so that indices are preserved."""
    text = re.sub(r"[^\D0-9]", lambda digit: str(int(digit[0])), text)
    return text.translate(_PUNCTUATION_TO_ASCII)
