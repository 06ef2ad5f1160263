"""Card numbers, phone numbers, IBANs and IP addresses."""

import re
from collections.abc import Iterator
from itertools import accumulate

from .common import DIGIT, WORD_START, Span, build_word_pattern, count_digits, find_spans

_YEAR = r"(?:19|20)\d\d"
_DAY, _TIME = r"[0-3]?\d", r"[0-2]?\d[:.][0-5]\d(?::[0-5]\d)?"
# Dates, times and amounts. They are blanked first, so that they neither match nor extend a match.
_OTHER_NUMBER = re.compile(
    r"(?<![\d+])(?<!\d[.,/\-])(?:"
    rf"{_DAY}([./\-]){_DAY}\1(?:19|20)?\d\d|{_YEAR}([./\-])[01]?\d\2{_DAY}|{_TIME}-{_TIME}"
    rf"|(?<!\d ){_YEAR}(?:(?: ?- ?| ){_YEAR})+(?! \d{{4}})"
    r"|(?:\d{1,7}|\d{1,3}(?:[,.']\d{3})+|(?<!\d )\d{1,3}(?: \d{3})+)[.,]\d\d?"
    r"|[0-2]?\d:[0-5]\d(?::[0-5]\d)?|[1-9]\d{0,2}(?:,\d{3})+|[01]\d/\d\d(?! \d)"
    r"|(?<![\d)] )(?:[1-9](?P<space>[ .])\d{3}"
    r"(?P=space)\d{3}|[1-9]\d{0,2}(?:[ .]\d{3})+[ .]000)(?! \d)"
    r")(?!\d|[.,/\-]\d)"
    r"|[$€£¥₹] ?\d+(?:[ .,]\d{3}(?!\d))*|(?<![\d+])\d{1,3}"
    r"(?:[ .]\d{3}){1,3}(?= ?(?:[$€£₽]|EUR|USD))"
)
_GROUP = re.compile(rf"(?:\d|(?<![A-Za-z])[OoIl](?=\d)){DIGIT}*")
_GROUP_SEPARATOR = re.compile(r"[ .·\-/()]{0,3}(?:[\t\n][(\-]?)?")
_MAX_DIGIT_COUNT = 19

_CARD_LABEL = build_word_pattern(
    """visa, master card, maestro, amex, american express, discover, diners, jcb, union pay, card,
    debit, credit, karte, kreditkarte, carte, tarjeta, carta, cartão, kaart, карта"""
)
_CARD_ENDING = build_word_pattern(
    """ending, ending in, ending with, ends in, ends with, last (?:4|four), last (?:4|four) digits,
    endet auf, endend auf, terminant par, termina en, terminada en, termina con"""
)
_MASK_CHAR = "[*•·∙⋅●○°★×xX#…大メ]"  # the CJK characters are misrecognized asterisks
_MASK = (
    rf"(?<!{_MASK_CHAR})(?:{_MASK_CHAR}|\.\.)(?:"
    rf"{_MASK_CHAR}|[ .\-\n]|[a-z](?={_MASK_CHAR})){{1,24}}"
)
_LAST_DIGITS = rf"(?:\d ?)?{DIGIT}{{4}}(?![\d]|[.,]\d)"
_PHONE_LABEL = build_word_pattern(
    """phone, telephone, tel, mobile, mob, cell, fax, gsm, whatsapp, telefon, telefono, teléfono,
    téléphone, tél, telefone, telefoon, handy, móvil, тел, телефон, τηλ, هاتف, טלפון, फोन, 电话,
    電話, 手机, 전화"""
)

# ISO 13616.
_IBAN_LENGTHS = {
    country: length
    for length, countries in {
        15: "NO",
        16: "BE",
        18: "DK FI FK FO GL NL SD",
        19: "MK SI",
        20: "AT BA EE KZ LT LU MN XK",
        21: "CH HR LI LV",
        22: "BG BH CR DE GB GE IE ME RS VA",
        23: "AE GI IL IQ OM SO TL",
        24: "AD CZ ES MD PK RO SA SE SK TN VG",
        25: "LY PT ST",
        26: "IS TR",
        27: "BI DJ FR GR IT MC MR SM",
        28: "AL AZ BY CY DO GT HU LB NI PL SV",
        29: "BR EG PS QA UA",
        30: "JO KW MU YE",
        31: "MT SC",
        32: "LC",
        33: "RU",
    }.items()
    for country in countries.split()
}
_MIN_IBAN_LENGTH, _MAX_IBAN_LENGTH, _MIN_IBAN_DIGITS = 15, 34, 8
_IBAN_GROUP = re.compile(r"([ \-]?[\t\n]?)([A-Z\d][A-Z\dol]*+|[ol]\d[A-Z\dol]*+)(?![a-z])")


