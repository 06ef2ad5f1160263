"""Real line images with known text, from labeled images and from sheets of crops."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import compress
from pathlib import Path

import numpy as np

from glyphspot.arrays import UInt8Array
from glyphspot.geometry.boxes import merge_boxes
from glyphspot.geometry.curves import outlines_to_boxes
from glyphspot.geometry.segment_ops import label_connected_components
from glyphspot.geometry.shapes import TextBoxes
from glyphspot.geometry.transforms import Rectangle
from glyphspot.image.crops import extract_rectified_crop
from glyphspot.image.source import ArraySource
from glyphspot.platforms.pillow import open_image

from ..datasets import Example
from ..labels import SAME_LINE_GAP, find_neighbor_pairs
from .line_sample import LineSample, Medium
from .scripts import LATIN, find_script, to_visual_order

_MAX_HEIGHT, _MIN_HEIGHT = 28, 6  # pixels: the recognizer's input shows no more detail
_END_MARGIN, _SIDE_MARGIN = 0.7, 0.4  # line heights
_MAX_TEXT_LENGTH = 56
_SHEET_HOLDOUT_PERIOD = 16
_LETTER_BESIDE_NUMBER = re.compile("[A-Za-z][^A-Za-z]*[0-9]|[0-9][^A-Za-z]*[A-Za-z]")

LineSets = dict[str, list[LineSample]]


def load_real_lines(examples: Sequence[Example], data_directory: Path) -> tuple[LineSets, LineSets]:
    """The training and the held-out lines, by data set."""
    splits: tuple[LineSets, LineSets] = defaultdict(list), defaultdict(list)
    for example in examples:
        if any(example.annotation.texts):
            splits[example.held_out][example.dataset] += extract_lines(example, Counter())
    for index_path in sorted(data_directory.glob("*-crops/*-train.jsonl")):
        for index, sample in enumerate(read_sheet(index_path)):
            splits[index % _SHEET_HOLDOUT_PERIOD == 0][index_path.stem].append(sample)
    training, held_out = ({name: lines for name, lines in s.items() if lines} for s in splits)
    return training, held_out


def read_sheet(index_path: Path) -> Iterator[LineSample]:
    """Each JSON row has the `text` and the `rectangle` of a crop in the .webp beside the file.

    An optional `box` is the line's center, length and height within the crop.
    """
    sheet = open_image(index_path.with_suffix(".webp"))
    for row in map(json.loads, index_path.read_text("utf-8").splitlines()):
        _, _, width, height = row["rectangle"]
        box = row.get("box") or (
            width / 2,
            height / 2,
            max(width - 0.15 * height, 2),
            0.92 * height,
        )
        text = to_visual_order(row["text"])
        if script := find_script(text):
            yield LineSample(
                sheet.read(Rectangle(*row["rectangle"])).copy(),
                TextBoxes(np.array([[*box, 0, 0]], float)),
                script.encode_label(text),
                Medium.REAL,
                ignores_case="box" not in row,  # the word sheets' case is unreliable
                # Some sets omit the spaces of their labels.
                ignores_spaces=" " not in text and bool(_LETTER_BESIDE_NUMBER.search(text)),
            )


def extract_lines(example: Example, skip_counts: Counter[str]) -> Iterator[LineSample]:
    """`skip_counts` counts the unusable labels by reason."""
    source = ArraySource(example.load_pixels())
    for shape, text in _list_labeled_shapes(example, skip_counts):
        scale = min(1, _MAX_HEIGHT / shape.heights[0])
        row_count = round(shape.heights[0] * scale * (1 + 2 * _SIDE_MARGIN))
        pixels = extract_rectified_crop(
            source, shape.pad_relative(_END_MARGIN, _SIDE_MARGIN), row_count
        )
        yield LineSample(
            pixels,
            _center_in(pixels, shape, scale).pad_relative(0.06, 0.03),
            (find_script(text) or LATIN).encode_label(text),
            Medium.REAL,
            ignores_case=text == text.upper(),  # some sets label all text in capitals
        )


def _center_in(pixels: UInt8Array, shape: TextBoxes, scale: float) -> TextBoxes:
    x, y = np.array([[pixels.shape[1]], [len(pixels)]]) / 2
    return TextBoxes.from_columns(x, y, shape.lengths * scale, shape.heights * scale)


def _get_skip_reason(shape: TextBoxes, text: str) -> str | None:
    height, length = shape.heights[0], shape.lengths[0]
    conditions = {
        "have no text": not text.strip(),
        "have characters outside every supported script": not find_script(text),
        f"are under {_MIN_HEIGHT} pixels high": height < _MIN_HEIGHT,
        f"are over {_MAX_TEXT_LENGTH} characters long": len(text) > _MAX_TEXT_LENGTH,
        "are vertical text": len(text) > 1 and length <= 0.17 * len(text) * height,
    }
    return next((reason for reason, applies in conditions.items() if applies), None)


def _list_labeled_shapes(
    example: Example, skip_counts: Counter[str]
) -> Iterator[tuple[TextBoxes, str]]:
    """Each usable label with its text in visual order, then each straight row of such labels."""
    annotation = example.annotation
    outlines = [
        quad if len(outline) % 2 else outline
        for outline, quad in zip(annotation.outlines, annotation.quads, strict=True)
    ]
    shapes = outlines_to_boxes(outlines)
    texts = [to_visual_order(text or "") for text in annotation.texts]
    top_edges = np.array([points[len(points) // 2 - 1] - points[0] for points in outlines]) @ [
        1,
        1j,
    ]
    is_reversed = (
        top_edges * np.exp(-1j * shapes.angles)
    ).real < 0  # a fitted arc has no direction
    shapes = shapes.replace_rows(is_reversed, shapes[is_reversed].rotate_180())
    reasons = [_get_skip_reason(shapes[[index]], text) for index, text in enumerate(texts)]
    skip_counts.update(filter(None, compress(reasons, ~annotation.ignored)))
    is_usable = ~annotation.ignored & np.array([not reason for reason in reasons])
    for index in np.flatnonzero(is_usable).tolist():
        yield shapes[[index]], texts[index]

    groups = label_connected_components(
        len(shapes), find_neighbor_pairs(shapes.get_oriented_bounds(), SAME_LINE_GAP)
    )
    rows = merge_boxes(shapes.get_oriented_bounds(), groups)
    is_horizontal = is_usable & ~shapes.is_curved & (np.abs(shapes.angles) < 0.3)
    for group in np.flatnonzero(np.bincount(groups) > 1).tolist():
        members = np.flatnonzero(groups == group)
        if (
            is_horizontal[members].all()
            and rows.heights[group] < 1.3 * shapes.heights[members].max()
        ):
            text = " ".join(texts[index] for index in members[shapes.x[members].argsort()])
            if not _get_skip_reason(rows[[group]], text):
                yield rows[[group]], text
