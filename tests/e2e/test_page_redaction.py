"""Redaction in the page: the exported file matches the preview and leaks nothing else."""

import csv
import io
import re
import zipfile

import numpy as np
import pypdf
import pytest
from PIL import Image, ImageDraw
from playwright.sync_api import expect

import glyphspot
from tests.e2e.app import compute_iou
from tests.e2e.page_fixtures import (
    BACKGROUND_COLOR,
    POSTER,
    POSTER_BOUNDS,
    POSTER_LINES,
    POSTER_TEXTS,
    compute_ink_mask,
    create_image_upload,
    create_upload,
    render_paragraphs,
    render_poster,
)
from tests.support.pdfs import make_pdf, render_pdf_pages
from tests.support.synthetic_images import load_font, make_line


def open_redaction_tool(app):
    app.open_tool("Hide")
    expect(app.get_button("Save copy")).to_be_enabled()


def download_redacted_image(app):
    return Image.open(io.BytesIO(app.download_file("Save copy")[1]))


def test_redacted_image_has_no_text_or_metadata(app):
    exif = Image.Exif()
    exif[0x010E] = "private description"
    app.upload_files(
        create_image_upload(
            POSTER, "secret.jpg", format="JPEG", exif=exif, comment="private comment"
        )
    )
    app.expect_line_count(3)
    open_redaction_tool(app)
    assert not compute_ink_mask(app.take_screenshot(clip=app.viewer.bounding_box())).any()

    name, content = app.download_file("Save copy")

    redacted = Image.open(io.BytesIO(content))
    assert name != "secret.jpg"
    assert b"private" not in content
    assert (redacted.size, dict(redacted.getexif())) == (POSTER.size, {})
    assert not compute_ink_mask(redacted).any()
    for left, top, right, bottom in POSTER_BOUNDS:  # whose edges and corners are blank
        assert len(redacted.crop((left + 4, top + 2, right - 4, bottom - 2)).getcolors()) == 1


def test_boxes_can_be_unchecked_and_drawn(app):
    app.stub_detector(POSTER_LINES)
    app.open_poster()
    open_redaction_tool(app)

    app.tap_image(400, 150)
    expect(app.page.get_by_role("checkbox", name="Hide box 1")).not_to_be_checked()
    app.click_button("Draw a box")
    app.drag_on_image((1000, 500), (1200, 650))
    expect(app.page.get_by_text("3 boxes hidden")).to_be_visible()

    redacted = download_redacted_image(app).convert("RGB")
    unredacted_bounds, *redacted_bounds = POSTER_BOUNDS
    assert np.array_equal(redacted.crop(unredacted_bounds), POSTER.crop(unredacted_bounds))
    for bounds in [*redacted_bounds, (1010, 510, 1190, 640)]:
        assert [color for _, color in redacted.crop(bounds).getcolors()] == [(0, 0, 0)]


def test_detection_settings_do_not_weaken_redaction(desktop):
    desktop.open_poster()
    desktop.open_tool("Lines")
    desktop.page.get_by_role("slider").fill("0.05")
    desktop.click_button("Search an area")
    desktop.drag_on_image((20, 20), (100, 100))
    desktop.expect_line_count(0)

    open_redaction_tool(desktop)

    assert not compute_ink_mask(download_redacted_image(desktop)).any()


def test_redaction_state_survives_switching_tools(desktop):
    desktop.open_poster()
    open_redaction_tool(desktop)
    box = desktop.page.get_by_role("checkbox", name="Hide box 2")
    box.uncheck()

    desktop.open_tool("Lines")
    open_redaction_tool(desktop)

    expect(box).not_to_be_checked()


def test_unchecked_drawn_box_passes_taps_through_and_can_be_removed(app):
    app.stub_detector(POSTER_LINES)
    app.open_poster()
    open_redaction_tool(app)
    detected_box = app.page.get_by_role("checkbox", name="Hide box 1")
    drawn_box = app.page.get_by_role("checkbox", name="Hide box 4")
    app.click_button("Draw a box")
    app.drag_on_image((40, 40), (1240, 260))

    app.tap_image(1150, 150)
    expect(drawn_box).not_to_be_checked()
    app.tap_image(400, 150)
    expect(detected_box).not_to_be_checked()
    app.tap_image(400, 150)
    expect(detected_box).to_be_checked()
    expect(drawn_box).not_to_be_checked()

    drawn_box.check()
    assert app.find_accessibility_violations() == []
    app.click_button("Remove box 4")
    expect(app.page.locator(".redaction-box")).to_have_count(3)
    assert download_redacted_image(app).convert("RGB").getpixel((1200, 60)) == BACKGROUND_COLOR


