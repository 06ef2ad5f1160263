"""A rule-based fallback detector for redaction: text-like components outside all detected lines.

It has no trained weights, so its misses are independent of the learned detectors'. Its boxes are a
result's `suspects`.
"""

import numpy as np

from ..arrays import BoolArray, FloatArray, IndexArray, UInt8Array
from ..core.options import Options
from ..detection.tiling import plan_detection_levels
from ..geometry.boxes import (
    compute_half_extents,
    compute_intersection_areas,
    enclose_boxes,
    find_nearby_pairs,
    find_overlapping_pairs,
)
from ..geometry.lines import TextLines
from ..geometry.segment_ops import IndexPairs, average_by_group, label_connected_components
from ..geometry.shapes import TextBoxes
from ..image.color import compute_color_differences
from ..image.source import PixelSource
from .components import Components, find_components

# Loosening any of these raises both recall and false positives.
MIN_COVERED_FRACTION = 0.9  # of a component's box inside lines, for it to need no box of its own
MAX_COLOR_DIFFERENCE = 28  # ΔE
MIN_EXTENDED_LINE_SCORE = 0.3  # only lines above this score are extended
# In line heights.
MAX_EXTENSION_GAP, MAX_EXTENSION_LENGTH = 1.1, 12  # between components, and from the line's end
MAX_COMPONENT_HEIGHT, MAX_COMPONENT_LENGTH = 1.4, 4  # of a component that extends a line
VERTICAL_MARGIN = 0.45  # above and below a line, for its diacritics and swashes
# The minimum background uniformity of a component: isolated, in a row, and extending a line.
MIN_ISOLATED_UNIFORMITY, MIN_ROW_UNIFORMITY, MIN_EXTENSION_UNIFORMITY = 0.6, 0.42, 0.3
MIN_FILL_RATIO = 0.12  # an emptier component is a border
MIN_ROW_COMPONENT_COUNT = 3
MIN_HEIGHT = 4  # pixels
# Above SMALL_HEIGHT pixels, each doubling of height raises the required uniformity by the penalty.
# Detectors seldom miss a large letter, and a false positive there redacts much of the image.
SMALL_HEIGHT, UNIFORMITY_PENALTY_PER_OCTAVE = 20, 0.12


def detect_fallback_boxes(source: PixelSource, lines: TextLines, options: Options) -> TextBoxes:
    """Boxes in image coordinates around the text-like components that `lines` do not cover."""
    level = plan_detection_levels(source.width, source.height, options, lambda *size: 1)[0]
    boxes_by_tile, extendable_mask = [], lines.scores > MIN_EXTENDED_LINE_SCORE
    for tile in level.tiles:
        tile_lines = lines.boxes.to_image_coordinates(
            -tile.x * level.scale, -tile.y * level.scale, 1 / level.scale
        )
        boxes = _detect_in_tile(source.read(tile, level.scale), tile_lines, extendable_mask)
        boxes = boxes.to_image_coordinates(tile.x, tile.y, level.scale)
        boxes_by_tile.append(boxes[level.get_ownership_mask(tile, boxes)])
    return TextBoxes.concatenate(boxes_by_tile)


def _detect_in_tile(tile: UInt8Array, lines: TextBoxes, extendable_mask: BoolArray) -> TextBoxes:
    components = find_components(tile)
    components = components.select(
        (components.background_uniformity > MIN_EXTENSION_UNIFORMITY)
        & (components.fill_ratios > MIN_FILL_RATIO)
    )
    parent_indices, segments = lines.split_into_segments()
    segment_indices, component_indices = find_overlapping_pairs(segments, components.boxes)
    line_indices = parent_indices[segment_indices]
    coverage = _compute_coverage(segments[segment_indices], components.boxes[component_indices])
    total_coverage = np.bincount(component_indices, coverage, len(components))
    uncovered_mask = total_coverage < MIN_COVERED_FRACTION
    member_pairs = IndexPairs(line_indices, component_indices).select(
        (coverage > 0.5) & extendable_mask[line_indices]
    )

    extensions, used_indices = _find_line_extensions(
        lines, components, member_pairs, uncovered_mask
    )
    uncovered_mask[used_indices] = False
    isolated_boxes = _find_isolated_components(components.select(uncovered_mask))
    return TextBoxes.concatenate((extensions, isolated_boxes))


