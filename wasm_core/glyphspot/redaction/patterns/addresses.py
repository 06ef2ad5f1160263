"""Postal addresses: a street with its number, or a label, and what follows up to the postcode."""

import re
from collections.abc import Iterator

from ..word_lists import is_dictionary_word
from .common import (
    CELL_END,
    CELL_START,
    CJK,
    LETTER,
    UPPER,
    WORD_END,
    WORD_START,
    Span,
    build_word_pattern,
    count_digits,
    find_labeled_values,
    find_spans,
    join_alternatives,
)

ADDRESS_LABEL = r"(?<![Mm]ail )(?<!MAIL )(?<!IP )(?<![Ww]eb )(?<!MAC )" + build_word_pattern(
    r"""address(?: line)?(?: [12])?, street, city, town, zip, zip code, post code, postal code,
    residence, adresse, anschrift, stra(?:ß|ss)e, wohnort, plz, direcci[óo]n, domicilio, indirizzo,
    endere[çc]o, morada, adres, adress, адрес, адреса, διεύθυνση, العنوان, آدرس, כתובת, पता, 地址,
    住址, 住所, 주소"""
)
_STREET_SUFFIX = build_word_pattern(
    """street, st, road, rd, avenue, ave, av, lane, ln, drive, dr, boulevard, blvd, way, court, ct,
    place, pl, square, sq, terrace, close, crescent, circle, highway, hwy, parkway, pkwy, gardens,
    grove, row, walk, mews, trail, plaza, alley, loop, parade, quay, wharf, heights, hill, park,
    broadway, turnpike, pike, marg, nagar"""
)
_COMPOUND_SUFFIX = join_alternatives(
    r"""stra(?:ß|ss|b)e, str\.?, weg, platz, gasse, allee, damm, ufer, straat, laan, gracht, plein,
    kade, singel, dreef, gatan, v[äa]gen, vej, gade, veien, katu, utca, sokak, caddesi"""
)
_STREET_PREFIX = build_word_pattern(
    """rue, avenue, boulevard, bd, chemin, allée, impasse, quai, route, calle, avenida, avda, paseo,
    plaza, camino, carrer, via, viale, piazza, corso, vicolo, strada, rua, travessa, praça, ul,
    ulica, aleja, ул, улица, вул, проспект, пр-т, пер, οδός, شارع, רחוב"""
)

_SPACE, _SEPARATOR = r"[ \n]", r"(?:[,.]?[ \n\v]|,)"
_NAME = rf"{UPPER}(?:{LETTER}|['’]|[. ]?-\s?(?={LETTER})|\n(?=[a-z]+,))*+"
_CONNECTOR = r"(?:upon|de[sl]?|du|d[aio]s?|della|la|les?|sur|en|am|an|der|im|van)\b"
_NUMBER = r"\d{1,5}(?: ?[A-Za-z]\b)?(?:[\-/]\d{1,4}[A-Za-z]?)?(?![\d:]|[.,]\d)"
_HOUSE_NUMBER = rf"{WORD_START}(?<![$€£.,/\-:])(?:\d{{1,3}} )?{_NUMBER}"
_UNIT_WORD = build_word_pattern(
    r"""apt, apartment, flat, suite, ste, unit, studio, floor, room, building, box, p\.? o\.? box,
    postfach, psc, piso, д, дом, кв"""
)
_UNIT = rf"(?:{_UNIT_WORD}\.?{_SPACE}?#?|#)(?:\d{{1,6}}[A-Za-z]?|[A-Z]\d{{0,3}})\b"
_TOKEN = rf"(?>{_UNIT}|{_NAME}|\d{{1,3}}(?:st|nd|rd|th)\b|{_CONNECTOR}|(?:on|of|the)\b)"
_PLACE = rf"{_NAME}(?:(?:(?:{_SPACE}{_CONNECTOR}){{1,2}}{_SPACE}| ){_NAME}){{0,3}}"

# The postcodes that identify themselves.
_DISTINCT_POSTCODES = (
    rf"[A-Z][A-Zl][.,]?{_SPACE}\d{{5}}(?:-\n?\d{{4}})?",  # US, with its state
    rf"(?:NSW|VIC|QLD|TAS|ACT|WA|SA|NT),?{_SPACE}\d{{4}}",  # Australia
    rf"[A-Z]{{1,2}}[\dOIl][A-Z\d]?{_SPACE}[\dO][A-Z]{{2}}",  # UK
    rf"[A-Z]\d[A-Z]{_SPACE}?\d[A-Z]\d",  # Canada
)
_DISTINCT_POSTCODE = rf"{WORD_START}(?:{'|'.join(_DISTINCT_POSTCODES)}){WORD_END}"
# The postcodes that precede the city. One of four digits may also be a year.
_LONG_POSTCODE = rf"(?:\d{{4}}{_SPACE}?[A-Z]{{2}}|\d{{4}}-\d{{3}}|\d\d-\d{{3}}|\d{{3}} ?\d\d)"
_CITY = rf",?{_SPACE}(?:'[st][ \-])?{_PLACE}"
_POSTCODE = (
    rf"(?:{_DISTINCT_POSTCODE}|(?:[A-Z]{{1,2}}-)?(?:{_LONG_POSTCODE}|\d{{4}}){_CITY}(?!:)"
    rf"|\d{{5,6}}(?:-\d{{4}})?{WORD_END})"
)
_TAIL = re.compile(
    rf"(?:{_SEPARATOR}{_TOKEN}){{0,9}}?{_SEPARATOR}{_POSTCODE}"
    rf"|(?:,?{_SPACE}{_UNIT})?(?:,{_SPACE}{_PLACE}(?!:)){{0,2}}"
)
_WRAPPED_PLACE = re.compile(rf"(?<={LETTER})\n({_PLACE})(?!:)")

