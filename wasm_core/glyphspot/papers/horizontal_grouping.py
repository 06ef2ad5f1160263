"""Text line construction (FASTroke section III-C), tuned. group_clustering.py is as published."""

import numpy as np

from ..arrays import BoolArray, FloatArray
from ..geometry.segment_ops import IndexPairs, label_connected_components
from ..image.color import compute_color_differences
from .clusters import Clusters, fit_angles
from .regions import Regions, find_same_polarity_pairs

# Equation 4's limits (10 pixels; a half and a third of the image) lose small and large text.
MIN_WIDTH, MIN_HEIGHT = 4, 6  # in pixels. Lower lets tiny text start a line, but also noise
MAX_IMAGE_FRACTION = 0.9  # higher keeps a letter that fills the image, but also frames
MAX_ASPECT_RATIO = 8  # higher keeps "l" and long ligatures, but also rules and poles

MIN_ROW_OVERLAP = 0.6  # of the smaller height. Lower follows a slope, but links adjacent lines
MAX_HEIGHT_RATIO = 2.2  # higher links a capital to lowercase, but also a logo to its caption
# In heights, because a cursive script's components are whole words. Higher spans spaces, but also
# column gutters.
CHARACTER_WIDTH = 0.7
# t_c, as ΔE. Differences accumulate along a chain, so higher soon links text to its background.
MAX_COLOR_DIFFERENCE = 10.0
# Of a horizontal line, in radians. Higher follows a tilted sign, but skews short words.
MAX_SKEW_ANGLE = 0.25


def passes_size_rules(components: Regions, image_width: int, image_height: int) -> BoolArray:
    """Return (n,) whether each component satisfies the relaxed equation 4 and aspect ratio rule."""
    left, top, right, bottom = components.get_bounds()
    widths, heights = right - left, bottom - top
    is_valid: BoolArray = (widths >= MIN_WIDTH) & (heights >= MIN_HEIGHT)
    is_valid &= widths <= MAX_IMAGE_FRACTION * image_width
    is_valid &= heights <= MAX_IMAGE_FRACTION * image_height
    is_valid &= (heights < MAX_ASPECT_RATIO * widths) & (widths < MAX_ASPECT_RATIO * heights)
    return is_valid


def find_horizontal_neighbors(components: Regions) -> IndexPairs:
    """Return the pairs that overlap in most rows (algorithm 1), within algorithm 2's distance."""
    search_boxes = components.to_boxes().pad_relative(CHARACTER_WIDTH / 2, 0)
    return filter_by_row_overlap(components, find_same_polarity_pairs(components, search_boxes))


def filter_by_row_overlap(components: Regions, pairs: IndexPairs) -> IndexPairs:
    _, top, _, bottom = components.get_bounds()
    heights = bottom - top
    min_heights = np.minimum(heights[pairs.first], heights[pairs.second])
    return pairs.select(pairs.compute_overlaps(top, bottom) > MIN_ROW_OVERLAP * min_heights)


def cluster_by_similarity(components: Regions, pairs: IndexPairs) -> Clusters:
    """Chain the components that are close and similar in size and color (algorithm 2)."""
    _, top, _, bottom = components.get_bounds()
    heights = bottom - top
    max_heights = np.maximum(heights[pairs.first], heights[pairs.second])
    min_heights = np.minimum(heights[pairs.first], heights[pairs.second])
    character_widths = CHARACTER_WIDTH * (max_heights + min_heights) / 2
    is_similar = compute_horizontal_gaps(components, pairs) <= character_widths
    is_similar &= max_heights < MAX_HEIGHT_RATIO * min_heights
    return cluster_by_color(components, pairs.select(is_similar))


def compute_horizontal_gaps(components: Regions, pairs: IndexPairs) -> FloatArray:
    """Return algorithm 2's LocationDist in pixels, negative where two components overlap in x."""
    left, _, right, _ = components.get_bounds()
    return -pairs.compute_overlaps(left, right)


def cluster_by_color(components: Regions, pairs: IndexPairs) -> Clusters:
    """Return the lines connected by the `pairs` whose ColorDist is at most t_c."""
    color_differences = compute_color_differences(components.colors, components.colors, pairs)
    links = pairs.select(color_differences <= MAX_COLOR_DIFFERENCE)
    line_indices = label_connected_components(len(components), links)
    angles = fit_angles(components, line_indices, np.zeros(len(components)))
    angles = np.where(np.abs(angles) < MAX_SKEW_ANGLE, angles, 0)
    return Clusters.from_regions(components, line_indices, angles)
