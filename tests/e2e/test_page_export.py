"""The page exports the same files as the CLI."""

import csv
import io
import json
import zipfile

import numpy as np
import pypdf
from PIL import Image
from playwright.sync_api import expect

from glyphspot import exports
from glyphspot.platforms.pillow import open_image
from tests.e2e.app import compute_iou, get_quad_bounds
from tests.e2e.page_fixtures import (
    POSTER,
    POSTER_BOUNDS,
    POSTER_FILE,
    POSTER_TEXTS,
    compute_ink_mask,
    create_image_upload,
    create_upload,
)
from tests.support.pdfs import make_pdf
from tests.support.synthetic_images import draw_table

BLANK_FILE = create_image_upload(Image.new("RGB", (320, 240), "white"), "blank.png")


def test_every_format_is_exported(app):
    app.open_poster()
    app.open_tool("Labels")

    result = json.loads(app.download_file("JSON")[1])
    assert result["image"] == "poster.png"
    for line, bounds in zip(result["lines"], POSTER_BOUNDS, strict=True):
        assert compute_iou(get_quad_bounds(line["quad"]), bounds) > 0.5

    for button, format in [
        ("Text file", "text"),
        ("Markdown", "markdown"),
        ("hOCR", "hocr"),
        ("ICDAR", "icdar"),
        ("COCO", "coco"),
        ("Label Studio", "label-studio"),
    ]:
        [expected] = exports.export_result(format, open_image(POSTER), result, "poster.png")
        name, content = app.download_file(button)
        parse = json.loads if name.endswith(".json") else str
        assert (name, parse(content.decode())) == (expected.name, parse(expected.content))

    annotated_image = Image.open(io.BytesIO(app.download_file("Picture with boxes")[1])).convert(
        "RGB"
    )
    assert 0 < (np.asarray(annotated_image) != np.asarray(POSTER)).any(axis=2).mean() < 0.1

    mask = (
        np.asarray(Image.open(io.BytesIO(app.download_file("Stroke mask")[1])).convert("L")) > 127
    )
    assert (mask & compute_ink_mask(POSTER)).sum() / (mask | compute_ink_mask(POSTER)).sum() > 0.7

    crops = zipfile.ZipFile(io.BytesIO(app.download_file("Crops")[1]))
    assert [compute_ink_mask(Image.open(crops.open(name))).any() for name in crops.namelist()] == [
        True
    ] * 3


def test_pdf_is_saved_and_copied_as_one_document(desktop):
    page_texts = ["First page here", "Second page here"]
    desktop.upload_files(create_upload("letter.pdf", make_pdf([[text] for text in page_texts])))

    desktop.click_button("Copy all")
    expect(desktop.toast).to_have_text("Copied all 2 pages")
    desktop.expect_clipboard("\n\n".join(page_texts))
    desktop.click_button("Copy this page")
    desktop.expect_clipboard(page_texts[0])

    desktop.open_tool("Save")
    format_buttons = desktop.page.get_by_role("tabpanel").get_by_role("button")
    expect(format_buttons).to_contain_text(["Searchable PDF", "Markdown", "CSV", "hOCR", "Text"])
    name, content = desktop.download_file("Text file")
    assert (name, content.decode()) == ("letter.text.txt", "\n\n".join(page_texts) + "\n")
    name, content = desktop.download_file("Searchable PDF")
    pdf_texts = [page.extract_text().strip() for page in pypdf.PdfReader(io.BytesIO(content)).pages]
    assert (name, pdf_texts) == ("letter.ocr.pdf", page_texts)


