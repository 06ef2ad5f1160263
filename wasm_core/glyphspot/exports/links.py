"""Extracts web addresses, e-mail addresses and phone numbers from text, as URLs.

The redaction patterns accept anything that could be private. A link must be right as recognized.
"""

import re
from collections.abc import Iterator
from typing import TypedDict

_HOST_LABEL = r"[a-z\d](?:[a-z\d]|-\n?)*+"
_HOST_LABELS = rf"(?:{_HOST_LABEL}(?:\.(?:\n(?=(?-i:[a-z])))?|\n\.))+"
# A path continues on the next line after punctuation that cannot end it, or with more of a path.
_PATH = r"/(?:(?:[!-~]|(?<=[-_=&?%#])\n|\n(?=[\w.~%-]*[/?=&_#](?!/)))*[\w/=])?"
_WEB_ADDRESS = re.compile(
    rf"(?<![\w@.-])(?<![@-]\n)(?:(?:https?:\n?//\n?|www\.){_HOST_LABELS}[a-z]{{2,}}"
    rf"|{_HOST_LABELS}(?:com|org|net|edu|gov|io)\b)(?::\d+)?(?:{_PATH})?",
    re.ASCII | re.IGNORECASE,
)
_EMAIL = re.compile(
    rf"(?<![\w.+-])(?:[\w.+-]|(?<=\w[-_+])\n)++\n?@\n?{_HOST_LABELS}[a-z]{{2,}}(?![\w-])",
    re.IGNORECASE,
)
# The end of a previous line that is probably the start of the address.
_LOCAL_PART_FRAGMENT = re.compile(r"(?<![@\w.-])\w+[._+][\w.+-]*\w\n\Z|(?<!\S)[a-z\d]+[._]\n\Z")

_PHONE = re.compile(
    # A North American number has a fixed length, so further digits are a house number or a date.
    r"(?<![\w+/.,#-])(?<!\d )(?:(?P<north_american>(?:\+?1[ .-])?(?:\(\d{3}\)\s?|\d{3}[ .-]\n?)"
    r"\d{3}[.-]\n?\d{4}(?![\w-]))|(?:\(?\+ ?|\()?\d(?:(?:[ ./()-]{0,2}|-\n)\d)++(?![\w:]|[.,]\d))",
    re.ASCII,
)
_PHONE_CONTINUATION = re.compile(r"\n\d+(?:[ .-]\d+)*+(?![\w:]|[.,/]\d)")
_PHONE_LABEL = re.compile(
    r"(?i)(?:\b(?:t[eé]l\w*|phone|ph|mob\w*|cell|fax|gsm|call|ring|hotline|whatsapp|contact|h/?p"
    r"|тел\w*|τηλ\w*)\b|电话|電話|전화|هاتف|טלפון)[^\d\f]{0,16}\Z"
)
_OTHER_LABEL = re.compile(
    r"(?i)(?:#|\b(?:no|nr|number|id|ref\w*|tax|vat|gst|sst|tin|ein|abn|reg\w*|receipt|invoice|inv|bill"
    r"|order|doc\w*|trans\w*|slip|acc\w*|member|card|code|serial|item|sku|isbn|iban|ust\S*|siret)\b)"
    r"[\W_]{0,5}\Z"
)
_DATE = re.compile(r"\d\d?([./-])\d\d?\1\d{2,4}(?: \d+)?")
# A trunk prefix and an area code, then at least one more group.
_NATIONAL_PHONE = re.compile(r"\(?0[1-9]\d{0,3}\)?(?:[ ./\n-]{1,3}\d{2,8})+")
_MIN_PHONE_DIGITS, _MIN_NATIONAL_DIGITS, _MAX_NATIONAL_DIGITS = 7, 9, 11
_MIN_INTERNATIONAL_DIGITS, _MAX_PHONE_DIGITS = 10, 15
_CONTEXT_LENGTH = 64


class Link(TypedDict):
    text: str
    url: str


def find_links(text: str) -> list[Link]:
    """The links in a text from `assemble_text`, in order and without duplicate URLs."""
    candidates = [*_find_emails(text), *_find_web_addresses(text), *_find_phone_numbers(text)]
    links, previous_end = {}, 0
    for (start, end), link in sorted(candidates, key=lambda pair: (pair[0][0], -pair[0][1])):
        if start >= previous_end:
            previous_end = end
            if link:
                links[link["url"]] = link
    return [*links.values()]


_Candidate = tuple[tuple[int, int], Link | None]  # None reserves a span that gives no valid link


def _get_context(match: re.Match[str]) -> str:
    return match.string[max(match.start() - _CONTEXT_LENGTH, 0) : match.start()]


def _find_web_addresses(text: str) -> Iterator[_Candidate]:
    for match in _WEB_ADDRESS.finditer(text):
        address = match[0].replace("\n", "")
        url = address if "://" in address[:8] else f"https://{address}"
        yield match.span(), Link(text=address, url=url)


def _find_emails(text: str) -> Iterator[_Candidate]:
    for match in _EMAIL.finditer(text):
        address = match[0].replace("\n", "")
        is_truncated = _LOCAL_PART_FRAGMENT.search(_get_context(match))
        yield match.span(), None if is_truncated else Link(text=address, url=f"mailto:{address}")


def _find_phone_numbers(text: str) -> Iterator[_Candidate]:
    for match in _PHONE.finditer(text):
        number, context = match[0], _get_context(match)
        continuation = _PHONE_CONTINUATION.match(text, match.end())
        expected_count = _MIN_INTERNATIONAL_DIGITS + 1 if "+" in number else _MIN_NATIONAL_DIGITS
        if continuation and len(_get_digits(number)) < expected_count and number[0] in "+(0":
            number += continuation[0]
        if _is_phone_number(number, context, is_north_american=bool(match["north_american"])):
            url = "tel:" + "+" * ("+" in number) + _get_digits(number)
            link = Link(text=number.replace("-\n", "-").replace("\n", " "), url=url)
            yield (match.start(), match.start() + len(number)), link


def _get_digits(number: str) -> str:
    return re.sub(r"\(0\)|\D", "", number)


def _is_phone_number(number: str, context: str, *, is_north_american: bool) -> bool:
    """Tax and receipt numbers are digits too, so a label or a phone number's form is required."""
    digit_count = len(_get_digits(number))
    if not _MIN_PHONE_DIGITS <= digit_count <= _MAX_PHONE_DIGITS or _DATE.fullmatch(number):
        return False
    if "+" in number:
        return True
    other_label = _OTHER_LABEL.search(context)
    if phone_label := _PHONE_LABEL.search(context):
        # "Tel no" is a phone label, but "Contact us, order no" is not.
        words = re.findall(r"\w+", phone_label[0])
        if not other_label or len(words) <= 2:
            return True
    is_national = _MIN_NATIONAL_DIGITS <= digit_count <= _MAX_NATIONAL_DIGITS and bool(
        _NATIONAL_PHONE.fullmatch(number)
    )
    return not other_label and (is_north_american or is_national)
