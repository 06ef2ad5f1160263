"""The settings dialog shows the active values and lists only available choices."""

import json
import shutil

import pytest
from PIL import Image
from playwright.sync_api import expect

import glyphspot
from glyphspot.model_io import DEFAULT_MODEL_DIRECTORY
from tests.e2e.page_fixtures import POSTER, create_image_upload


def get_active_method(app):
    app.open_tool("Labels")
    return json.loads(app.download_file("JSON")[1])["method"]


def test_out_of_range_value_is_reverted(app):
    app.open_poster()
    app.click_button("Detector settings")
    app.page.get_by_role("radio", name="FASText").check()
    app.page.get_by_label("Margin").fill("999")
    app.page.get_by_role("radio", name="FASTroke").check()

    app.click_button("Done")
    expect(app.dialog).to_be_visible()
    app.page.keyboard.press("Escape")

    assert get_active_method(app) == "fastext"
    app.click_button("Detector settings")
    expect(app.page.get_by_role("radio", name="FASText")).to_be_checked()
    expect(app.page.get_by_label("Margin")).to_have_value("")


def test_method_is_named_and_resets_with_last_image(desktop):
    blank_file = create_image_upload(Image.new("RGB", (320, 240), "white"))
    desktop.select_method("FASText")
    desktop.upload_files(blank_file)
    expect(desktop.status).to_have_text("0 lines · FASText")
    expect(desktop.page.locator("#text-hint")).to_contain_text("with the method FASText")

    desktop.click_button("Remove this photo")
    expect(desktop.status).to_have_text("Ready")
    desktop.upload_files(blank_file)

    expect(desktop.status).to_have_text("0 lines")
    expect(desktop.page.locator("#text-hint")).to_contain_text("No text found. A sharper")
    assert get_active_method(desktop) == "strokes"


def test_backdrop_tap_only_closes_settings(phone):
    phone.open_poster()
    back_bounds = phone.get_button("Back").bounding_box()
    phone.click_button("Detector settings")

    phone.page.touchscreen.tap(
        back_bounds["x"] + back_bounds["width"] / 2, back_bounds["y"] + back_bounds["height"] / 2
    )

    expect(phone.dialog).to_be_hidden()
    phone.open_tool("Labels")
    assert phone.page.evaluate("history.state") == 1


def test_only_available_methods_are_listed(create_app, start_server, tmp_path):
    for method in ["strokes", "fastroke"]:
        shutil.copy(DEFAULT_MODEL_DIRECTORY / f"{method}.npz", tmp_path)
    app = create_app()
    app.page.goto(start_server("--models", tmp_path))
    expect(app.status).to_have_text("Ready")

    app.click_button("Detector settings")

    listed_methods = app.page.get_by_role("radio").evaluate_all(
        "elements => elements.map(radio => radio.value)"
    )
    assert listed_methods == ["strokes", "fastroke"]


@pytest.mark.parametrize("method", ["FASText", "FASTroke"])
def test_max_keypoints_applies_to_both_paper_methods(desktop, method):
    desktop.open_poster()
    desktop.click_button("Detector settings")
    desktop.page.get_by_role("radio", name=method).check()

    desktop.page.get_by_label("Most keypoints").fill("1")
    desktop.click_button("Done")

    lines = glyphspot.detect(POSTER, method=method.lower(), max_keypoints=1)["lines"]
    assert len(lines) < 3
    desktop.expect_line_count(len(lines))
