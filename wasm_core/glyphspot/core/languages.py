"""The language codes that the `read` option accepts, and their scripts."""

AUTO = "auto"

_LANGUAGES_BY_SCRIPT = {
    "latin": "eng afr cat ces cym dan deu est eus fin fra gle glg hrv hun ind isl ita lat lav lit "
    "mlt msa nld nor pol por ron slk slv spa sqi swa swe tur vie",
    "cyrillic": "rus ukr bel bul kaz mkd srp",
    "greek": "ell",
    "arabic": "ara fas urd uig",
    "hebrew": "heb",
    "devanagari": "hin mar nep",
    "han": "chi_sim chi_tra jpn",
    "hangul": "kor",
}
LANGUAGE_TO_SCRIPT = {
    code: script for script, codes in _LANGUAGES_BY_SCRIPT.items() for code in codes.split()
}
# Those with a lexicon, and their ISO 639-1 codes. The first of each script is its default.
_LEXICON_CODES = (
    "eng:en cat:ca ces:cs dan:da deu:de fin:fi fra:fr hrv:sh hun:hu ind:id isl:is ita:it lav:lv "
    "lit:lt nld:nl nor:nb pol:pl por:pt ron:ro slk:sk slv:sl spa:es swe:sv tur:tr vie:vi rus:ru "
    "ukr:uk bul:bg ell:el ara:ar fas:fa urd:ur heb:he hin:hi"
)
LEXICON_LANGUAGES = dict(pair.split(":") for pair in _LEXICON_CODES.split())


def parse_language_codes(read: str) -> tuple[str, ...]:
    """Split a value such as "eng+uig". The result is empty if any script is allowed."""
    codes = tuple(read.split("+"))
    return () if AUTO in codes else codes
