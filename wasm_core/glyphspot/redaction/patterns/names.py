"""Personal names: after a title, greeting or label, or from the lists of names."""

import re
from collections.abc import Iterable, Iterator

from ..fuzzy_match import TextMatcher
from ..normalization import normalize_text
from ..word_lists import (
    is_compound_word,
    is_dictionary_word,
    is_given_name,
    is_surname,
    load_word_lists,
)
from .addresses import ADDRESS_LABEL
from .common import (
    CELL_END,
    LETTER,
    UPPER,
    WORD_START,
    Span,
    build_word_pattern,
    find_labeled_values,
    find_spans,
    is_cell_start,
)
from .identity import BIRTH_DATE_LABEL, ID_LABEL

_TITLE = build_word_pattern(
    """mr, mrs, ms, mx, miss, dr, prof, professor, doctor, sir, dame, rev, hon, judge, herrn?, frau,
    mme, mlle, madame, monsieur, sr, sra, srta, se[ñn]ora?, signora?, sig, dott, dhr, mevr, mevrouw,
    pani, г-н, г-жа, господин, госпожа"""
)
_GREETING = build_word_pattern(
    """dear, hi, hello, hey, thanks, thank you, good morning, welcome back, hallo, lieber?, bonjour,
    ch[eè]re?, hola, estimad[oa], querid[oa], ciao, gentile, olá, prezad[oa], beste, привет,
    здравствуйте, уважаем(?:ый|ая), дорог(?:ой|ая)"""
)
_CLOSING = build_word_pattern(
    """sincerely, sincerely yours, faithfully, truly, truly yours, regards, best wishes, best,
    cheers, respectfully, gr[üu](?:ß|ss)en?, cordialement, atentamente, saludos, saluti, groet,
    с уважением"""
)
_NAME_LABEL = build_word_pattern(
    """(?:first|last|full|given|family|middle|maiden|your|print|printed|legal) name, surname,
    name of (?:the )?(?:employee|applicant|patient|student|child|person),
    forenames?, names?, vorname, nachname, nom, pr[ée]nom, nombre, apellidos?, nome, cognome, naam,
    voornaam, achternaam, imi[ęe], nazwisko, namn, navn, имя, фамилия, отчество, фио, ім'я,
    прізвище, όνομα, επώνυμο, الاسم, نام, שם, नाम, 姓名, 氏名, 名前, 이름, 성명"""
)
_ROLE_LABEL = build_word_pattern(
    """to, from, cc, attn, attention, by, signed, signature, witness, author, contact, customer,
    client, patient, applicant, employee, tenant, landlord, owner, holder, cardholder, recipient,
    sender, student, spouse, parent, guardian, beneficiary, insured, passenger, guest, manager,
    supervisor, physician, plaintiff, defendant, next of kin, c/o, kunde, cliente, клиент"""
)
# Before "name", these show that it is not a person's.
_NON_PERSON = build_word_pattern(
    """company, firm, business, brand, product, project, file, host, domain, bank, division, school,
    table, column, field, variable, street, city, media"""
)
_ANY_LABEL = re.compile("|".join((_NAME_LABEL, _TITLE, ADDRESS_LABEL, BIRTH_DATE_LABEL, ID_LABEL)))
_TITLES = re.compile(rf"(?:{_TITLE}\.?[ \n]?)*")
_ABBREVIATION = re.compile(r"[AP]\. ?M\.|U\. ?[SK]\.|P\. ?[OS]\.|N\. ?[YB]\.")

_PARTICLE = r"(?:v[ao]n|de[lnr]?|d[aiou]s?|della|l[ae]|te[nr]|bint?|ibn|[ae]l|zu|y)"
_WORD_TAIL = rf"(?:{LETTER}|['’](?![sS]\b)|-\n?(?={LETTER}))*+"
_WORD = rf"(?:[ae]l-|d['’])?{UPPER}(?:\.|{_WORD_TAIL})(?![\d@_]|\.\w+@)"  # or an initial
_FIRST_WORD = re.compile(rf"(?:{_PARTICLE} ){{0,2}}({_WORD})")
# OCR confuses a capital I with a small l or i.
_NEXT_WORD = re.compile(
    rf"(, |,?\n| |(?<=\.)|\.(?={UPPER}\.))(?:{_PARTICLE}[ \n]){{0,2}}"
    rf"({_WORD}|[li]{LETTER}{{3}}{_WORD_TAIL})(?!:)"
)
_FIELD_VALUE = re.compile(rf"{_WORD}(?:,? (?:{_PARTICLE} )?{_WORD}){{0,3}}{CELL_END}")
_UNCASED_VALUE = re.compile(rf"(?![a-z]|{UPPER}){LETTER}+(?: {LETTER}++(?![:\w])){{0,3}}")
_PATRONYMIC_NAME = (
    r"\b(?:[А-ЯЁ][а-яё]+\s){1,2}[А-ЯЁ][а-яё]+"
    r"(?:ович|евич|овн|евн|ичн)[а-я]{0,2}\b(?:\s[А-ЯЁ][а-яё]+)?"
    r"|\b[А-ЯЁ][а-яё]+\s[А-ЯЁ]\. ?[А-ЯЁ]\.|\b[А-ЯЁ]\. ?[А-ЯЁ]\.\s?[А-ЯЁ][а-яё]+"
)
_MAX_WORD_COUNT = 4  # not counting initials
_MIN_PART_LENGTH = 2
_MIN_ENGLISH_FRACTION = 0.6  # of a page's words that are in the dictionary
_CONTEXT_LENGTH = 30


