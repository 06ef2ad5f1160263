"""Assigns a script to each word, from its symbols, its line and its image."""

from collections.abc import Collection

from ..core.languages import LANGUAGE_TO_SCRIPT
from .alphabet import SpecialToken
from .hypothesis import LineHypothesis, RecognizedWord
from .scripts import LATIN, SCRIPTS, Script, find_dominant_script

_CYRILLIC, _GREEK = SCRIPTS["cyrillic"], SCRIPTS["greek"]
# Cyrillic and Greek have separate symbols for these identical glyphs.
_TO_SCRIPT = {
    _CYRILLIC: str.maketrans("ΓΠΦΛκπτφ", "ГПФЛкптф"),
    _GREEK: str.maketrans("ГПФЛкптф", "ΓΠΦΛκπτφ"),
}
_SHARED_GLYPHS = dict.fromkeys(map(ord, "ΓΠΦΛκπτφГПФЛкптф"))


def get_requested_scripts(requested_languages: Collection[str]) -> frozenset[Script]:
    """Latin is always included. No requested language allows every script."""
    scripts = {SCRIPTS[LANGUAGE_TO_SCRIPT[code]] for code in requested_languages}
    return frozenset({LATIN, *scripts} if scripts else SCRIPTS.values())


def assign_scripts(
    hypotheses: list[LineHypothesis], requested_languages: Collection[str]
) -> list[LineHypothesis]:
    """Words without script-specific symbols take their line's script, which may convert them.

    A word in a script that was not requested loses its text.
    """
    allowed_scripts = get_requested_scripts(requested_languages)
    image_text = "".join(word.text for words in hypotheses for word in words)
    cased_script = _select_cased_script(image_text, allowed_scripts)
    if image_text.isascii() and not (requested_languages and cased_script):
        return hypotheses
    is_dominant = cased_script is not None and _is_dominant(
        cased_script, image_text, is_requested=bool(requested_languages)
    )
    assigned = []
    for words in hypotheses:
        line_text = "".join(word.text for word in words)
        line_script = find_dominant_script(line_text.translate(_SHARED_GLYPHS))
        if line_script is None and cased_script and cased_script.homoglyphs:
            has_shared_glyph = line_text.translate(_SHARED_GLYPHS) != line_text
            if has_shared_glyph or (
                is_dominant and cased_script.homoglyphs.can_represent(line_text)
            ):
                line_script = cased_script
        assigned.append([_assign_script(word, line_script, allowed_scripts) for word in words])
    return assigned


def _assign_script(
    word: RecognizedWord, line_script: Script | None, allowed_scripts: Collection[Script]
) -> RecognizedWord:
    script = find_dominant_script(word.text.translate(_SHARED_GLYPHS)) or line_script or LATIN
    if script in allowed_scripts:
        return word._replace(text=word.text.translate(_TO_SCRIPT.get(script, {})), script=script)
    if word.text.isascii():
        return word
    return RecognizedWord("", 0, word.char_positions, LATIN, SpecialToken.OTHER_SCRIPT, 1)


def _select_cased_script(text: str, allowed_scripts: Collection[Script]) -> Script | None:
    """Cyrillic or Greek, whichever `text` has more letters of."""
    scripts = [script for script in (_CYRILLIC, _GREEK) if script in allowed_scripts]
    distinct_text = text.translate(_SHARED_GLYPHS)

    def count_letters(script: Script) -> list[int]:
        return [len(script.symbol_pattern.findall(symbols)) for symbols in (distinct_text, text)]

    return max(scripts, key=count_letters, default=None)


def _is_dominant(script: Script, text: str, *, is_requested: bool) -> bool:
    """Whether `text` has more letters that only `script` has than letters that only Latin has."""
    assert script.homoglyphs is not None
    latin_count = script.homoglyphs.count_latin_only(text)
    return len(script.symbol_pattern.findall(text)) + is_requested > latin_count
