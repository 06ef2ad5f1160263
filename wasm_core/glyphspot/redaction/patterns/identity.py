"""Birth dates, and the numbers of identity documents and accounts."""

import re
from collections.abc import Iterator

from .common import (
    DIGIT,
    LETTER,
    WORD_END,
    WORD_START,
    Span,
    build_word_pattern,
    count_digits,
    find_labeled_values,
    find_spans,
    join_alternatives,
)

BIRTH_DATE_LABEL = build_word_pattern(
    r"""date of b\w{2,4}, birth date, birth day, birth, bo(?:rn|m), d\.?[o0]\.?b, geburtsdatum,
    geburtstag, geboren, geb, date de naissance, n[ée]e? le, fecha de nacimiento, nacid[oa],
    data di nascita, nat[oa] il, data de nascimento, nascid[oa], geboortedatum, data urodzenia,
    datum narození, födelsedatum, fødselsdato, doğum tarihi, дата рождения, дата народження,
    родил(?:ся|ась), ημερομηνία γέννησης, تاريخ الميلاد, تاریخ تولد, תאריך לידה, जन्म तिथि,
    出生日期, 出生, 生日, 生年月日, 생년월일"""
)
_MONTH = rf"{LETTER}{{3,10}}\.?"
_DAY = rf"{DIGIT}{{1,2}}(?:st|nd|rd|th|er|\.)?"
_DATE = (
    rf"{DIGIT}{{1,4}}(?:\s?[./\-年月년월]\s?|[ \t]){DIGIT}{{1,2}}(?:\s?[./\-年月년월]\s?|[ \t])"
    rf"{DIGIT}{{1,4}}[日일]?"
    rf"|{_DAY}(?:\s(?:of|de))?[\s\-/]{{0,2}}{_MONTH},?(?:\sde)?[\s\-/]{{0,2}}{DIGIT}{{2,4}}"
    rf"|{_MONTH}\s?{_DAY}[,.]?\s?{DIGIT}{{4}}|\d[\d/.\-]{{5,9}}|(?:19|20)\d\d"
)
# A clause may intervene, as in "born in Leeds on".
_BIRTH_DATE = re.compile(
    rf"[^\d\t\v\f.]{{0,40}}?{WORD_START}((?:{_DATE})(?:(?<!\d{{4}})\s?\d{{1,3}})?)(?!\d)"
)

_NUMBER_WORD = join_alternatives(r"number, num, no, nr, n[°º], id, code, card, ref, #, №")
_DOCUMENT_LABEL = build_word_pattern(
    """passport, social security, social insurance, national insurance, national id, identity,
    identification, id, ssn, ssid, sin, nino, nhs, tin, itin, ein, tax id, taxpayer, tax file, utr,
    medicare, medicaid, mrn, medical record, licen[cs]e, dl, aadhaar, pan, residence permit,
    reisepass, passnummer, personalausweis, ausweisnummer, steuer-?id, steuernummer, kontonummer,
    sozialversicherungsnummer, versichertennummer, kundennummer, passeport, sécurité sociale,
    pasaporte, dni, nie, nif, curp, passaporto, codice fiscale, passaporte, cpf, paspoort, bsn,
    pesel, personnummer, паспорт, снилс, инн, διαβατήριο, αφμ, جواز السفر, رقم الهوية, תעודת זהות,
    आधार, 身份证号?码?, 护照号?码?, 旅券番号, 주민등록번호, 여권번호, account, acct, routing,
    sort code"""
)
_HOLDER = build_word_pattern(
    """customer, client, member, membership, employee, staff, payroll, patient, student, policy,
    insurance, tax, ni, visa, permit, badge, personnel, subscriber, document, registration"""
)
ID_LABEL = (
    rf"(?:{_DOCUMENT_LABEL}|{_HOLDER}(?=[ \n]{_NUMBER_WORD}))"
    rf"(?:\.?[ \n]?{_NUMBER_WORD}(?:(?![a-z])|(?=is\b)))*"
)
_ID_GROUP = r"[A-Za-z]{0,9}\d(?:[A-Za-z\d]|[./](?=[A-Za-z\d])| ?-\s?(?=[A-Z\d]))*+"
_ID_PREFIX, _ID_SUFFIX = r"[A-Zl]{1,4}[ \-\n]{1,2}", r"[ \n][A-Zl|](?![\w'’])"
_ID = re.compile(
    r"(?:(?:is|was|ist|lautet)[ \n]|is(?=[A-Z\d]))?"
    rf"((?:{_ID_PREFIX})?{_ID_GROUP}(?:[ \n](?=[A-Z\d]){_ID_GROUP}){{0,5}}(?:{_ID_SUFFIX})?)"
)
_MIN_ID_DIGITS = 4
# The formats that identify themselves.
_ID_FORMATS = (
    r"\d{3}-\n?\d\d-\n?\d{4}",  # US Social Security
    r"[A-Z]{2}\s?\d\d\s?\d\d\s?\d\d\s?[A-D]",  # UK National Insurance
    r"[A-Z9]{5}\d{6}[A-Z9]{2}\d[A-Z]{2}",  # UK driving license
    r"[XYZ\d]\d{7}-?[A-Z]",  # Spain
    r"[A-Z]{6}\d\d[A-Z]\d\d[A-Z]\d{3}[A-Z]",  # Italy
    r"\d{3}\.\d{3}\.\d{3}-\d\d",  # Brazil
    r"[A-Z]{5}\d{4}[A-Z]",  # India
    r"\d{6}(?:19|20)\d{9}[\dX]",  # China
    r"\d{6}-[1-4]\d{6}",  # South Korea
    r"[A-Z]{1,2}\d{7,9}",  # many passports
)
_MACHINE_READABLE_ZONE = (
    r"(?<![A-Z\d<])(?=[A-Z\d< ]{0,44}<<|[A-Z\d<]{10}[A-Z<]{3}\d{7}[MF<])[A-Z\d< ]{20,}"
)


def find_birth_dates(text: str) -> Iterator[Span]:
    return find_labeled_values(BIRTH_DATE_LABEL, text, _read_birth_date)


def _read_birth_date(text: str, index: int, _is_field: bool) -> Span | None:
    match = _BIRTH_DATE.match(text, index)
    return match.span(1) if match and count_digits(match[1]) >= 3 else None


def find_ids(text: str) -> Iterator[Span]:
    yield from find_labeled_values(ID_LABEL, text, _read_id)
    yield from find_spans(rf"{WORD_START}(?<!-)(?:{'|'.join(_ID_FORMATS)}){WORD_END}", text)
    yield from find_spans(_MACHINE_READABLE_ZONE, text)


def _read_id(text: str, index: int, _is_field: bool) -> Span | None:
    match = _ID.match(text, index)
    return match.span(1) if match and count_digits(match[1]) >= _MIN_ID_DIGITS else None