def test_saving_is_disabled_while_detection_is_pending(desktop):
    desktop.stub_detector(POSTER_LINES)
    desktop.open_poster()
    open_redaction_tool(desktop)
    desktop.pause_detections()

    desktop.upload_files(create_image_upload(POSTER, "next.png"))

    expect(desktop.page.locator("#redact-hint")).to_contain_text("Nothing is hidden yet")
    expect(desktop.get_button("Save copy")).to_be_disabled()
    desktop.resume_detections()
    expect(desktop.page.get_by_text("3 boxes hidden")).to_be_visible()


def test_buttons_stay_in_viewport_with_many_boxes(app):
    app.stub_detector([make_line(600, 15 * row, 400, 10) for row in range(1, 41)])
    app.upload_files(create_image_upload(POSTER))
    open_redaction_tool(app)

    app.click_button("Draw a box")
    app.drag_on_image((50, 50), (200, 200))

    expect(app.get_button("Remove box 41")).to_be_in_viewport()
    for name in ("Save copy", "Draw a box", "Undo"):
        expect(app.get_button(name)).to_be_in_viewport(ratio=1)


def test_box_list_is_one_tab_stop_and_marks_focused_box(desktop):
    desktop.stub_detector([make_line(600, 60 * row, 400, 30) for row in range(1, 11)])
    desktop.upload_files(create_image_upload(POSTER))
    open_redaction_tool(desktop)
    third_box = desktop.page.get_by_role("checkbox", name="Hide box 3")
    desktop.page.get_by_role("checkbox", name="Hide box 1", exact=True).focus()

    for key in ["ArrowDown", "ArrowDown", "Space"]:
        desktop.page.keyboard.press(key)

    expect(third_box).not_to_be_checked()
    expect(desktop.page.locator(".redaction-box.unchecked")).to_have_count(1)
    assert compute_iou(*desktop.get_screen_bounds(".focus-outline, .unchecked")) > 0.8
    desktop.page.keyboard.press("Tab")
    expect(desktop.get_button("Undo")).to_be_focused()
    desktop.page.keyboard.press("ControlOrMeta+Z")
    expect(third_box).to_be_checked()


def test_tall_images_fill_phone_width_and_thumbnails_follow(phone):
    phone.stub_detector([make_line(200, 60, 300, 30)])
    tall_image = Image.new("RGB", (390, 844), BACKGROUND_COLOR)
    phone.upload_files(*(create_image_upload(tall_image, f"{index}.png") for index in range(8)))
    open_redaction_tool(phone)

    for _ in range(7):
        phone.click_button("Next photo")

    expect(phone.thumbnails.last).to_have_attribute("aria-current", "true")
    expect(phone.thumbnails.last).to_be_in_viewport(ratio=1)
    phone.wait_until(lambda: phone.image_to_screen(390, 0)[0] == pytest.approx(390, abs=1))
    viewer_top = phone.viewer.bounding_box()["y"]
    assert phone.image_to_screen(0, 0) == pytest.approx([0, viewer_top], abs=1)


def test_fallback_boxes_are_redacted(desktop):
    fallback_quad = make_line(1100, 600, 200, 100)["quad"]
    desktop.stub_detector(POSTER_LINES, suspects=[fallback_quad])
    desktop.open_poster()

    open_redaction_tool(desktop)

    assert download_redacted_image(desktop).convert("RGB").getpixel((1100, 600)) == (0, 0, 0)


def test_export_tool_warns_that_it_does_not_redact(desktop):
    warning = desktop.page.get_by_text("These files show the text uncovered")
    desktop.open_poster()
    desktop.open_tool("Labels")
    expect(warning).to_be_hidden()

    open_redaction_tool(desktop)
    desktop.open_tool("Labels")

    expect(warning).to_be_visible()


PII_TEXTS = ["Write to ana@example.org", "or ring 020 7946 0958", "and ask for Maren"]


def get_checked_labels(app):
    return app.page.locator("#redaction-boxes li:has(:checked) bdi")


