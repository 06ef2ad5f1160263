"""Latin text that no word list holds: numbers, codes, addresses, masks and superscripts."""

import random
import string

from ..synthetic.random_strings import fill_template, sample_code_line, sample_token
from .scripts import SIGNS, SUPERSCRIPTS
from .word_lists import sample_word

NUMBER_TEMPLATES = ("#", "##", "###", "####", "#####", "#.##", "##.##")
_MORE_NUMBER_TEMPLATES = ("#,###", "##,###.##", "# ###", "#st", "#x", "####.###.###", "(###)")
_CHARACTER_POOLS = (
    string.ascii_letters + string.digits,
    string.ascii_uppercase + string.digits,
    string.ascii_lowercase,
    string.digits,
    string.ascii_letters + string.digits + 2 * string.punctuation,
    3 * string.digits + SIGNS,
    # Covers the letters of the languages that have no word list.
    3 * string.ascii_lowercase + "".join(filter(str.isalpha, map(chr, range(0xC0, 0x17F)))),
    "0OoQD8B1lIi|5S2Z6G9gqrnmvw",
)
_CODE_TEMPLATES = (
    "@@## #### #### #### ##",
    "@@##@@@@##########",
    "^^^^:^^^::^^^^:^^",
    "~~_~~~~_????????????????",
    "@@@@????????????????",
    "^^^^^^^^-^^^^-^^^^",
    "+# (###) ###-####",
    "0###/#######",
    "#### ##** **** ####",
    "¤ ##.##",
    "# X #.##",
    "#.## @@",
)


def sample_value(rng: random.Random) -> str:
    """A number, a code or a random string."""
    choice = rng.random()
    if choice < 0.45:
        return sample_token(rng)
    if choice < 0.7:
        return fill_template(rng, rng.choice(NUMBER_TEMPLATES + _MORE_NUMBER_TEMPLATES))
    characters = rng.choices(rng.choice(_CHARACTER_POOLS), k=rng.randint(1, 9))
    # Repeated symbols are the typical failure of CTC.
    return "".join(c * rng.choice((1,) * 12 + (2, 2, 3, 5)) for c in characters)


def sample_short_token(rng: random.Random) -> list[str]:
    """A table cell or a lone character."""
    if rng.random() < 0.06:
        return [rng.choice("+-*/=%&$#?<>()[]{}x")]
    pools = (string.digits, string.digits, "1117", string.ascii_uppercase, string.ascii_letters)
    return ["".join(rng.choices(rng.choice(pools), k=rng.choice((1, 1, 1, 2, 2, 3))))]


def sample_special_text(rng: random.Random) -> list[str]:
    samplers = (
        _sample_source_code,
        _sample_source_code,
        _sample_passport_line,
        _sample_masked_number,
        _sample_email_address,
        _sample_email_address,
        _sample_confusable_code,
        _sample_labeled_code,
        _sample_superscript,
        _sample_superscript,
    )
    return rng.choice(samplers)(rng, [sample_word(rng, "en") for _ in range(3)])


def _sample_source_code(rng: random.Random, words: list[str]) -> list[str]:
    names = [word[: rng.choice((1, 20, 20))] for word in words]
    return sample_code_line(rng, names, shell=rng.random() < 0.3).split() or names


def _sample_passport_line(rng: random.Random, words: list[str]) -> list[str]:
    name_line = f"P<{words[0][:3]}{words[1]}<<{words[2]}<{words[0]}".upper()
    line = rng.choice((name_line, fill_template(rng, "@@########@@@#######@#######")))
    line += "<" * rng.randint(1, 22) + fill_template(rng, "#" * rng.randrange(3))
    return [rng.choice((line[:40], line[-40:]))]


def _sample_masked_number(rng: random.Random, words: list[str]) -> list[str]:
    mask = rng.choice("••••**·xX") * rng.choice((2, 3, 4, 4, 4, 4, 8, 12))
    groups = [mask] * (rng.choice((1, 1, 3)) if len(mask) < 5 else 1) + [fill_template(rng, "####")]
    return [words[0].title()] * rng.randrange(2) + [rng.choice(("", " ", " ", "-")).join(groups)]


def _sample_email_address(rng: random.Random, words: list[str]) -> list[str]:
    user = rng.choice("._-__").join(words[: rng.choice((1, 2, 2))]) + fill_template(
        rng, "#" * rng.randrange(3)
    )
    return [f"{user}@{words[2]}.{rng.choice(('com', 'org', 'co.uk', 'de', 'io', 'net'))}"]


def _sample_confusable_code(rng: random.Random, words: list[str]) -> list[str]:
    letters = rng.choice((string.ascii_uppercase, string.ascii_uppercase, string.ascii_letters))
    pool = letters + 2 * string.digits + "0000OOOO111III"
    groups = ["".join(rng.choices(pool, k=rng.randint(3, 7))) for _ in range(rng.randint(1, 4))]
    return [words[0].title() + ":"] * rng.randrange(2) + [rng.choice(("", "-")).join(groups)]


def _sample_labeled_code(rng: random.Random, words: list[str]) -> list[str]:
    key = rng.choice((f"{words[0].title()}: ", f"{words[0]}_{words[1]}=".upper(), "", ""))
    return [key + fill_template(rng, rng.choice(_CODE_TEMPLATES))]


def _sample_superscript(rng: random.Random, words: list[str]) -> list[str]:
    superscript = "".join(rng.choices(SUPERSCRIPTS, k=rng.choice((1, 1, 2))))
    number = fill_template(rng, rng.choice(("10", "2", "#", "##", "####", "####.", "~")))
    base = rng.choice((number, words[0] + rng.choice(("", ".", ","))))
    return [*words[1 : 1 + rng.randrange(2)], base + superscript, *words[2 : 2 + rng.randrange(2)]]
