"""Chinese and Japanese: resolves kana/kanji homoglyphs and punctuation width from context."""

import re
from collections.abc import Sequence

LANGUAGES = {"chi_sim": "Hans", "chi_tra": "Hant", "jpn": "Jpan"}  # in usage-bit order

_KATAKANA, _HIRAGANA_OR_KANJI, _CJK_CHARACTER = "[ァ-ヶー]", "[ぁ-ゔ一-鿿]", "[\u3001-\u9fff]"
_TO_KATAKANA = str.maketrans("一力口工夕卜二八へ", "ーカロエタトニハヘ")
_FROM_KATAKANA = str.maketrans("カロエタトニヘベペ", "力口工夕卜二へべぺ")
_TO_FULL_WIDTH = str.maketrans(",:;!?()", "，：；！？（）")
_CONTEXT_RULES = [
    (re.compile(f"(?<={_KATAKANA})[一力口工夕卜二八へ](?={_KATAKANA})"), _TO_KATAKANA),
    (
        re.compile(f"(?<={_HIRAGANA_OR_KANJI})[カロエタトニヘベペ](?={_HIRAGANA_OR_KANJI})"),
        _FROM_KATAKANA,
    ),
    (re.compile("(?<![ぁ-ヶ])ー(?![ァ-ヶ])"), str.maketrans("ー", "一")),
    (re.compile(rf"(?<={_CJK_CHARACTER})[,:;!?()]+|[,:;!?(](?={_CJK_CHARACTER})"), _TO_FULL_WIDTH),
    (re.compile(r"（[^()（）]*\)|\([^()（）]*）"), str.maketrans("()", "（）")),
    (re.compile(f"(?<={_KATAKANA})·"), str.maketrans("·", "・")),
]


def decode_lines(lines: Sequence[str], _requested_languages: object) -> list[str]:
    return [*map(_decode_line, lines)]


def _decode_line(line: str) -> str:
    for pattern, table in _CONTEXT_RULES:
        for match in pattern.finditer(line):
            line = line[: match.start()] + match[0].translate(table) + line[match.end() :]
    return line
