"""The invisible text, as PDFium, pdf.js and Poppler extract and locate it."""

import io
import math

import numpy as np
import pypdfium2
import pytest
from PIL import Image

import glyphspot
from glyphspot.exports.pdf import build_pdf, encode_pdf_page
from glyphspot.image.source import ArraySource
from tests.support.pdf_readers import (
    EXTRACTORS,
    extract_pdfjs_items,
    extract_poppler_boxes,
    render_with_poppler,
)
from tests.support.pdfs import make_page_pdf, render_pdf_pages
from tests.support.recognized_lines import make_text_line, make_text_result

SIZE = (1000, 1000)
SCRIPT_SAMPLES = [
    "Zażółć gęślą (jaźń), Việt 5€ \\ <a>",
    "Привет, мир 2024",
    "Καλημέρα κόσμε",
    "שלום עולם מה נשמע",
    "السلام عليكم ورحمة الله",
    "ئۇيغۇر تىلى",
    "नमस्ते दुनिया किताब हिंदी क्षत्रिय",
    "আমি বাংলায় কথা বলি শ্রী",
    "สวัสดีครับ น้ำ ที่นี่ ผู้ใหญ่",
    "தமிழ் கொண்டு வணக்கம்",
    "漢字かなカナ、中文。𠮷",
    "안녕하세요 세계",
]
PARAGRAPH = [
    "The harbour master recorded every arrival in a ledger that",
    "was kept beside the window, and I will illustrate how it",
    "worked when international shipping returned to town",
]
each_reader = pytest.mark.parametrize("extract", EXTRACTORS.values(), ids=EXTRACTORS)


def build_blank_pdf(lines_by_page):
    source = ArraySource(np.full((*SIZE, 4), 255, np.uint8))
    pages = [
        encode_pdf_page("pdf", source, make_text_result(SIZE, *lines)) for lines in lines_by_page
    ]
    return build_pdf("pdf", pages, None, "a.png").content


def make_paragraph(angle):
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    corners = [(500 - 400 * cos - y * sin, 500 - 400 * sin + y * cos) for y in (0, 40, 80)]
    return [
        make_text_line(text, x, y, angle, widths=(17, 12, 15))
        for text, (x, y) in zip(PARAGRAPH, corners, strict=True)
    ]


@each_reader
def test_every_script_copies_in_logical_order(extract):
    content = build_blank_pdf([make_text_line(text)] for text in SCRIPT_SAMPLES)
    assert [text.strip() for text in extract(content)] == SCRIPT_SAMPLES


@each_reader
def test_mixed_directions_keep_their_order(extract):
    texts = ["مرحبا بالعالم 2024 شكرا", "הקובץ report נשלח היום", "The word שלום means peace"]
    pages = extract(build_blank_pdf([make_text_line(text)] for text in texts))
    # At a change of direction, Poppler puts the space on the other side of the embedded run.
    assert ["".join(page.split()) for page in pages] == ["".join(text.split()) for text in texts]


@each_reader
def test_rotated_paragraph_keeps_its_words(extract):
    level_angles, tilted_angles = [0.3, -1.5, 90, 180, 270], [2.5, 3, -3, 6, 20]
    pages = extract(build_blank_pdf(map(make_paragraph, level_angles + tilted_angles)))

    expected = " ".join(PARAGRAPH).split()
    for angle, page in zip(level_angles + tilted_angles, pages, strict=True):
        # Poppler orders words by their coordinates, without regard to a tilt.
        arrange = sorted if angle in tilted_angles and extract is EXTRACTORS["poppler"] else list
        assert arrange(page.split()) == arrange(expected), angle


@each_reader
def test_words_whose_boxes_touch_stay_separate(extract):
    line = make_text_line("signed in or out")
    line["words"] = [
        make_text_line(text, x)["words"][0]
        for text, x in [("signed", 60), ("in", 150), ("or", 178), ("out", 209)]
    ]
    assert extract(build_blank_pdf([[line]]))[0].strip() == line["text"]


@pytest.mark.parametrize("reader", ["pdfium", "pdf.js"])
def test_tilted_lines_copy_as_whole_lines(reader):
    for page in EXTRACTORS[reader](build_blank_pdf(map(make_paragraph, [-1.3, 0.8, 1.3, 6]))):
        assert [line.strip() for line in page.splitlines() if line.strip()] == PARAGRAPH


@each_reader
def test_vertical_columns_copy_from_right_to_left(extract):
    texts = ["春眠不覚暁", "処処聞啼鳥", "夜来風雨声"]
    columns = [make_text_line(text, 500 - 40 * i, 60, 90, [30]) for i, text in enumerate(texts)]
    assert extract(build_blank_pdf([columns]))[0].split() == texts


def test_text_is_invisible():
    content = build_blank_pdf([make_paragraph(0)])
    images = [*render_pdf_pages(content), Image.open(io.BytesIO(render_with_poppler(content)))]
    assert [np.asarray(image).min() for image in images] == [255, 255]


def test_curved_line_has_each_word_at_its_own_box():
    words = [
        make_text_line(text, x, y, angle)["words"][0]
        for text, x, y, angle in [("Harbour", 100, 200, -20), ("Museum", 260, 160, 20)]
    ]
    line = make_text_line("Harbour Museum") | {"words": words}
    line["polygon"] = line["quad"]

    boxes = find_pdfium_boxes(build_blank_pdf([[line]]), ["Harbour", "Museum"])

    np.testing.assert_allclose(boxes, [get_bounds(word) for word in words], atol=2)


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
@pytest.mark.parametrize("crop_box", ["", "/CropBox[380 350 40 70]", "/CropBox[-20 20 350 370]"])
def test_words_are_at_their_boxes_on_rotated_and_cropped_pages(rotation, crop_box):
    # The content leaves the graphics state changed, as many scanners' does.
    original = make_page_pdf(
        "q 9 0 0 9 5 5 cm", page=f"/Rotate {rotation}{crop_box}", size=(400, 360)
    )
    result = glyphspot.detect(original, max_side=64)
    result["lines"] = [line := make_text_line("Will it illuminate Harbour", 70, 130)]

    content = glyphspot.export("pdf", original, result, "a.pdf")["a.ocr.pdf"]

    texts, expected = line["text"].split(), [get_bounds(word) for word in line["words"]]
    np.testing.assert_allclose(find_pdfium_boxes(content, texts), expected, atol=2)
    np.testing.assert_allclose([*map(extract_poppler_boxes(content).get, texts)], expected, atol=2)
    [[first_item, *_]] = extract_pdfjs_items(content)
    assert first_item["origin"] == pytest.approx([70, 154], abs=2)


def get_bounds(word):
    return [*np.min(word["quad"], axis=0), *np.max(word["quad"], axis=0)]


def find_pdfium_boxes(content, texts):
    page = pypdfium2.PdfDocument(content)[0]
    text_page, bitmap = page.get_textpage(), page.render(200 / 72 - 1e-9)
    converter, boxes = bitmap.get_posconv(page), []
    for text in texts:
        start, count = text_page.search(text, match_whole_word=True).get_next()
        corners = np.reshape([*map(text_page.get_charbox, range(start, start + count))], (-1, 2))
        boxes.append(get_bounds({"quad": [converter.to_bitmap(*corner) for corner in corners]}))
    return boxes
