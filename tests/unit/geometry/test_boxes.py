import itertools

import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from glyphspot.geometry.boxes import enclose_boxes, find_nearby_pairs, quads_to_boxes
from glyphspot.geometry.nms import non_max_suppression
from glyphspot.geometry.segment_ops import IndexPairs, label_connected_components
from tests.support.synthetic_images import make_boxes


def make_random_boxes(box_count):
    rng = np.random.default_rng(box_count)
    return make_boxes(*rng.uniform((0, 0, 5, 3, -1.4), (900, 600, 200, 40, 1.7), (box_count, 5)))


def test_quad_corners_are_clockwise_from_top_left():
    horizontal_quads = make_boxes([10, 20, 8, 4, 0]).to_quads()
    assert horizontal_quads.tolist() == [[[6, 18], [14, 18], [14, 22], [6, 22]]]
    vertical_quads = make_boxes([10, 20, 8, 4, np.pi / 2]).to_quads()
    np.testing.assert_allclose(vertical_quads, [[[12, 16], [12, 24], [8, 24], [8, 16]]])


def test_boxes_round_trip_through_quads():
    boxes = make_random_boxes(20)
    np.testing.assert_allclose(quads_to_boxes(boxes.to_quads()).table, boxes.table)


def test_enclose_boxes_at_angle_zero_returns_bounding_box_of_corners():
    boxes = make_random_boxes(5)
    ((x, y, length, height, *_),) = enclose_boxes(boxes, np.zeros(5, int), np.zeros(1)).table
    corners = boxes.to_quads().reshape(-1, 2)
    np.testing.assert_allclose((length, height), np.ptp(corners, axis=0))
    np.testing.assert_allclose((x - length / 2, y - height / 2), corners.min(axis=0))


@pytest.mark.parametrize("box_count", [0, 1, 40, 300])
def test_find_nearby_pairs_matches_brute_force(box_count):
    boxes = make_random_boxes(box_count)
    minima, maxima = boxes.to_quads().min(axis=1) - 3, boxes.to_quads().max(axis=1) + 3
    expected = [
        (a, b)
        for a, b in itertools.combinations(range(box_count), 2)
        if (minima[a] <= maxima[b]).all() and (minima[b] <= maxima[a]).all()
    ]
    pairs = zip(*find_nearby_pairs(boxes, 3.0), strict=True)
    assert sorted(tuple(sorted(pair)) for pair in pairs) == expected


@pytest.mark.parametrize("edge_count", [0, 150, 400])
def test_connected_components_match_scipy(edge_count):
    a, b = np.random.default_rng(edge_count).integers(0, 300, (2, edge_count))
    _, expected = connected_components(coo_array((np.ones(edge_count), (a, b)), (300, 300)), False)
    np.testing.assert_array_equal(label_connected_components(300, IndexPairs(a, b)), expected)


def test_suppressed_box_does_not_suppress_others():
    boxes = make_boxes(*([x, 0, 100, 10] for x in (0, 40, 80)))
    assert non_max_suppression(boxes, np.array([3, 2, 1])).tolist() == [True, False, True]
    assert non_max_suppression(boxes, np.array([1, 3, 2])).tolist() == [False, True, False]
