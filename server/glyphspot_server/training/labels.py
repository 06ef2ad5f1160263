"""Detection labels of an image: lines, their words, and ignore regions."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np
import shapely

from glyphspot.arrays import BoolArray, FloatArray, IndexArray
from glyphspot.geometry.boxes import (
    average_angles,
    compute_center_offsets,
    compute_overlap_lengths,
    enclose_boxes,
)
from glyphspot.geometry.collinearity import CollinearityLimits, find_line_continuations
from glyphspot.geometry.curves import enclose_curved_boxes, fit_arcs, outlines_to_boxes
from glyphspot.geometry.segment_ops import IndexPairs, get_group_ranges, label_connected_components
from glyphspot.geometry.shapes import TextBoxes
from glyphspot.geometry.transforms import rotate_points

# In text heights. Words closer than the first are on one line; up to the second, datasets disagree.
SAME_LINE_GAP, AMBIGUOUS_GAP = 0.8, 2.5
# Minimum IoU of an outline and its arc. A lower one admits waves and wedges, which train badly.
_MIN_ARC_IOU = 0.66


@dataclass(frozen=True)
class Labels:
    """`ignored` boxes are straight. `words` is empty for a dataset labeled at line level."""

    lines: TextBoxes
    words: TextBoxes
    word_line_indices: IndexArray
    ignored: TextBoxes

    def select_near(
        self, x: FloatArray, y: FloatArray, radius: FloatArray, group_indices: IndexArray
    ) -> Labels:
        """Select the labels that overlap the axis-aligned bounds of any group of squares.

        The squares are centered on (`x`, `y`) with half-side `radius`. `group_indices` is
        ascending.
        """
        group_count = int(group_indices[-1]) + 1
        (left, right), (top, bottom) = (
            get_group_ranges(group_indices, group_count, center - radius, center + radius)
            for center in (x, y)
        )
        min_x, min_y, max_x, max_y = self._bounds[..., None]
        overlap_mask = ((min_x < right) & (max_x > left) & (min_y < bottom) & (max_y > top)).any(
            axis=1
        )
        line_mask, word_mask, ignored_mask = np.split(
            overlap_mask, np.cumsum([len(self.lines), len(self.words)])
        )
        word_mask &= line_mask[self.word_line_indices]
        word_line_indices = (np.cumsum(line_mask) - 1)[self.word_line_indices[word_mask]]
        return Labels(
            self.lines[line_mask],
            self.words[word_mask],
            word_line_indices,
            self.ignored[ignored_mask],
        )

    @cached_property
    def _bounds(self) -> FloatArray:
        quads = TextBoxes.concatenate((self.lines, self.words, self.ignored)).to_quads()
        return np.concatenate((quads.min(axis=1), quads.max(axis=1)), axis=1).T


def build_labels(
    outlines: Sequence[FloatArray], texts: Sequence[str | None], ignore_mask: BoolArray, level: str
) -> Labels:
    """Build labels from annotated outlines. `level` is "word" or "line"."""
    boxes, is_good_fit = _fit_boxes(outlines)
    ignore_mask = ignore_mask | ~is_good_fit
    is_short_text = np.array([0 < len(text or "") < 3 for text in texts], bool)
    is_vertical = (boxes.heights > 1.4 * boxes.lengths) & ~is_short_text & ~boxes.is_curved
    rotated_boxes = TextBoxes.from_columns(
        boxes.x, boxes.y, boxes.heights, boxes.lengths, boxes.angles + np.pi / 2
    )
    boxes = boxes.replace_rows(is_vertical, rotated_boxes[is_vertical])
    ignored_boxes = boxes[ignore_mask].split_into_segments()[1]
    if level == "line" or ignore_mask.all():
        return Labels(boxes[~ignore_mask], boxes[:0], np.empty(0, np.intp), ignored_boxes)

    words = boxes[~ignore_mask]
    word_indices, segments = words.split_into_segments()
    first, second = find_neighbor_pairs(segments, SAME_LINE_GAP)
    word_line_indices = label_connected_components(
        len(words), IndexPairs(word_indices[first], word_indices[second])
    )
    lines = _fit_straight_lines(words.get_oriented_bounds(), word_line_indices)
    if words.curvatures.any():
        lines, word_line_indices = _fit_curved_lines(words, word_line_indices, lines)
    return Labels(
        lines,
        words,
        word_line_indices,
        TextBoxes.concatenate((ignored_boxes, _find_ambiguous_gaps(lines))),
    )


def _fit_boxes(outlines: Sequence[FloatArray]) -> tuple[TextBoxes, BoolArray]:
    """Fit an arc to each outline, and return the boxes with a mask of the good fits.

    A poor fit is replaced by the outline's minimum-area rectangle.
    """
    even_outlines = [
        points if len(points) % 2 == 0 else _compute_min_area_quad(points) for points in outlines
    ]
    boxes = outlines_to_boxes(even_outlines)
    is_good_fit = np.array([len(points) == 4 for points in outlines], bool)
    for i in np.flatnonzero(~is_good_fit).tolist():
        label_polygon, arc_polygon = (
            shapely.make_valid(shapely.Polygon(points))
            for points in (outlines[i], *boxes[[i]].to_outlines())
        )
        is_good_fit[i] = (label_polygon & arc_polygon).area > _MIN_ARC_IOU * (
            label_polygon | arc_polygon
        ).area
    fallback_boxes = outlines_to_boxes(
        [_compute_min_area_quad(points) for points in compress(outlines, ~is_good_fit)]
    )
    boxes = boxes.replace_rows(~is_good_fit, fallback_boxes)
    return boxes.replace(
        curvatures=boxes.curvatures * (boxes.relative_sagittas > 0.05)
    ), is_good_fit


def _compute_min_area_quad(points: FloatArray) -> FloatArray:
    box = shapely.oriented_envelope(shapely.buffer(shapely.multipoints(points), 0.1))
    return np.asarray(shapely.get_coordinates(box)[:4])


def find_neighbor_pairs(boxes: TextBoxes, max_gap: float) -> IndexPairs:
    """Find boxes that continue each other within `max_gap` heights.

    A word's height depends on its letters, so the taller word estimates the font size.
    """
    limits = CollinearityLimits(
        max_gap,
        1.9,
        gap_uses_max_height=True,
        max_end_overlap=0.5,
        min_vertical_overlap=0.6,
        max_angle_sine=0.45,
    )
    return find_line_continuations(boxes, limits)


def _fit_straight_lines(words: TextBoxes, word_line_indices: IndexArray) -> TextBoxes:
    """Enclose each line's words. Axis-aligned labels hide skew, so find the tightest angle."""
    angles = average_angles(words.angles, word_line_indices, words.lengths)
    best_lines = enclose_boxes(words, word_line_indices, angles)
    height_thresholds = 0.85 * best_lines.heights
    for skew in np.radians(np.arange(-12, 12.1, 0.5)):
        skewed_lines = enclose_boxes(
            words.replace(angles=words.angles + skew), word_line_indices, angles + skew
        )
        is_tighter = skewed_lines.heights < height_thresholds
        best_lines, height_thresholds[is_tighter] = (
            best_lines.replace_rows(is_tighter, skewed_lines[is_tighter]),
            skewed_lines.heights[is_tighter],
        )
    return best_lines


