"""The detection metrics equal those of the independent scoring script shipped with the data."""

import json
import subprocess
import sys

import numpy as np
import pytest

from glyphspot_server import evaluation
from glyphspot_server.annotations import load_annotations
from tests.support.data import DATA_DIRECTORY, requires_data

pytestmark = requires_data

SCORER_PATH = DATA_DIRECTORY.parent / "tools/score.py"


def perturb_quads(quads, rng):
    """Simulate a poor detector: jitter, split, merge or drop labels, and add a false positive."""
    detections = [np.array([[0, 0], [50, 0], [50, 20], [0, 20]]) + rng.uniform(0, 400, 2)]
    for quad, next_quad in zip(quads, np.roll(quads, -1, axis=0), strict=True):
        a, b, c, d = quad
        jittered_quads = [quad + rng.normal(0, 0.12 * np.linalg.norm(d - a), (4, 2))]
        split_quads = [[a, (a + b) / 2, (c + d) / 2, d], [(a + b) / 2, b, c, (c + d) / 2]]
        merged_quads = [[a, next_quad[1], next_quad[2], d]]
        choices = [jittered_quads, jittered_quads, split_quads, merged_quads, []]
        detections += choices[rng.integers(5)]
    return [{"quad": quad} for quad in np.array(detections).tolist()]


def perturb_polygons(annotation, rng):
    """Jitter each outline, which makes some self-intersect, or return only its quad."""
    lines = []
    for quad, outline in zip(annotation.quads, annotation.outlines, strict=True):
        jitter = rng.normal(0, 0.15 * np.linalg.norm(quad[3] - quad[0]), outline.shape)
        polygon_field = {"polygon": (outline + jitter).tolist()} if rng.random() < 0.7 else {}
        lines.append({"quad": quad.tolist(), **polygon_field})
    return lines


@pytest.mark.parametrize(
    "dataset", ["icdar2013", "msra-td500", "icdar2015", "no-text", "total-text"]
)
def test_both_protocols_match_reference_scorer(dataset, tmp_path):
    directory, rng = DATA_DIRECTORY / dataset / "val", np.random.default_rng(0)
    annotations = load_annotations(directory)
    predictions = [
        perturb_polygons(annotation, rng)
        if annotation.polygons
        else perturb_quads(annotation.quads, rng)
        for annotation in annotations
    ]
    records = [
        {"image": annotation.path.name, "lines": lines}
        for annotation, lines in zip(annotations, predictions, strict=True)
    ]
    predictions_path = tmp_path / "predictions.jsonl"
    predictions_path.write_text("\n".join(map(json.dumps, records)))
    command = [sys.executable, SCORER_PATH, directory, predictions_path]
    expected = json.loads(subprocess.check_output(command))

    protocol = evaluation.load_protocol(directory, annotations)
    actual = evaluation.compute_detection_metrics(annotations, predictions, protocol)

    del actual["level"], expected["unanswered"]
    assert actual == expected
