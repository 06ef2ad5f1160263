"""E-mail addresses in any script, also misrecognized or wrapped at any character."""

import re
from collections.abc import Iterator

from ..word_lists import is_dictionary_word, is_given_name
from .common import CJK, MARKS, Span, find_spans, is_cell_start, is_forced_break

_ALPHANUMERIC = rf"[^\W{CJK}]|[{MARKS}]"
_LOCAL_CHAR = rf"(?:{_ALPHANUMERIC}|[%+'’&.\-])"
_LOCAL_START = rf"(?<![^\W{CJK}])(?<![{MARKS}%+'’&.\-])"
_DOMAIN_LABEL = rf"(?:{_ALPHANUMERIC}|-)+"
_PATTERNS = (
    rf"{_LOCAL_START}{_LOCAL_CHAR}+\n?[(\[]?@[)\]]?\n?{_DOMAIN_LABEL}(?:\.{_DOMAIN_LABEL})*",
    # With a spurious space, or a misrecognized @.
    rf"{_LOCAL_START}{_LOCAL_CHAR}+(?: @|@ | @ ){_DOMAIN_LABEL}(?=\.?\n)",
    rf"{_LOCAL_START}(?:[a-z\d]+(?:[._] (?=[a-z\d])| (?=[._])))?{_LOCAL_CHAR}+ ?\(?[@©®]\)? ?"
    rf"{_DOMAIN_LABEL}(?:(?:[.,]| \.|\. (?=[a-z]{{2,4}}\b))[a-zA-Z](?:{_DOMAIN_LABEL})?)+",
    rf"(?<![{CJK}])[{CJK}]+@[\w.\-]*\w",
    rf"{_LOCAL_START}{_LOCAL_CHAR}+@[{CJK}][\w.\-]*\w",
)
_LAST_TOKEN = re.compile(rf"{_LOCAL_START}({_LOCAL_CHAR}+(?: -(?=\n))?)([ \n])\Z")
_DOMAIN_REST = re.compile(r"(?: ?[a-z\d\-]+){1,3}\.[a-z]")
_NEXT_TOKEN = re.compile(
    rf"( -[ \n]?|\.?[ \n])((?>\.?{_DOMAIN_LABEL}(?:\.{_DOMAIN_LABEL})*))(?![+@:])"
)
_MAX_FRAGMENT_LENGTH = 64  # the limit of a local part, in RFC 5321
_MAX_FRAGMENT_COUNT = 6


def find_emails(text: str) -> Iterator[Span]:
    for pattern in _PATTERNS if re.search("[@©®]", text) else ():
        for start, end in find_spans(pattern, text):
            end = _extend_forward(text, start, end)
            if not re.search(r"@\s?[A-Z][a-z]+$", text[start:end]):  # a mention in a chat
                yield _extend_backward(text, start), end


def _extend_backward(text: str, start: int) -> int:
    """The start of the local part, of which earlier fragments may precede a wrap or a space."""
    for _ in range(_MAX_FRAGMENT_COUNT):
        match = _LAST_TOKEN.search(text, max(start - _MAX_FRAGMENT_LENGTH, 0), start)
        if not match or text.endswith("@", 0, match.start()) or not _is_local_fragment(match):
            break
        start = match.start()
    return start


def _is_local_fragment(match: re.Match[str]) -> bool:
    token, starts_line = match[1], is_cell_start(match.string, match.start())
    if re.search(r"\w[._+]\w|\w ?[_+\-]$", token) and not token.endswith("."):
        return True
    if not token.islower():
        return False
    if match[2] == "\n":
        return starts_line or not is_dictionary_word(token)
    return not is_dictionary_word(token) and (starts_line or is_given_name(token))


def _extend_forward(text: str, start: int, end: int) -> int:
    """The end of the domain, of which later fragments may follow a wrap or a space."""
    for _ in range(_MAX_FRAGMENT_COUNT):
        match = _NEXT_TOKEN.match(text, end)
        if not match or not _is_domain_fragment(match, start):
            break
        end = match.end()
    return end


def _is_domain_fragment(match: re.Match[str], email_start: int) -> bool:
    text, (separator, token) = match.string, match.groups()
    domain = text[email_start : match.start()].rpartition("@")[2]
    is_incomplete = domain.endswith("-") or not re.search(r"\.\s?\w\w", domain)
    if separator == " ":
        return is_incomplete and ("." in token or bool(_DOMAIN_REST.match(text, match.start())))
    if separator != "\n":  # after a dot, a sentence would continue with a capital
        return token.islower() or (is_incomplete and "\n" in separator)
    is_word = len(token) > 1 and "." not in token and is_dictionary_word(token)
    return is_incomplete or (
        token.islower() and (not is_word or is_forced_break(text, email_start, match.start()))
    )
