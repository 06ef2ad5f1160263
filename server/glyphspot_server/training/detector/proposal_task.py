"""Batches, per-cell targets and losses of the proposal network."""

import math
import random

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from glyphspot.arrays import FloatArray, IndexArray, UInt8Array
from glyphspot.detection.cnn.output_spec import (
    CELL_CHANNELS,
    CELL_SIZE,
    CENTERLINE_LOGIT,
    REFERENCE_HEIGHT,
    SMALL_TEXT_LOGIT,
)
from glyphspot.geometry.boxes import quads_to_boxes
from glyphspot.geometry.shapes import TextBoxes
from glyphspot.geometry.transforms import rotate_points
from glyphspot.kernels.resampling import rectify_crops

from ..augment import augment_photometric
from .dataset_cache import PAGES, SCENES, SINGLE_GLYPHS, TrainingImage
from .sampling import ImageSampler, MinedCandidates, sample_box

CROP_SIZE, BATCH_SIZE = 256, 16
_GRID_SIZE = CROP_SIZE // CELL_SIZE
_DENSE_CELL_COUNT = 300  # centerline cells in one crop, above which its loss is scaled down
# In pixels. Lines between the first two are positives. Other lines below the third are ignored.
MIN_LINE_HEIGHT, MAX_LINE_HEIGHT, MAX_IGNORED_HEIGHT = 5, 90, 140
# Likewise for SMALL_TEXT_LOGIT: positive between the first two, and ignored up to the third.
MIN_SMALL_HEIGHT, MAX_SMALL_HEIGHT, MAX_IGNORED_SMALL_HEIGHT = 2.3, 10, 16
# The target's channels after the expected outputs: the weight of each loss term.
LINE_WEIGHT, GEOMETRY_WEIGHT, SMALL_TEXT_WEIGHT = range(SMALL_TEXT_LOGIT + 1, SMALL_TEXT_LOGIT + 4)


def sample_batch(
    sampler: ImageSampler, rng: random.Random, batch_fraction: float = 1
) -> tuple[UInt8Array, FloatArray]:
    """Sample RGBA crops at random scales and angles, and each cell's targets and loss weights.

    The shapes are (n, CROP_SIZE, CROP_SIZE, 4) and (n, grid rows, grid columns, 10), with n =
    `batch_fraction` * BATCH_SIZE.
    """
    crops = np.empty((round(BATCH_SIZE * batch_fraction), CROP_SIZE, CROP_SIZE, 4), np.uint8)
    targets = np.zeros((len(crops), _GRID_SIZE, _GRID_SIZE, SMALL_TEXT_WEIGHT + 1), np.float32)
    for crop, target in zip(crops, targets, strict=True):
        image, candidates = sampler.sample(rng)
        window = _sample_window(rng, image, candidates)
        crop[:] = augment_photometric(
            rng, rectify_crops(image.octaves, window, CROP_SIZE, np.array([CROP_SIZE]))
        )
        radius = np.hypot(window.lengths, window.heights) / 2
        nearby_labels = image.labels.select_near(window.x, window.y, radius, np.zeros(1, np.intp))
        lines = _to_window_coordinates(window, nearby_labels.lines)
        ignored = _to_window_coordinates(window, nearby_labels.ignored)
        fill_line_targets(lines, ignored, target)
        fill_small_text_targets(lines, ignored, target)
    return crops, targets


def compute_loss(outputs: Tensor, targets: FloatArray) -> Tensor:
    """Sum weighted cross-entropy on the logits and smooth L1 on the geometry."""
    blocks = outputs.unflatten(3, (2, 2, CELL_CHANNELS)).transpose(2, 3)
    cells = blocks.reshape(-1, CELL_CHANNELS).float()
    expected = torch.from_numpy(targets).flatten(0, 2)
    classification_loss = sum(
        functional.binary_cross_entropy_with_logits(
            cells[:, logit_channel],
            expected[:, logit_channel],
            expected[:, weight_channel],
            reduction="sum",
        )
        for logit_channel, weight_channel in (
            (CENTERLINE_LOGIT, LINE_WEIGHT),
            (SMALL_TEXT_LOGIT, SMALL_TEXT_WEIGHT),
        )
    )
    positive_indices = expected[:, GEOMETRY_WEIGHT].nonzero()[:, 0]
    errors = functional.smooth_l1_loss(
        cells[positive_indices, 1:SMALL_TEXT_LOGIT],
        expected[positive_indices, 1:SMALL_TEXT_LOGIT],
        reduction="none",
        beta=0.1,
    )
    regression_loss = (errors @ torch.tensor([0.6, 0.2, 0.3, 0.8, 0.8])) @ expected[
        positive_indices, GEOMETRY_WEIGHT
    ]
    return (classification_loss + regression_loss) / (0.05 * len(cells))


