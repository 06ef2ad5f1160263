"""Passwords, API keys and tokens: by their label, their prefix, or their random look."""

import re
from collections.abc import Iterator

from ..word_lists import is_dictionary_word
from .common import (
    CJK,
    LETTER,
    UPPER,
    Span,
    count_digits,
    find_labeled_values,
    find_spans,
    is_forced_break,
    join_alternatives,
)

# These may end an identifier, as in "dbPassword" and "PGPASSWORD".
_PASSWORD_LABEL = join_alternatives(
    """password, pass phrase, passcode, passwd, pwd, seed phrase, recovery phrase, passwort,
    kennwort, mot de passe, contrase[ñn]a, senha, palavra-passe, wachtwoord, has[łl]o, heslo,
    l[öo]senord, passord, adgangskode, salasana, jelsz[óo], parol[aă], [şs]ifre, lozinka, geslo,
    kata sandi, m[ậa]t kh[ẩa]u, пароль, парола, лозинка, κωδικ[όo]ς, κωδικός πρόσβασης,
    كلمة المرور, كلمة السر, رمز عبور, گذرواژه, پاس ورڈ, پارول, סיסמה, סיסמא, पासवर्ड, 密码, 密碼,
    パスワード, 비밀번호"""
)
# These are also ordinary words, so their value must not be one.
_AMBIGUOUS_LABEL = r"(?:(?<![A-Za-z])|(?<=[a-z])(?=[A-Z]))" + join_alternatives(
    """pass, pw, pin, pin code, secret, token, key, apikey, otp, cvv2?, cvc2?, security code,
    verification code, access code, bearer, clave, пин, 验证码"""
)
_LABEL_END = r"(?![^\W\d_])(?:[ \n](?:is|was|ist|lautet|est|es)\b)?"
_QUOTED_VALUE = re.compile(r"(?<=[\"'])[^\"'\t\v\f]{3,80}(?=[\"'])")
_VALUE = re.compile(r"[^\s\"']{3,}")
_PASSPHRASE = re.compile(rf"{LETTER}+(?:(?: |\n(?!{UPPER})){LETTER}++(?![\w:=]|\.\w)){{1,23}}")

_KEY_PREFIXES = "sk|pk|rk|gh[pousr]|github_pat|glpat|xox[abprs]|npm|hf|whsec"
_TOKEN_CHAR = r"[A-Za-z\d_\-+/=|]"
_CLASS_TRANSITION = re.compile(r"[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[A-Za-z])|[A-Z](?=[A-Z][a-z])")
_NEXT_FRAGMENT = re.compile(rf"([ \n])((?>{_TOKEN_CHAR}+(?:\.{_TOKEN_CHAR}+)*))(?![:@]|[^\W{CJK}])")
_LAST_FRAGMENT = re.compile(rf"(?<!{_TOKEN_CHAR})([A-Za-z\d_\-+/|]+)([ \n])\Z")
_MAX_FRAGMENT_COUNT, _MAX_FRAGMENT_LENGTH = 8, 80


def _has_many_class_transitions(text: str) -> bool:
    """Keys alternate between uppercase, lowercase and digits far more often than words."""
    return len(_CLASS_TRANSITION.findall(text)) >= max(3, len(text) / 7)


def _is_non_word(text: str) -> bool:
    """A single-case key has few class transitions, but has a digit or too few vowels."""
    vowel_count = len(re.findall("[aeiouy]", text, re.IGNORECASE))
    return not text.isdigit() and (not text.isalpha() or vowel_count < len(text) / 5)


def _is_split_key(text: str) -> bool:
    """Whether `text` is a key that spaces or wraps split: no part resembles a word."""
    has_no_words = all(
        _CLASS_TRANSITION.search(part) or (len(part) < 3 and not part.islower())
        for part in text.split()
    )
    return len(text) > 16 and has_no_words and len(_CLASS_TRANSITION.findall(text)) >= len(text) / 5


