"""The model card's recognition metrics, with thresholds just below. Run with -s to see them."""

import functools
import json
import subprocess
import sys

import numpy as np
import pytest

import glyphspot
from glyphspot.core.result import get_outlines
from glyphspot.image.source import ArraySource
from glyphspot.recognition import load_recognizer
from glyphspot_server.annotations import load_annotations
from glyphspot_server.evaluation import compute_recognition_metrics
from glyphspot_server.evaluation.matching import measure_overlap
from glyphspot_server.evaluation.recognition_metrics import count_words
from glyphspot_server.training.recognizer.real_lines import read_sheet
from tests.support.data import DATA_DIRECTORY, requires_data

pytestmark = requires_data

# Of end-to-end word recognition. The model card has the targets.
MIN_RECALL_AND_PRECISION = {
    "icdar2013": (0.75, 0.8),
    "total-text": (0.595, 0.53),
    "screens": (0.985, 0.95),
    "tables": (0.995, 0.995),
    "receipts": (0.915, 0.92),
    "forms": (0.87, 0.86),
    "hard-cases": (0.95, 0.95),
}
LATIN_LANGUAGES = ("eng", "fra", "deu", "spa", "pol", "tur", "vie")
MAX_CHARACTER_ERROR_RATES = {
    **dict.fromkeys((*LATIN_LANGUAGES, "rus", "ukr", "ell", "heb", "chi_sim"), 0.005),
    **dict.fromkeys(("ara", "fas", "uig", "jpn", "kor"), 0.01),
    "hin": 0.01,
    "vie": 0.015,
}
MIN_CONFIDENT_ACCURACY = {"icdar2013": 0.96, "total-text": 0.935, "receipts": 0.98, "forms": 0.98}


@functools.cache
def recognize_dataset(dataset):
    annotations = load_annotations(DATA_DIRECTORY / dataset / "val")
    return annotations, [
        glyphspot.detect(annotation.path, read="auto")["lines"] for annotation in annotations
    ]


@pytest.mark.parametrize("dataset", MIN_RECALL_AND_PRECISION)
def test_word_recall_and_precision_meet_minimum(dataset):
    metrics = compute_recognition_metrics(*recognize_dataset(dataset))["words_read"]
    print(f"\n{dataset}: {metrics}")
    min_recall, min_precision = MIN_RECALL_AND_PRECISION[dataset]
    assert metrics["recall"] >= min_recall
    assert metrics["precision"] >= min_precision


def test_character_error_rate_is_within_limit_for_each_language():
    rates = compute_recognition_metrics(*recognize_dataset("languages"))["character_error_rate"]
    print(f"\n{rates}")
    assert [code for code, rate in rates.items() if rate > MAX_CHARACTER_ERROR_RATES[code]] == []


def test_unrequested_script_gives_no_confident_words():
    confidences = [
        word["confidence"]
        for annotation in load_annotations(DATA_DIRECTORY / "languages" / "val")
        if annotation.language not in LATIN_LANGUAGES
        for line in glyphspot.detect(annotation.path, read="eng")["lines"]
        for word in line["words"]
        if not count_words([word["text"]])
        or not count_words([word["text"]]) <= count_words([annotation.text])
    ]
    confident_count = np.sum(np.array(confidences) >= 0.95)
    print(f"\nOther scripts: {confident_count} of {len(confidences)} incorrect words are confident")
    assert confident_count < 0.002 * len(confidences)


@pytest.mark.parametrize("dataset", MIN_CONFIDENT_ACCURACY)
def test_confident_words_are_correct(dataset):
    """Only words that overlap a label count: the datasets leave much legible text unlabeled."""
    is_correct = []
    for annotation, lines in zip(*recognize_dataset(dataset), strict=True):
        words = [word for line in lines for word in line["words"] if word["confidence"] >= 0.95]
        labels = [
            outline
            for outline, is_ignored in zip(annotation.outlines, annotation.ignored, strict=True)
            if not is_ignored
        ]
        overlaps = measure_overlap(labels, get_outlines(words)).area_precision.sum(axis=0)
        expected_counts = count_words(annotation.texts)
        actual_counts = (
            count_words([word["text"]])
            for word, overlap in zip(words, overlaps, strict=True)
            if overlap > 0.5
        )
        is_correct += [counts <= expected_counts for counts in actual_counts if counts]
    accuracy = np.mean(is_correct)
    print(f"\n{dataset}: {accuracy:.3f} of {len(is_correct)} confident words are correct")
    assert accuracy >= MIN_CONFIDENT_ACCURACY[dataset]


def test_cropped_word_accuracy_meets_minimum():
    recognizer, is_correct = load_recognizer(), []
    for sample in read_sheet(DATA_DIRECTORY / "word-crops" / "iiit5k-val.jsonl"):
        (words,) = recognizer(ArraySource(sample.pixels), sample.shape)
        actual, expected = (
            "".join(filter(str.isalnum, text)).casefold()
            for text in ("".join(word.text for word in words), sample.label)
        )
        is_correct.append(actual == expected)
    print(f"\nIIIT5K: {np.mean(is_correct):.3f} of {len(is_correct)} words")
    assert np.mean(is_correct) >= 0.76


@pytest.mark.parametrize("dataset", ["receipts", "languages"])
def test_recognition_metrics_match_reference_scorer(dataset, tmp_path):
    annotations, predictions = recognize_dataset(dataset)
    records = [
        {"image": annotation.path.name, "lines": lines}
        for annotation, lines in zip(annotations, predictions, strict=True)
    ]
    predictions_path = tmp_path / "predictions.jsonl"
    predictions_path.write_text("\n".join(map(json.dumps, records)))
    scorer_path = DATA_DIRECTORY.parent / "tools/score.py"
    command = [sys.executable, scorer_path, DATA_DIRECTORY / dataset / "val", predictions_path]
    expected = json.loads(subprocess.check_output(command))
    ((metric_name, actual),) = compute_recognition_metrics(annotations, predictions).items()
    assert actual == expected[metric_name]