def _compute_coverage(segments: TextBoxes, boxes: TextBoxes) -> FloatArray:
    """The fraction of each of `boxes` that the corresponding segment covers."""
    along, across = compute_half_extents(boxes, segments.angles)
    coverage: FloatArray = compute_intersection_areas(segments, boxes) / (4 * along * across)
    return coverage


def _find_line_extensions(
    lines: TextBoxes, components: Components, member_pairs: IndexPairs, uncovered_mask: BoolArray
) -> tuple[TextBoxes, IndexArray]:
    """Boxes around uncovered components that continue a line in its color, and their indices.

    `member_pairs` are the (line, component) indices of the components inside lines.
    """
    line_is_bright, line_colors = _estimate_line_colors(len(lines), components, member_pairs)
    search_boxes = lines.pad_relative(MAX_EXTENSION_LENGTH, VERTICAL_MARGIN)
    parent_indices, segments = search_boxes.split_into_segments()
    segment_indices, box_indices = find_overlapping_pairs(
        segments, components.boxes[uncovered_mask]
    )
    nearby_indices = np.flatnonzero(uncovered_mask)[box_indices]
    pair_keys = np.unique(parent_indices[segment_indices] * len(components) + nearby_indices)
    pairs = IndexPairs(*np.divmod(pair_keys, max(len(components), 1)))
    color_differences = compute_color_differences(line_colors, components.colors.T, pairs)
    same_polarity = line_is_bright[pairs.first] == components.is_bright[pairs.second]
    line_indices, component_indices = pairs.select(
        (color_differences < MAX_COLOR_DIFFERENCE) & same_polarity
    )

    line_boxes, boxes = lines[line_indices], components.boxes[component_indices]
    line_heights = line_boxes.heights
    along, across = line_boxes.image_to_local(boxes.x, boxes.y)
    angles = line_boxes.angles + line_boxes.curvatures * along
    half_length, half_height = compute_half_extents(boxes, angles)
    end_distances = (np.abs(along) - line_boxes.lengths / 2) / line_heights
    max_offsets = np.where(end_distances < 0, 0.5 + VERTICAL_MARGIN, 0.6) * line_heights
    valid_mask = np.abs(across) < max_offsets
    valid_mask &= half_height < MAX_COMPONENT_HEIGHT / 2 * line_heights
    valid_mask &= half_length < MAX_COMPONENT_LENGTH / 2 * line_heights
    valid_mask &= np.maximum(half_length, half_height) > 0.05 * line_heights
    line_end_ids = (2 * line_indices + (along > 0))[valid_mask]
    intervals = (end_distances + np.outer((-1, 1), half_length / line_heights))[:, valid_mask]
    selected = np.flatnonzero(valid_mask)[_find_reachable_intervals(line_end_ids, *intervals)]
    extensions = _merge_adjacent_boxes(boxes[selected], angles[selected], line_indices[selected])
    return extensions, component_indices[selected]


def _estimate_line_colors(
    line_count: int, components: Components, member_pairs: IndexPairs
) -> tuple[BoolArray, FloatArray]:
    """Area-weighted (n,) polarities and (3, n) colors. The color is inf without components."""
    line_indices, member_indices = member_pairs
    votes = components.areas[member_indices] * (components.is_bright[member_indices] - 0.5)
    is_bright = np.bincount(line_indices, votes, line_count) > 0
    line_indices, member_indices = member_pairs.select(
        is_bright[line_indices] == components.is_bright[member_indices]
    )
    nonempty_lines, groups = np.unique(line_indices, return_inverse=True)
    colors = np.full((3, line_count), np.inf)
    colors[:, nonempty_lines] = average_by_group(
        groups, components.areas[member_indices], *components.colors[member_indices].T
    )
    return is_bright, colors


