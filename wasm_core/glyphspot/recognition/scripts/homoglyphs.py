"""Cyrillic and Greek, for which the networks emit a Latin letter for each homoglyph.

Each run of letters is then assigned to one alphabet: by its unambiguous letters, or else by its
line and image.
"""

import re
from collections.abc import Sequence
from string import ascii_letters

_LETTER_RUN = re.compile(r"(?:[^\W\d_][\u0300-\u036f]*)+")


class HomoglyphAlphabet:
    """`letters` are the native letters that have their own symbol.

    `identical` and `similar` are space-separated pairs of a Latin and a native letter: those with
    the same glyph, and those that the network may confuse. `case_folds` maps a lowercase letter
    to the lowercase Latin letter that its capital or itself is identical to.
    """

    def __init__(self, letters: str, identical: str, similar: str) -> None:
        self.letters = letters
        identical_pairs = [(pair[0], pair[1]) for pair in identical.split()]
        pairs = identical_pairs + [(pair[0], pair[1]) for pair in similar.split()]
        self._latin_only = frozenset(ascii_letters) - {latin for latin, _ in identical_pairs}
        self._to_symbols = {ord(native): latin for latin, native in identical_pairs}
        self.case_folds = {ord(native.lower()): latin.lower() for latin, native in identical_pairs}
        self._to_native = {ord(latin): native for latin, native in reversed(pairs)}
        self._to_latin = {ord(native): latin for latin, native in reversed(pairs)}

    def encode_text(self, text: str) -> str:
        return text.translate(self._to_symbols)

    def decode_lines(self, lines: Sequence[str], _requested_languages: object) -> list[str]:
        image_score = self._score_alphabet("".join(lines))
        return [
            self._decode_line(line, self._score_alphabet(line) or image_score) for line in lines
        ]

    def can_represent(self, text: str) -> bool:
        """Whether every ASCII letter of `text` has an identical glyph in this alphabet."""
        return self._latin_only.isdisjoint(text)

    def count_latin_only(self, text: str) -> int:
        """The number of ASCII letters in `text` that have no identical glyph in this alphabet."""
        return sum(symbol in self._latin_only for symbol in text)

    def _decode_line(self, line: str, default_score: float) -> str:
        def decode_run(run: re.Match[str]) -> str:
            touches_digit = any(map(str.isdigit, line[max(run.start() - 1, 0) : run.end() + 1]))
            score = self._score_alphabet(run[0]) or (-1 if touches_digit else default_score)
            if score <= 0:
                return run[0].translate(self._to_latin)
            return _normalize_case(run[0].translate(self._to_native))

        return _LETTER_RUN.sub(decode_run, line)

    def _score_alphabet(self, symbols: str) -> float:
        """Positive for the native alphabet, which wins ties, and negative for Latin."""
        native_count = sum(symbol in self.letters for symbol in symbols)
        return 1.01 * native_count - self.count_latin_only(symbols)


def _normalize_case(word: str) -> str:
    """Fix mixed case, unless it is camel case: most lowercase glyphs are small capitals."""
    case_pattern = "".join("A" if letter.isupper() else "a" for letter in word)
    if re.fullmatch("A+a*|A*a{3,}(?:Aa{3,})+", case_pattern):  # as in КПСС, ВКонтакте and КиноПоиск
        return word
    if word[0].isupper() and 2 * case_pattern.count("a") < case_pattern.count("A"):
        return word.upper()
    return word[0] + word[1:].lower() if word[0].islower() or case_pattern.count("a") > 1 else word


CYRILLIC = HomoglyphAlphabet(
    "БГДЖЗИЛПУФЦЧШЩЪЫЬЭЮЯЄҐЂЉЊЋЏӘҒҚҢӨҰбвгджзиклмнптфцчшщъыьэюяєґђљњћџәғқңөүұ№",
    identical="AА BВ EЕ KК MМ HН OО PР CС TТ XХ IІ JЈ SЅ YҮ aа eе oо pр cс yу xх iі jј sѕ",
    similar="uи nп mт gд kк rг bь wш tт hн dд zг fф qф vу lі NИ RЯ WШ UЦ DД FГ GС LГ QО VУ ZЗ "
    "YУ Bв Mм Hн",
)
GREEK = HomoglyphAlphabet(
    "ΓΔΘΛΞΠΣΦΨΩαβγδεζηθικλξπρςστυφχψων",
    identical="AΑ BΒ EΕ ZΖ HΗ IΙ KΚ MΜ NΝ OΟ PΡ TΤ YΥ XΧ oο µμ",
    similar="aα vν uυ iι kκ pρ xχ nη wω yγ tτ eε cς sς lι bδ dδ rτ hη mπ gς qφ zζ fξ jι "
    "CΣ DΔ FΓ GΘ JΙ LΓ QΩ RΡ SΣ UΥ VΥ WΨ",
)
