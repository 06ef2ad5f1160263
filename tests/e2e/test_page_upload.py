"""Detection on files from every input method: picker, drop, paste and samples."""

import io
import json
import re
import zipfile

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.e2e.app import compute_iou
from tests.e2e.page_fixtures import (
    BACKGROUND_COLOR,
    POSTER,
    POSTER_BOUNDS,
    POSTER_FILE,
    POSTER_TEXTS,
    create_image_upload,
    create_tiff_upload,
    create_upload,
    render_poster,
)

DISPATCH_FILE_EVENT_SCRIPT = """([type, bytes]) => {
  const data = new DataTransfer();
  data.items.add(new File([new Uint8Array(bytes)], "sent.png", {type: "image/png"}));
  dispatchEvent(type === "paste" ? new ClipboardEvent(type, {clipboardData: data})
                                 : new DragEvent(type, {dataTransfer: data}));
}"""
RECORD_CANVAS_SIZE_SCRIPT = """
  window.maxCanvasPixels = 0;
  for (const type of [CanvasRenderingContext2D, OffscreenCanvasRenderingContext2D]) {
    const draw = type.prototype.drawImage;
    type.prototype.drawImage = function (...values) {
      maxCanvasPixels = Math.max(maxCanvasPixels, this.canvas.width * this.canvas.height);
      draw.apply(this, values);
    };
  }
"""


def test_boxes_align_with_text(app):
    app.open_poster()

    for box, (left, top, right, bottom) in zip(app.get_screen_bounds(), POSTER_BOUNDS, strict=True):
        assert (
            compute_iou(box, app.image_to_screen(left, top) + app.image_to_screen(right, bottom))
            > 0.5
        )
    assert app.measure_boxed_ink_fraction() > 0.97


def test_upload_during_loading_is_processed_and_never_sent(create_app, site_url):
    app = create_app()
    requests, pending_routes = [], []
    app.page.context.on("request", lambda request: requests.append(request))
    app.page.context.route("**/*numpy.zip", lambda route: pending_routes.append(route))
    app.page.goto(site_url)

    app.upload_files(POSTER_FILE)

    expect(app.status).to_have_text("Loading the detector…")
    progress_bar = app.page.get_by_role("progressbar", name="Loading the detector")
    app.wait_until(lambda: pending_routes and 0 < progress_bar.evaluate("bar => bar.position") < 1)
    pending_routes[0].continue_()
    app.expect_line_count(3)
    expect(progress_bar).to_be_hidden()

    assert any(request.url.endswith(".wasm") for request in requests), (
        "no .wasm request was recorded"
    )
    for request in requests:
        assert request.url.removeprefix("blob:").startswith(site_url)
        assert (request.method, request.post_data_buffer) == ("GET", None)
        assert "?" not in request.url


@pytest.mark.parametrize("event", ["drop", "paste"])
def test_image_can_be_dropped_or_pasted(desktop, event):
    desktop.page.evaluate(DISPATCH_FILE_EVENT_SCRIPT, [event, list(POSTER_FILE["buffer"])])

    desktop.expect_line_count(3)
    expect(desktop.page.get_by_role("heading", level=1)).to_have_text("sent.png")


@pytest.mark.parametrize("sample", ["Signs", "Menu", "Ticket"])
def test_each_sample_has_detected_lines(phone, sample):
    phone.click_button(sample)

    expect(phone.status).to_have_text(re.compile(r"^([3-9]|1\d) lines$"))


def test_double_click_opens_sample_once(desktop):
    desktop.get_button("Menu").evaluate("button => { button.click(); button.click(); }")

    expect(desktop.status).to_have_text(re.compile(r"\d lines$"))
    desktop.click_button("Back")
    expect(desktop.get_button("Return to 1 photo")).to_be_visible()


def test_every_page_is_displayed_and_exported(app):
    pages = [render_poster(POSTER_TEXTS[:count])[0] for count in (0, 2, 3)]
    app.upload_files(create_tiff_upload(pages, "scan.tif"), POSTER_FILE)

    app.click_button("Page 2 of 3 in scan.tif: 2 lines")

    expect(app.page.get_by_role("heading", level=1)).to_have_text("Page 2 of 3 in scan.tif")
    app.expect_line_count(2)
    app.wait_until(lambda: app.measure_boxed_ink_fraction() > 0.8)  # The rest is in the thumbnails.
    app.open_tool("Hide")
    assert app.download_file("Save copy")[0] == "scan.page-002.hidden.png"
    app.open_tool("Labels")
    app.page.get_by_role("checkbox", name="All 4 photos").check()
    archive = zipfile.ZipFile(io.BytesIO(app.download_file("JSON")[1]))
    results = [json.loads(archive.read(name)) for name in archive.namelist()]
    assert [(result["image"], result.get("page"), len(result["lines"])) for result in results] == [
        ("scan.tif", 1, 0),
        ("scan.tif", 2, 2),
        ("scan.tif", 3, 3),
        ("poster.png", None, 3),
    ]