_TOKEN_RULES = (
    (
        rf"\b(?:(?:{_KEY_PREFIXES}) ?[_\-]|AKIA|ASIA|AIza|eyJ)(?:\n?[\w\-.+/=]){{8}}[\w\-.+/=]*",
        bool,
    ),
    (r"\b[spr]k[ _](?:live|test)[ _\n]{1,2}\w+", bool),
    (rf"{_TOKEN_CHAR}{{16,}}", _has_many_class_transitions),
    (r"[A-Za-z\d]{16,}", _is_non_word),
    (r"\b(?=([A-Za-z\d|]+(?:[ \n][A-Za-z\d|]+){2}))", _is_split_key),
    (r"\b(?=([A-Za-z\d|]+[ \n][A-Za-z\d|]+))", _is_split_key),
    (r"\b(?:[A-Z\d]{4,6}-\n?){3,}[A-Z\d]{4,6}\b", lambda text: re.search("[A-Z]", text)),
)
_PASSWORD_PATTERNS = (
    r":/ ?/[^\s:/@]*:([^\s/]+?)\(?@(?![^\s/]*@)",
    r"\b(?:mysql\w*|mariadb|sshpass)\b[^\t\v\f]{0,120}?[ \n]- ?p ?([^\s\-]\S*)",
    r"\bcurl\b[^\t\v\f]{0,120}?[ \n](?:-u|--user) [^\s:]+:(\S+)",
    r"--(?:password|pass|token|secret|api-key)[ \n]([^\s\-]\S*)",
)


def find_secrets(text: str) -> Iterator[Span]:
    for pattern in _PASSWORD_PATTERNS:
        yield from find_spans(pattern, text)
    passwords = [
        *find_labeled_values(_PASSWORD_LABEL + _LABEL_END, text, _read_password),
        *find_labeled_values(_AMBIGUOUS_LABEL + _LABEL_END, text, _read_code),
    ]
    yield from ((start, _extend_forward(text, start, end)) for start, end in passwords)
    for pattern, validator in _TOKEN_RULES:
        for start, end in find_spans(pattern, text, validator):
            label = re.match(r"[A-Z_]+=(?=[^=])", text[start:end])
            start = start + label.end() if label else _extend_backward(text, start)
            yield start, _extend_forward(text, start, end)


def _read_password(text: str, index: int, is_field: bool) -> Span | None:
    """After a colon any value is the password, and several words are a passphrase."""
    operator = re.search(r"([:=])[ \t\n]{0,2}[\"']?\Z|\t\Z", text[max(index - 4, 0) : index])
    if not (is_field and operator):
        return _read_code(text, index, is_field)
    passphrase = _PASSPHRASE.match(text, index) if operator[1] != "=" else None
    value = _QUOTED_VALUE.match(text, index) or passphrase or _VALUE.match(text, index)
    return value and value.span()


def _read_code(text: str, index: int, is_field: bool) -> Span | None:
    value = _QUOTED_VALUE.match(text, index) or _VALUE.match(text, index)
    if not value or text[index - 1].isalpha():
        return None
    code = value[0].rstrip(".,:;?)")
    is_unusual_word = is_field and code.isalpha() and not is_dictionary_word(code)
    is_assigned = "=" in text[max(index - 3, 0) : index]
    has_non_letter = count_digits(code) > 0 or bool(re.search(r"\w[!#$%&*@_]", code))
    return value.span() if has_non_letter or is_assigned or is_unusual_word else None


def _is_fragment(token: str, separator: str) -> bool:
    """Whether `token` continues the key across `separator`, a space or a wrap."""
    if "=" in token.rstrip("="):
        return False
    if (
        _CLASS_TRANSITION.search(token)
        or re.fullmatch(_KEY_PREFIXES, token)
        or "_" in (token[0], token[-1])
    ):
        return True
    return separator == "\n" and (len(token) == 1 or not is_dictionary_word(token))


def _extend_forward(text: str, start: int, end: int) -> int:
    for _ in range(_MAX_FRAGMENT_COUNT):
        match = _NEXT_FRAGMENT.match(text, end)
        if not match or not (_is_fragment(match[2], match[1]) or is_forced_break(text, start, end)):
            break
        end = match.end()
    return end


def _extend_backward(text: str, start: int) -> int:
    for _ in range(_MAX_FRAGMENT_COUNT):
        match = _LAST_FRAGMENT.search(text, max(start - _MAX_FRAGMENT_LENGTH, 0), start)
        if not (match and _is_fragment(match[1], match[2])):
            break
        start = match.start()
    return start
