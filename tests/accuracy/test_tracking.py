"""Tracked boxes against per-frame detections, on handheld video. Run with -s to see the metrics."""

from collections import defaultdict
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import cv2
import numpy as np

import glyphspot
from glyphspot.core.result import get_quads
from glyphspot.video.tracking import LineTracker
from glyphspot_server.annotations import ImageAnnotation
from glyphspot_server.evaluation import EvaluationProtocol, compute_detection_metrics
from glyphspot_server.evaluation.matching import measure_overlap
from tests.support.data import DATA_DIRECTORY, requires_data

pytestmark = requires_data


def read_frames(path):
    video = cv2.VideoCapture(str(path))
    while (frame := video.read()[1]) is not None:
        yield frame[..., ::-1]


def read_frame_annotations(path):
    """Yield each frame's annotation and word IDs. As in the competition, low quality is ignored."""
    for frame in ElementTree.parse(path).getroot():
        points = [[(point.get("x"), point.get("y")) for point in word] for word in frame]
        quads = np.array(points, float).reshape(-1, 4, 2)
        is_ignored = np.array([word.get("Quality") == "LOW" for word in frame], bool)
        annotation = ImageAnnotation(Path(), path, quads, is_ignored, (None,) * len(frame))
        yield annotation, [word.get("ID") for word in frame]


def count_flickers(annotations, frame_word_ids, frame_lines):
    """Count how often a word's coverage by boxes crosses 50% between consecutive frames."""
    states_by_word = defaultdict(list)
    for annotation, word_ids, lines in zip(annotations, frame_word_ids, frame_lines, strict=True):
        coverages = measure_overlap(annotation.quads, get_quads(lines)).area_recall.sum(axis=1)
        for word_id, coverage in zip(word_ids, coverages, strict=True):
            states_by_word[word_id].append(bool(coverage > 0.5))
    return sum(
        previous != current
        for states in states_by_word.values()
        for previous, current in pairwise(states)
    )


def test_tracking_preserves_f_score_and_halves_flicker():
    directory = DATA_DIRECTORY / "video"
    annotations, word_ids = zip(*read_frame_annotations(directory / "walk.xml"), strict=True)
    frames = read_frames(directory / "walk.mp4")
    detected_lines = [glyphspot.detect(frame)["lines"] for frame in frames]
    tracked_lines = list(map(LineTracker().update, detected_lines))

    f_scores, flicker_counts = [], []
    for lines in detected_lines, tracked_lines:
        f_scores.append(compute_detection_metrics(annotations, lines, EvaluationProtocol())["f"])
        flicker_counts.append(count_flickers(annotations, word_ids, lines))

    print(f"\nper frame, then tracked: DetEval F {f_scores}, flickers {flicker_counts}")
    assert f_scores[1] >= f_scores[0] > 0
    assert flicker_counts[1] <= flicker_counts[0] / 2