def test_pii_kinds_and_phrases_can_be_selected_and_undone(app):
    app.upload_files(create_image_upload(render_poster(PII_TEXTS, ["Noto Sans"] * 3)[0]))
    open_redaction_tool(app)
    expect(get_checked_labels(app)).to_have_text(PII_TEXTS)

    app.page.get_by_role("radio", name="Private").check()
    expect(get_checked_labels(app)).to_have_text(["ana@example.org", "020 7946 0958"])
    app.page.get_by_role("checkbox", name="Phone 1").uncheck()
    app.page.get_by_label("A name or phrase").fill("maren")
    app.click_button("Hide")
    expect(get_checked_labels(app)).to_have_text(["ana@example.org", "Maren"])
    assert app.find_accessibility_violations() == []
    app.click_button("Uncover all")
    expect(get_checked_labels(app)).to_have_count(0)

    for expected_texts in (["ana@example.org", "Maren"], ["ana@example.org"]):
        app.click_button("Undo")
        expect(get_checked_labels(app)).to_have_text(expected_texts)
    text = glyphspot.lay_out(glyphspot.detect(download_redacted_image(app), read="auto"))["text"]
    assert ("example" in text, "Write to" in text, "7946" in text) == (False, True, True)


def open_private_review(app, texts=PII_TEXTS):
    app.upload_files(create_image_upload(render_poster(texts, ["Noto Sans"] * 3)[0]))
    open_redaction_tool(app)
    app.page.get_by_role("radio", name="Private").check()


def test_personal_kinds_are_listed_and_phrase_can_be_kept(desktop):
    lines = ["Dear Ms Maren Oakhollow,", "Date of birth: 14 March 1981", "Passport no. 533812947"]
    image = render_paragraphs([*([line] for line in lines), ["Address: 12 Harbour Street"]])
    desktop.upload_files(create_image_upload(image))
    open_redaction_tool(desktop)
    desktop.page.get_by_role("radio", name="Private").check()
    for label in ("Name 1", "Birth date 1", "ID 1", "Address 1"):
        expect(desktop.page.get_by_role("checkbox", name=label, exact=True)).to_be_checked()
    kept_label = get_checked_labels(desktop).filter(has_text="533812947")
    expect(kept_label).to_have_count(1)

    desktop.page.get_by_label("A name or phrase").fill("533812947")
    desktop.click_button("Keep")

    expect(get_checked_labels(desktop)).to_have_count(3)
    expect(kept_label).to_have_count(0)
    desktop.click_button("Stop keeping 533812947")
    expect(kept_label).to_have_count(1)


def test_files_beside_copy_omit_covered_text(desktop):
    open_private_review(desktop, PII_TEXTS[:2])
    desktop.click_button("Draw a box")
    desktop.drag_on_image((1000, 500), (1200, 650))
    expect(desktop.page.get_by_text("3 boxes hidden")).to_be_visible()
    desktop.open_tool("Labels")

    for name in ("Text file", "Markdown", "hOCR", "JSON"):
        text = desktop.download_file(name)[1].decode()
        assert ("Write" in text, "example" in text, "7946" in text) == (True, False, False)
    pdf_page = pypdf.PdfReader(io.BytesIO(desktop.download_file("Searchable PDF")[1])).pages[0]
    assert re.findall("Write|example|7946", pdf_page.extract_text()) == ["Write"]
    name, content = desktop.download_file("Redaction log")
    kinds = [row["kind"] for row in csv.DictReader(content.decode().splitlines())]
    assert (name, kinds) == ("poster.redactions.csv", ["email", "phone", "manual"])

    desktop.page.get_by_role("checkbox", name="Leave out what is hidden").uncheck()
    expect(desktop.page.get_by_text("These files show the text uncovered")).to_be_visible()
    assert b"ana@example.org" in desktop.download_file("Text file")[1]


def test_correction_during_save_all_reaches_file(desktop):
    desktop.upload_files(*(create_image_upload(POSTER, name) for name in ("a.png", "b.png")))
    open_redaction_tool(desktop)
    desktop.pause_calls("export")
    desktop.click_button("Save all 2")
    desktop.wait_for_paused_call()

    desktop.click_button("Draw a box")
    desktop.drag_on_image((1000, 500), (1200, 650))
    with desktop.page.expect_download() as download_info:
        desktop.resume_calls("export")

    archive = zipfile.ZipFile(download_info.value.path())
    images = [Image.open(archive.open(name)).convert("RGB") for name in archive.namelist()]
    assert [image.getpixel((1100, 600)) for image in images] == [(0, 0, 0), BACKGROUND_COLOR]


