"""Themes, keyboard navigation, small screens and axe-core audits."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.e2e.app import compute_iou
from tests.e2e.page_fixtures import POSTER, POSTER_FILE, POSTER_LINES, create_upload, write_video
from tests.support.synthetic_images import make_line


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_no_screen_has_axe_violations_or_horizontal_overflow(app, scheme):
    def assert_accessible():
        assert app.find_accessibility_violations() == []
        assert app.page.evaluate("document.body.scrollWidth <= innerWidth")

    app.page.emulate_media(color_scheme=scheme)
    expect(app.page.locator("html")).to_have_attribute("data-theme", scheme)
    assert_accessible()
    app.click_button("Detector settings")
    app.page.get_by_role("radio", name="FASText").check()
    assert_accessible()
    app.click_button("Reset")
    app.click_button("Done")

    app.upload_files(create_upload("bad.png", b""), POSTER_FILE)
    expect(app.notice).to_be_visible()
    assert_accessible()
    app.click_button("poster.png: 3 lines")
    for tool, ready_selector in [
        ("Text", "#transcript span"),
        ("Hide", "#redaction-boxes label"),
        ("Labels", "#data-formats button"),
        ("Lines", "#detect-hint"),
        ("Stages", "#legend li"),
    ]:
        app.open_tool(tool)
        expect(app.page.locator(ready_selector).first).to_be_visible()
        assert_accessible()


def test_theme_follows_system_until_overridden(create_app, site_url):
    app = create_app("phone", color_scheme="dark")
    app.page.goto(site_url)

    def measure_brightness():
        return np.median(app.take_screenshot().convert("L"))

    assert measure_brightness() < 60
    app.click_button("Dark theme")
    assert measure_brightness() > 200
    app.page.reload()
    assert measure_brightness() > 200


def test_redaction_works_with_keyboard_only(desktop):
    desktop.stub_detector(POSTER_LINES)
    keyboard = desktop.page.keyboard

    def tab_to(control):
        for _ in range(30):
            if control.evaluate("control => control === document.activeElement"):
                return
            keyboard.press("Tab")
        raise AssertionError(f"{control} is not focused after 30 Tab presses")

    tab_to(desktop.page.get_by_label("Choose photos"))
    with desktop.page.expect_file_chooser() as chooser:
        keyboard.press("Enter")
    chooser.value.set_files(POSTER_FILE)
    desktop.expect_line_count(3)

    tab_to(desktop.page.get_by_role("tab", name="Text"))
    keyboard.press("ArrowRight")
    expect(desktop.page.get_by_text("3 boxes hidden")).to_be_visible()
    tab_to(desktop.page.get_by_role("checkbox", name="Hide box 1"))
    keyboard.press("Space")
    expect(desktop.page.get_by_text("2 boxes hidden")).to_be_visible()

    desktop.get_button("Draw a box").focus()
    for key in ["Enter", "+", "+", "ArrowLeft", "Enter"]:
        keyboard.press(key)
    expect(desktop.page.get_by_role("checkbox", name="Hide box 4")).to_be_checked()

    tab_to(desktop.get_button("Save copy"))
    with desktop.page.expect_download():
        keyboard.press("Enter")


@pytest.mark.parametrize("size", [(320, 568), (667, 375), (1280, 800)], ids=str)
def test_controls_do_not_overflow_or_shift(create_app, site_url, tmp_path, size):
    app = create_app()
    app.page.set_viewport_size({"width": size[0], "height": size[1]})
    app.page.goto(site_url)
    slider = app.page.get_by_role("slider")

    def find_overflowing_buttons():
        return app.page.get_by_role("button").evaluate_all(
            """buttons => buttons
                 .filter(button => button.scrollWidth > button.clientWidth)
                 .map(button => button.textContent)"""
        )

    app.stub_detector([make_line(640, 360, 400, 60, score=0.6)])
    app.upload_files(POSTER_FILE)
    app.expect_line_count(1)
    app.open_tool("Lines")
    initial_bounds = slider.bounding_box()
    slider.fill("0.05")
    expect(app.page.get_by_text("No text found. A higher sensitivity")).to_be_visible()
    assert slider.bounding_box() == initial_bounds

    app.click_button("Search an area")
    app.drag_on_image((300, 260), (1240, 460))
    expect(app.get_button("Whole photo")).to_be_enabled()
    assert find_overflowing_buttons() == []

    app.pause_detections()
    app.open_tool("Hide")
    initial_bounds = app.get_button("Save copy").bounding_box()
    app.resume_detections()
    expect(app.get_button("Save copy")).to_be_enabled()
    assert app.get_button("Save copy").bounding_box() == initial_bounds

    write_video(tmp_path / "walk.webm", [POSTER] * 2, 5)
    app.upload_files(tmp_path / "walk.webm")
    expect(app.get_button("Save lines")).to_be_in_viewport(ratio=1)
    assert find_overflowing_buttons() == []
    assert compute_iou(*app.get_screen_bounds("#shutter, #save-lines")) == 0


def test_example_page_fits_phone_viewport(create_app, site_url):
    page = create_app("phone").page

    page.goto(f"{site_url}example.html")

    assert page.evaluate("innerWidth") == page.viewport_size["width"]
