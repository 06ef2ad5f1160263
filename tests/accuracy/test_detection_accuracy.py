"""The model card's detection metrics, with thresholds just below. Run with -s to see them."""

import functools
import json

import numpy as np
import pytest

import glyphspot
from glyphspot.core.result import get_quads, get_text_boxes
from glyphspot_server import evaluation
from glyphspot_server.annotations import load_annotations
from glyphspot_server.evaluation.matching import match_iou, measure_overlap
from glyphspot_server.training.datasets import load_examples
from glyphspot_server.training.detector.label_assignment import assign_labels
from glyphspot_server.training.synthetic.fonts import find_font_families
from glyphspot_server.training.synthetic.scenes import (
    SCRIPT_LANGUAGES,
    BackgroundSampler,
    SceneConfig,
    SceneGenerator,
)
from tests.support.data import DATA_DIRECTORY, requires_data

pytestmark = requires_data

MIN_F_SCORES = {
    "icdar2013": {"deteval": 0.889, "iou": 0.825},
    "msra-td500": {"iou": 0.865},
    "born-digital": {"deteval": 0.94},
    "icdar2015": {"deteval": 0.781},
    "total-text": {"iou": 0.84},
    "tables": {"deteval": 0.98},
    "screens": {"deteval": 0.98},
    "receipts": {"deteval": 0.96},
    "forms": {"iou": 0.89},
    "hard-cases": {"deteval": 0.97},
}
SCENE_COUNT = 40


@functools.cache
def detect_all_lines(path):
    return glyphspot.detect(path, sensitivity=1)["lines"]


def evaluate_dataset(dataset):
    directory = DATA_DIRECTORY / dataset / "val"
    annotations = load_annotations(directory)
    predictions = [
        [line for line in detect_all_lines(annotation.path) if line["score"] >= 0.5]
        for annotation in annotations
    ]
    protocol = evaluation.load_protocol(directory, annotations)
    metrics = evaluation.compute_detection_metrics(annotations, predictions, protocol)
    print(f"\n{dataset}: {metrics}")
    return metrics


def match_detections(label_quads, image):
    detected_quads = get_quads(glyphspot.detect(image)["lines"])
    return match_iou(measure_overlap(label_quads, detected_quads), np.zeros(len(label_quads), bool))


@pytest.mark.parametrize("dataset", MIN_F_SCORES)
def test_f_score_meets_minimum(dataset):
    metrics = evaluate_dataset(dataset)
    for protocol, min_f_score in MIN_F_SCORES[dataset].items():
        assert metrics[protocol]["f"] >= min_f_score


def test_images_without_text_give_few_false_positives():
    assert evaluate_dataset("no-text")["false_lines_per_image"] <= 0.05


def test_uyghur_signs_are_detected():
    directory = DATA_DIRECTORY / "arabic-script"
    metadata = json.loads((directory / "uyghur-signs.json").read_text())
    quads = np.array(metadata["boxes_x0_y0_x1_y1"])[:, [[0, 1], [2, 1], [2, 3], [0, 3]]]
    detected_count = match_detections(quads, directory / "uyghur-signs.png").label_credit.sum()
    print(f"\nUyghur lines: {detected_count:.0f} of {len(quads)}")
    assert detected_count >= 9


def test_scores_are_calibrated_probabilities():
    scores, labels = [], []
    for example in load_examples(DATA_DIRECTORY, "val"):
        lines = detect_all_lines(example.path)
        is_text, is_labeled = assign_labels(get_text_boxes(lines), example.labels)
        scores += np.array([line["score"] for line in lines])[is_labeled].tolist()
        labels += is_text[is_labeled].tolist()
    bin_indices = np.digitize(scores, [0.2, 0.4, 0.6, 0.8, 0.95])
    line_counts, score_sums, text_counts = (
        np.bincount(bin_indices, weights) for weights in (None, scores, labels)
    )
    print(f"\nlines {line_counts}\nmean score {(score_sums / line_counts).round(2)}")
    print(f"text {(text_counts / line_counts).round(2)}")
    calibration_error = np.abs(score_sums - text_counts).sum() / line_counts.sum()
    assert calibration_error < 0.05


@pytest.fixture(scope="module")
def held_out_backgrounds():
    if not find_font_families("zh", held_out=True):
        pytest.skip("the fonts listed in docs/developing/training.md are not installed")
    examples = [example for example in load_examples(DATA_DIRECTORY) if example.held_out]
    return BackgroundSampler(examples, include_public=False)


@pytest.mark.parametrize("script", SCRIPT_LANGUAGES)
def test_each_script_is_detected_in_held_out_fonts_at_any_angle(held_out_backgrounds, script):
    config = SceneConfig(
        800,
        600,
        {script: 1},
        font_size_range=(16, 90),
        block_count_range=(3, 8),
        rotation_probability=1,
        held_out=True,
    )
    scenes = map(SceneGenerator(held_out_backgrounds, config), range(10**6, 10**6 + SCENE_COUNT))
    metrics = evaluation.MetricAccumulator.from_matchings(
        match_detections(scene.labels.lines.to_quads(), scene.pixels) for scene in scenes
    )
    print(f"\n{script}: {metrics.label_count} lines, {metrics.to_dict()}")
    assert metrics.f_score >= (0.84 if script in ("arabic", "other") else 0.85)
