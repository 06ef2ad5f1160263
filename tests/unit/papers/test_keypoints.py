from collections import Counter
from functools import partial

import cv2
import numpy as np
import pytest
from PIL import Image

from glyphspot.papers.keypoints import (
    KeypointType,
    add_second_seeds,
    find_stroke_angles,
    find_stroke_ends_and_bends,
    limit_keypoints,
)
from glyphspot.papers.pyramid import build_pyramid
from tests.unit.papers import literal
from tests.unit.papers.helpers import build_single_level_pyramid, draw_random_strokes, to_rgba

FIELDS = ["x", "y", "kind", "bright", "contrast", "threshold"]
MARGINS = (1, 5, 13, 13, 20, 30, 60, 13, 255)


def compare_with_reference(find_keypoints, classify_keypoint, ring, border):
    """Assert equal keypoints. Return counts by (kind, polarity), to rule out a vacuous pass."""
    type_counts = Counter()
    for seed, margin in enumerate(MARGINS):
        pyramid = build_pyramid(to_rgba(draw_random_strokes(seed)), 1.6)
        keypoints = find_keypoints(pyramid, margin)
        for level in range(len(pyramid.levels)):
            expected = literal.find_keypoints(
                pyramid.get_level(level).tolist(), classify_keypoint, ring, border, margin
            )
            assert keypoints[keypoints["level"] == level][FIELDS].tolist() == expected
            type_counts.update(keypoint[2:4] for keypoint in expected)
    return type_counts


@pytest.mark.parametrize(("size", "radius"), [(12, 2), (16, 3)])
def test_fastext_keypoints_match_reference(size, radius):
    circle = literal.CIRCLES[size]
    find_keypoints = partial(find_stroke_ends_and_bends, circle_size=size)
    type_counts = compare_with_reference(
        find_keypoints, partial(literal.classify_fastext_keypoint, circle=circle), circle, radius
    )
    assert len(type_counts) == 4
    assert min(type_counts.values()) >= 10


def test_fastroke_keypoints_match_reference():
    type_counts = compare_with_reference(
        find_stroke_angles, literal.classify_fastroke_keypoint, literal.MIDDLE_RING, 3
    )
    assert len(type_counts) == 6
    assert min(type_counts.values()) >= 3


def test_thin_l_shape_has_two_stroke_ends_and_one_stroke_bend():
    image = np.full((40, 40), 200)
    image[8:31, 10] = image[30, 10:28] = 50
    keypoints = find_stroke_ends_and_bends(build_single_level_pyramid(image), 13)
    assert [KeypointType(kind) for kind in keypoints["kind"]] == [
        KeypointType.STROKE_END,
        KeypointType.STROKE_BEND,
        KeypointType.STROKE_END,
    ]
    assert set(keypoints[["bright", "contrast", "threshold"]].tolist()) == {(0, 150, 199)}


def test_second_seed_of_hole_lies_on_surrounding_stroke():
    image = np.full((40, 40), 50)
    image[12:28, 12:28] = 200
    pyramid = build_single_level_pyramid(image)
    corners = find_stroke_angles(pyramid, 20)
    seeds = add_second_seeds(pyramid, corners, 20)[len(corners) :]
    assert corners["bright"].tolist() == [1] * 4
    assert seeds[["bright", "threshold"]].tolist() == [(0, 199)] * 4
    assert (image[seeds["y"], seeds["x"]] == 50).all()


def test_keypoint_limit_keeps_sparse_cells_and_highest_contrast_in_dense_cells():
    image = np.full((320, 320), 128)
    image[:, :160] = np.random.default_rng(0).integers(0, 256, (320, 160))
    image[300:310, 300] = 110
    pyramid = build_single_level_pyramid(image)
    keypoints = find_stroke_ends_and_bends(pyramid, 13)
    limited_keypoints = limit_keypoints(pyramid, keypoints, 300)

    assert len(keypoints) > 400
    assert len(limited_keypoints) == 300
    assert np.count_nonzero(limited_keypoints["x"] == 300) == 2
    for x, y in (0, 0), (100, 200):
        all_contrasts, limited_contrasts = (
            subset["contrast"][(subset["x"] // 20 == x // 20) & (subset["y"] // 20 == y // 20)]
            for subset in (keypoints, limited_keypoints)
        )
        assert (
            sorted(limited_contrasts)
            == sorted(all_contrasts)[len(all_contrasts) - len(limited_contrasts) :]
        )


@pytest.mark.parametrize("factor", [1.1, 1.6, 4])
def test_pyramid_is_grayscale_and_bilinear(factor):
    image = to_rgba(np.random.default_rng(1).integers(0, 256, (75, 131, 3)))
    pyramid = build_pyramid(image, factor)
    gray = np.asarray(Image.fromarray(image).convert("L"), int)

    assert np.abs(pyramid.get_level(0) - gray).max() <= 1
    assert len(pyramid.levels) > 1
    for index in range(1, len(pyramid.levels)):
        level = pyramid.get_level(index).astype(int)
        assert (
            np.abs(level - cv2.resize(pyramid.get_level(index - 1), level.shape[::-1])).max() <= 3
        )
