"""The base class of both papers' detectors: keypoints, regions, candidate lines, verification."""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np

from ..arrays import UInt8Array
from ..core.options import Options
from ..core.trace import Trace
from ..geometry.lines import TextLines
from ..model_io import StateDict
from .clusters import Proposal
from .figures import record_keypoints, record_proposal
from .keypoints import Keypoints, KeypointType, limit_keypoints
from .line_classifier import LineClassifier
from .pyramid import Pyramid, get_working_scale
from .verification import Verifier, create_hog_scorer

# Key prefixes in the model file of the candidate classifier and the final classifier.
CANDIDATE_PREFIX, FINAL_PREFIX = "screen", "judge"

MAX_KEYPOINTS = 4000  # higher finds faint text in foliage, but is slower there
# Text length, in line heights, that identifies a document page: in the tile under the keypoint
# limit, or in its center patch. Lower removes the limit on sparser pages, but also on photos,
# which then take far longer.
_MIN_PAGE_TEXT_LENGTH, _MIN_PATCH_TEXT_LENGTH = 150, 25
_PATCH_KEYPOINT_COUNT = 1500  # higher identifies pages more reliably, but slows textured photos


class PaperDetector(ABC):
    keypoint_types: ClassVar[tuple[KeypointType, ...]]
    get_working_scale = staticmethod(get_working_scale)

    def __init__(self, state_dict: StateDict) -> None:
        self.verifier = Verifier(
            create_hog_scorer(LineClassifier(state_dict, CANDIDATE_PREFIX)),
            create_hog_scorer(LineClassifier(state_dict, FINAL_PREFIX)),
        )

    def get_verifier(self, options: Options) -> Verifier:
        return self.verifier

    @abstractmethod
    def find_keypoints(self, tile: UInt8Array, options: Options) -> tuple[Pyramid, Keypoints]:
        """Return the tile's pyramid and all keypoints, before the keypoint limit is applied."""

    @abstractmethod
    def propose_lines(
        self, pyramid: Pyramid, keypoints: Keypoints, options: Options, trace: Trace
    ) -> Proposal: ...

    def detect(self, tile: UInt8Array, options: Options, trace: Trace) -> TextLines:
        with trace.time_stage("keypoints"):
            pyramid, all_keypoints = self.find_keypoints(tile, options)
            max_count = options.max_keypoints or MAX_KEYPOINTS
            keypoints = limit_keypoints(pyramid, all_keypoints, max_count)
        proposal, lines = self._detect_lines(pyramid, keypoints, options, trace)
        uses_default_limit = options.max_keypoints is None
        if uses_default_limit and self._is_page(pyramid, all_keypoints, lines, options, trace):
            keypoints = all_keypoints
            proposal, lines = self._detect_lines(pyramid, keypoints, options, trace)
        if trace.records_stages:
            record_keypoints(trace, pyramid, keypoints, self.keypoint_types)
            record_proposal(trace, proposal)
        return lines

    def _is_page(
        self,
        pyramid: Pyramid,
        keypoints: Keypoints,
        lines: TextLines,
        options: Options,
        trace: Trace,
    ) -> bool:
        """Return whether `keypoints` exceed the limit because of dense text rather than texture."""
        if len(keypoints) > 1.5 * MAX_KEYPOINTS and _sum_text_length(lines) > _MIN_PAGE_TEXT_LENGTH:
            return True
        if len(keypoints) < 4 * MAX_KEYPOINTS:
            return False
        # The limit left so few keypoints per letter that even a page may have produced no lines.
        patch_keypoints = _select_center_patch(pyramid, keypoints)
        _, patch_lines = self._detect_lines(pyramid, patch_keypoints, options, trace)
        return _sum_text_length(patch_lines) > _MIN_PATCH_TEXT_LENGTH

    def _detect_lines(
        self, pyramid: Pyramid, keypoints: Keypoints, options: Options, trace: Trace
    ) -> tuple[Proposal, TextLines]:
        proposal = self.propose_lines(pyramid, keypoints, options, trace)
        with trace.time_stage("lines"):
            return proposal, self.get_verifier(options)(proposal)


def _select_center_patch(pyramid: Pyramid, keypoints: Keypoints) -> Keypoints:
    """Return the keypoints nearest to their centroid by Chebyshev distance, in input order."""
    scales = pyramid.level_scales[:, 0][keypoints["level"]]
    x, y = keypoints["x"] * scales, keypoints["y"] * scales
    distances = np.maximum(np.abs(x - x.mean()), np.abs(y - y.mean()))
    radius = np.partition(distances, _PATCH_KEYPOINT_COUNT)[_PATCH_KEYPOINT_COUNT]
    return keypoints.take(np.flatnonzero(distances <= radius))


def _sum_text_length(lines: TextLines) -> float:
    """Return the total length of `lines` in line heights, weighted by score."""
    return float(np.sum(lines.scores * lines.boxes.lengths / lines.boxes.heights))