def test_dropped_directory_is_opened_and_lists_skipped_files(desktop, tmp_path):
    (tmp_path / "trip" / "day 2").mkdir(parents=True)
    for name in ["a.png", "day 2/a.png"]:
        POSTER.save(tmp_path / "trip" / name)
    for name in ["bill.doc", "day 2/logo.svg", "walk.mp4", ".DS_Store"]:
        (tmp_path / "trip" / name).write_text("content")

    desktop.drop_files(tmp_path / "trip")

    expect(desktop.dialog).to_contain_text("3 files were left out")
    expect(desktop.dialog.locator("bdi")).to_have_text(
        ["trip/bill.doc", "trip/day 2/logo.svg", "trip/walk.mp4"]
    )
    assert desktop.find_accessibility_violations() == []
    desktop.click_dialog_button("OK")
    desktop.click_button("trip/day 2/a.png: 3 lines")
    desktop.open_tool("Labels")
    assert desktop.download_file("ICDAR")[0] == "trip_day 2_a.txt"
    desktop.page.get_by_role("checkbox", name="All 2 photos").check()
    archive = zipfile.ZipFile(io.BytesIO(desktop.download_file("ICDAR")[1]))
    assert archive.namelist() == ["trip/a.txt", "trip/day 2/a.txt"]


def test_video_in_image_batch_is_reported(phone):
    phone.upload_files(create_upload("walk.mp4", b"film", "video/mp4"), POSTER_FILE)

    expect(phone.dialog.get_by_role("listitem")).to_have_text(
        ["walk.mp4A video. Open it on its own."]
    )
    phone.click_dialog_button("OK")
    phone.expect_line_count(3)


def test_batch_shows_each_image_and_line_count(app):
    app.upload_files(
        *(
            create_image_upload(render_poster(POSTER_TEXTS[:count])[0], f"{count}.png")
            for count in (1, 2, 0)
        )
    )

    app.expect_line_count(1)
    app.click_button("0.png: 0 lines")
    app.expect_line_count(0)
    expect(app.page.get_by_text("No text found")).to_be_visible()
    app.click_button("2.png: 2 lines")
    app.expect_line_count(2)


def test_batch_shows_progress(desktop):
    desktop.page.locator("#batch-count").evaluate(
        """count => {
             window.counts = new Set();
             new MutationObserver(() => counts.add(count.textContent))
               .observe(count, {childList: true});
           }"""
    )

    desktop.upload_files(*[POSTER_FILE] * 3)

    expect(desktop.get_button("poster (3).png: 3 lines")).to_be_visible()
    expect(desktop.page.get_by_role("progressbar")).to_be_hidden()
    desktop.wait_until(lambda: "3 of 3" in desktop.page.evaluate("[...counts]"))
    assert desktop.page.evaluate("[...counts]") == [f"{done_count} of 3" for done_count in range(4)]


def test_large_batch_uses_temporary_second_detector(create_app, site_url):
    app = create_app()
    app.page.add_init_script("Object.defineProperty(navigator, 'hardwareConcurrency', {value: 2})")
    app.page.goto(site_url)
    app.pause_detections()  # on the primary detector only

    app.upload_files(
        *(
            create_image_upload(render_poster(POSTER_TEXTS[: 1 + index % 3])[0], f"{index}.png")
            for index in range(9)
        )
    )
    app.wait_until(lambda: len(app.workers) == 2)

    expect(app.get_button("1.png: 2 lines")).to_be_visible()
    app.resume_detections()
    for index in range(9):
        expect(
            app.page.get_by_role("button", name=f"{index}.png: {1 + index % 3} line")
        ).to_be_visible()
    app.wait_until(lambda: len(app.workers) == 1)


def test_exif_rotation_applies_to_image_and_boxes(desktop):
    exif = Image.Exif()
    exif[0x0112] = 6
    rotated_image = POSTER.transpose(Image.Transpose.ROTATE_90)

    desktop.upload_files(
        create_image_upload(rotated_image, "rotated.JPG", format="JPEG", exif=exif, quality=90)
    )

    desktop.expect_line_count(3)
    assert all(
        right - left > bottom - top for left, top, right, bottom in desktop.get_screen_bounds()
    )
    assert desktop.measure_boxed_ink_fraction() > 0.97


def test_48_megapixel_image_stays_within_ios_canvas_limit(phone):
    large_image = Image.new("RGB", (8000, 6000), BACKGROUND_COLOR)
    large_image.paste(POSTER.resize((5120, 2880)), (1500, 1500))
    phone.page.evaluate(RECORD_CANVAS_SIZE_SCRIPT + ";0")

    phone.upload_files(create_image_upload(large_image, "huge.jpg", format="JPEG"))

    phone.expect_line_count(3)
    assert phone.measure_boxed_ink_fraction() > 0.97
    assert 0 < phone.page.evaluate("maxCanvasPixels") <= 16_700_000
