"""Joins wrapped lines into running text."""

import re
from collections.abc import Iterable

_HYPHENS = "-\u2010\xad"
_UNSPACED_SCRIPT = re.compile("[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")  # Chinese and Japanese


def unwrap_lines(texts: Iterable[str]) -> str:
    parts: list[str] = []
    for text in filter(None, texts):
        if parts:
            parts[-1] = _replace_line_ending(parts[-1], text)
        parts.append(text)
    return "".join(parts)


def _replace_line_ending(text: str, next_text: str) -> str:
    """Return `text` with the separator, if any, that precedes `next_text`."""
    *_, last_word = text.split()
    if last_word[-1] in _HYPHENS and last_word[-2:-1].isalnum():
        # The hyphen is part of the text in "state-of-the-", "Anglo-Saxon" and "555-0186".
        is_hyphenation = last_word[:-1].lstrip("(\"'“‘").isalpha() and next_text[0].islower()
        return text[:-1] if is_hyphenation else text
    is_unspaced = _UNSPACED_SCRIPT.match(text[-1]) and _UNSPACED_SCRIPT.match(next_text)
    return text if is_unspaced else text + " "
