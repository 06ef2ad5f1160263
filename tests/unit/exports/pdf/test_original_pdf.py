"""The format pdf for a PDF: the original's pages, with a layer only where text is missing."""

import io

import pypdf
import pytest

import glyphspot
from tests.e2e.api_fixtures import draw_sign, encode_image
from tests.support.files import encode_multipage
from tests.support.pdf_readers import EXTRACTORS, extract_with_pdfium, run_pdfinfo
from tests.support.pdfs import VIEWER_CASES, make_page_pdf, make_pdf, render_pdf_pages, show_text
from tests.support.recognized_lines import make_text_line, make_text_result

SCAN_SIZE = draw_sign().size
SCAN = encode_image(draw_sign(), "PDF", resolution=200, title="Minutes")
SCAN_RESULT = make_text_result(SCAN_SIZE, make_text_line("Harbour Road"))


def export_pdf(original, results=None):
    results = results or [*glyphspot.detect_pages(original, read="eng")]
    [content] = glyphspot.export("pdf", original, results).values()
    return content


def rewrite_pdf(content, edit):
    edit(writer := pypdf.PdfWriter(io.BytesIO(content)))
    writer.write(output := io.BytesIO())
    return output.getvalue()


def test_scan_becomes_searchable_and_keeps_every_byte():
    content = export_pdf(SCAN)

    assert content.startswith(SCAN)
    assert len(content) <= 1.2 * len(SCAN)
    assert render_pdf_pages(content) == render_pdf_pages(SCAN)
    assert "Minutes" in run_pdfinfo(content)
    for extract in EXTRACTORS.values():
        assert extract(content)[0].split() == ["Harbour", "Road", "Museum", "250"]


@pytest.mark.parametrize(
    "original",
    [
        make_pdf([["Dear Maren"], []]),
        export_pdf(
            SCAN, SCAN_RESULT | {"lines": [make_text_line("Harbour Road Museum 250", y=300)]}
        ),
    ],
    ids=["typed text", "an earlier, misplaced layer"],
)
def test_page_with_text_gets_no_second_layer(original):
    assert export_pdf(original) == original


def test_stamped_scan_gets_only_the_missing_words():
    original = make_page_pdf(show_text("17", 22, 69, 12))
    lines = make_text_line("17", 60, 60), make_text_line("Minutes of the meeting", 60, 150)
    content = export_pdf(original, make_text_result((834, 278), *lines))
    assert sorted(extract_with_pdfium(content)[0].split()) == [
        "17",
        "Minutes",
        "meeting",
        "of",
        "the",
    ]


def test_field_values_are_not_copied_into_the_page():
    content = export_pdf(VIEWER_CASES["form fields"][0])
    assert extract_with_pdfium(content) == ["Name"]


@pytest.mark.parametrize(
    "original",
    [b"\xef\xbb\xbf\r\n" + SCAN, SCAN.replace(b"startxref\n", b"startxref\n1"), SCAN + bytes(99)],
    ids=["prefix", "wrong offset", "padding"],
)
def test_pdf_that_viewers_repair_gets_a_layer(original):
    content = export_pdf(original, SCAN_RESULT)
    assert render_pdf_pages(content) == render_pdf_pages(SCAN)
    assert {extract(content)[0].strip() for extract in EXTRACTORS.values()} == {"Harbour Road"}


def test_selected_pages_give_a_pdf_of_only_those():
    pages = [draw_sign(size=(640, height)) for height in (400, 300, 350)]
    original = encode_multipage(pages, "PDF", resolution=200)
    result = make_text_result((640, 300), make_text_line("Second"), page=2, pages=3)

    content = glyphspot.export("pdf", original, result, "a.pdf")["a.page-002.ocr.pdf"]

    assert render_pdf_pages(content) == render_pdf_pages(original)[1:2]
    assert extract_with_pdfium(content) == ["Second"]


@pytest.mark.parametrize("algorithm", ["RC4-128", "AES-256"])
def test_pdf_with_only_an_owner_password_is_refused_by_name(algorithm):
    original = rewrite_pdf(SCAN, lambda writer: writer.encrypt("", "owner", algorithm=algorithm))
    with pytest.raises(glyphspot.PictureError, match="encrypted, so a text layer cannot be added"):
        export_pdf(original, SCAN_RESULT)


def test_unrecognized_result_is_refused():
    with pytest.raises(glyphspot.OptionError, match='Pass read="auto"'):
        export_pdf(SCAN, glyphspot.detect(SCAN))


def test_original_page_cannot_join_a_redacted_one():
    original = make_pdf([["Dear Maren"], ["Maren"]])
    first, second = (make_text_result((1000, 600), page=page, pages=2) for page in (1, 2))
    with pytest.raises(glyphspot.OptionError, match="all of a PDF's results"):
        export_pdf(original, [first | {"covers": []}, second])
