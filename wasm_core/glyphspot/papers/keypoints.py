"""Keypoint detection: FASText section 3.1 and FASTroke section III-A.

Keypoints are a structured array of `KEYPOINT_DTYPE`, which mirrors gs_keypoint in glyphspot.h.
"""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from ..kernels import native
from .pyramid import Pyramid


class KeypointType(IntEnum):
    SEED = 0
    STROKE_END = 1
    STROKE_BEND = 2
    ACUTE = 3
    RIGHT = 4
    OBTUSE = 5


KEYPOINT_DTYPE = np.dtype(
    [(name, np.uint16) for name in ("x", "y")]
    + [(name, np.uint8) for name in ("level", "kind", "bright", "contrast", "threshold")],
    align=True,
)
Keypoints = NDArray[np.void]


def find_stroke_ends_and_bends(pyramid: Pyramid, margin: int, circle_size: int = 12) -> Keypoints:
    """Detect FASText's stroke end and stroke bend keypoints on every level."""
    scratch = np.empty_like(pyramid.pixels)
    keypoints = np.empty(len(pyramid.pixels) // 4, KEYPOINT_DTYPE)
    count = native.find_fastext_keypoints(
        pyramid.c_struct, margin, circle_size, scratch.ctypes.data, keypoints.ctypes.data
    )
    return keypoints[:count]


def find_stroke_angles(pyramid: Pyramid, margin: int) -> Keypoints:
    """Detect FASTroke's acute, right and obtuse keypoints on every level."""
    scratch = np.empty_like(pyramid.pixels)
    keypoints = np.empty(len(pyramid.pixels) // 4, KEYPOINT_DTYPE)
    count = native.find_fastroke_keypoints(
        pyramid.c_struct, margin, scratch.ctypes.data, keypoints.ctypes.data
    )
    return keypoints[:count]


def limit_keypoints(pyramid: Pyramid, keypoints: Keypoints, max_count: int) -> Keypoints:
    """Keep at most `max_count` keypoints: those of highest contrast in each cell of a grid."""
    output, scratch = _copy_keypoints(keypoints), np.empty(1 << 16, np.int32)
    count = native.limit_keypoints(
        pyramid.c_struct, output.ctypes.data, len(output), max_count, scratch.ctypes.data
    )
    return output[:count]


def add_second_seeds(pyramid: Pyramid, keypoints: Keypoints, margin: int) -> Keypoints:
    """Add the second seed of each right and obtuse keypoint (section III-B), and sort by level."""
    count = len(keypoints)
    seeds = np.empty(2 * count, KEYPOINT_DTYPE)
    seeds[:count] = keypoints
    count += native.find_second_seeds(
        pyramid.c_struct, margin, seeds.ctypes.data, count, seeds[count:].ctypes.data
    )
    return seeds.take(np.argsort(seeds["level"][:count], kind="stable"))


def _copy_keypoints(keypoints: Keypoints) -> Keypoints:
    """Copy as raw bytes. `keypoints.copy()` copies field by field, and is many times slower."""
    return keypoints.view(f"V{KEYPOINT_DTYPE.itemsize}").copy().view(KEYPOINT_DTYPE)