_STREETS = (
    rf"(?:{_UNIT},?{_SPACE})?{_HOUSE_NUMBER},?(?:{_SPACE}{_TOKEN}\.?){{1,4}}?"
    rf"{_SPACE}{_STREET_SUFFIX}(?:\.? (?:[NS][EW]?|[EW]|North|South|East|West)\b)?",
    rf"{WORD_START}(?:{_NAME}{_SPACE}(?={UPPER})|{UPPER}(?:[\w.]| ?-\s?){{0,30}}?)"
    rf"{_COMPOUND_SUFFIX}{_SPACE}?{_NUMBER}",
    rf"(?:{_HOUSE_NUMBER},?{_SPACE})?{_STREET_PREFIX}\.?(?:{_SPACE}{_CONNECTOR}){{0,2}}{_SPACE}"
    rf"(?:[dl]['’])?{_PLACE}(?:,?{_SPACE}{_NUMBER}(?!{_CITY})|(?={_SEPARATOR}\d))",
    rf"{_HOUSE_NUMBER},?{_SPACE}{_STREET_PREFIX}(?:{_SPACE}{_CONNECTOR}){{0,2}}{_SPACE}"
    rf"(?:[dl]['’])?{_PLACE}",
    rf"{WORD_START}(?i:p\.? ?o\.? box|postfach){_SPACE}\d+",
    rf"[{CJK}]{{2,20}}[路街道巷町区]\d+[号號番丁][{CJK}\d\-]*",
    # A street of any name, before a postcode and its city.
    rf"{WORD_START}{_PLACE}\.?,?{_SPACE}{_NUMBER}(?={_SEPARATOR}{_LONG_POSTCODE}{_CITY})",
    rf"{CELL_START}{_PLACE}\.?,? {_NUMBER}(?=,?[\n\v]\d{{4}}{_CITY}{CELL_END})",
)
# A street of any name, or none, before a postcode that identifies itself.
_POSTCODE_ADDRESSES = (
    rf"(?:{WORD_START}{_UNIT}|{_HOUSE_NUMBER}(?=,?{_SPACE}{UPPER}))"
    rf"(?:{_SEPARATOR}(?:{_TOKEN}|{_NUMBER})(?:{_SPACE}[a-z]+(?=[,\n\v]))?){{1,9}}?"
    rf"{_SEPARATOR}{_DISTINCT_POSTCODE}",
    rf"{WORD_START}(?:{_PLACE},?{_SPACE})?{_DISTINCT_POSTCODE}",
)
_FIELD_VALUE = re.compile(r"[^\t\n\v\f:@]{3,90}+(?![:@])")


def find_addresses(text: str) -> Iterator[Span]:
    streets = [span for pattern in _STREETS for span in find_spans(pattern, text)]
    for start, end in [*streets, *find_labeled_values(ADDRESS_LABEL, text, _read_field)]:
        yield start, _find_end(text, end - text.endswith(",", 0, end))
    for pattern in _POSTCODE_ADDRESSES:
        yield from find_spans(pattern, text)


def _find_end(text: str, street_end: int) -> int:
    """The end of the unit, city and postcode that follow a street."""
    tail = _TAIL.match(text, street_end)
    end = tail.end() if tail else street_end
    # The city's name may wrap too. An ordinary word starts other text instead.
    wrapped = None if text[end - 2 : end].isupper() else _WRAPPED_PLACE.match(text, end)
    return wrapped.end() if wrapped and not is_dictionary_word(wrapped[1].split()[0]) else end


def _read_field(text: str, index: int, is_field: bool) -> Span | None:
    """The rest of the cell, unless it is another label, which has only dictionary words."""
    value = _FIELD_VALUE.match(text, index) if is_field else None
    if not value or re.match(r"https?\b|www\.|[\d.]{7,}$", value[0]):
        return None
    is_address = count_digits(value[0]) or not all(map(is_dictionary_word, value[0].split()))
    return value.span() if is_address else None
