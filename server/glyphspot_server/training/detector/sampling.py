"""Sampling training images from the real and synthetic datasets."""

import random
from dataclasses import dataclass

import numpy as np

from glyphspot.geometry.shapes import TextBoxes

from ..labels import Labels
from .dataset_cache import PAGES, SCENES, SINGLE_GLYPHS, Datasets, TrainingImage

SYNTHETIC_FRACTIONS = {SCENES: 0.22, PAGES: 0.15, SINGLE_GLYPHS: 0.02}
WORD_CROP_PROBABILITY = 0.1  # for a synthetic scene


@dataclass(frozen=True)
class MinedCandidates:
    """The proposal network's candidates on one image, split into text lines and the rest."""

    positives: TextBoxes
    negatives: TextBoxes


HardExamples = dict[tuple[str, int], MinedCandidates]


class ImageSampler:
    """Weights each real dataset by the fourth root of its size, so that none dominates."""

    def __init__(self, datasets: Datasets, hard_examples: HardExamples) -> None:
        self._datasets, self._hard_examples = datasets, hard_examples
        size_weights = {
            name: len(datasets[name]) ** 0.25
            for name in datasets
            if name not in SYNTHETIC_FRACTIONS
        }
        for name in size_weights:  # false positives in photos are the most noticeable errors
            size_weights[name] *= (
                1 if any(len(image.labels.lines) for image in datasets[name]) else 1.7
            )
        normalizer = (1 - sum(SYNTHETIC_FRACTIONS.values())) / (sum(size_weights.values()) or 1)
        weights = {
            name: weight * normalizer for name, weight in size_weights.items()
        } | SYNTHETIC_FRACTIONS
        self._names, self._weights = list(datasets), [weights[name] for name in datasets]

    def sample(self, rng: random.Random) -> tuple[TrainingImage, MinedCandidates | None]:
        name = rng.choices(self._names, self._weights)[0]
        index = rng.randrange(len(self._datasets[name]))
        image = self._datasets[name][index]
        if name == SCENES and len(image.labels.words) and rng.random() < WORD_CROP_PROBABILITY:
            return _crop_to_word(rng, image), None
        return image, self._hard_examples.get((name, index))


def sample_box(rng: random.Random, boxes: TextBoxes) -> TextBoxes:
    return boxes[[rng.randrange(len(boxes))]]


def _crop_to_word(rng: random.Random, image: TrainingImage) -> TrainingImage:
    """Crop to one word with almost no margin, as users do. Return `image` if it is unsuitable."""
    word = sample_box(rng, image.labels.words)
    quad, margin = word.to_quads()[0], rng.uniform(-0.05, 0.12) * word.heights[0]
    left, top = np.maximum(quad.min(axis=0) - margin, 0).astype(int)
    right, bottom = (quad.max(axis=0) + margin + 1).astype(int)
    pixels = image.pixels[top:bottom, left:right]
    if abs(word.angles[0]) > 0.1 or word.curvatures[0] or min(pixels.shape[:2]) < 4:
        return image
    word = word.to_image_coordinates(-left, -top, 1)
    return TrainingImage.from_pixels(
        SCENES, pixels, Labels(word, word, np.zeros(1, np.intp), TextBoxes.empty())
    )
