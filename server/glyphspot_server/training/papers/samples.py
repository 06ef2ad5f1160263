"""Training samples at the detectors' working scale, and label assignment for regions and lines."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from glyphspot.arrays import FloatArray, IndexArray, UInt8Array
from glyphspot.geometry.boxes import compute_half_extents, compute_overlap_lengths
from glyphspot.geometry.shapes import TextBoxes
from glyphspot.geometry.transforms import Rectangle
from glyphspot.image.source import ArraySource
from glyphspot.papers.pyramid import get_working_scale

from ..datasets import Example
from ..labels import Labels
from ..synthetic.scenes import BackgroundSampler, SceneConfig, SceneGenerator

TEXT, AMBIGUOUS, NON_TEXT = 1, 0, -1

MIXED_SCENE_CONFIG = SceneConfig(800, 600, font_size_range=(14, 110), block_count_range=(6, 14))
UNROTATED_SCENE_CONFIG = replace(MIXED_SCENE_CONFIG, rotation_probability=0)
UYGHUR_SCENE_CONFIG = SceneConfig(
    800,
    600,
    {"uyghur": 1},
    font_size_range=(16, 100),
    block_count_range=(3, 8),
    horizontal_only=True,
)
# Pairs of a scene config and a scene count.
FASTEXT_SCENES = ((MIXED_SCENE_CONFIG, 1000), (UYGHUR_SCENE_CONFIG, 200))
FASTROKE_SCENES = ((UNROTATED_SCENE_CONFIG, 600), (UYGHUR_SCENE_CONFIG, 2400))
PUBLISHED_FASTROKE_SCENES = ((UNROTATED_SCENE_CONFIG, 100), (UYGHUR_SCENE_CONFIG, 400))


class Sample(NamedTuple):
    """An RGBA image at its working scale, with the boxes of its lines and of ignored areas."""

    tile: UInt8Array
    line_boxes: TextBoxes
    ignored_boxes: TextBoxes


SampleLoader = Callable[[], Sample]  # lazy, so that only one image is in memory at a time


def create_photo_loaders(examples: Sequence[Example]) -> list[SampleLoader]:
    """Return three loaders per example: real images are scarce, so two are augmented copies."""
    load_functions = (_load_original, _load_mirrored, _load_rotated_180)
    return [partial(load_sample, example) for load_sample in load_functions for example in examples]


def create_scene_loaders(
    examples: Sequence[Example], scene_counts: Iterable[tuple[SceneConfig, int]], seed: int
) -> list[SampleLoader]:
    """Return a loader per synthetic scene in `scene_counts`, with backgrounds from `examples`."""
    loaders: list[SampleLoader] = []
    backgrounds = BackgroundSampler(examples[::3])
    for config, count in scene_counts:
        first_seed = (seed + 1) * 1_000_000 + len(loaders)
        generator = SceneGenerator(backgrounds, config)
        loaders += [partial(_generate_sample, generator, first_seed + i) for i in range(count)]
    return loaders


def _load_original(example: Example) -> Sample:
    return _resize_to_working_scale(example.load_pixels(), example.labels)


def _load_mirrored(example: Example) -> Sample:
    pixels = example.load_pixels()[:, ::-1]
    width = pixels.shape[1]
    labels = _transform_labels(
        example.labels, lambda boxes: boxes.replace(x=width - boxes.x, angles=-boxes.angles)
    )
    return _resize_to_working_scale(pixels, labels, 0.8)


def _load_rotated_180(example: Example) -> Sample:
    pixels = example.load_pixels()[::-1, ::-1, [1, 2, 0, 3]]
    height, width = pixels.shape[:2]

    def rotate_boxes(boxes: TextBoxes) -> TextBoxes:
        return boxes.replace(x=width - boxes.x, y=height - boxes.y, curvatures=-boxes.curvatures)

    return _resize_to_working_scale(pixels, _transform_labels(example.labels, rotate_boxes), 0.6)


def _transform_labels(labels: Labels, transform: Callable[[TextBoxes], TextBoxes]) -> Labels:
    return replace(labels, lines=transform(labels.lines), ignored=transform(labels.ignored))


def _generate_sample(generator: SceneGenerator, seed: int) -> Sample:
    scene = generator(seed)
    return _resize_to_working_scale(scene.pixels, scene.labels)


def _resize_to_working_scale(pixels: UInt8Array, labels: Labels, extra_scale: float = 1) -> Sample:
    height, width = pixels.shape[:2]
    scale = extra_scale * get_working_scale(width, height)
    tile = ArraySource(pixels).read(Rectangle(0, 0, width, height), scale)
    is_curved = labels.lines.is_curved  # the papers detect only straight lines
    _, curve_segments = labels.lines[is_curved].split_into_segments()
    ignored_boxes = TextBoxes.concatenate((labels.ignored, curve_segments))
    return Sample(
        tile,
        labels.lines[~is_curved].to_image_coordinates(0, 0, 1 / scale),
        ignored_boxes.to_image_coordinates(0, 0, 1 / scale),
    )


def label_regions(boxes: TextBoxes, sample: Sample) -> IndexArray:
    """Label as TEXT a region inside a line with much of its height. Smaller ones are AMBIGUOUS."""
    overlaps, height_ratios = _compute_overlaps(boxes, sample.line_boxes)
    is_text = ((overlaps > 0.7) & (height_ratios > 0.45)).any(axis=1)
    ignored_overlaps, _ = _compute_overlaps(boxes, sample.ignored_boxes)
    is_non_text = np.hstack((overlaps, ignored_overlaps)).max(axis=1, initial=0) < 0.3
    return np.select((is_text, is_non_text), (TEXT, NON_TEXT), AMBIGUOUS)


def label_lines(boxes: TextBoxes, sample: Sample) -> IndexArray:
    """Label each candidate. One that crosses lines or has a very different height is NON_TEXT."""
    overlaps, height_ratios = _compute_overlaps(boxes, sample.line_boxes)
    is_parallel = np.abs(np.sin(boxes.angles[:, None] - sample.line_boxes.angles)) < 0.3
    overlaps *= is_parallel | (boxes.lengths < 1.5 * boxes.heights)[:, None]
    is_text = (overlaps * (height_ratios > 0.55) * (height_ratios < 1.35)).sum(axis=1) > 0.55
    is_non_text = (overlaps * (height_ratios > 0.4) * (height_ratios < 1.6)).sum(axis=1) < 0.3
    is_non_text &= _compute_overlaps(boxes, sample.ignored_boxes)[0].max(axis=1, initial=0) < 0.3
    return np.select((is_text, is_non_text), (TEXT, NON_TEXT), AMBIGUOUS)


def _compute_overlaps(boxes: TextBoxes, lines: TextBoxes) -> tuple[FloatArray, FloatArray]:
    """Return (boxes, lines) each: the box's area fraction inside the line, and the height ratio."""
    shape = len(boxes), len(lines)
    box_indices, line_indices = np.indices(shape).reshape(2, -1)
    boxes, lines = boxes[box_indices], lines[line_indices]
    along, across = np.maximum(compute_overlap_lengths(lines, boxes), 0)
    half_lengths, half_heights = compute_half_extents(boxes, lines.angles)
    overlaps = along * across / np.maximum(4 * half_lengths * half_heights, 1)
    height_ratios = 2 * half_heights / np.maximum(lines.heights, 1)
    return overlaps.reshape(shape), height_ratios.reshape(shape)