def blank_other_numbers(text: str) -> str:
    """Replace each date, time and amount by as many semicolons."""
    return _OTHER_NUMBER.sub(lambda match: ";" * len(match[0]), text)


def find_cards(text: str) -> Iterator[Span]:
    blanked = blank_other_numbers(text)
    yield from find_spans(
        rf"(?<![\d+])\d(?:[ .·\-]{{0,3}}{DIGIT}){{12,}}", blanked, lambda t: count_digits(t) >= 12
    )
    yield from (span for span in _find_split_numbers(blanked) if _is_split_card(blanked, *span))
    for pattern in (
        rf"(?:(?<!\d)\d{{4}}(?: ?\d{{2,4}})? ?|(?<![A-Za-z])){_MASK}{_LAST_DIGITS}",
        rf"(?<!\d)\d{{4}} ?\d{{2}}[^\d\t\v\f]{{0,2}}{_MASK_CHAR}[^\d\t\v\f]{{1,16}}{_LAST_DIGITS}",
        rf"{_CARD_ENDING}:?[ \t\n]{{1,2}}({_LAST_DIGITS})",
        rf"{_CARD_LABEL}(?:\W{{0,3}}(?:no|number|final|[oec]{{1,4}}))?\W{{1,8}}("
        rf"{_LAST_DIGITS})(?! ?\d)",
    ):
        yield from find_spans(pattern, blanked, lambda t: count_digits(t) >= 3)


def _find_split_numbers(text: str) -> Iterator[Span]:
    """Each sequence of digit groups that a wrap or a cell's edge splits."""
    groups = [*_GROUP.finditer(text)]
    for first_index, first in enumerate(groups):
        digit_count, end, is_split = len(first[0]), first.end(), False
        for group in groups[first_index + 1 : first_index + _MAX_DIGIT_COUNT]:
            separator = _GROUP_SEPARATOR.fullmatch(text, end, group.start())
            digit_count, end = digit_count + len(group[0]), group.end()
            if not separator or digit_count > _MAX_DIGIT_COUNT:
                break
            is_split = is_split or "\t" in separator[0] or "\n" in separator[0]
            if is_split:
                yield first.start(), end


def _is_split_card(text: str, start: int, end: int) -> bool:
    """A table of numbers is split in the same way, so the groups must be those of a card."""
    number = text[start:end]
    digits = "".join(_GROUP.findall(number))
    if len(digits) not in (15, 16, 19) or digits[0] not in "23456":
        return False
    if "\t" in number and "\n" in number:
        return False
    lengths = [len("".join(_GROUP.findall(part))) for part in re.split(r"[ .·\-\t]+", number)]
    boundaries = {*accumulate(lengths)} - {len(digits)}
    if not boundaries <= ({4, 10} if len(digits) == 15 else {4, 8, 12, 16}):
        return False
    is_column = number.count("\n") > 2
    if _passes_luhn_check(digits) and len(digits) < _MAX_DIGIT_COUNT and not is_column:
        return True
    separator = "\t" if "\t" in number else "\n"
    is_isolated = not (
        re.fullmatch(rf"\d{separator}", text[max(start - 2, 0) : start])
        or re.match(rf"{separator}\d{{4}}", text[end : end + 5])
    )
    return is_isolated or (separator == "\n" and bool(re.search(r"\d[ \-]\d", number)))


def _passes_luhn_check(digits: str) -> bool:
    if not digits.isdigit():
        return False
    products = (int(digit) * (1 + index % 2) for index, digit in enumerate(reversed(digits)))
    return sum(sum(divmod(product, 10)) for product in products) % 10 == 0