def test_batch_csv_is_one_file_and_lists_inputs_without_table(desktop):
    rows = [["Tea", "2", "3.40"], ["Bread", "1", "6.20"], ["Milk", "4", "9.60"]]
    table_image = draw_table(rows, 22)[0]
    table_files = [create_image_upload(table_image, name) for name in ("a.png", "b.png")]
    desktop.upload_files(*table_files, POSTER_FILE)
    desktop.open_tool("Save")
    desktop.page.get_by_role("checkbox", name="All 3 photos").check()

    name, content = desktop.download_file("CSV")

    assert name == "glyphspot.csv"
    expected_rows = [[file["name"], "1", *row] for file in table_files for row in rows]
    assert [*csv.reader(content.decode().splitlines())][1:] == expected_rows
    expect(desktop.dialog).to_contain_text("poster.pngNo table was found.")


def test_empty_output_is_not_saved(desktop):
    downloads = []
    desktop.page.on("download", lambda download: downloads.append(download))
    desktop.upload_files(BLANK_FILE)
    desktop.open_tool("Labels")

    for name in ("Searchable PDF", "Markdown", "hOCR", "Text file", "ICDAR", "Crops"):
        desktop.toast.evaluate("toast => toast.replaceChildren()")
        desktop.page.get_by_role("button", name=name).click()
        expect(desktop.toast).to_have_text("Nothing was saved. No text was found.")

    assert downloads == []


def test_save_waits_for_recognition_and_reports_its_failure(desktop):
    desktop.fail_calls("read")
    desktop.open_poster()
    desktop.open_tool("Save")

    desktop.page.get_by_role("button", name="Markdown").click()
    expect(desktop.notice).to_contain_text("Nothing was saved")
    expect(desktop.notice).to_contain_text("The download failed.")
    desktop.resume_calls("read")
    desktop.pause_calls("read")
    desktop.notice.get_by_role("button", name="Try again").click()
    expect(desktop.toast).to_have_text("Waiting for 1 photo to be read…")

    with desktop.page.expect_download() as download_info:
        desktop.resume_calls("read")
    assert POSTER_TEXTS[1] in download_info.value.path().read_text()


def test_duplicate_file_names_are_made_unique(desktop):
    desktop.upload_files(
        POSTER_FILE, POSTER_FILE, create_image_upload(POSTER, "Poster.jpg", format="JPEG")
    )
    desktop.open_tool("Labels")

    desktop.page.get_by_role("checkbox", name="All 3 photos").check()

    names = ["poster.png", "poster (2).png", "Poster.jpg"]
    assert [
        entry["file_name"] for entry in json.loads(desktop.download_file("COCO")[1])["images"]
    ] == names
    assert [task["data"]["ocr"] for task in json.loads(desktop.download_file("Label")[1])] == names
    texts = zipfile.ZipFile(io.BytesIO(desktop.download_file("ICDAR")[1]))
    assert texts.namelist() == ["poster.txt", "poster (2).txt", "Poster.jpg.txt"]


def test_export_all_waits_for_batch_and_lists_failures(desktop):
    desktop.open_poster()
    desktop.expect_text(POSTER_TEXTS)
    desktop.pause_detections()
    desktop.upload_files(
        *(POSTER_FILE | {"name": f"{index}.png"} for index in range(3)),
        create_upload("bad.png", b""),
    )
    desktop.click_button("poster.png: 3 lines")
    desktop.open_tool("Labels")
    desktop.page.get_by_role("checkbox", name="All 5 photos").check()
    downloads = []
    desktop.page.on("download", lambda download: downloads.append(download))

    for _ in range(2):
        desktop.page.get_by_role("button", name="COCO").press("Enter")
    expect(desktop.toast).to_have_text("Waiting for 4 photos to be read…")
    desktop.resume_detections()

    expect(desktop.dialog).to_contain_text("1 file is not in the export")
    expect(desktop.dialog).to_contain_text("bad.png")
    desktop.wait_until(lambda: downloads)
    [download] = downloads
    coco = json.loads(download.path().read_bytes())
    assert len(coco["images"]) == 4
    assert [annotation["utf8_string"] for annotation in coco["annotations"]] == POSTER_TEXTS * 4
