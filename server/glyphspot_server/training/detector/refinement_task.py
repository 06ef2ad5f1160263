"""Batches and losses of the refinement network: rectified crops of true and false candidates."""

import math
import random

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from glyphspot.arrays import FloatArray, UInt8Array
from glyphspot.detection.cnn.output_spec import (
    COLUMN_CHANNELS,
    COLUMN_WIDTH,
    CROP_HEIGHT,
    LINE_LOGIT,
)
from glyphspot.detection.cnn.refinement import get_crop_boxes, get_crop_widths
from glyphspot.geometry.shapes import TextBoxes
from glyphspot.kernels.resampling import rectify_crops

from ..augment import MAX_AUGMENT_WIDTH, augment_photometric
from .dataset_cache import PAGES, SCENES, SINGLE_GLYPHS, TrainingImage
from .refinement_targets import TARGET_COUNT, compute_column_targets
from .sampling import ImageSampler, MinedCandidates

BATCH_ROWS, BATCH_WIDTH = 8, 1536
MAX_ASPECT_RATIO = 10  # length / height; more of one line is less informative than another line
_CROPS_PER_IMAGE = {SCENES: 5, PAGES: 7, SINGLE_GLYPHS: 2}  # 4 for a photo

_BoxRow = tuple[float, float, float, float, float, float]  # a row of `TextBoxes.table`


def sample_batch(
    sampler: ImageSampler, rng: random.Random, batch_fraction: float = 1
) -> tuple[UInt8Array, FloatArray]:
    """Sample rows of concatenated crops, as in detection, and each column's targets and weights.

    The shapes are (n, CROP_HEIGHT, BATCH_WIDTH, 4) and (columns, 2 * TARGET_COUNT), with n =
    `batch_fraction` * BATCH_ROWS.
    """
    row_count = round(BATCH_ROWS * batch_fraction)
    samples: list[tuple[UInt8Array, FloatArray]] = []
    while sum(pixels.shape[1] for pixels, _ in samples) < row_count * BATCH_WIDTH:
        samples += _sample_crops(rng, *sampler.sample(rng))
    rng.shuffle(samples)
    pixels = np.concatenate([pixels for pixels, _ in samples], axis=1)[:, : row_count * BATCH_WIDTH]
    targets = np.concatenate([target for _, target in samples])[
        : row_count * BATCH_WIDTH // COLUMN_WIDTH
    ]
    return pixels.reshape(CROP_HEIGHT, row_count, BATCH_WIDTH, 4).swapaxes(0, 1).copy(), targets


def compute_loss(outputs: Tensor, targets: FloatArray) -> Tensor:
    """Sum weighted cross-entropy on the logits and smooth L1 on the edges, per column."""
    columns = outputs.reshape(-1, COLUMN_CHANNELS).float()
    expected, weights = torch.from_numpy(targets).split(TARGET_COUNT, dim=1)
    errors = (
        functional.binary_cross_entropy_with_logits(
            columns[:, :2], expected[:, :2], reduction="none"
        ),
        functional.smooth_l1_loss(
            columns[:, 2:TARGET_COUNT], expected[:, 2:], reduction="none", beta=0.05
        ),
    )
    return (torch.cat(errors, dim=1) * weights).sum() / len(columns)


def compute_distillation_loss(outputs: Tensor, teacher_outputs: Tensor) -> Tensor:
    """Like `compute_loss`, with the teacher's outputs as soft targets."""
    columns = outputs.reshape(-1, COLUMN_CHANNELS)
    expected = teacher_outputs.reshape(-1, COLUMN_CHANNELS)
    probabilities, edge_channels = expected[:, :2].sigmoid(), slice(2, TARGET_COUNT)
    classification_loss = functional.binary_cross_entropy_with_logits(
        columns[:, :2], probabilities, reduction="sum"
    )
    errors = functional.smooth_l1_loss(
        columns[:, edge_channels], expected[:, edge_channels], reduction="none", beta=0.05
    )
    return (classification_loss + errors.sum(dim=1) @ probabilities[:, LINE_LOGIT]) / len(columns)