def test_transparent_image_is_reviewed_on_background_of_its_copy(desktop):
    image = Image.new("RGBA", POSTER.size)
    ImageDraw.Draw(image).text((100, 100), "Harbour", "#a0a0a0", load_font("Noto Sans", 76))
    desktop.upload_files(create_image_upload(image))
    open_redaction_tool(desktop)

    reviewed_color = desktop.take_screenshot().getpixel(desktop.image_to_screen(900, 500))

    assert reviewed_color[:3] == download_redacted_image(desktop).convert("RGB").getpixel(
        (900, 500)
    )


def test_redaction_reuses_recognized_text(desktop):
    desktop.evaluate_with_detector(
        """detector => {
             const {read} = detector;
             window.restoreDetector = () => { detector.read = read; };
             // A line that is recognized again loses this marker.
             const addMarker = line => ({...line, text: `${line.text}!`});
             detector.read = async (...args) => {
               restoreDetector();
               const result = await read(...args);
               return {...result, lines: result.lines.map(addMarker)};
             };
           }"""
    )
    desktop.open_poster()

    open_redaction_tool(desktop)

    expect(get_checked_labels(desktop)).to_have_text([f"{text}!" for text in POSTER_TEXTS])


def test_retry_restores_kind_checkboxes(desktop):
    desktop.upload_files(create_image_upload(render_poster(PII_TEXTS, ["Noto Sans"] * 3)[0]))
    open_redaction_tool(desktop)
    desktop.fail_calls("details")
    desktop.page.get_by_role("radio", name="Private").check()
    expect(desktop.notice).to_be_visible()

    desktop.resume_calls("details")
    desktop.click_button("Try again")

    expect(desktop.page.get_by_role("checkbox", name="E-mail 1")).to_be_checked()


def test_selection_applies_to_batch_with_pdf(desktop):
    pdf = create_upload("letter.pdf", make_pdf([["Dear Maren"], PII_TEXTS]))
    desktop.upload_files(
        create_image_upload(render_poster(PII_TEXTS, ["Noto Sans"] * 3)[0]),
        pdf,
        create_upload("bad.png", b""),
    )
    open_redaction_tool(desktop)
    desktop.page.get_by_role("radio", name="Private").check()
    expect(desktop.page.get_by_role("checkbox", name="E-mail 2")).to_be_checked()
    desktop.page.get_by_label("A name or phrase").fill("Maren")  # typed but not submitted

    archive = zipfile.ZipFile(io.BytesIO(desktop.download_file("Save all 3")[1]))

    expect(desktop.dialog).to_contain_text("bad.png")
    assert archive.namelist() == ["poster.hidden.png", "letter.hidden.pdf"]
    redacted_images = [Image.open(archive.open("poster.hidden.png"))]
    redacted_images += render_pdf_pages(archive.read("letter.hidden.pdf"))
    texts = [
        glyphspot.lay_out(glyphspot.detect(redacted, read="auto"))["text"]
        for redacted in redacted_images
    ]
    assert [re.findall("Dear|Write|ask|Maren|example|7946", text) for text in texts] == [
        ["Write", "ask"],
        ["Dear"],
        ["Write", "ask"],
    ]


def test_navigation_during_detection_and_double_click_save_one_redacted_file(desktop):
    desktop.upload_files(create_image_upload(render_poster(PII_TEXTS, ["Noto Sans"] * 3)[0]))
    desktop.expect_text(PII_TEXTS)
    desktop.pause_detections()
    desktop.open_tool("Hide")
    desktop.page.get_by_role("radio", name="Private").check()
    desktop.go_home()
    desktop.resume_detections()
    desktop.page.go_forward()
    open_redaction_tool(desktop)
    expect(get_checked_labels(desktop)).to_have_text(["ana@example.org", "020 7946 0958"])
    downloads = []
    desktop.page.on("download", lambda download: downloads.append(download))

    desktop.get_button("Save copy").evaluate("button => { button.click(); button.click(); }")

    expect(desktop.toast).to_contain_text("Saved")
    desktop.page.wait_for_timeout(1000)
    (redacted,) = (Image.open(download.path()) for download in downloads)
    text = glyphspot.lay_out(glyphspot.detect(redacted, read="auto"))["text"]
    assert re.findall("Write|example|7946|Maren", text) == ["Write", "Maren"]
