"""Random English-like text and source code. Layout depends on its shape, not on its meaning."""

import random
import re

_FUNCTION_WORDS = (
    "the the the of of and and to to in a is for that with on as by at from was are it"
)
_CONTENT_WORDS = """
    harbour bridge garden market winter summer river station village council report member road
    water light stone paper letter number record animal forest island engine window school field
    committee surveyor treasurer passenger timetable apparatus temperature measurement population
    development information equipment department government experiment distribution agreement
    opened closed carried showed measured repaired counted followed reached changed remained built
    northern early heavy small narrow common public several annual careful ordinary different new
    oak tea map box fee day year coat lamp wool rope salt iron milk corn boat farm mill road hall
"""
_CODE_LINES = {
    "python": (
        ("def {a}_{b}({c}, {d}):", "for {a} in {b}:", "if {a}.{b} < {n}:", "while {a} != {b}:"),
        ("{a} = {b}({c}, {n})", "return {a}", "{a}.append({b})", "# {a} the {b}", "{a} += {n}"),
        "",
    ),
    "c": (
        ("int {a}(char *{b}) {{", "if ({a} > {n}) {{", "for (i = 0; i < {a}; i++) {{"),
        ("{a} = {b}[{n}];", "return {a};", "{a}({b}, {c});", "// {a} of {b}", "int {a} = {n};"),
        "}",
    ),
}


def sample_word(rng: random.Random) -> str:
    return rng.choice(_CONTENT_WORDS.split())


def sample_phrase(rng: random.Random, min_words: int, max_words: int) -> str:
    """A capitalized phrase with some proper nouns."""
    words = [sample_word(rng)]
    for _ in range(rng.randint(min_words, max_words) - 1):
        word = rng.choice((_FUNCTION_WORDS if rng.random() < 0.35 else _CONTENT_WORDS).split())
        words.append(word.capitalize() if rng.random() < 0.06 else word)
    return words[0].capitalize() + " ".join(["", *words[1:]])


def sample_sentences(rng: random.Random, min_count: int, max_count: int) -> str:
    def sample_sentence() -> str:
        endings = (
            "",
            "",
            "",
            f", {sample_phrase(rng, 3, 7).lower()}",
            f" in {rng.randint(2, 1999)}",
        )
        return sample_phrase(rng, 4, 12) + rng.choice(endings) + "."

    return " ".join(sample_sentence() for _ in range(rng.randint(min_count, max_count)))


def add_soft_hyphens(text: str) -> str:
    return re.sub(r"\b([a-z]{4})([a-z]{4,})", "\\1\xad\\2", text)


def sample_amount(rng: random.Random) -> str:
    return f"{10 ** rng.uniform(0, 3.3):,.2f}"


def sample_code(rng: random.Random, line_count: int) -> str:
    openers, statements, closer = rng.choice([*_CODE_LINES.values()])
    indent, depth, lines = " " * rng.choice((2, 4, 4)), 0, list[str]()
    while len(lines) < line_count:
        names = {key: sample_word(rng) for key in "abcd"} | {"n": rng.randint(0, 99)}
        if depth == 0 or (depth < 3 and rng.random() < 0.4):
            lines.append(indent * depth + rng.choice(openers).format(**names))
            depth += 1
        lines.append(indent * depth + rng.choice(statements).format(**names))
        if rng.random() < 0.35:
            depth -= 1
            lines += [indent * depth + closer] * bool(closer) + [""] * (rng.random() < 0.4)
    lines += [indent * level + closer for level in reversed(range(depth)) if closer]
    return "\n".join(lines).rstrip()