def _fit_curved_lines(
    words: TextBoxes, word_line_indices: IndexArray, straight_lines: TextBoxes
) -> tuple[TextBoxes, IndexArray]:
    """Use an arc where it is tighter. Words that fit neither shape become separate lines."""
    x, y = np.reshape(
        words.local_to_image(words.lengths * [[-0.5], [0], [0.5]], np.zeros(1)), (2, -1)
    )
    arcs = fit_arcs(np.tile(word_line_indices, 3), np.tile(words.lengths, 3), x, y)
    curved_lines = enclose_curved_boxes(arcs, word_line_indices, words)
    is_tighter = curved_lines.heights < 0.95 * straight_lines.heights
    lines = straight_lines.replace_rows(is_tighter, curved_lines[is_tighter])
    _, max_word_heights = get_group_ranges(
        word_line_indices, len(lines), words.heights, words.heights
    )
    is_separate = (
        (lines.heights > 1.4 * max_word_heights) | (np.bincount(word_line_indices) == 1)
    )[word_line_indices]
    box_indices = np.where(is_separate, len(lines) + np.arange(len(words)), word_line_indices)
    used_indices, word_line_indices = np.unique(box_indices, return_inverse=True)
    return TextBoxes.concatenate((lines, words))[used_indices], word_line_indices


def _find_ambiguous_gaps(lines: TextBoxes) -> TextBoxes:
    """Return boxes over the gaps between lines that could also be labeled as one line."""
    line_indices, segments = lines.split_into_segments()
    pairs = find_neighbor_pairs(segments, AMBIGUOUS_GAP)
    first, second = pairs.select(line_indices[pairs.first] != line_indices[pairs.second])
    first_boxes, second_boxes = segments[first], segments[second]
    gap_lengths = np.maximum(-compute_overlap_lengths(first_boxes, second_boxes)[0], 0)
    along = (
        np.sign(compute_center_offsets(first_boxes, second_boxes)[0])
        * (first_boxes.lengths + gap_lengths)
        / 2
    )
    dx, dy = rotate_points(along, np.zeros(len(first_boxes)), first_boxes.angles)
    gap_boxes = TextBoxes.from_columns(
        first_boxes.x + dx, first_boxes.y + dy, gap_lengths, first_boxes.heights, first_boxes.angles
    )
    return gap_boxes[gap_lengths < AMBIGUOUS_GAP * first_boxes.heights]