def _sample_crops(
    rng: random.Random, image: TrainingImage, candidates: MinedCandidates | None
) -> list[tuple[UInt8Array, FloatArray]]:
    crop_count = _CROPS_PER_IMAGE.get(image.dataset, 4)
    box_rows = np.array([_sample_candidate(rng, image, candidates) for _ in range(crop_count)])
    crop_boxes = get_crop_boxes(TextBoxes(box_rows))
    stretches = np.exp([rng.gauss(-0.03, 0.15) for _ in range(crop_count)])
    crop_widths = np.minimum(
        get_crop_widths(crop_boxes.replace(lengths=crop_boxes.lengths * stretches)),
        MAX_AUGMENT_WIDTH,
    )
    pixels = rectify_crops(image.octaves, crop_boxes, CROP_HEIGHT, crop_widths)
    targets = compute_column_targets(crop_boxes, crop_widths, image.labels)
    samples = []
    for end, width in zip(np.cumsum(crop_widths), crop_widths, strict=True):
        crop = augment_photometric(rng, pixels[:, end - width : end])
        step = -1 if rng.random() < 0.08 else 1  # mirrored text acts as another script
        samples.append(
            (crop[:, ::step], targets[(end - width) // COLUMN_WIDTH : end // COLUMN_WIDTH][::step])
        )
    return samples


def _sample_candidate(
    rng: random.Random, image: TrainingImage, candidates: MinedCandidates | None
) -> _BoxRow:
    mode_sample, lines = rng.random(), image.labels.lines
    if image.dataset == PAGES:
        lines = _select_page_lines(rng, image)
    if (
        candidates
        and len(candidates.negatives)
        and (mode_sample < min(0.35, 0.12 * len(candidates.negatives)) or not len(lines))
    ):
        return _sample_jittered_box(rng, candidates.negatives, 0.7)
    if candidates and len(candidates.positives) and mode_sample > 0.75:
        return _sample_jittered_box(rng, candidates.positives, 0.5)
    if len(lines) and rng.random() > (
        0.03 if candidates or image.dataset in _CROPS_PER_IMAGE else 0.15
    ):
        x, y, length, height, angle, _ = row = _sample_jittered_box(
            rng, lines, 3 if rng.random() < 0.07 else 1
        )
        if rng.random() < 0.03:  # across the line, as down a column of numbers
            width = min(length, 3 * height)
            return x, y, width * rng.uniform(2, 7), width, angle + math.pi / 2, 0
        return row
    image_height, image_width = image.pixels.shape[:2]
    height, angle = math.exp(rng.uniform(2.2, 4.4)), rng.choice((0, rng.uniform(-1.6, 1.6)))
    x, y = rng.uniform(0, image_width), rng.uniform(0, image_height)
    return x, y, height * rng.uniform(1, 4), height, angle, 0


def _select_page_lines(rng: random.Random, page: TrainingImage) -> TextBoxes:
    """Return all lines, or only the clipped or the long ones, which table cells outnumber."""
    lines, mode_sample = page.labels.lines, rng.random()
    if mode_sample < 0.1:
        center_y = len(page.pixels) / 2
        line_mask = np.abs(lines.y - center_y) + lines.heights / 2 > center_y - 1  # clipped
    else:
        line_mask = lines.lengths > (6 * lines.heights if mode_sample < 0.4 else 0)
    return lines[line_mask] if line_mask.any() else lines


def _sample_jittered_box(rng: random.Random, boxes: TextBoxes, jitter_scale: float) -> _BoxRow:
    """Sample one of `boxes`, with localization noise like the proposal network's."""
    index = rng.randrange(len(boxes))
    x, y, length, height, angle, curvature = boxes.table[index].tolist()
    start, end = (side * length / 2 + rng.gauss(0, 0.35) * height for side in (-1, 1))
    if (excess := end - start - MAX_ASPECT_RATIO * height) > 0:
        start += rng.choice((0, rng.random(), 1)) * excess
        end = start + MAX_ASPECT_RATIO * height
    along, across = (start + end) / 2, rng.gauss(0, 0.08 * jitter_scale) * height
    length = max(end - start, 0.5 * height)
    x, y = map(float, boxes[index].local_to_image(np.array(along), np.array(across)))
    angle += curvature * along + rng.gauss(0, jitter_scale * min(0.12, 0.2 * height / length))
    if curvature or rng.random() < 0.05:
        curvature += rng.gauss(0, 0.2 * jitter_scale) * 8 * height / max(length, 4 * height) ** 2
    if abs(curvature) * length**2 / 8 < rng.uniform(0, 0.35) * height:
        curvature = 0
    if rng.random() < (0.5 if abs(math.sin(angle)) > 0.9 else 0.05):
        angle, curvature = angle + math.pi, -curvature
    return x, y, length, height * math.exp(rng.gauss(0, 0.14 * jitter_scale)), angle, curvature
