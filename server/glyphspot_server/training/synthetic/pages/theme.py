"""The colors, font and language of a page section, and samplers of its inline content."""

import random
from dataclasses import dataclass
from functools import cache
from html import escape

import numpy as np

from glyphspot.arrays import FloatArray

from ..compositing import sample_color, sample_contrasting_color
from ..fonts import find_font_families, list_installed_faces
from ..random_strings import sample_token
from ..text_sampler import CASED_LANGUAGES, RTL_LANGUAGES, TextStyle, sample_text_style

_SCRIPT_WEIGHTS = {
    "latin": 66,
    "chinese": 7,
    "indic": 7,
    "arabic": 6,
    "other": 6,
    "cyrillic": 4,
    "hebrew": 2,
    "uyghur": 2,
}
# Free equivalents of the fonts that operating systems and websites use most.
_COMMON_FAMILIES = (
    *["Liberation Sans", "Roboto", "Inter", "DejaVu Sans"] * 2,
    *("Open Sans", "Lato", "Carlito", "Noto Sans", "Nimbus Sans", "Roboto Condensed"),
    *("Liberation Serif", "Liberation Serif", "DejaVu Serif", "Noto Serif", "Caladea"),
    *("Liberation Mono", "DejaVu Sans Mono"),
)
MONOSPACE_FAMILIES = (
    *("DejaVu Sans Mono", "Liberation Mono", "JetBrains Mono", "Noto Sans Mono"),
    *("Nimbus Mono PS", "FreeMono", "IBM 3270", "OCR B"),
)
_ICON_CODE_POINTS = {
    "FontAwesome": (*range(0xF000, 0xF031), *range(0xF036, 0xF09A), *range(0xF0E2, 0xF128)),
    "Material Icons": (*range(0xE5C3, 0xE5DE), *range(0xE84D, 0xE8F0)),
    "Noto Color Emoji": (*range(0x1F600, 0x1F640), *range(0x1F330, 0x1F390)),
}


@cache
def _list_icons(family: str) -> list[str]:
    icons = [chr(code) for code in _ICON_CODE_POINTS[family]]
    face = next((face for face in list_installed_faces() if face.family == family), None)
    return [glyph for glyph in icons if not face or face.supports(glyph)]


def format_css_color(color: FloatArray) -> str:
    return "rgb({:.0f},{:.0f},{:.0f})".format(*color)


@dataclass(frozen=True)
class Theme:
    rng: random.Random
    text_style: TextStyle
    family: str
    background: FloatArray
    foreground: FloatArray

    @staticmethod
    def sample(rng: random.Random, script: str | None = None) -> Theme:
        script = script or rng.choices(list(_SCRIPT_WEIGHTS), list(_SCRIPT_WEIGHTS.values()))[0]
        text_style = sample_text_style(rng, script, held_out=False)
        family = text_style.face.family
        if text_style.language in CASED_LANGUAGES and (rng.random() < 0.8 or "DSEG" in family):
            installed_families = {
                faces[0].family for faces in find_font_families(text_style.language, held_out=False)
            }
            family = rng.choice(
                [name for name in _COMMON_FAMILIES if name in installed_families] or [family]
            )
        tint = np.array([rng.uniform(0, 14) for _ in range(3)])
        dark_color = rng.uniform(0, 45) + tint
        backgrounds = (np.full(3, 255.0), 255 - tint, dark_color, sample_color(rng))
        background = rng.choices(backgrounds, (3, 2, 3, 1))[0]
        foreground = np.full(
            3, rng.uniform(0, 70) if background.mean() > 128 else rng.uniform(190, 255)
        )
        if rng.random() < 0.15 or 70 < background.mean() < 200:
            foreground = sample_contrasting_color(rng, background, 80)
        case = rng.choices(("lower", "capitalize", "upper"), (6, 3, 1))[0]
        return Theme(
            rng,
            TextStyle(text_style.language, text_style.face, case),
            family,
            background,
            foreground,
        )

    def sample_css(self) -> str:
        """Sample CSS declarations that set the custom properties of page.css."""
        rng = self.rng
        accent = sample_contrasting_color(rng, self.background, 60)
        variables = {
            "background": self.background,
            "foreground": self.foreground,
            "accent": accent,
            "on-accent": sample_contrasting_color(rng, accent, 80),
            "muted": self._interpolate_color(rng.uniform(0.35, 0.7)),
            "rule": self._interpolate_color(rng.choice((0.1, 0.15, 0.25, 0.4, 1))),
            "shade": self._interpolate_color(rng.uniform(0.03, 0.15)),
        }
        return "".join(
            f"--{name}:{format_css_color(color)};" for name, color in variables.items()
        ) + (
            f"--radius:{rng.choice((0, 0.2, 0.4, 1.2))}em;"
            f"font-family:&quot;{escape(self.family)}&quot;;"
            f"font-weight:{rng.choice((300, 400, 400, 400, 400, 500, 700))};"
            f"direction:{'rtl' if self.text_style.language in RTL_LANGUAGES else 'ltr'};"
        )

    def sample_phrase(self, min_words: int = 1, max_words: int = 3) -> str:
        rng = self.rng
        words = self.text_style.sample_words(rng, rng.randint(min_words, max_words))
        return " ".join(
            escape(sample_token(rng) if rng.random() < 0.05 else word) for word in words
        )

    def sample_value(self, kind: str | None = None) -> str:
        return escape(sample_token(self.rng, kind))

    def sample_icon(self, probability: float = 1) -> str:
        if self.rng.random() > probability:
            return ""
        family = self.rng.choices(list(_ICON_CODE_POINTS), (4, 4, 1))[0]
        style = f"font-family:'{family}';font-size:{self.rng.uniform(0.8, 1.5):.2f}em"
        return f'<i class="distractor" style="{style}">{self.rng.choice(_list_icons(family))}</i>'

    def _interpolate_color(self, fraction: float) -> FloatArray:
        return self.background + fraction * (self.foreground - self.background)
