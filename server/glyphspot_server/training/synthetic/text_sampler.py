"""Sampling the words, language, font face and case of a synthetic line."""

import random
import re
import string
from dataclasses import dataclass

from .fonts import (
    SCRIPT_LANGUAGES,
    FontFace,
    find_font_families,
    find_renderable_languages,
    has_visible_glyph,
    list_installed_faces,
    load_vocabulary,
)

RTL_LANGUAGES = {"he", "ar", "fa", "ur", "ug"}
CJK_LANGUAGES = {"zh", "zh_Hant", "ja", "ko"}
CASED_LANGUAGES = {*SCRIPT_LANGUAGES["latin"], *SCRIPT_LANGUAGES["cyrillic"], "el", "hy"}
NON_JOINING_LANGUAGES = CASED_LANGUAGES | CJK_LANGUAGES | {"he"}
_NUMBER_TEMPLATES = "# # ## ### #### ##:## #.## ###-#### ##% $## @### @#"
_RARE_STYLE_PATTERN = re.compile("Italic|Oblique|Thin|Light")
_PUNCTUATION = ".,,.:!?"
_SHORT_WORDS = "a an and at by for in is it I no of on or the to up us we you our all new"


@dataclass(frozen=True)
class TextStyle:
    """`case` names a method of `str`: "upper", "lower" or "capitalize"."""

    language: str
    face: FontFace
    case: str

    def sample_words(self, rng: random.Random, max_count: int) -> list[str]:
        """Sample 1 to `max_count` words that the face can render, in logical order."""
        words = [self._sample_word(rng) for _ in range(max_count)]
        while not (renderable_words := [word for word in words if self._can_render(word)]):
            words = [self._sample_word(rng)]
        return renderable_words

    def _can_render(self, word: str) -> bool:
        return all(has_visible_glyph(self.face, character) for character in word)

    def _sample_word(self, rng: random.Random) -> str:
        if rng.random() < 0.08 or "DSEG" in self.face.family:
            return sample_number(rng)
        vocabulary = load_vocabulary(self.language)
        word = rng.choice(vocabulary)
        if self.language.startswith("zh"):  # CLDR's names alone cover too few characters
            return "".join(
                rng.choice(rng.choice(vocabulary)) if rng.random() < 0.5 else _sample_hanzi(rng)
                for _ in range(rng.randint(2, 7))
            )
        if self.language in NON_JOINING_LANGUAGES and rng.random() < 0.5:
            start = rng.randrange(max(1, len(word) - 2))
            word = word[start : start + rng.randint(2, 7)]
        if self.language == "en" and rng.random() < 0.15:
            word = rng.choice(_SHORT_WORDS.split())
        if self.language == "en" and rng.random() < 0.03:
            word = rng.choice(("www.{}.com", "{}-{}", "{}'s", "({})", "{}/{}")).format(
                word, rng.choice(vocabulary)
            )
        if self.language in CASED_LANGUAGES:
            word = getattr(word, self.case)() + (rng.choice(_PUNCTUATION) * (rng.random() < 0.07))
        return word


def sample_number(rng: random.Random) -> str:
    alphabets = {"#": string.digits, "@": string.ascii_uppercase}
    return "".join(rng.choice(alphabets.get(c, c)) for c in rng.choice(_NUMBER_TEMPLATES.split()))


def _sample_hanzi(rng: random.Random) -> str:
    """Sample one of the 3,755 characters of GB 2312 level 1."""
    return bytes((rng.randrange(0xB0, 0xD7), rng.randrange(0xA1, 0xFF))).decode("gb2312")


def sample_text_style(rng: random.Random, script: str, *, held_out: bool) -> TextStyle:
    languages = find_renderable_languages(script, held_out=held_out)
    if not languages:
        raise LookupError(
            f"No installed font supports the script {script!r} with held_out={held_out}. "
            "Install the fonts listed in docs/developing/training.md."
        )
    language = rng.choice(languages)
    families = find_font_families(language, held_out=held_out)
    # Families with many faces are the most common on real signs.
    faces = rng.choices(families, [len(family) ** 0.7 for family in families])[0]
    if language == "en" and not held_out and rng.random() < 0.02:
        faces = [face for face in list_installed_faces() if face.family == "DSEG7 Classic"] or faces
    face = max(rng.choices(faces, k=2), key=lambda face: not _RARE_STYLE_PATTERN.search(face.path))
    return TextStyle(language, face, rng.choice(("upper", "upper", "lower", "capitalize")))