def find_names(text: str) -> Iterator[Span]:
    for title in re.finditer(rf"{_TITLE}\.?[ \n]?", text):
        # "MS" is also an abbreviation, "miss" a verb, and "Dr" ends a street.
        is_certain = title[0].istitle() and not _follows(text, title.start(), r"\d \w+ ")
        yield from filter(None, [_read_name(text, title.end(), is_certain=is_certain)])
    for match in re.finditer(rf"{_GREETING},?[ \n]|{_CLOSING}[,.]?[\n\v]", text):
        yield from filter(None, [_read_name(text, match.end())])
    yield from find_labeled_values(_NAME_LABEL, text, _read_name_field)
    yield from find_labeled_values(_ROLE_LABEL, text, _read_role_field)
    yield from find_spans(_PATRONYMIC_NAME, text)
    yield from _find_listed_names(text)


def _follows(text: str, index: int, pattern: str) -> re.Match[str] | None:
    return re.compile(rf"(?:{pattern})\Z").search(text, max(index - _CONTEXT_LENGTH, 0), index)


def _is_initial(word: str) -> bool:
    return len(word.rstrip(".")) == 1


def _could_be_name(word: str) -> bool:
    return not is_dictionary_word(word) or is_given_name(word) or is_surname(word)


def _read_name(text: str, index: int, *, is_certain: bool = False) -> Span | None:
    """The name at `index`, after any titles. Unless `is_certain`, it is no ordinary word."""
    titles = _TITLES.match(text, index)
    first = _FIRST_WORD.match(text, titles.end() if titles else index)
    if not first or text.startswith(":", first.end()) or _ANY_LABEL.fullmatch(first[1]):
        return None
    if not (is_certain or _is_initial(first[1]) or _could_be_name(first[1])):
        return None
    words, end = _read_words(text, first)
    return None if all(map(_is_initial, words)) else (first.start(), end)


def _read_words(text: str, first: re.Match[str]) -> tuple[list[str], int]:
    """The words and initials of the name that starts with `first`, and the index of its end."""
    words, end = [first[1]], first.end()
    while (match := _NEXT_WORD.match(text, end)) and _continues_name(words, match):
        words.append(match[2])
        end = match.end()
    return words, end


def _continues_name(words: list[str], match: re.Match[str]) -> bool:
    separator, word = match.groups()
    full_words = [word for word in words if not _is_initial(word)]
    if len(full_words) == _MAX_WORD_COUNT or len(words) == 2 * _MAX_WORD_COUNT:
        return False
    is_complete = len(full_words) > 1 or (len(words) > 1 and not _is_initial(words[-1]))
    if _ANY_LABEL.fullmatch(word) or (is_complete and (separator != " " or word[0].islower())):
        return False
    if _is_initial(word):
        return "." in word or (separator == " " and word not in ("I", "A", "X"))
    if word[0].islower():
        return not is_dictionary_word(word)
    if "," in separator and full_words:
        return is_given_name(word)
    # Any word may be the surname after initials, or after a given name that is no ordinary word.
    needs_surname = (
        not is_complete
        and "\n" not in separator
        and (not is_dictionary_word(full_words[0]) if full_words else len(words) > 1)
    )
    return needs_surname or _could_be_name(word)


def _read_name_field(text: str, index: int, is_field: bool) -> Span | None:
    if _follows(text, index, rf"{_NON_PERSON} \w+\W*"):
        return None
    if not is_field:
        has_verb = text.startswith(("is ", "is\n"), index)
        return _read_name(text, index + len("is ")) if has_verb else None
    if (value := _UNCASED_VALUE.match(text, index)) and not _ANY_LABEL.match(text, index):
        return value.span()
    return _read_role_field(text, index, is_field)


