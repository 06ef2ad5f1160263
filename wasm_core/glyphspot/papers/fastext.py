"""The FASText detector, with the stages of the paper's figure 4."""

import numpy as np

from ..arrays import FloatArray, UInt8Array
from ..core.options import Options
from ..core.trace import Trace
from ..geometry.collinearity import CollinearityLimits
from ..model_io import StateDict
from .clusters import Clusters, Proposal
from .direction_voting import cluster_by_votes, neighbours
from .duplicates import suppress_duplicates
from .hough import cluster_by_maxima
from .joining import merge_collinear_lines
from .keypoints import Keypoints, KeypointType, find_stroke_ends_and_bends
from .masks import FillLimits, Masks, filter_coarse_regions, flood_fill
from .method import PaperDetector
from .pyramid import Pyramid, build_pyramid
from .region_classifier import RegionClassifier
from .region_features import measure_regions
from .regions import describe_regions

MARGIN, PUBLISHED_MARGIN = 10, 13  # lower gives keypoints on faint letters, but also on non-text
# A keypoint's stroke is at most 3 pixels wide on its level, so even a word is small there. Looser
# limits keep dots, long cursive words and more segmentations per letter, but each fill costs time.
FILL_LIMITS = FillLimits(min_area=12, max_area=2500, max_side=200, refill_step=16)
MIN_REGION_SCORE = -0.3  # lower keeps more thin letters, but produces more candidates
# Above pyramid level 0. Looser limits keep bold letters, but also blurred words that corrupt lines.
MIN_COARSE_AREA, MAX_COARSE_STROKE_WIDTH = 32, 10
MIN_SINGLETON_SCORE = 0.6  # for a one-region line. Lower finds single digits, and many more blobs
MIN_LINE_HEIGHT = 6  # in pixels. Lower admits tiny text, but also every scratch
MIN_LINE_ASPECT_RATIO = 0.35  # lower keeps a single "1", but also poles
# A line below this aspect ratio snaps to horizontal if its area grows by less than this ratio.
# Raising either deskews more short words, including those that really are rotated.
MAX_SNAP_ASPECT_RATIO, MAX_SNAP_AREA_RATIO = 2, 1.05
# Looser limits bridge missed letters, but merge text with non-text that is not yet classified.
MERGE_LIMITS = CollinearityLimits(
    max_gap=1.2, min_vertical_overlap=0.7, max_height_ratio=1.6, max_drift=0.7
)
# ΔE between unclassified candidates. Higher merges more split lines, but also text with non-text.
MAX_MERGE_COLOR_DIFFERENCE = 25.0


class Fastext(PaperDetector):
    keypoint_types = (KeypointType.STROKE_END, KeypointType.STROKE_BEND)

    def __init__(self, state_dict: StateDict) -> None:
        super().__init__(state_dict)
        self.classify_regions = RegionClassifier(state_dict)

    def find_keypoints(self, tile: UInt8Array, options: Options) -> tuple[Pyramid, Keypoints]:
        pyramid, margin = build_pyramid(tile, options.scale_factor), _get_margin(options)
        return pyramid, find_stroke_ends_and_bends(pyramid, margin, options.circle_size)

    def propose_lines(
        self, pyramid: Pyramid, keypoints: Keypoints, options: Options, trace: Trace
    ) -> Proposal:
        with trace.time_stage("regions"):
            masks = segment(pyramid, keypoints)
            margin = _get_margin(options)
            features, hull_areas = measure_regions(masks, keypoints, margin, options.circle_size)
            scores = self.classify_regions(features)
            is_accepted = scores > MIN_REGION_SCORE
            indices = np.flatnonzero(is_accepted)
            regions = describe_regions(masks.select(indices))
            unique_indices = suppress_duplicates(regions, scores[indices])
            regions, indices = regions.select(unique_indices), indices[unique_indices]
        with trace.time_stage("candidates"):
            if options.variant == "printed":
                height, width = pyramid.image.shape[:2]
                clusters = cluster_by_maxima(regions, hull_areas[indices], width, height)
                clusters = _filter_clusters(clusters, scores[indices])
            else:
                clusters = cluster_by_votes(regions, neighbours(regions, hull_areas[indices]))
                clusters = _filter_clusters(clusters, scores[indices])
                clusters = merge_collinear_lines(clusters, MERGE_LIMITS, MAX_MERGE_COLOR_DIFFERENCE)
        return Proposal(masks, is_accepted, clusters)


def segment(pyramid: Pyramid, keypoints: Keypoints) -> Masks:
    """Flood-fill a region from each keypoint (section 3.2)."""
    masks = flood_fill(pyramid, keypoints, FILL_LIMITS)
    return filter_coarse_regions(masks, MIN_COARSE_AREA, MAX_COARSE_STROKE_WIDTH)


def _get_margin(options: Options) -> int:
    return options.margin or (PUBLISHED_MARGIN if options.variant == "printed" else MARGIN)


def _snap_short_lines(clusters: Clusters) -> Clusters:
    """Set the angle of short lines to 0 where that fits: one or two letters do not determine it."""
    lengths, heights = clusters.boxes.lengths, clusters.boxes.heights
    left, top, right, bottom = clusters.compute_axis_aligned_extents()
    is_tight = (right - left) * (bottom - top) < MAX_SNAP_AREA_RATIO * lengths * heights
    return clusters.reset_angles(is_tight & (lengths < MAX_SNAP_ASPECT_RATIO * heights))


def _filter_clusters(clusters: Clusters, region_scores: FloatArray) -> Clusters:
    """Drop clusters below the minimum size, and single regions with a low score."""
    clusters = _snap_short_lines(clusters)
    lengths, heights = clusters.boxes.lengths, clusters.boxes.heights
    has_high_score = np.bincount(clusters.line_indices, region_scores) > MIN_SINGLETON_SCORE
    has_valid_size = (heights >= MIN_LINE_HEIGHT) & (lengths > MIN_LINE_ASPECT_RATIO * heights)
    return clusters.select_lines(has_valid_size & ((clusters.region_counts > 1) | has_high_score))
