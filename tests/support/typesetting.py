"""Draws wrapped text in which some words are PII, and scores a redacted copy against it."""

import io
import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw

import glyphspot

FONT_FAMILIES = [
    "Roboto",
    "Inter",
    "Liberation Serif",
    "Liberation Sans",
    "DejaVu Sans Mono",
    "Lato",
    "Carlito",
    "Open Sans:bold",
]
# The reference scorer's limits, as fractions of a word's foreground pixels.
MAX_VISIBLE_PII_FRACTION, MIN_UNTOUCHED_FRACTION = 0.02, 0.9


@dataclass(frozen=True, eq=False)
class Pii:
    kind: str
    text: str


class Canvas:
    """A gray page that records each word's pixels."""

    def __init__(self, size, font, line_spacing=1.4):
        self.image, self.font = Image.new("L", size, 255), font
        self.line_pitch = round(line_spacing * font.size)
        self.draw = ImageDraw.Draw(self.image)
        self.words = []  # (Pii or None, text, foreground pixel coordinates)

    def write(self, parts, left, top, width, *, underlines_pii=False):
        """Wrap strings and `Pii` as a browser would. Return the y below the last line."""
        x, y = left, top
        for part in parts:
            pii = part if isinstance(part, Pii) else None
            for token in re.findall(r"\n| |[^\s-]*-|[^\s-]+", pii.text if pii else part):
                if token == " ":
                    x += self.font.getlength(" ") * (x > left)
                    continue
                is_too_long = x + self.font.getlength(token.strip()) > left + width
                if token == "\n" or (is_too_long and x > left and token not in ",."):
                    x, y = left, y + self.line_pitch
                for index, piece in enumerate(self._break_token(token.strip(), width)):
                    if index:
                        x, y = left, y + self.line_pitch
                    x = self._draw_word(piece, x, y, pii, is_underlined=underlines_pii and pii)
        return y + self.line_pitch

    def _break_token(self, token, width):
        while token:
            length = next(
                n for n in range(len(token), 0, -1) if self.font.getlength(token[:n]) <= width
            )
            yield token[:length]
            token = token[length:]

    def _draw_word(self, text, x, y, pii, *, is_underlined):
        length, margin = self.font.getlength(text), self.font.size
        mask = Image.new("L", (round(length) + 2 * margin, 2 * margin))
        ImageDraw.Draw(mask).text((margin + x % 1, 0), text, 255, self.font)
        self.image.paste(30, (int(x) - margin, y), mask)
        if is_underlined:
            underline_y = y + self.font.getmetrics()[0] + max(1, self.font.size // 10)
            self.draw.line((x, underline_y, x + length, underline_y), 30)
        rows, columns = np.nonzero(np.asarray(mask) > 127)
        if len(rows) and any(map(str.isalnum, text)):
            self.words.append((pii, text, (rows + y, columns + int(x) - margin)))
        return x + length

    def score_redaction(self, result):
        """Return {Pii: whether it is hidden}, and each other word with whether it is untouched."""
        [content] = glyphspot.export("hidden", self.image, result).values()
        is_visible = np.asarray(Image.open(io.BytesIO(content))).any(axis=2)
        is_hidden, other_words = defaultdict(lambda: True), []
        for pii, text, pixels in self.words:
            visible_fraction = is_visible[pixels].mean()
            if pii:
                is_hidden[pii] &= bool(visible_fraction <= MAX_VISIBLE_PII_FRACTION)
            else:
                other_words.append((text, bool(visible_fraction >= MIN_UNTOUCHED_FRACTION)))
        return is_hidden, other_words
