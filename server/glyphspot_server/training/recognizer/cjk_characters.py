"""The Chinese and Japanese character set: the common characters of each national standard."""

from contextlib import suppress
from itertools import product

import wordfreq

_WORD_COUNT = 30_000  # the characters of the most frequent words add those of names


def _decode_range(codec: str, first_code: int, last_code: int) -> set[str]:
    characters = set()
    for high, low in product(range(first_code >> 8, (last_code >> 8) + 1), range(0x40, 0xFF)):
        with suppress(UnicodeDecodeError):
            if first_code <= high << 8 | low <= last_code:
                characters.add(bytes((high, low)).decode(codec))
    return characters


def _list_frequent_characters(language: str) -> set[str]:
    words = wordfreq.top_n_list(language, _WORD_COUNT)
    return {character for character in "".join(words) if "\u4e00" <= character <= "\u9fff"}


_KANA = {*map(chr, (*range(0x3041, 0x3094), *range(0x30A1, 0x30F7))), *"ー々〇〜"}
# The first levels of GB 2312, Big5 and JIS X 0208.
CHARACTERS_BY_LANGUAGE = {
    "zh": sorted(_decode_range("gb2312", 0xB0A1, 0xD7F9) | _list_frequent_characters("zh")),
    "zh_Hant": sorted(_decode_range("big5", 0xA440, 0xC67E)),
    "ja": sorted(_decode_range("euc_jp", 0xB0A1, 0xCFD3) | _list_frequent_characters("ja") | _KANA),
}
_CHARACTER_SETS = [frozenset(characters) for characters in CHARACTERS_BY_LANGUAGE.values()]
CJK_CHARACTERS = "".join(sorted(frozenset().union(*_CHARACTER_SETS)))


def get_language_bits(character: str) -> int:
    """A bit for each of simplified Chinese, traditional Chinese and Japanese that uses it."""
    return sum((character in characters) << bit for bit, characters in enumerate(_CHARACTER_SETS))
