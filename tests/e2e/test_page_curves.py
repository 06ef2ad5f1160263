"""Drawing, hit testing and selection of a curved line use its polygon, not its quad."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.e2e.page_fixtures import POSTER, POSTER_FILE, write_video

TEXT = "ROUND THE HARBOUR"
CENTER, OUTER_RADIUS, INNER_RADIUS = np.array([640, 640]), 500, 420


def get_arc_point(degrees, radius=(OUTER_RADIUS + INNER_RADIUS) / 2):
    """Return [x, y] at `degrees` along the arc: 0 at its left end and 180 at its right."""
    angle = np.radians(degrees)
    return (CENTER - radius * np.array([np.cos(angle), np.sin(angle)])).round(1).tolist()


ARC_DEGREES = range(0, 181, 20)
CURVED_LINE = {
    "quad": [[140, 140], [1140, 140], [1140, 640], [140, 640]],
    "polygon": [get_arc_point(degrees, OUTER_RADIUS) for degrees in ARC_DEGREES]
    + [get_arc_point(degrees, INNER_RADIUS) for degrees in reversed(ARC_DEGREES)],
    "score": 0.9,
    "angle": 0,
    "words": [],
    "stub_text": TEXT,
}
POINT_BELOW_ARC = [640, 500]


def contains_point(box, point):
    return box.evaluate("(box, [x, y]) => box.isPointInFill(new DOMPoint(x, y))", point)


def test_only_tap_inside_polygon_copies_text(app):
    app.stub_detector([CURVED_LINE])
    app.upload_files(POSTER_FILE)
    app.expect_text([TEXT])

    app.tap_image(*POINT_BELOW_ARC)
    expect(app.toast).not_to_contain_text(TEXT)
    app.tap_image(*get_arc_point(30))

    expect(app.toast).to_have_text(f"Copied {TEXT}")
    app.page.get_by_role("searchbox").fill("harbour")
    match = app.page.locator(".box.match")
    assert (contains_point(match, get_arc_point(150)), contains_point(match, POINT_BELOW_ARC)) == (
        True,
        False,
    )


@pytest.mark.parametrize(
    ("direction", "text", "start", "end"),
    [("ltr", TEXT, 1, 179), ("rtl", "ברוכים הבאים לנמל", 179, 1)],
)
def test_text_selection_follows_curve(desktop, direction, text, start, end):
    desktop.stub_detector([CURVED_LINE | {"stub_text": text, "direction": direction}])
    desktop.upload_files(POSTER_FILE)
    desktop.expect_text([text])

    def select_text_until(degrees):
        desktop.page.evaluate("getSelection().removeAllRanges()")
        desktop.drag_on_image(get_arc_point(start), get_arc_point(degrees))
        return desktop.page.evaluate("String(getSelection())")

    assert select_text_until(end) == text
    half_selection = select_text_until(90)
    assert text.startswith(half_selection)
    assert len(half_selection) == pytest.approx(len(text) / 2, abs=2)


def test_video_overlay_draws_polygon(desktop, tmp_path):
    write_video(tmp_path / "arch.webm", [POSTER] * 2, 5)
    desktop.stub_detector([CURVED_LINE])

    desktop.upload_files(tmp_path / "arch.webm")

    expect(desktop.status).to_have_text("1 line · paused")
    assert contains_point(desktop.boxes, get_arc_point(30))
    assert not contains_point(desktop.boxes, POINT_BELOW_ARC)
