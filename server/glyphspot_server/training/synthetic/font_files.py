"""Discovery of installed fonts: through fontconfig, or without it by scanning font directories."""

import shutil
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from PIL import ImageFont
lazy from fontTools.ttLib import TTFont, TTLibError  # type: ignore[import-untyped]

_EXTENSIONS = (".ttf", ".otf", ".ttc")
FONT_DIRECTORIES = (
    "/usr/share/fonts",
    "/usr/local/share/fonts",
    "~/.local/share/fonts",
    "/System/Library/Fonts",
    "/Library/Fonts",
    "~/Library/Fonts",
)


class FontFile(NamedTuple):
    path: str
    face_index: int
    family: str
    characters: frozenset[str]


def find_font_files() -> list[FontFile]:
    return list(_query_fontconfig() if shutil.which("fc-list") else _scan_font_directories())


def _query_fontconfig() -> Iterator[FontFile]:
    row_format = r"%{file}\t%{index}\t%{family[0]}\t%{charset}\n"
    command = ["fc-list", "--format", row_format, ":outline=true:variable=false"]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    parse_charset = cache(_parse_charset)
    for row in sorted(set(output.splitlines())):
        path, face_index, family, charset = row.split("\t")
        if path.endswith(_EXTENSIONS):
            yield FontFile(path, int(face_index), family, parse_charset(charset))


def _parse_charset(charset: str) -> frozenset[str]:
    ranges = ([int(bound, 16) for bound in span.split("-")] for span in charset.split())
    return frozenset(chr(code) for bounds in ranges for code in range(bounds[0], bounds[-1] + 1))


def _scan_font_directories() -> Iterator[FontFile]:
    """Yield the first face of each font file."""
    paths = (path for root in FONT_DIRECTORIES for path in Path(root).expanduser().rglob("*"))
    for path in sorted(path for path in paths if path.suffix.lower() in _EXTENSIONS):
        # Skip fonts that Pillow cannot render at arbitrary sizes, such as bitmap emoji fonts.
        with suppress(OSError, KeyError, TTLibError), TTFont(path, fontNumber=0, lazy=True) as font:
            family = ImageFont.truetype(path, 13).getname()[0] or path.stem
            yield FontFile(str(path), 0, family, frozenset(map(chr, font.getBestCmap() or ())))
