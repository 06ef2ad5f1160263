"""Attaches dots, accents and other fragments that cannot start a line to an adjacent line."""

import numpy as np

from ..geometry.boxes import find_overlapping_pairs
from ..image.color import compute_color_differences
from .clusters import Clusters, compute_extents
from .regions import Regions

# In line heights.
MAX_VERTICAL_OVERHANG = 0.3  # higher admits high accents, but also the next line's dots
MAX_END_OVERHANG = 0.5  # higher admits punctuation, but also noise
MAX_FRAGMENT_HEIGHT = 0.5  # higher admits thin letters, but also the edges of a frame

# ΔE from the line's color. A dot is mostly edge pixels, so lower loses dots; higher admits noise.
MAX_COLOR_DIFFERENCE = 20.0


def attach_diacritics(clusters: Clusters, fragments: Regions) -> Clusters:
    """Add to each line the `fragments` of its polarity and color that lie on or next to it."""
    search_boxes = clusters.boxes.pad_relative(MAX_END_OVERHANG, MAX_VERTICAL_OVERHANG)
    pairs = find_overlapping_pairs(search_boxes, fragments.to_boxes())
    color_differences = compute_color_differences(clusters.colors, fragments.colors, pairs)
    is_similar = clusters.is_bright[pairs.first] == fragments.is_bright[pairs.second]
    is_similar &= color_differences < MAX_COLOR_DIFFERENCE
    line_indices, fragment_indices = pairs.select(is_similar)

    fragments = fragments.select(fragment_indices)
    extents = compute_extents(fragments, clusters.angles[line_indices])
    left, top, right, bottom = clusters.line_extents.select(line_indices)
    line_heights = bottom - top
    vertical_overhangs = np.maximum(top - extents.top, extents.bottom - bottom)
    end_overhangs = np.maximum(left - extents.left, extents.right - right)
    indices = np.flatnonzero(
        (vertical_overhangs < MAX_VERTICAL_OVERHANG * line_heights)
        & (end_overhangs < MAX_END_OVERHANG * line_heights)
        & (extents.bottom - extents.top < MAX_FRAGMENT_HEIGHT * line_heights)
    )
    return clusters.add_regions(
        fragments.select(indices), line_indices[indices], extents.select(indices)
    )