def find_phone_numbers(text: str) -> Iterator[Span]:
    """Any run of 7 or more digits that is no date, time or amount could be a phone number."""
    blanked = blank_other_numbers(text)
    number = rf"(?:\(?\+ ?|\(|(?<![\d#]))\d(?:[ .·\-()/]{{0,3}}{DIGIT})"
    yield from find_spans(rf"{number}{{6,}}", blanked, lambda t: count_digits(t) >= 7)
    yield from find_spans(rf"{_PHONE_LABEL}\W{{0,4}}?({number}{{4,}})", text)
    for start, end in _find_split_numbers(blanked):
        prefix = re.search(r"\(?\+ ?\Z|\(\Z|\Z", blanked[max(start - 3, 0) : start])
        start -= len(prefix[0]) if prefix else 0
        is_first_group = not re.fullmatch(r"[\d)][ .\-/]", blanked[max(start - 2, 0) : start])
        if (is_first_group or blanked[start] in "+(") and _is_split_phone(blanked[start:end]):
            yield start, end


def _is_split_phone(number: str) -> bool:
    digit_count = len("".join(_GROUP.findall(number)))
    if "\t" in number and re.search(r"\n|-\t", number):
        return False
    if "+" in number or number.startswith("00"):
        return 8 <= digit_count <= (13 if "+" in number else 15)
    if not 7 <= digit_count <= 12 or "\n(" in number:
        return False
    if number.startswith("(") or re.fullmatch(r"\d{3}\W\d{3}\W\d{4}", number):
        return digit_count <= 11
    is_grouped = bool(re.search(r"\d[ .\-/]\d", number))
    return "\t" not in number and (
        "-\n" in number
        or (
            9 <= digit_count <= 11
            and (is_grouped or (number[0] == "0" and number.count("\n") == 1))
        )
    )


def find_ibans(text: str) -> Iterator[Span]:
    for match in re.finditer(rf"{WORD_START}([A-Z0][A-Z]|lE|lT)(?: ?[\dOoIl]){{2}}", text):
        start, end = match.start(), _find_iban_end(text, match.start(), match[1])
        iban = re.sub(r"\W", "", text[start:end])
        min_digit_count = _MIN_IBAN_DIGITS if match[1] in _IBAN_LENGTHS else len(iban) // 2
        if len(iban) >= _MIN_IBAN_LENGTH and count_digits(iban) >= min_digit_count:
            yield start, end


def _find_iban_end(text: str, start: int, country: str) -> int:
    """The end of the groups that the country's length requires, and of further groups of digits."""
    expected_length = _IBAN_LENGTHS.get(country, _MIN_IBAN_LENGTH)
    end, length = start + len(country), len(country)
    while length < _MAX_IBAN_LENGTH and (group := _IBAN_GROUP.match(text, end)):
        separator, characters = group.groups()
        is_required = length < expected_length
        is_continuation = separator == " " or (separator == "\n" and country not in _IBAN_LENGTHS)
        is_digit_group = len(characters) <= 4 and count_digits(characters) > 0
        is_amount = re.match(r"[.,]\d", text[group.end() : group.end() + 2])
        if not (is_required or (is_continuation and is_digit_group and not is_amount)):
            break
        end, length = group.end(), length + len(characters)
    return end


def find_ip_addresses(text: str) -> Iterator[Span]:
    octet, hextet = rf"{DIGIT}(?:\n?{DIGIT}){{0,2}}", r"(?:[\da-fA-FOol]\s?){0,4}"
    for start, end in find_spans(
        rf"(?<!\d)(?<!\d\.)(?=((?:{octet}[ \n]?[.,][ \n]?){{3}}{octet}(?!\.?\d)(?:[:/]\d+)?))",
        text,
        lambda t: count_digits(t) >= 3 and t.count(".") >= 2 and t.count("\n") <= 1,
    ):
        before = text[max(start - 10, 0) : start]
        is_amount = re.fullmatch(r"\d+(?:\.\d{3})+,\d\d", text[start:end])
        if not is_amount and not re.search(r"(?i)\b(?:version:? |v)\Z", before):
            yield start, end
    # A lost space may join the next word to the last group.
    last_group = rf"{hextet}(?<=\w)(?:\b|(?:(?<=\d)|(?<=\d.))\w+)"
    ipv6 = rf"(?<![\w:])(?:{hextet}:\s?){{2,7}}(?:{last_group}|(?<=::))(?:/\d+)?"
    yield from find_spans(ipv6, text, _is_ipv6_address)


def _is_ipv6_address(text: str) -> bool:
    """A list of times has as many colons, but also a separator after each one's minutes."""
    parts = text.split()
    has_enough_colons = "::" in "".join(parts) or text.count(":") >= max(4, 2 * len(parts))
    return has_enough_colons and count_digits(text) > 0
