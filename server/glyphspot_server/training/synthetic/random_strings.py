"""Random non-word strings for screens and documents: numbers, codes, addresses, source code."""

import random
import string

# In a template, # is a digit, @ an uppercase letter, ~ a lowercase letter, ^ a hexadecimal digit,
# ! a digit of a run such as 1111, ? any letter or digit, ¤ a currency sign, and § an at sign.
_PLACEHOLDER_ALPHABETS = {
    "#": string.digits,
    "@": string.ascii_uppercase,
    "~": string.ascii_lowercase,
    "^": "0123456789abcdef",
    "!": "11111111000047",
    "?": string.ascii_letters + string.digits,
    "¤": "$$£€¥₹",
    "§": "@",
}
TOKEN_TEMPLATES = {
    "digits": ["#"],
    "ones": ["!", "!", "!!"],
    "letters": ["@", "@", "~", "@@"],
    "grades": ["#.#", "#,#", "@+", "@-", "@", "#/##"],
    "integers": ["#", "##", "###", "####", "#,###", "-##", "######"],
    "money": ["¤#.##", "¤##.##", "##.##", "#,###.##", "-¤###.##", "(##.##)", "##,## ¤", "#.##"],
    "measurements": ["##%", "#%", "##.#%", "+#.#%", "0.###", "#x", "##°", "# kg", "## MB"],
    "codes": ["^^", "^^^^", "0x^^^^", "^^^^^^^^", "@@-####", "@#", "@#@ #@#", "#@"],
    "runs": ["!!!!", "!!!", "!!!! !!!!", "!!!! !!!! !!!! !!!!", "!!!!!!!!", "!!.!!"],
    "dates": ["##/##", "##/##/####", "####-##-##", "#:##", "##:##:##", "##.##.##", "#:## @M"],
    "private": [
        "#### #### #### ####",
        "+## #### ######",
        "(###) ###-####",
        "###.##.#.###",
        "~~~~~.~~~~§example.org",
        "@@## @@@@ #### #### ##",
        "????????????????????",
        "https://example.com/~~~~?~~=##",
    ],
}
_CODE_TEMPLATES = [
    "def {0}({1}, {2}=None):",
    "{0} = {1}.{2}({n})",
    "if ({0} <= {n} && !{1}) {{",
    "return {0}[{n}] + {1};",
    "for {0} in {1}:",
    '"{0}": "{1}",',
    "// {0} {1} {2}",
    "# {0} {1}: {n}",
    "const {0}_{1} = [",
    '<{0} {1}="{2}">',
    "{0} = {n}",
    "{n},",
    "}}",
    "]",
    "}});",
    "",
]
_SHELL_TEMPLATES = [
    "{0}@{1}:~$ {2} --{0} -{n}",
    "$ {0} {1}/{2}.txt",
    "-rw-r--r-- {n} {0} {1} {n}",
    "[{n}] {0}: {1} {2}",
    "{0}={n}",
    "{n}",
    "/{0}/{1}/{2}",
]


def fill_template(rng: random.Random, template: str) -> str:
    return "".join(rng.choice(_PLACEHOLDER_ALPHABETS.get(c, c)) for c in template)


def sample_token(rng: random.Random, kind: str | None = None) -> str:
    return fill_template(
        rng, rng.choice(TOKEN_TEMPLATES[kind or rng.choice(list(TOKEN_TEMPLATES))])
    )


def sample_code_line(rng: random.Random, identifiers: list[str], *, shell: bool) -> str:
    number = fill_template(rng, "#" * rng.randint(1, 4))
    return rng.choice(_SHELL_TEMPLATES if shell else _CODE_TEMPLATES).format(*identifiers, n=number)
