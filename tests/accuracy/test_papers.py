"""Minimum accuracy of the papers' methods. docs/how-it-works/experiments.md has the metrics."""

import pytest

from glyphspot.methods import load_method
from glyphspot_server.training.datasets import load_examples
from tests.support.data import DATA_DIRECTORY, requires_data
from tests.support.paper_scores import (
    count_detected_uyghur_signs,
    score_dataset,
    score_uyghur_scenes,
)

pytestmark = requires_data


@pytest.mark.parametrize(
    ("method", "variant", "dataset", "min_f_score"),
    [
        ("fastext", "tuned", "icdar2013", 0.72),
        ("fastext", "tuned", "msra-td500", 0.70),
        ("fastroke", "tuned", "icdar2013", 0.735),
        ("fastroke", "tuned", "born-digital", 0.875),
        ("fastext", "printed", "icdar2013", 0.695),
        ("fastext", "printed", "msra-td500", 0.63),
        ("fastroke", "printed", "icdar2013", 0.66),
        ("fastroke", "printed", "born-digital", 0.83),
    ],
)
def test_f_score_meets_minimum(method, variant, dataset, min_f_score):
    metrics = score_dataset(load_method(method), DATA_DIRECTORY / dataset, variant)
    assert metrics.f_score >= min_f_score


@pytest.mark.parametrize(("variant", "min_f_score"), [("tuned", 0.79), ("printed", 0.67)])
def test_fastroke_detects_uyghur_in_held_out_fonts(variant, min_f_score):
    examples = load_examples(DATA_DIRECTORY)
    metrics = score_uyghur_scenes(load_method("fastroke"), examples, 300, variant)
    assert metrics["iou"].f_score >= min_f_score


@pytest.mark.parametrize(("variant", "min_count"), [("tuned", 8), ("printed", 6)])
def test_fastroke_detects_most_uyghur_signs(variant, min_count):
    detected_count = count_detected_uyghur_signs(load_method("fastroke"), DATA_DIRECTORY, variant)
    assert detected_count >= min_count


@pytest.mark.parametrize(
    ("method", "variant", "min_f_score"),
    [("fastext", "printed", 0.75), ("fastroke", "tuned", 0.775)],
)
def test_f_score_with_ocr_filter_meets_minimum(method, variant, min_f_score):
    metrics = score_dataset(load_method(method), DATA_DIRECTORY / "icdar2013", variant, ocr=True)
    assert metrics.f_score >= min_f_score