def _read_role_field(text: str, index: int, is_field: bool) -> Span | None:
    """A name, or a cell of a few capitalized words of which one is no ordinary word."""
    if not is_field:
        return None
    if span := _read_name(text, index):
        return span
    value = _FIELD_VALUE.match(text, index)
    if value and not _ANY_LABEL.search(value[0]) and not is_dictionary_word(value[0].split()[-1]):
        return value.span()
    return None


def _find_listed_names(text: str) -> Iterator[Span]:
    page_words = re.findall(rf"{LETTER}{{3,}}", text)
    is_english = sum(map(is_dictionary_word, page_words)) >= _MIN_ENGLISH_FRACTION * len(page_words)
    previous_end = 0
    for first in re.finditer(rf"{WORD_START}(?<![@./\\\-'’]){_FIRST_WORD.pattern}", text):
        start, word = first.start(), first[1]
        if start < previous_end or _ANY_LABEL.fullmatch(word) or _ABBREVIATION.match(text, start):
            continue
        if not (_is_initial(word) or _could_be_name(word)):
            continue
        words, end = _read_words(text, first)
        if _is_listed_name(words, is_english=is_english) or (
            is_english and "\n" not in text[start:end] and _is_unlisted_name(words)
        ):
            previous_end = end
            yield start, end


def _is_listed_name(words: list[str], *, is_english: bool) -> bool:
    """Whether the capitalized `words`, each of which could be part of a name, are one."""
    first, *others = [word for word in words if not _is_initial(word)] or [""]
    if len(first) < _MIN_PART_LENGTH:
        return False
    is_frequent = normalize_text(first) in load_word_lists().frequent_given_names
    is_unusual = not is_dictionary_word(first) and not first.isupper()
    if not others:
        if initial_count := sum("." in word for word in words):
            is_listed = is_surname(first) or is_given_name(first)
            return initial_count > 1 or is_listed or (is_english and is_unusual)
        return is_frequent and is_unusual and len(first) > _MIN_PART_LENGTH
    has_listed_part = is_surname(others[-1]) or is_given_name(others[0])
    if is_frequent or (is_given_name(first) and (is_english or has_listed_part)):
        return True
    if is_english and is_unusual:
        return has_listed_part
    return is_surname(first) and is_given_name(others[0]) and not is_dictionary_word(others[0])


def _is_unlisted_name(words: list[str]) -> bool:
    """On an English page, several capitalized words that are not English are mostly a name."""
    full_words = [word for word in words if not _is_initial(word)]
    return (
        len(full_words) > 1
        and not any(is_dictionary_word(word) or word.isupper() for word in full_words)
        and full_words[0].istitle()
        and not is_compound_word(full_words[0])
    )


def is_full_name(phrase: str) -> bool:
    """Whether a phrase of `hide_text` could be a person's name with several parts."""
    words = re.split(r"[\s,]+", phrase.strip())
    return (
        2 <= len(words) <= _MAX_WORD_COUNT + 1
        and all(re.fullmatch(rf"(?:{LETTER}|[.'’\-])+", word) for word in words)
        and any(map(_could_be_name, words))
    )


def find_name_parts(text: str, matcher: TextMatcher, names: Iterable[str]) -> Iterator[Span]:
    """Each occurrence of a part of `names`, with adjacent initials.

    A part that is also an ordinary word must be capitalized, and must stand where a name would.
    """
    parts = {
        part
        for name in names
        for part in re.split(r"[\s,.]+", name.replace("-\n", "-"))
        if len(part) >= _MIN_PART_LENGTH and not re.fullmatch(f"{_PARTICLE}|{_TITLE}", part)
    }
    spans_by_part = {part: matcher.find_words(part) for part in parts}
    boundaries = {index for spans in spans_by_part.values() for span in spans for index in span}
    for part, spans in spans_by_part.items():
        is_ambiguous = is_dictionary_word(part) or len(part) == _MIN_PART_LENGTH
        for start, end in spans:
            is_adjacent = not boundaries.isdisjoint((start - 2, start - 1, end + 1, end + 2))
            if not is_ambiguous or (
                not text[start].islower() and (is_adjacent or _is_name_position(text, start, end))
            ):
                initials = _follows(text, start, rf"{WORD_START}(?:{UPPER}\.[ \n]?){{1,2}}")
                yield initials.start() if initials else start, end


def _is_name_position(text: str, start: int, end: int) -> bool:
    """After a title or greeting, in mid-sentence, alone in a cell, or before a possessive."""
    return bool(
        _follows(text, start, rf"(?:{_TITLE}\.?|{_GREETING},?|\b{UPPER}\.|\b[a-z]+,?)[ \n]")
        or text.startswith(("'s", "’s"), end)
        or (is_cell_start(text, start) and re.compile(rf",?{CELL_END}").match(text, end))
    )
