"""Lexicon rescoring, on frames with known probabilities."""

import itertools

import numpy as np
import pytest

from glyphspot.core.languages import LEXICON_LANGUAGES
from glyphspot.errors import DownloadError
from glyphspot.kernels.network import ACTIVATION_SCALE
from glyphspot.recognition import rescoring
from glyphspot.recognition.beam_search import search_spellings
from glyphspot.recognition.hypothesis import FrameLogits, RecognizedWord
from glyphspot.recognition.lexicon import Lexicon, serialize_lexicon
from glyphspot.recognition.model_loader import load_lexicon

ALPHABET = "\0" + "".join(map(chr, range(32, 127)))


def make_logits(frames):
    """Each frame maps symbols to probabilities, with "\\0" for the blank."""
    values = [[frame.get(symbol, 1e-9) for symbol in ALPHABET] for frame in frames]
    return FrameLogits((np.log(values) * ACTIVATION_SCALE).astype(np.int16), ALPHABET)


def make_uncertain_word(text, alternative, probability=0.3):
    """Where `alternative` differs from `text`, its letter has `probability`."""
    frames = []
    for symbol, other in zip(text, alternative, strict=True):
        frames += {other: probability} | {symbol: 1 - probability * (symbol != other)}, {"\0": 1}
    return RecognizedWord(text, 0.5, [*range(len(text))], logits=(make_logits(frames),))


def rescore(word, context="", languages=()):
    confident_words = [RecognizedWord(text, 0.99, [0] * len(text)) for text in context.split()]
    return rescoring.rescore_words([[word], confident_words], languages)[0][0].text


def test_beam_search_sums_all_paths_of_a_spelling():
    frames = [{"a": 0.6, "\0": 0.4}, {"a": 0.3, "b": 0.2, "\0": 0.5}, {"a": 0.9, "b": 0.1}]
    expected = {}
    for path in itertools.product(*(frame.items() for frame in frames)):
        text = "".join(key for key, _ in itertools.groupby(s for s, _ in path)).replace("\0", "")
        expected[text] = expected.get(text, 0) + np.prod([probability for _, probability in path])
    assert search_spellings(make_logits(frames)) == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize(("text", "expected"), [("HOTFL", "HOTEL"), ("(strcet),", "(street),")])
def test_uncertain_misspelling_is_corrected(text, expected):
    assert rescore(make_uncertain_word(text, expected)) == expected


@pytest.mark.parametrize(
    ("text", "alternative"),
    [
        ("H0TEL", "HOTEL"),
        ("strcet7", "streets"),
        ("strcet@mail", "street@mail"),
        ("a-strcet", "a-street"),
    ],
)
def test_token_with_digits_or_inner_punctuation_is_never_changed(text, alternative):
    assert rescore(make_uncertain_word(text, alternative, 0.49)) == text


def test_name_stays_where_the_image_leaves_little_doubt():
    assert rescore(make_uncertain_word("Hotfl", "Hotel", 0.004)) == "Hotfl"


def test_confident_words_select_the_language():
    word = make_uncertain_word("Bahnhcf", "Bahnhof")
    assert rescore(word, "der Zug ist nicht hier und wir warten") == "Bahnhof"
    word = make_uncertain_word("mit", "hit", 0.4)
    assert [rescore(word, text) for text in ("they will have been", "und wir sind nicht")] == [
        "hit",
        "mit",
    ]


def test_language_without_a_lexicon_is_left_alone():
    word = make_uncertain_word("HOTFL", "HOTEL")
    assert rescore(word, languages=["swa"]) == "HOTFL"
    assert (
        rescore(word, "wamezaliwa wakiwa hadhi wamejaliwa yapasa watendeane kindugu dhamiri")
        == "HOTFL"
    )


def test_failed_download_leaves_the_words_as_decoded(monkeypatch):
    def fail_download(language):
        raise DownloadError(language, "offline")

    monkeypatch.setattr(rescoring, "load_lexicon", fail_download)
    assert rescore(make_uncertain_word("HOTFL", "HOTEL")) == "HOTFL"


def test_lexicon_round_trips_frequencies_and_ignores_case():
    lexicon = Lexicon(serialize_lexicon({"the": 0.05, "harbour": 1e-5}))
    log_frequencies = lexicon.get_log_frequencies(["The", "HARBOUR", "harbor"])
    assert log_frequencies == pytest.approx([np.log(0.05), np.log(1e-5), -np.inf], abs=0.25)


@pytest.mark.parametrize("language", LEXICON_LANGUAGES)
def test_each_listed_lexicon_is_bundled(language):
    assert load_lexicon(language).get_log_frequencies(["qzxqzx"]) == [-np.inf]
