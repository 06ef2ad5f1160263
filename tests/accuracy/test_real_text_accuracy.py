"""The model card's metrics on real text in many scripts. Run with -s to see them."""

import json
import re
import subprocess
import sys
import unicodedata

import numpy as np
import pytest

import glyphspot
from glyphspot.geometry.transforms import Rectangle
from glyphspot.image.source import ArraySource
from glyphspot.platforms.pillow import open_image
from glyphspot.recognition import recognize_lines
from tests.support.data import DATA_DIRECTORY, requires_data
from tests.support.synthetic_images import make_line

pytestmark = requires_data

RECOGNITION_DIRECTORY = DATA_DIRECTORY.with_name("recognition")
MIN_WORDS_READ_BY_SCRIPT = {
    "Arab": 0.54,
    "Deva": 0.55,
    "Hani": 0.22,
    "Kore": 0.42,
    "Latn": 0.6,
    "Latn-vi": 0.51,
}
# Each set's language, and the minimum accuracy without it.
CROP_SETS = {
    "svt": ("eng", 0.74),
    "svtp": ("eng", 0.53),
    "cute80": ("eng", 0.39),
    "mlt-latin": (None, 0.7),
    "vintext": ("vie", 0.57),
    "iam": ("eng", 0.33),
    "mlt-chinese": ("chi_sim+chi_tra", 0.32),
    "mlt-japanese": ("jpn", 0.33),
    "mlt-arabic": ("ara", 0.6),
    "mlt-korean": ("kor", 0.59),
    "hindi-signs": ("hin", 0.57),
}


def score_dataset(name, scorer_name, tmp_path):
    directory, predictions_path = RECOGNITION_DIRECTORY / name / "val", tmp_path / "found.jsonl"
    with predictions_path.open("w") as file:
        for row in map(json.loads, (directory / "labels.jsonl").read_text().splitlines()):
            result = glyphspot.detect(directory / row["image"], read="auto")
            print(json.dumps({"image": row["image"], **result}), file=file)
    scorer_path = DATA_DIRECTORY.with_name("tools") / scorer_name
    metrics = json.loads(
        subprocess.check_output([sys.executable, scorer_path, directory, predictions_path])
    )
    print(f"\n{name}: {metrics}")
    return metrics


def test_words_are_read_in_photos_of_each_script(tmp_path):
    metrics = score_dataset("multilingual", "score_scripts.py", tmp_path)
    minimums = MIN_WORDS_READ_BY_SCRIPT.items()
    assert [script for script, minimum in minimums if metrics[script]["read"] < minimum] == []


def test_handwriting_character_error_rate_is_within_limit(tmp_path):
    assert score_dataset("handwriting", "score.py", tmp_path)["character_error_rate"]["fra"] < 0.47


def normalize_text(text):
    folded_text = re.sub(
        "[\u0640\u064b-\u0652]", "", unicodedata.normalize("NFKC", text).casefold()
    )
    return "".join(c for c in folded_text if unicodedata.category(c)[0] in "LMN")


def measure_crop_accuracy(name, languages):
    """Each crop is an image of its own, with no other line as context."""
    index_path = RECOGNITION_DIRECTORY / "line-crops" / f"{name}-val.jsonl"
    sheet, is_correct = open_image(index_path.with_suffix(".webp")), []
    for row in map(json.loads, index_path.read_text().splitlines()):
        source = ArraySource(sheet.read(Rectangle(*row["rectangle"])))
        [line] = recognize_lines(source, {"lines": [make_line(*row["box"])]}, languages)["lines"]
        is_correct.append(normalize_text(line["text"]) == normalize_text(row["text"]))
    print(f"\n{name}, {languages}: {np.mean(is_correct):.3f} of {len(is_correct)} crops")
    return np.mean(is_correct)


@pytest.mark.parametrize("name", CROP_SETS)
def test_cropped_words_are_read(name):
    language, min_accuracy = CROP_SETS[name]
    accuracy = measure_crop_accuracy(name, "auto")
    assert accuracy >= min_accuracy
    if language:
        assert measure_crop_accuracy(name, language) >= accuracy - 0.01