def _find_reachable_intervals(
    groups: IndexArray, starts: FloatArray, ends: FloatArray
) -> BoolArray:
    """The intervals chained to 0 within their group, by gaps of at most `MAX_EXTENSION_GAP`."""
    order = np.lexsort((starts, groups))
    # Offsetting the groups far apart lets one running maximum serve them all.
    origins = groups[order] * 4.0 * MAX_EXTENSION_LENGTH
    max_ends = np.maximum.accumulate(origins + np.clip(ends[order], 0, 2 * MAX_EXTENSION_LENGTH))
    previous_ends = np.maximum(np.concatenate(([0], max_ends[:-1]))[: len(order)], origins)
    breaks = np.where(origins + starts[order] > previous_ends + MAX_EXTENSION_GAP, origins, -1)
    reachable_mask = np.empty(len(order), bool)
    reachable_mask[order] = np.maximum.accumulate(breaks) < origins
    return reachable_mask


def _find_isolated_components(components: Components) -> TextBoxes:
    """Boxes around glyph-like components: alone on a uniform background, or in a similar row."""
    width, height = components.boxes.lengths, components.boxes.heights
    glyph_mask = (height >= MIN_HEIGHT) & (height < 14 * width) & (width < 10 * height)
    # A solid panel is not a glyph, but a thin stroke is solid too.
    glyph_mask &= (components.fill_ratios < 0.9) | (width < 0.5 * height)
    penalties = UNIFORMITY_PENALTY_PER_OCTAVE * np.log2(np.maximum(height / SMALL_HEIGHT, 1))
    uniformity = components.background_uniformity - penalties
    glyph_mask &= uniformity > MIN_ROW_UNIFORMITY
    components = components.select(glyph_mask)
    isolated_mask = uniformity[glyph_mask] > MIN_ISOLATED_UNIFORMITY

    boxes, colors = components.boxes, components.colors.T
    first, second = pairs = find_nearby_pairs(boxes, 0.5 * boxes.heights)
    min_heights, max_heights = np.sort((boxes.heights[first], boxes.heights[second]), axis=0)
    dx, dy = np.abs(boxes.x[first] - boxes.x[second]), np.abs(boxes.y[first] - boxes.y[second])
    is_adjacent = dx > 0.4 * (boxes.lengths[first] + boxes.lengths[second])
    is_adjacent &= dy < 0.35 * max_heights
    is_similar = max_heights < 1.7 * min_heights
    is_similar &= components.is_bright[first] == components.is_bright[second]
    is_similar &= compute_color_differences(colors, colors, pairs) < MAX_COLOR_DIFFERENCE
    row_labels = label_connected_components(len(components), pairs.select(is_adjacent & is_similar))
    keep_mask = (np.bincount(row_labels)[row_labels] >= MIN_ROW_COMPONENT_COUNT) | isolated_mask
    zeros = np.zeros(keep_mask.sum(), np.intp)
    return _merge_adjacent_boxes(boxes[keep_mask], zeros.astype(float), zeros)


def _merge_adjacent_boxes(boxes: TextBoxes, angles: FloatArray, labels: IndexArray) -> TextBoxes:
    """Merge adjacent, collinear `boxes` with equal `labels`, so that users review fewer."""
    first, second = pairs = find_nearby_pairs(boxes, 0.4 * boxes.heights)
    dx, dy = boxes.x[first] - boxes.x[second], boxes.y[first] - boxes.y[second]
    across = np.abs(dy * np.cos(angles[first]) - dx * np.sin(angles[first]))
    min_heights, max_heights = np.sort((boxes.heights[first], boxes.heights[second]), axis=0)
    is_collinear = (across < 0.3 * max_heights) & (max_heights < 2 * min_heights)
    linked_pairs = pairs.select(is_collinear & (labels[first] == labels[second]))
    groups = label_connected_components(len(boxes), linked_pairs)
    return enclose_boxes(boxes, groups, average_by_group(groups, np.ones(len(boxes)), angles)[0])
