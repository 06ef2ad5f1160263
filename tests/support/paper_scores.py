"""Scores the papers' methods, for their accuracy tests and experiments."""

import json

import numpy as np

from glyphspot.core.options import Options
from glyphspot.core.result import serialize_lines
from glyphspot.core.trace import Trace
from glyphspot.detection.tiled import detect_lines
from glyphspot.platforms.pillow import open_image
from glyphspot_server import evaluation
from glyphspot_server.annotations import load_annotations
from glyphspot_server.evaluation import PROTOCOLS, MetricAccumulator
from glyphspot_server.evaluation.matching import match_iou, measure_overlap
from glyphspot_server.training.papers.samples import UYGHUR_SCENE_CONFIG
from tests.benchmarks.experiments.ocr_check import SENSITIVITY, filter_words_by_ocr
from tests.benchmarks.experiments.scenes import generate_held_out_scenes


def detect_paper_lines(image, method, variant, *, ocr=False):
    source = open_image(image)
    options = Options.parse({"variant": variant, "sensitivity": SENSITIVITY if ocr else None})
    detected = detect_lines(source, method, options, Trace())
    lines = serialize_lines(detected, source.width, source.height)
    return filter_words_by_ocr(source, lines) if ocr else lines


def compute_label_overlap(labels, image, method, variant):
    lines = detect_paper_lines(image, method, variant)
    quads = np.reshape([line["quad"] for line in lines], (-1, 4, 2))
    return measure_overlap(labels, quads), np.zeros(len(labels), bool)


def score_dataset(method, dataset, variant, *, ocr=False):
    """Return the metrics of a dataset's `val` split, under that dataset's protocol."""
    annotations = load_annotations(dataset / "val")
    protocol = evaluation.load_protocol(dataset / "val", annotations)
    matchings = (
        evaluation.match_image(
            annotation, detect_paper_lines(annotation.path, method, variant, ocr=ocr), protocol
        )
        for annotation in annotations
    )
    return MetricAccumulator.from_matchings(matching[protocol.matcher] for matching in matchings)


def score_uyghur_scenes(method, examples, count, variant):
    """Return the line-level metrics under each protocol."""
    scenes = generate_held_out_scenes(examples, UYGHUR_SCENE_CONFIG, count)
    overlaps = [
        compute_label_overlap(scene.labels.lines.to_quads(), scene.pixels, method, variant)
        for scene in scenes
    ]
    return {
        name: MetricAccumulator.from_matchings(match(*overlap) for overlap in overlaps)
        for name, match in PROTOCOLS.items()
    }


def count_detected_uyghur_signs(method, data_directory, variant):
    directory = data_directory / "arabic-script"
    metadata = json.loads((directory / "uyghur-signs.json").read_text("utf-8"))
    labels = np.array(metadata["boxes_x0_y0_x1_y1"], float)[:, [[0, 1], [2, 1], [2, 3], [0, 3]]]
    overlap = compute_label_overlap(labels, directory / metadata["image"], method, variant)
    return int(match_iou(*overlap).label_credit.sum())
