"""Crops line samples as the detector might box them, into chunks for the line pool."""

import math
import random
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from glyphspot.arrays import UInt8Array
from glyphspot.geometry.shapes import TextBoxes
from glyphspot.kernels.filters import standardize_crops
from glyphspot.kernels.resampling import rectify_crops
from glyphspot.recognition.alphabet import SpecialToken
from glyphspot.recognition.preprocess import CROP_HEIGHT, FRAME_WIDTH, add_crop_margins

from ..augment import MAX_AUGMENT_WIDTH, augment_photometric
from .line_generator import LineGenerator
from .line_sample import COLUMN_LABEL, LineSample
from .real_lines import LineSets

MAX_LABEL_LENGTH = 96
LINE_RECORD = np.dtype(
    [
        ("width", np.int32),
        ("medium", np.uint8),
        ("is_latin", bool),
        ("ignores_case", bool),
        ("ignores_spaces", bool),
        ("label", np.uint16, MAX_LABEL_LENGTH),  # code points, padded with zeros
    ]
)
_MIN_WIDTH = 16
_REAL_FRACTION, _UPSIDE_DOWN_FRACTION = 0.25, 0.035
# These read as valid text when rotated by 180 degrees, so only other lines can orient them.
_ROTATION_AMBIGUOUS = re.compile(r"[01689oOxXsSzZNHIlnudpbqMW一二三十口日田中王工\W_]*")
_NON_LATIN = re.compile("[\u0370-\u1fff\u3000-\ud7ff\ue008-\ue1ff]")


class Chunk(NamedTuple):
    """`columns` is (total width, CROP_HEIGHT): the crops of the LINE_RECORD `records`."""

    columns: UInt8Array
    records: NDArray[np.void]


def sample_lines(
    rng: random.Random, generator: LineGenerator | None, real_sets: LineSets
) -> Iterator[LineSample]:
    """An endless mixture of synthetic and real lines. Without a `generator`, all are real."""
    line_sets = list(real_sets.values())
    weights = [len(lines) ** 0.55 for lines in line_sets]  # so that no large set dominates
    while True:
        synthetic_lines = generator.generate_lines(rng) if generator else []
        yield from synthetic_lines
        odds = _REAL_FRACTION / (1 - _REAL_FRACTION)
        real_count = sum(rng.random() < odds for _ in synthetic_lines) if generator else 1
        for lines in rng.choices(line_sets, weights, k=real_count) if line_sets else ():
            yield rng.choice(lines)


def create_chunk(samples: Iterable[LineSample], rng: random.Random | None = None) -> Chunk:
    """With `rng`, boxes are jittered and colors augmented. A line that is too long is dropped."""
    crops, records = [np.empty((CROP_HEIGHT, 0), np.uint8)], []
    for sample in samples:
        shape, label = _augment_shape(rng, sample) if rng else (sample.shape, sample.label)
        crop_shape = add_crop_margins(shape)
        width = max(
            round(CROP_HEIGHT * crop_shape.lengths[0] / max(crop_shape.heights[0], 1)), _MIN_WIDTH
        )
        if width > 1.2 * MAX_AUGMENT_WIDTH or len(label) > min(
            MAX_LABEL_LENGTH, 0.85 * width / FRAME_WIDTH
        ):
            continue
        widths = np.array([min(width, MAX_AUGMENT_WIDTH)])
        pixels = rectify_crops([sample.pixels], crop_shape, CROP_HEIGHT, widths)
        crops.append(
            standardize_crops(
                augment_photometric(rng, pixels) if rng and rng.random() < 0.35 else pixels, widths
            )
        )
        codes = np.frombuffer(label.ljust(MAX_LABEL_LENGTH, "\0").encode("utf-16-le"), np.uint16)
        flags = not _NON_LATIN.search(sample.label), sample.ignores_case, sample.ignores_spaces
        records.append((widths[0], sample.medium, *flags, codes))
    columns = np.ascontiguousarray(np.concatenate(crops, axis=1).T)
    return Chunk(columns, np.array(records, LINE_RECORD))


def _augment_shape(rng: random.Random, sample: LineSample) -> tuple[TextBoxes, str]:
    """The jittered and possibly rotated shape, with its label."""
    shape, label = _jitter_shape(rng, sample.shape), sample.label
    if label == COLUMN_LABEL:
        return shape.rotate_180() if rng.random() < 0.3 else shape, label
    is_column = bool(sample.shape.angles[0])
    if is_column or rng.random() > _UPSIDE_DOWN_FRACTION or _ROTATION_AMBIGUOUS.fullmatch(label):
        return shape, label
    token = (
        SpecialToken.OTHER_SCRIPT
        if SpecialToken.OTHER_SCRIPT in label
        else SpecialToken.UPSIDE_DOWN
    )
    return shape.rotate_180(), " ".join(token for _ in label.split())


def _jitter_shape(rng: random.Random, shape: TextBoxes) -> TextBoxes:
    """Mostly by little, and more often outwards than inwards."""
    x, y, length, height, angle, _ = shape.table[0].tolist()
    (strength,) = rng.choices((0.4, 1, 1.8, 3.2), (4, 8, 4, 1))
    top, bottom = (height * max(strength * rng.gauss(0.015, 0.06), -0.15) for _ in range(2))
    start, end = (height * max(strength * rng.gauss(0.015, 0.09), -0.2) for _ in range(2))
    along, across = (end - start) / 2, (bottom - top) / 2
    x += along * math.cos(angle) - across * math.sin(angle)
    y += along * math.sin(angle) + across * math.cos(angle)
    angle += rng.gauss(0, strength * min(0.04, 0.1 * height / length))
    sagitta = height * rng.gauss(0, 0.1) * (rng.random() < 0.04)
    curvature = 8 * sagitta / max(length, 3 * height) ** 2
    size = max(length + start + end, 1), height + top + bottom
    return TextBoxes(np.array([[x, y, *size, angle, curvature]]))
