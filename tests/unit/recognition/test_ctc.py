import numpy as np
import pytest

from glyphspot.kernels.network import ACTIVATION_SCALE
from glyphspot.recognition.ctc import decode_greedy
from glyphspot.recognition.hypothesis import RecognizedWord
from glyphspot.recognition.scripts import SCRIPTS
from glyphspot.recognition.text_normalization import build_transcripts
from glyphspot_server.training.recognizer.scripts import SCRIPT_CONFIGS

SYMBOLS = "- 1l7"


def decode_paths(*lines, runners_up=()):
    """Each character is a frame's best label, with logit 10. A runner-up has logit 9."""
    path = "".join(lines)
    logits = np.array([[10 * (label == symbol) for symbol in SYMBOLS] for label in path])
    for frame, symbol in runners_up:
        logits[frame, SYMBOLS.index(symbol)] = 9
    return decode_greedy(
        (logits * ACTIVATION_SCALE).astype(np.int16), np.array([len(line) for line in lines])
    )


def get_word_texts(decoding):
    text = "".join(SYMBOLS[symbol] for symbol in decoding.symbols)
    return [
        text[start:end] for start, end in zip(decoding.word_starts, decoding.word_ends, strict=True)
    ]


def test_repeated_labels_collapse_unless_separated_by_blank_or_line_end():
    decoding = decode_paths(" 11-1-  -77l-1", "1- ", "----", "-7")
    assert get_word_texts(decoding) == ["11", "7l1", "1", "7"]
    assert decoding.line_indices.tolist() == [0, 0, 1, 3]


def test_symbol_position_is_its_first_frame():
    assert decode_paths("1-7-", "--l-").positions.tolist() == [-0.375, 0.125, 0.125]


@pytest.mark.parametrize(
    ("runner_up", "changes_text"),
    [
        ((1, "l"), True),  # a substitution
        ((6, "-"), True),  # a deletion
        ((4, "7"), True),  # an insertion
        ((2, "-"), False),  # a shorter run
        ((3, "1"), False),  # a longer run
    ],
)
def test_error_odds_count_only_labels_that_change_the_text(runner_up, changes_text):
    (error_odds,) = decode_paths("-11---7-", runners_up=[runner_up]).word_error_odds
    assert error_odds == pytest.approx(np.exp(-1) * changes_text, abs=0.01)


def normalize_word(symbols, script):
    word = RecognizedWord(symbols, 1, [*range(len(symbols))], SCRIPTS[script])
    return build_transcripts([[word]], ())[0].words[0]


@pytest.mark.parametrize(
    ("script", "word"),
    [
        *(("latin", word) for word in ("Việt", "İstanbul", "Łódź", "Straße", "știință", "€9,50")),
        *(("cyrillic", word) for word in ("Йошкар", "ёлка", "Україна")),
        ("greek", "Ελλάδα"),
        ("hangul", "닭갈비"),
        *(("bengali", word) for word in ("বিদ্যালয়", "কোম্পানি", "স্টেশন")),
        ("tamil", "சென்னை"),
    ],
)
def test_word_round_trips_through_symbols(script, word):
    assert SCRIPT_CONFIGS[script].can_encode(word)
    normalized = normalize_word(SCRIPT_CONFIGS[script].encode_label(word), script)
    assert (normalized.text, len(normalized.char_positions)) == (word, len(word))


def test_uncomposed_accent_is_dropped_with_its_position():
    normalized = normalize_word("7\u0301a\u0301", "latin")
    assert (normalized.text, normalized.char_positions) == ("7á", [0, 2])
