"""The photo screen: zoom and pan, the sensitivity slider, region selection, methods and stages."""

import json
import re

import numpy as np
import pytest
from playwright.sync_api import expect

import glyphspot
from tests.e2e.page_fixtures import POSTER, create_image_upload, render_fading_words


def measure_middle_box(app):
    app.page.evaluate("new Promise(requestAnimationFrame)")
    left, top, right, _ = app.get_screen_bounds()[1]
    return np.array([left, top]), right - left


def test_wheel_drag_and_keys_move_boxes_with_image(desktop):
    desktop.open_poster()
    desktop.open_tool("Lines")
    desktop.toast.evaluate("toast => toast.replaceChildren()")
    _, fitted_width = measure_middle_box(desktop)

    desktop.page.mouse.move(*desktop.image_to_screen(640, 360))
    desktop.page.mouse.wheel(0, -250)
    desktop.wait_until(
        lambda: measure_middle_box(desktop)[1] == pytest.approx(2 * fitted_width, rel=0.02)
    )
    before, _ = measure_middle_box(desktop)
    desktop.drag_on_image((640, 360), (700, 340))
    after, _ = measure_middle_box(desktop)

    assert after[0] > before[0] + 60
    assert after[1] < before[1] - 20
    assert desktop.measure_boxed_ink_fraction() > 0.97
    expect(desktop.toast).not_to_contain_text("Copied Open")  # no box was tapped
    desktop.viewer.press("0")
    assert measure_middle_box(desktop)[1] == pytest.approx(fitted_width)
    desktop.viewer.press("+")
    assert measure_middle_box(desktop)[1] > 1.5 * fitted_width


def test_pinch_gesture_zooms(phone):
    phone.open_poster()
    _, fitted_width = measure_middle_box(phone)
    x, y = phone.image_to_screen(640, 360)

    phone.perform_touch_gesture(*([(x - offset, y), (x + offset, y)] for offset in (40, 60, 80)))

    phone.wait_until(
        lambda: measure_middle_box(phone)[1] == pytest.approx(2 * fitted_width, rel=0.02)
    )
    phone.click_button("Fit the photo")
    assert measure_middle_box(phone)[1] == pytest.approx(fitted_width)


def test_slider_filter_matches_new_detection_immediately(app):
    image = render_fading_words()
    app.upload_files(create_image_upload(image))
    app.open_tool("Lines")
    expect(app.page.get_by_text("Found in")).to_contain_text(" ms")
    slider = app.page.get_by_role("slider", name="Sensitivity")

    counts = []
    for sensitivity in ["0.05", "0.5", "0.95"]:
        slider.fill(sensitivity)
        counts.append(len(glyphspot.detect(image, sensitivity=float(sensitivity))["lines"]))
        assert app.boxes.count() == counts[-1]  # updated synchronously
        assert app.status.inner_text().startswith(f"{counts[-1]} line")

    assert counts[0] < counts[-1], "the image must have low-score lines"


def test_detection_is_limited_to_selected_region(app):
    app.open_poster()
    app.open_tool("Lines")

    app.click_button("Search an area")
    app.drag_on_image((300, 260), (1240, 460))

    app.expect_line_count(1)
    [(_, top, _, bottom)] = app.get_screen_bounds()
    assert top < app.image_to_screen(0, 360)[1] < bottom
    app.click_button("Whole photo")
    app.expect_line_count(3)


@pytest.mark.parametrize("name", ["FASText", "FASTroke"])
def test_each_method_shows_stage_counts_and_timings(desktop, name):
    expected = glyphspot.detect(POSTER, method=name.lower(), stages=True)["stages"]
    desktop.open_poster()

    desktop.select_method(name)
    desktop.open_tool("Stages")

    choices = desktop.page.get_by_role("radiogroup", name="Stage").locator("label")
    expect(choices).to_have_text(
        [
            re.compile(rf"{stage['name']} ?{stage['count']:,} · \d+\.\d\sms", re.IGNORECASE)
            for stage in expected
        ]
    )
    for choice, stage in zip(choices.all(), expected, strict=True):
        choice.click()
        legend = desktop.page.get_by_role("list", name="Legend").get_by_role("listitem")
        expect(legend).to_have_text(stage["legend"], ignore_case=True)
        outlines = desktop.page.locator(".stage-item").evaluate_all(
            "layers => layers.map(layer => layer.getAttribute('d')).join()"
        )
        assert outlines.count("M") == len(stage["items"])


def test_paper_method_option_is_passed_to_detector(app):
    app.open_poster()
    app.click_button("Detector settings")
    app.page.get_by_role("radio", name="FASText").check()

    app.page.get_by_label("Margin").fill("255")  # above any possible contrast
    app.click_button("Done")

    app.expect_line_count(0)
    app.open_tool("Labels")
    assert json.loads(app.download_file("JSON")[1])["method"] == "fastext"
