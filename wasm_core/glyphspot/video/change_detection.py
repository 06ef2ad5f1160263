"""Detects the tracked lines whose text has changed in place, as a subtitle or a slide does."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import BoolArray, FloatArray, IndexArray, UInt8Array
from ..core.result import get_text_boxes
from ..geometry.shapes import TextBoxes
from ..image.crops import extract_rectified_crops
from ..image.source import PixelSource
from ..kernels.filters import standardize_crops
from .appearance import CROP_HEIGHT, Template
from .tracking import TrackedLine

_END_PADDING = 0.25  # in line heights, so that an appended character is inside the crop
_MIN_CROP_WIDTH, _MAX_CROP_WIDTH = CROP_HEIGHT, 128 * CROP_HEIGHT
_MAX_LENGTH_CHANGE = 1.0  # in line heights: beyond it, a detection has gained or lost characters
_ALIGNMENT_STEP_COUNT = 2
_MAX_WARP_STEP = np.array([3, 3, 0.05, 0.1, 0.05])  # bounds a step between unrelated crops


@dataclass(frozen=True)
class _Reference:
    """A track's first appearance, and two `TextBoxes` rows for the latest frame."""

    template: Template
    aligned_box: FloatArray  # where the template matched
    detected_box: FloatArray


class ChangeDetector:
    """Compares each line with its track's first frame, so that a slow crossfade is noticed too."""

    def __init__(self) -> None:
        self._references: dict[int, _Reference] = {}

    def find_changed_ids(self, source: PixelSource, lines: Sequence[TrackedLine]) -> set[int]:
        """Return the ids of the lines that no longer match their reference, and discard those."""
        lines = [line for line in lines if line["id"] in self._references]
        references = [self._references[line["id"]] for line in lines]
        self._references = {}
        if not lines:
            return set()
        detected_boxes = _get_padded_boxes(lines)
        boxes, is_match = _locate_templates(source, references, detected_boxes)
        length_changes = np.abs(detected_boxes.lengths - boxes.lengths)
        is_match &= length_changes <= _MAX_LENGTH_CHANGE * boxes.heights
        for i in np.flatnonzero(is_match).tolist():
            self._references[lines[i]["id"]] = replace(
                references[i], aligned_box=boxes.table[i], detected_box=detected_boxes.table[i]
            )
        return {line["id"] for line in lines} - self._references.keys()

    def add_references(self, source: PixelSource, lines: Sequence[TrackedLine]) -> None:
        """Store the appearance of each line that has no reference."""
        if not (lines := [line for line in lines if line["id"] not in self._references]):
            return
        boxes = _get_padded_boxes(lines)
        widths = CROP_HEIGHT * boxes.lengths / boxes.heights
        widths = np.clip(widths, _MIN_CROP_WIDTH, _MAX_CROP_WIDTH).astype(np.intp)
        crops = _extract_crops(source, boxes, widths.tolist())
        for line, crop, box in zip(lines, crops, boxes.table, strict=True):
            self._references[line["id"]] = _Reference(Template(crop), box, box)


def _locate_templates(
    source: PixelSource, references: list[_Reference], detected_boxes: TextBoxes
) -> tuple[TextBoxes, BoolArray]:
    """Return each template's box in `source`, and whether it matches there.

    The previous position is tried first: it is exact for overlays and screen recordings.
    """
    templates = [reference.template for reference in references]
    boxes = TextBoxes(np.array([reference.aligned_box for reference in references]))
    is_match = _match_templates(source, templates, boxes)
    if len(indices := np.flatnonzero(~is_match)):
        templates = [templates[i] for i in indices]
        previous = TextBoxes(np.array([references[i].detected_box for i in indices]))
        moved_boxes, current = boxes[indices], detected_boxes[indices]
        moved_boxes = moved_boxes.replace(
            x=moved_boxes.x + current.x - previous.x, y=moved_boxes.y + current.y - previous.y
        )
        moved_boxes = _align_boxes(source, templates, moved_boxes)
        is_match[indices] = _match_templates(source, templates, moved_boxes)
        boxes = boxes.replace_rows(indices, moved_boxes)
    return boxes, is_match


def _match_templates(source: PixelSource, templates: list[Template], boxes: TextBoxes) -> BoolArray:
    return np.array(_apply_to_crops(Template.matches, source, templates, boxes))


def _align_boxes(source: PixelSource, templates: list[Template], boxes: TextBoxes) -> TextBoxes:
    """Refine `boxes`, whose detections jitter by more than a stroke's width, to subpixels."""
    widths = np.array([template.width for template in templates])
    warps = np.zeros((len(boxes), len(_MAX_WARP_STEP)))
    warps[:, 0] = _apply_to_crops(Template.search_column_shift, source, templates, boxes)
    for _ in range(_ALIGNMENT_STEP_COUNT):
        boxes = _warp_boxes(boxes, warps, widths)
        warps = np.array(_apply_to_crops(Template.estimate_warp, source, templates, boxes))
        warps = np.clip(warps, -_MAX_WARP_STEP, _MAX_WARP_STEP)
    return _warp_boxes(boxes, warps, widths)


def _warp_boxes(boxes: TextBoxes, warps: FloatArray, crop_widths: IndexArray) -> TextBoxes:
    """Apply (n, 5) `warps`, as `Template.estimate_warp` defines them."""
    column_shifts, row_shifts, length_changes, height_changes, rotations = warps.T
    boxes = boxes.get_sub_boxes(
        column_shifts * boxes.lengths / crop_widths,
        row_shifts * boxes.heights / CROP_HEIGHT,
        boxes.lengths * (1 + length_changes),
        boxes.heights * (1 + height_changes),
    )
    return boxes.replace(angles=boxes.angles + rotations)


def _apply_to_crops[T](
    method: Callable[[Template, UInt8Array], T],
    source: PixelSource,
    templates: list[Template],
    boxes: TextBoxes,
) -> list[T]:
    crops = _extract_crops(source, boxes, [template.width for template in templates])
    return list(map(method, templates, crops, strict=True))


def _extract_crops(source: PixelSource, boxes: TextBoxes, widths: list[int]) -> list[UInt8Array]:
    crop_widths = np.array(widths)
    crops = extract_rectified_crops(source, boxes, CROP_HEIGHT, crop_widths)
    return np.split(standardize_crops(crops, crop_widths), np.cumsum(crop_widths)[:-1], axis=1)


def _get_padded_boxes(lines: Sequence[TrackedLine]) -> TextBoxes:
    boxes = get_text_boxes(lines)
    return boxes.replace(heights=np.maximum(boxes.heights, 1)).pad_relative(_END_PADDING, 0)
