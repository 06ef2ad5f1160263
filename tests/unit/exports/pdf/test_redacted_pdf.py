"""The redacted PDF: its text layer, its physical size and its file size."""

import numpy as np
import pypdf
import pypdfium2
import pytest
from PIL import Image, ImageDraw, ImageFilter

import glyphspot
from glyphspot.platforms.pillow import open_image
from tests.e2e.api_fixtures import draw_sign, encode_image
from tests.support.pdf_readers import EXTRACTORS, extract_poppler_boxes, extract_with_pdfium
from tests.support.pdfs import SECRET, VIEWER_CASES, make_page_pdf, make_pdf, render_pdf_pages
from tests.support.recognized_lines import make_text_line, make_text_result
from tests.support.synthetic_images import load_font

COVER = [[100, 100], [400, 100], [400, 140], [100, 140]]


def export_with_covers(original, covers=(COVER,), lines=(), format="hidden"):
    page = open_image(original)
    result = make_text_result((page.width, page.height), *lines, covers=[*covers])
    [content] = glyphspot.export(format, original, result).values()
    return content


def draw_letter(dpi):
    """An A4 page with 30 lines of text."""
    page = Image.new("L", (round(8.27 * dpi), round(11.69 * dpi)), 255)
    words = pypdf.PdfWriter.__doc__.split()
    text = "\n".join(" ".join(np.random.default_rng(row).choice(words, 12)) for row in range(30))
    font = load_font("Liberation Serif", round(11 / 72 * dpi))
    ImageDraw.Draw(page).text((dpi, dpi), text, 0, font, spacing=dpi // 10)
    return page


def add_paper_texture(page):
    blurred = np.asarray(page.filter(ImageFilter.GaussianBlur(0.6)))[..., None] * [0.95, 0.92, 0.85]
    noise = np.random.default_rng(0).normal(0, 3, (page.height, page.width, 1))
    return Image.fromarray((blurred + noise).clip(0, 255).astype(np.uint8))


@pytest.mark.parametrize("format", ["hidden", "pdf"])
def test_layer_has_the_visible_words_and_no_covered_one(format):
    original = make_pdf([["Dear Maren, write to", "ana@example.org today"]])
    result = glyphspot.detect(original, hide="email", hide_text=["Maren"])

    [content] = glyphspot.export(format, original, result).values()

    for extract in EXTRACTORS.values():
        assert extract(content)[0].replace(",", "").split() == ["Dear", "write", "to", "today"]
    assert (SECRET.encode() in content, b"Helvetica" in content) == (False, False)


def test_drawn_cover_removes_the_characters_under_it():
    line = make_text_line("ref ABCDEFGHIJ end", 60, 105)
    cover = [[175, 100], [235, 100], [235, 140], [175, 140]]
    content = export_with_covers(make_page_pdf(""), [cover], [line])
    assert extract_with_pdfium(content) == ["ref ABCD IJ end"]
    assert extract_poppler_boxes(content)["IJ"] == pytest.approx((235, 105, 265, 135), abs=2)


def test_copy_with_all_text_hidden_has_no_layer():
    original = make_pdf([["Dear Maren"]])
    result = glyphspot.detect(original, read="eng")
    assert [*map(extract_with_pdfium, glyphspot.export("hidden", original, result).values())] == [
        [""]
    ]


def test_covered_image_is_not_copied_from_its_file():
    content = export_with_covers(encode_image(draw_sign(), "JPEG"), format="pdf")
    assert np.asarray(render_pdf_pages(content)[0])[108:132, 108:392].max() == 0


@pytest.mark.parametrize(
    ("original", "expected_size"),
    [
        (make_page_pdf("", size=(2384, 3370)), (2384, 3370)),
        (VIEWER_CASES["UserUnit"][0], (300, 100)),
    ],
    ids=["A0", "UserUnit"],
)
def test_copy_keeps_the_physical_size(original, expected_size):
    assert pypdfium2.PdfDocument(export_with_covers(original))[0].get_size() == expected_size


@pytest.mark.parametrize(
    "encode_scan",
    [
        lambda: encode_image(draw_letter(300).convert("1", dither=0), "PDF", resolution=300),
        lambda: encode_image(draw_letter(150), "PDF", resolution=150, quality=50),
        lambda: encode_image(
            add_paper_texture(draw_letter(150)), "PDF", resolution=150, quality=50
        ),
    ],
    ids=["bilevel", "gray", "color"],
)
def test_copy_of_a_scan_stays_small_and_close_to_it(encode_scan):
    original = encode_scan()
    content = export_with_covers(original)

    assert len(content) < 2 * len(original)
    [before], [after] = render_pdf_pages(original), render_pdf_pages(content)
    assert np.abs(np.asarray(before, int) - np.asarray(after, int))[150:].mean() < 2


@pytest.mark.parametrize(
    "content",
    [
        "0.95 g 20 10 200 20 re f",
        "0.88 g BT /F 9 Tf 20 20 Td (faint) Tj ET",
        "1 0 0 rg 9 9 9 9 re f",
    ],
    ids=["shading", "faint text", "color"],
)
def test_copy_keeps_what_four_gray_levels_would_lose(content):
    original = make_page_pdf(content)
    [before], [after] = map(render_pdf_pages, (original, export_with_covers(original, [])))
    assert np.abs(np.asarray(before, int) - np.asarray(after, int)).max() <= 16
