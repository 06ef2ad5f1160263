import numpy as np
import pytest
from scipy import ndimage
from scipy.spatial import ConvexHull
from skimage.color import rgb2lab

from glyphspot.papers.duplicates import suppress_duplicates
from glyphspot.papers.keypoints import find_stroke_ends_and_bends
from glyphspot.papers.masks import AREA, BRIGHT, SEED, flood_fill
from glyphspot.papers.pyramid import build_pyramid
from glyphspot.papers.region_features import compute_character_stroke_area, measure_shapes
from glyphspot.papers.regions import describe_regions
from tests.unit.papers import literal
from tests.unit.papers.helpers import (
    NO_LIMITS,
    build_single_level_pyramid,
    draw_random_strokes,
    get_region_pixels,
    make_block_regions,
    make_seeds,
    to_rgba,
)

RANDOM_SEEDS = range(6)


def compute_component_mask(gray, seed):
    is_foreground = gray >= seed["threshold"] if seed["bright"] else gray <= seed["threshold"]
    labels, _ = ndimage.label(is_foreground, np.ones((3, 3)))
    return labels == labels[seed["y"], seed["x"]]


def fill_random_image(seed, limits=NO_LIMITS, circle_size=12):
    gray = draw_random_strokes(seed)
    keypoints = find_stroke_ends_and_bends(
        pyramid := build_single_level_pyramid(gray), 13, circle_size
    )
    return gray, keypoints, flood_fill(pyramid, keypoints, limits)


@pytest.mark.parametrize("seed", RANDOM_SEEDS)
def test_flood_fill_returns_each_component_within_limits_once(seed):
    gray, keypoints, masks = fill_random_image(
        seed, NO_LIMITS._replace(min_area=3, max_area=300, max_side=40)
    )
    expected = set()
    for keypoint in keypoints:
        y, x = np.nonzero(compute_component_mask(gray, keypoint))
        if 3 <= len(x) <= 300 and max(np.ptp(x), np.ptp(y)) < 40:
            threshold = (
                min(keypoint["threshold"], 254)
                if keypoint["bright"]
                else max(keypoint["threshold"], 1)
            )
            expected.add((threshold, tuple(sorted(zip(x.tolist(), y.tolist(), strict=True)))))

    actual = [tuple(sorted(get_region_pixels(masks, i))) for i in range(len(masks))]
    assert expected
    assert sorted(actual) == sorted(pixels for _, pixels in expected)


def test_region_is_refilled_only_if_threshold_differs_by_refill_step():
    image = np.full((20, 30), 255)
    image[5, 5:25] = np.arange(0, 200, 10)
    seeds = make_seeds([(5, 5)] * 3, [100, 50, 60], is_bright=False)
    masks = flood_fill(build_single_level_pyramid(image), seeds, NO_LIMITS._replace(refill_step=16))
    assert masks.table[:, [SEED, AREA]].tolist() == [[1, 6], [0, 11]]


def test_run_buffer_grows_beyond_initial_capacity():
    checkerboard = np.indices((64, 64)).sum(axis=0) % 2 * 255
    masks = flood_fill(
        build_single_level_pyramid(checkerboard),
        make_seeds([(0, 0)], 100, is_bright=False),
        NO_LIMITS,
    )
    assert len(set(get_region_pixels(masks, 0))) == 64 * 32


@pytest.mark.parametrize("seed", RANDOM_SEEDS)
def test_shape_and_appearance_match_reference(seed):
    gray, keypoints, masks = fill_random_image(seed)
    shapes, regions = measure_shapes(masks), describe_regions(masks)
    assert shapes.hole_area.any()
    for i, keypoint in enumerate(keypoints[masks.table[:, SEED]]):
        mask = compute_component_mask(gray, keypoint)
        edge_count = sum(np.count_nonzero(np.diff(np.pad(mask, 1), axis=axis)) for axis in (0, 1))
        pixels = np.argwhere(mask)[:, ::-1]
        corners = (pixels[:, None] + [(0, 0), (0, 1), (1, 0), (1, 1)]).reshape(-1, 2)
        directions = np.array(literal.INNER_RING[2:] + literal.INNER_RING[:2]).T

        assert shapes.perimeter[i] == edge_count
        assert shapes.hole_area[i] == ndimage.binary_fill_holes(mask).sum() - mask.sum()
        assert shapes.hull_area[i] == pytest.approx(ConvexHull(corners).volume)
        assert regions.centroids[:, i] == pytest.approx(pixels.mean(axis=0) + 0.5)
        projections = (regions.extreme_points[..., i] * directions).sum(axis=0)
        assert projections.tolist() == (corners @ directions).max(axis=0).tolist()


@pytest.mark.parametrize("size", [12, 16])
def test_character_stroke_area_matches_reference(size):
    total_area = 0
    for seed in RANDOM_SEEDS:
        gray, keypoints, masks = fill_random_image(seed, NO_LIMITS._replace(max_area=500), size)
        for i, area in enumerate(compute_character_stroke_area(masks, keypoints, 13, size)):
            is_bright = bool(masks.table[i, BRIGHT])
            same_polarity_keypoints = keypoints[keypoints["bright"] == is_bright]
            keypoint_types = {
                (x, y): kind for x, y, kind in same_polarity_keypoints[["x", "y", "kind"]].tolist()
            }
            pixels, circle = get_region_pixels(masks, i), literal.CIRCLES[size]
            assert area == literal.compute_character_stroke_area(
                gray.tolist(), pixels, is_bright, keypoint_types, 13, circle
            )
            total_area += area
    assert total_area > 1000


def test_coarse_level_region_has_full_resolution_bounds_and_color():
    image = np.full((128, 192, 3), 255)
    image[32:64, 48:112] = (200, 40, 90)
    seeds = make_seeds([(20, 12)], 150, is_bright=False)
    seeds["level"] = 2
    masks = flood_fill(build_pyramid(to_rgba(image), 2), seeds, NO_LIMITS)
    regions = describe_regions(masks)

    assert np.ravel(regions.get_bounds()).tolist() == [48, 32, 112, 64]
    assert regions.colors[:, 0] == pytest.approx(rgb2lab(np.array([200, 40, 90]) / 255), abs=0.1)
    assert masks.to_rectangles()[1][:, 2:].prod(axis=1).sum() == 32 * 64


def test_duplicate_suppression_keeps_highest_rank():
    _, regions = make_block_regions([(10, 10, 20, 30), (40, 10, 20, 30)])
    _, overlapping_regions = make_block_regions([(11, 11, 20, 30), (40, 10, 20, 10)])
    assert suppress_duplicates(
        regions.concatenate(overlapping_regions), np.array([0, 0, 1, 1])
    ).tolist() == [1, 2, 3]
