"""Lexical tests on recognized text."""

import re

_AMOUNT = re.compile(r"[-+(]?(?:[$€£¥₹]|[A-Z]{1,3})?-?\d*(?:[.,']\d{3})*[.,]\d\d[-)$€£¥₹]?[A-Z*]?")
_NUMBER = re.compile(r"[^\w\s]{0,2} ?\d[\d.,:/' ]*[^\w\s]{0,2}")
_AMOUNT_IN_TEXT = re.compile(r"\d ?[.,] ?\d ?\d(?![\d%]|[.,/-]\d)")
_LIST_MARKER = re.compile(
    r"""[•·●○◦▪■□‣∙] | [-–*](?=\ )
    | \(?(?:\d{1,2}|[a-z]|[ivx]{2,4})\)(?=\ )
    | \d{1,2}\.(?=\ |[^\W\d])
    """,
    re.VERBOSE,
)
_CAPTION = re.compile(r"[^\W\d]+\.? ?\d{1,2}[.:] ")  # "Figure 3. " in any language
_SENTENCE_END = re.compile(r"[.!?:。！？؟।][\"'”’)\]]?$")


def is_amount(text: str) -> bool:
    """Whether `text` is a sum of money: a number with two decimals."""
    return bool(_AMOUNT.fullmatch(text))


def count_amounts(text: str) -> int:
    """Tolerates the spaces that recognition inserts into widely spaced digits."""
    return len(_AMOUNT_IN_TEXT.findall(text))


def is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text)) or is_amount(text)


def is_alphabetic(text: str) -> bool:
    return 2 * sum(map(str.isalpha, text)) > len(text)


def is_caption(text: str) -> bool:
    return text[:1].isupper() and bool(_CAPTION.match(text))


def starts_mid_sentence(text: str) -> bool:
    """Whether `text` starts with a lowercase letter, or with one of a caseless script."""
    return text[:1].isalpha() and not text[0].isupper()


def ends_sentence(text: str) -> bool:
    return bool(_SENTENCE_END.search(text))


def split_list_marker(text: str) -> tuple[str, str]:
    """Return the leading bullet or number of `text`, or "", and the rest."""
    match = _LIST_MARKER.match(text)
    rest = text[match.end() :].lstrip() if match else ""
    return (match[0], rest) if match and rest else ("", text)
