"""The FASTroke detector, with the stages of the paper's figure 1."""

import numpy as np

from ..arrays import UInt8Array
from ..core.options import Options
from ..core.trace import Trace
from ..errors import ModelError
from ..model_io import StateDict
from .clusters import Proposal
from .duplicates import suppress_duplicates
from .group_clustering import cluster_in_groups, find_row_neighbors, passes_equation_4
from .hog_svm import HogSvm
from .horizontal_grouping import cluster_by_similarity, find_horizontal_neighbors, passes_size_rules
from .keypoints import Keypoints, KeypointType, add_second_seeds, find_stroke_angles
from .masks import LEVEL, FillLimits, Masks, filter_coarse_regions, flood_fill
from .method import CANDIDATE_PREFIX, FINAL_PREFIX, PaperDetector
from .pyramid import Pyramid, build_pyramid
from .regions import describe_regions
from .verification import Verifier, create_hog_scorer

MARGIN = 14  # lower gives keypoints on faint letters, but also on non-text
# The paper uses one scale, where a blurred corner is no keypoint. Lower misses fewer but is slower.
SCALE_FACTOR = 2.0
# Looser limits keep dots, long cursive words and more segmentations, but each fill costs time.
FILL_LIMITS = FillLimits(min_area=12, max_area=4000, max_side=200, refill_step=48)
# Above pyramid level 0. Looser limits keep bold letters, but also blurred words that corrupt lines.
MIN_COARSE_AREA, MAX_COARSE_STROKE_WIDTH = 20, 8
MIN_LINE_ASPECT_RATIO = 0.35  # lower keeps a single "1", but also poles

# Key prefixes in the model file of the two SVMs of the variant "printed".
PUBLISHED_CANDIDATE_PREFIX = f"printed.{CANDIDATE_PREFIX}"
PUBLISHED_FINAL_PREFIX = f"printed.{FINAL_PREFIX}"

_LINE_CONSTRUCTION_STAGES = {
    "tuned": (passes_size_rules, find_horizontal_neighbors, cluster_by_similarity),
    "printed": (passes_equation_4, find_row_neighbors, cluster_in_groups),
}


class Fastroke(PaperDetector):
    keypoint_types = (KeypointType.ACUTE, KeypointType.RIGHT, KeypointType.OBTUSE)

    def __init__(self, state_dict: StateDict) -> None:
        super().__init__(state_dict)
        self.published_verifier: Verifier | None = None
        if any(key.startswith("printed.") for key in state_dict):  # absent from older model files
            self.published_verifier = Verifier(
                create_hog_scorer(HogSvm(state_dict, PUBLISHED_CANDIDATE_PREFIX)),
                create_hog_scorer(HogSvm(state_dict, PUBLISHED_FINAL_PREFIX)),
            )

    def get_verifier(self, options: Options) -> Verifier:
        if options.variant != "printed":
            return self.verifier
        if self.published_verifier is None:
            raise ModelError(
                "This fastroke.npz has no SVM weights for the variant 'printed'. Use the model "
                "file bundled with glyphspot, or retrain it: "
                "`glyphspot train DATA --from-scratch --only papers --out DIR`."
            )
        return self.published_verifier

    def find_keypoints(self, tile: UInt8Array, options: Options) -> tuple[Pyramid, Keypoints]:
        pyramid = build_pyramid(tile, SCALE_FACTOR)
        return pyramid, find_stroke_angles(pyramid, options.margin or MARGIN)

    def propose_lines(
        self, pyramid: Pyramid, keypoints: Keypoints, options: Options, trace: Trace
    ) -> Proposal:
        check_sizes, find_neighbors, cluster_components = _LINE_CONSTRUCTION_STAGES[options.variant]
        with trace.time_stage("regions"):
            masks = extract_components(pyramid, keypoints, options.margin or MARGIN)
            components = describe_regions(masks)
            unique_indices = suppress_duplicates(components, -np.arange(len(masks)))
            is_accepted = check_sizes(components, *pyramid.image.shape[1::-1])
            fragments = components.select(unique_indices[~is_accepted[unique_indices]])
            indices = unique_indices[is_accepted[unique_indices]]
            components = components.select(indices)
        with trace.time_stage("candidates"):
            pairs = find_neighbors(components)
            levels = masks.table[indices, LEVEL]
            # A much coarser component is a blur of several, and would corrupt their line.
            pairs = pairs.select(np.abs(levels[pairs.first] - levels[pairs.second]) <= 1)
            clusters = cluster_components(components, pairs)
            line_mask = clusters.boxes.lengths > MIN_LINE_ASPECT_RATIO * clusters.boxes.heights
            return Proposal(masks, is_accepted, clusters.select_lines(line_mask), fragments)


def extract_components(pyramid: Pyramid, keypoints: Keypoints, margin: int) -> Masks:
    """Flood-fill a component from each keypoint and second seed (section III-B)."""
    masks = flood_fill(pyramid, add_second_seeds(pyramid, keypoints, margin), FILL_LIMITS)
    return filter_coarse_regions(masks, MIN_COARSE_AREA, MAX_COARSE_STROKE_WIDTH)