def compute_distillation_loss(outputs: Tensor, teacher_outputs: Tensor) -> Tensor:
    """Like `compute_loss`, with the teacher's outputs as soft targets."""
    cells, expected = outputs.reshape(-1, CELL_CHANNELS), teacher_outputs.reshape(-1, CELL_CHANNELS)
    logit_channels = [CENTERLINE_LOGIT, SMALL_TEXT_LOGIT]
    geometry_channels = slice(1, SMALL_TEXT_LOGIT)
    probabilities = expected[:, logit_channels].sigmoid()
    classification_loss = functional.binary_cross_entropy_with_logits(
        cells[:, logit_channels], probabilities, reduction="sum"
    )
    errors = functional.smooth_l1_loss(
        cells[:, geometry_channels], expected[:, geometry_channels], reduction="none", beta=0.1
    )
    return (classification_loss + errors.sum(dim=1) @ probabilities[:, 0]) / (0.05 * len(cells))


def _sample_window(
    rng: random.Random, image: TrainingImage, candidates: MinedCandidates | None
) -> TextBoxes:
    height, width = image.pixels.shape[:2]
    x, y, zoom = _sample_center_and_zoom(rng, image, candidates)
    # In detection a screenshot is processed at a scale of exactly 1 or 0.5.
    is_pixel_aligned = image.dataset == PAGES and rng.random() < 0.55
    if is_pixel_aligned:
        zoom = rng.choice((1, 1, 1, 0.5, 0.5))
    window_size, stretch = CROP_SIZE / zoom, math.exp(rng.gauss(0, 0.1))
    margin_x, margin_y = min(0.48 * window_size, width / 2), min(0.48 * window_size, height / 2)
    x, y = min(max(x, margin_x), width - margin_x), min(max(y, margin_y), height - margin_y)
    if is_pixel_aligned:
        return TextBoxes.from_columns(
            np.array([x // 2 * 2]), np.array([y // 2 * 2]), window_size, window_size
        )
    angle = rng.choices(
        (0, rng.gauss(0, 0.08), rng.uniform(-0.8, 0.8), rng.uniform(-math.pi, math.pi)),
        (4, 4, 1.5, 0.8),
    )[0]
    return TextBoxes.from_columns(
        np.array([x]), np.array([y]), window_size * stretch, window_size / stretch, angle
    )


def _sample_center_and_zoom(
    rng: random.Random, image: TrainingImage, candidates: MinedCandidates | None
) -> tuple[float, float, float]:
    """Sample (x, y, zoom): anywhere, or on a line or hard negative zoomed to a trained height."""
    height, width = image.pixels.shape[:2]
    x, y, mode_sample = rng.uniform(0, width), rng.uniform(0, height), rng.random()
    if image.dataset == SCENES:
        return x, y, math.exp(rng.uniform(-0.9 if mode_sample < 0.25 else -0.4, 0.4))
    if image.dataset == SINGLE_GLYPHS:  # the glyph is at the image's center
        zoom = rng.choice((0.5, 1, 1, rng.uniform(0.3, 1.6)))
        return width / 2 + rng.uniform(-40, 40), height / 2 + rng.uniform(-40, 40), zoom
    min_zoom = min(1, (0.8 if mode_sample < 0.7 else 0.4) * CROP_SIZE / max(width, height))
    focus_boxes = image.labels.lines if mode_sample < 0.65 else None
    if candidates and len(candidates.negatives) and mode_sample > 0.8:
        focus_boxes = candidates.negatives
    if not focus_boxes:
        return x, y, math.exp(rng.uniform(math.log(min_zoom), math.log(1.6)))
    focus_box = sample_box(rng, focus_boxes)
    target_height = math.exp(rng.uniform(math.log(4 if mode_sample < 0.15 else 9), math.log(80)))
    zoom = max(min(target_height / focus_box.heights[0], rng.uniform(1.2, 3)), 0.7 * min_zoom)
    focus_point = focus_box.local_to_image(rng.uniform(-0.5, 0.5) * focus_box.lengths, np.zeros(1))
    x, y = (
        float(coordinate[0]) + rng.uniform(-0.35, 0.35) * CROP_SIZE / zoom
        for coordinate in focus_point
    )
    return x, y, zoom


def _to_window_coordinates(window: TextBoxes, boxes: TextBoxes) -> TextBoxes:
    along, across = window.image_to_local(*boxes.replace(curvatures=0).to_quads().T)
    window_boxes = quads_to_boxes(
        (np.array((along / window.lengths, across / window.heights)).T + 0.5) * CROP_SIZE
    )
    length_scales = window_boxes.lengths / (boxes.lengths + 1e-9)
    height_scales = window_boxes.heights / (boxes.heights + 1e-9)
    return window_boxes.replace(
        curvatures=boxes.curvatures * height_scales / (length_scales**2 + 1e-9)
    )


def fill_line_targets(lines: TextBoxes, ignored: TextBoxes, target: FloatArray) -> None:
    """Fill a zeroed `target`. Cells of larger lines weigh less, since those have more cells."""
    is_in_range = (lines.heights >= MIN_LINE_HEIGHT) & (lines.heights <= MAX_LINE_HEIGHT)
    ignored_boxes = TextBoxes.concatenate(
        (ignored, lines[~is_in_range & (lines.heights < MAX_IGNORED_HEIGHT)])
    )
    lines = lines[is_in_range]
    # Widen thin characters to enough cells for a candidate.
    lines = lines.pad(np.maximum(0.65 * lines.heights - lines.lengths, 0) / 2, 0)

    core_boxes = lines.pad(0, -lines.heights / 4)
    line_ids = [*range(1, len(lines) + 1)]
    line_id_grid = _rasterize_boxes(
        TextBoxes.concatenate((ignored_boxes, lines, core_boxes)),
        [-1] * len(ignored_boxes) + 2 * line_ids,
    )
    target[..., LINE_WEIGHT] = line_id_grid == 0

    rows, columns = np.nonzero(line_id_grid > 0)
    boxes = lines[line_id_grid[rows, columns] - 1]
    along, across = boxes.image_to_local((columns + 0.5) * CELL_SIZE, (rows + 0.5) * CELL_SIZE)
    length, height, angle = boxes.lengths, boxes.heights, boxes.angles + boxes.curvatures * along
    half_height, min_half_length = np.maximum(0.25 * height, 2.1), np.maximum(0.3 * length, 2.1)
    half_length = np.maximum(length / 2 - 0.15 * height, min_half_length)
    core_distance = np.maximum(abs(across) - half_height, abs(along) - half_length)
    weight = np.minimum((REFERENCE_HEIGHT / height) ** 0.7, 1.4)
    weight *= np.clip(np.sqrt(3 * height / length), 1, 2)
    centerline_target = np.clip(0.5 - core_distance / (0.1 * height), 0, 1)
    offset_x, offset_y = rotate_points(np.zeros_like(across), -across / height, angle)
    target[rows, columns, :SMALL_TEXT_WEIGHT] = np.array(
        (
            centerline_target,
            np.log(height / REFERENCE_HEIGHT),
            np.cos(2 * angle),
            np.sin(2 * angle),
            offset_x,
            offset_y,
            np.zeros_like(weight),
            weight * (1 + 0.5 * centerline_target),
            weight * (core_distance < 0.12 * height),
        )
    ).T
    # Dense text would dominate the photos, which have fewer and harder lines.
    target[..., LINE_WEIGHT:SMALL_TEXT_WEIGHT] *= min(
        1, (_DENSE_CELL_COUNT / max(centerline_target.sum(), 1)) ** 0.5
    )


def fill_small_text_targets(lines: TextBoxes, ignored: TextBoxes, target: FloatArray) -> None:
    small_lines = lines[(lines.heights >= MIN_SMALL_HEIGHT) & (lines.heights <= MAX_SMALL_HEIGHT)]
    ignored_boxes = TextBoxes.concatenate(
        (ignored, lines[lines.heights < MAX_IGNORED_SMALL_HEIGHT])
    ).pad(3, 3)
    class_grid = _rasterize_boxes(
        TextBoxes.concatenate((ignored_boxes, small_lines)),
        [1] * len(ignored_boxes) + [2] * len(small_lines),
    )
    target[..., SMALL_TEXT_LOGIT] = class_grid == 2
    # A false negative loses text, while a false positive only costs a high-resolution pass.
    target[..., SMALL_TEXT_WEIGHT] = np.array([0.15, 0, 0.6])[class_grid]


def _rasterize_boxes(boxes: TextBoxes, values: list[int]) -> IndexArray:
    """Return the cell grid with `values[i]` in the cells that box i touches, and 0 elsewhere."""
    grid = np.zeros((_GRID_SIZE, _GRID_SIZE), np.int32)
    box_indices, segments = boxes.split_into_segments()
    quads = ((segments.to_quads() / CELL_SIZE - 0.5) * 16).astype(np.int32)
    for quad, box_index in zip(quads, box_indices.tolist(), strict=True):
        cv2.fillConvexPoly(grid, quad, (values[box_index],), shift=4)
    return grid
