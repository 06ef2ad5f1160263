import numpy as np
import pytest
import shapely

from glyphspot.geometry.curves import enclose_curved_boxes, fit_arcs, outlines_to_boxes
from glyphspot.geometry.nms import non_max_suppression
from tests.support.synthetic_images import make_boxes

# Positive curvature, negative curvature with rotation, most of a circle, and a straight box.
BOXES = make_boxes(
    [200, 100, 300, 30, 0, 0.004],
    [500, 300, 200, 40, 0.7, -0.006],
    [200, 400, 400, 20, -1, 0.012],
    [600, 50, 90, 20, 0.2, 0],
)


def make_polygons(outlines):
    return np.array([shapely.Polygon(outline) for outline in outlines])


def test_positive_curvature_puts_circle_center_below_box():
    semicircle = make_boxes([100, 0, 100 * np.pi, 10, 0, 0.01])
    x, y = semicircle.local_to_image(np.array([-50 * np.pi, 0, 50 * np.pi]), np.array([0, 5, 0]))
    np.testing.assert_allclose((x, y), ([0, 100, 200], [100, 5, 100]), atol=1e-9)


def test_image_to_local_inverts_local_to_image():
    along, across = BOXES.lengths * 0.4, BOXES.heights * -0.3
    x, y = BOXES.local_to_image(along, across)
    np.testing.assert_allclose(BOXES.image_to_local(x, y), (along, across))


def test_outlines_preserve_area_and_round_trip():
    outlines = BOXES.to_outlines()
    np.testing.assert_allclose(shapely.area(make_polygons(outlines)), BOXES.areas, rtol=0.02)
    assert [len(outline) == 4 for outline in outlines] == [False, False, False, True]
    np.testing.assert_allclose(outlines_to_boxes(outlines).table, BOXES.table, atol=1e-6)


def test_quads_and_segments_cover_outline():
    polygons = make_polygons(BOXES.to_outlines())
    assert shapely.covers(shapely.buffer(make_polygons(BOXES.to_quads()), 0.1), polygons).all()
    box_indices, segments = BOXES.split_into_segments()
    for i, polygon in enumerate(polygons):
        segment_union = shapely.union_all(make_polygons(segments[box_indices == i].to_quads()))
        assert segment_union.buffer(0.1).covers(polygon)
        assert segment_union.area < 1.25 * polygon.area


def test_scaling_box_scales_outline():
    for scaled_boxes in (BOXES.to_image_coordinates(0, 0, 0.5), BOXES.scale(np.full(4, 2))):
        for actual, original in zip(scaled_boxes.to_outlines(), BOXES.to_outlines(), strict=True):
            np.testing.assert_allclose(actual, 2 * original)


def test_collinear_points_fit_zero_curvature():
    x = np.arange(10.0)
    line = fit_arcs(np.zeros(10, int), np.ones(10), x, 5 + x)
    assert (line.curvatures[0], line.angles[0]) == pytest.approx((0, np.pi / 4), abs=1e-9)


def test_enclosing_sub_boxes_recovers_arc():
    arcs = BOXES[[0, 0]]
    ends = arcs.get_sub_boxes(np.array([-100.0, 100]), np.zeros(2), np.full(2, 100.0), arcs.heights)
    actual = enclose_curved_boxes(arcs[:1].replace(lengths=1, heights=1), np.zeros(2, int), ends)
    np.testing.assert_allclose(actual.table, arcs[:1].table, atol=1e-6)


def test_nms_keeps_line_on_concave_side_of_arc():
    boxes = make_boxes(
        [200, 100, 400, 20, 0, 0.007], [200, 170, 120, 20, 0, 0], [200, 100, 60, 20, 0, 0]
    )
    assert non_max_suppression(boxes, np.array([3, 2, 1])).tolist() == [True, True, False]
