"""Records the stages' outputs in a trace, for visualizations like the papers' figures."""

from collections.abc import Sequence

import numpy as np

from ..core.trace import Trace
from .clusters import Proposal
from .keypoints import Keypoints, KeypointType
from .pyramid import Pyramid

_RING_RADIUS = 2


def record_keypoints(
    trace: Trace, pyramid: Pyramid, keypoints: Keypoints, keypoint_types: Sequence[KeypointType]
) -> None:
    """Record each keypoint's center and ring radius in image pixels.

    `keypoint_types` lists the types that may occur, in order.
    """
    scale_x, scale_y = pyramid.level_scales[keypoints["level"]].T
    x, y = (keypoints["x"] + 0.5) * scale_x, (keypoints["y"] + 0.5) * scale_y
    points = np.column_stack((x, y, _RING_RADIUS * scale_x))
    legend = [keypoint_type.name.lower().replace("_", " ") for keypoint_type in keypoint_types]
    trace.record_stage("keypoints", "points", points, keypoints["kind"] - keypoint_types[0], legend)


def record_proposal(trace: Trace, proposal: Proposal) -> None:
    """Record the masks of the accepted and rejected regions, and the candidate lines."""
    region_indices, rectangles = proposal.masks.to_rectangles()
    legend_indices = np.where(proposal.is_accepted, 0, 1)[region_indices]
    legend = ("kept", "rejected")
    trace.record_stage("regions", "runs", rectangles, legend_indices, legend, len(proposal.masks))
    trace.record_stage("candidates", "quads", proposal.clusters.boxes)
