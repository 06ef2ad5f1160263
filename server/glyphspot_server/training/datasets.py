"""Loading labeled directories as training examples, and splitting off a held-out set."""

import hashlib
import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from glyphspot import GlyphspotError
from glyphspot.arrays import UInt8Array
from glyphspot.geometry.transforms import Rectangle
from glyphspot.platforms.pillow import Page, find_images, open_image, scan_directory

from ..annotations import ImageAnnotation, find_unused_label_files, load_annotations
from ..evaluation import EvaluationProtocol, load_protocol
from .errors import TrainingError
from .labels import Labels, build_labels

FOLD_COUNT = 8

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Example:
    """An image's annotation, and the detection labels derived from it.

    A `held_out` example is not trained on. It serves for tuning, calibration and evaluation.
    """

    dataset: str
    annotation: ImageAnnotation
    protocol: EvaluationProtocol
    labels: Labels
    held_out: bool

    @property
    def path(self) -> Path:
        return self.annotation.path

    def open_page(self) -> Page:
        try:
            return open_image(self.path, self.annotation.page)
        except GlyphspotError as error:
            raise TrainingError(f"{self.path} is labeled but cannot be read. {error}") from error

    def load_pixels(self) -> UInt8Array:
        page = self.open_page()
        return page.read(Rectangle(0, 0, page.width, page.height))


def find_split_directories(data_directory: Path, split: str = "train") -> dict[str, Path]:
    """Map each NAME to NAME/`split`. A directory without that layout is one dataset, named ''."""
    split_directories = {
        directory.parent.name: directory for directory in sorted(data_directory.glob(f"*/{split}/"))
    }
    # images/train next to labels/train or annotations is a single dataset.
    has_labels = any(
        scan.images and scan.sidecars for scan in map(scan_directory, split_directories.values())
    )
    return split_directories if has_labels else {"": data_directory}


def load_examples(
    data_directory: Path, split: str = "train", level: str | None = None
) -> list[Example]:
    """Load annotations as `glyphspot eval` does. `level` ('word' or 'line') overrides theirs."""
    examples = []
    for name, directory in find_split_directories(data_directory, split).items():
        annotations = load_annotations(directory)
        _warn_about_unused_files(directory, annotations)
        protocol = load_protocol(directory, annotations)
        protocol = replace(protocol, level=level or protocol.level)
        for annotation in annotations:
            labels = build_labels(
                annotation.outlines, annotation.texts, annotation.ignored, protocol.level
            )
            held_out = _hash_for_split(annotation.path.name)[0] % FOLD_COUNT == 0
            examples.append(Example(name, annotation, protocol, labels, held_out))
    return examples


def _warn_about_unused_files(directory: Path, annotations: Sequence[ImageAnnotation]) -> None:
    unused_paths = {
        "images without labels": sorted(
            {*find_images(directory)} - {annotation.path for annotation in annotations}
        ),
        "label files without an image": find_unused_label_files(directory, annotations),
    }
    for description, paths in unused_paths.items():
        if paths:
            _log.warning("Skipped %s: %d, such as %s.", description, len(paths), paths[0])


def split_holdout(examples: Sequence[Example]) -> list[Example]:
    """Hold out 1 / FOLD_COUNT of the examples with text, rounded up, and of the others.

    On a small dataset, thresholding each name's hash could hold out no image with text.
    """
    positives = [example for example in examples if len(example.labels.lines)]
    if len(positives) < 2:
        raise TrainingError(
            "Training needs at least 2 images with labeled text, one for training and one "
            f"for validation. Found {len(positives)}."
        )
    negatives = [example for example in examples if not len(example.labels.lines)]
    split_examples = []
    for group, round_count in ((positives, math.ceil), (negatives, math.floor)):
        shuffled_group = sorted(
            group,
            key=lambda example: _hash_for_split(f"{example.path.name} {example.annotation.page}"),
        )
        held_out_count = round_count(len(group) / FOLD_COUNT)
        split_examples += [
            replace(example, held_out=rank < held_out_count)
            for rank, example in enumerate(shuffled_group)
        ]
    return split_examples


def _hash_for_split(name: str) -> bytes:
    return hashlib.sha256(name.encode(errors="surrogateescape")).digest()
