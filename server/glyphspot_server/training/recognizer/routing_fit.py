"""Fits the routing score on simulated images, each a few held-out lines of one or two scripts."""

import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from glyphspot.arrays import FloatArray, IndexArray
from glyphspot.image.source import ArraySource
from glyphspot.model_io import StateDict
from glyphspot.recognition.hypothesis import LineHypothesis
from glyphspot.recognition.model_loader import has_recognizer, load_recognizer
from glyphspot.recognition.routing import ROUTING_FEATURE_NAMES, RoutedLines, ScriptRouter
from glyphspot.recognition.scripts import LATIN, SCRIPTS, Script, find_dominant_script

from .line_sample import LineSample

_IMAGE_COUNT = 4000
_LINE_COUNTS = (1, 1, 1, 2, 3, 5, 10, 25)
_LATIN_FRACTIONS = (0, 0, 0.3, 0.6, 0.9, 0.96)
_LATIN_IMAGE_PROBABILITY = 0.45  # of an image with no other script
_L2_PENALTY = 0.3


class RoutedLine(NamedTuple):
    """A line's true script, and what every recognizer makes of it."""

    script: Script
    aspect_ratio: float
    token_probabilities: FloatArray
    hypotheses: Mapping[Script, LineHypothesis]


def fit_routing_model(samples: Sequence[LineSample], model_directory: Path, seed: int) -> StateDict:
    scripts = [s for s in SCRIPTS.values() if has_recognizer(model_directory, s.name)]
    lines = [recognize_sample(sample, scripts, model_directory) for sample in samples]
    features, is_correct, group_sizes = [], [], []
    for image in simulate_images(lines, random.Random(seed)):
        for index, (candidates, rows) in route_image(image, scripts).items():
            if image[index].script in candidates:
                features.append(rows)
                is_correct += [script is image[index].script for script in candidates]
                group_sizes.append(len(rows))
    if not features:
        return {"weights": np.eye(len(ROUTING_FEATURE_NAMES))[0]}  # the most confident wins
    return {"weights": _fit_conditional_logit(np.concatenate(features), is_correct, group_sizes)}


def recognize_sample(
    sample: LineSample, scripts: Sequence[Script], model_directory: Path
) -> RoutedLine:
    source, box = ArraySource(sample.pixels), sample.shape
    results = {
        script: load_recognizer(model_directory, script.name).recognize_with_tokens(source, box)
        for script in scripts
    }
    return RoutedLine(
        find_dominant_script(sample.label) or LATIN,
        box.lengths[0] / box.heights[0],
        results[LATIN][1][0],
        {script: hypotheses[0] for script, (hypotheses, _) in results.items()},
    )


def simulate_images(lines: Sequence[RoutedLine], rng: random.Random) -> Iterator[list[RoutedLine]]:
    lines_by_script = defaultdict(list)
    for line in lines:
        lines_by_script[line.script].append(line)
    for _ in range(_IMAGE_COUNT):
        script = (
            LATIN if rng.random() < _LATIN_IMAGE_PROBABILITY else rng.choice([*lines_by_script])
        )
        latin_fraction = rng.choice(_LATIN_FRACTIONS)
        yield [
            rng.choice(lines_by_script[LATIN if rng.random() < latin_fraction else script])
            for _ in range(rng.choice(_LINE_COUNTS))
        ]


def route_image(image: Sequence[RoutedLine], scripts: Sequence[Script]) -> RoutedLines:
    def recognize(script: Script, indices: IndexArray) -> list[LineHypothesis]:
        return [image[index].hypotheses[script] for index in indices]

    return ScriptRouter(scripts, is_requested=False).collect_candidates(
        [line.hypotheses[LATIN] for line in image],
        np.array([line.token_probabilities for line in image]),
        np.array([line.aspect_ratio for line in image]),
        recognize,
    )


def _fit_conditional_logit(
    features: FloatArray, is_correct: list[bool], group_sizes: list[int]
) -> FloatArray:
    """Maximizes the softmax probability of the correct row within each group of rows."""
    starts, correct_sum = np.cumsum(group_sizes) - group_sizes, features[is_correct].sum(axis=0)

    def compute_loss(weights: FloatArray) -> tuple[float, FloatArray]:
        scores = features @ weights
        normalizers = np.logaddexp.reduceat(scores, starts)
        probabilities = np.exp(scores - np.repeat(normalizers, group_sizes))
        loss = normalizers.sum() - correct_sum @ weights + _L2_PENALTY * weights @ weights
        return loss, probabilities @ features - correct_sum + 2 * _L2_PENALTY * weights

    return np.asarray(minimize(compute_loss, np.zeros(features.shape[1]), jac=True).x)
