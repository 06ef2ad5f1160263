"""PDF and fax input, and PDF output, through glyphspot.js: the same as in Python."""

import base64

import numpy as np
import pytest

import glyphspot
from glyphspot.geometry.transforms import Rectangle
from glyphspot.platforms.pillow import open_image
from tests.e2e.api_fixtures import draw_sign, encode_base64, encode_image, start_detector
from tests.support.files import decode_image, make_fax
from tests.support.pdf_readers import extract_with_pdfium
from tests.support.pdfs import (
    VIEWER_CASES,
    make_page_pdf,
    make_unembedded_chinese_pdf,
    make_xfa_pdf,
    render_pdf_pages,
    show_text,
)

DECODE_SCRIPT = """async (file) => {
  const bitmap = await glyphspot.decodePicture(base64ToFile(file));
  const canvas = Object.assign(document.createElement("canvas"), {
    width: bitmap.width,
    height: bitmap.height,
  });
  canvas.getContext("2d").drawImage(bitmap, 0, 0);
  return canvas.toDataURL().split(",")[1];
}"""
EXPORT_SCRIPT = """async ([content, format, options]) => {
  const file = base64ToFile(content);
  const result = await detector.detect(file, options);
  const [pdf] = await detector.export(format, file, result, "a.pdf");
  return [pdf.name, new Uint8Array(await pdf.arrayBuffer()).toBase64()];
}"""
SCAN = encode_image(draw_sign(), "PDF", resolution=200)


@pytest.fixture(scope="module")
def shared_page(browser, site_url):
    with browser.new_context() as context:
        yield start_detector(context.new_page(), site_url)


def measure_pixel_difference(page, content):
    png = base64.b64decode(page.evaluate(DECODE_SCRIPT, encode_base64(content)))
    expected = open_image(content)
    expected_pixels = expected.crop(Rectangle(0, 0, expected.width, expected.height))
    return np.abs(np.asarray(decode_image(png).convert("RGBA"), int) - expected_pixels)


def export_in_browser(page, content, format, **options):
    name, pdf = page.evaluate(EXPORT_SCRIPT, [encode_base64(content), format, options])
    return name, base64.b64decode(pdf)


@pytest.mark.parametrize("name", VIEWER_CASES)
def test_page_has_the_pixels_of_python(shared_page, name):
    assert measure_pixel_difference(shared_page, VIEWER_CASES[name][0]).mean() < 0.05


def test_fax_is_stretched_as_in_python(shared_page):
    assert measure_pixel_difference(shared_page, make_fax()).max() <= 2


def test_dynamic_xfa_form_is_refused_by_name(shared_page):
    script = "(file) => catchError(detector.detect(base64ToFile(file)))"
    error = shared_page.evaluate(script, encode_base64(make_xfa_pdf(is_dynamic=True)))
    assert (error["code"], "XFA form" in error["message"]) == ("unsupported-format", True)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (make_page_pdf(show_text("I am Ill, IlI1O0 and kIlO")), "I am Ill, IlI1O0 and kIlO"),
        (make_unembedded_chinese_pdf("中华人民共和国"), "中华人民共和国"),
    ],
    ids=["confusable letters", "font that is not embedded"],
)
def test_typed_text_is_read_from_the_file_and_from_its_bitmap(shared_page, content, expected):
    script = """async (content) => {
      const file = base64ToFile(content), texts = [];
      for (const source of [file, await glyphspot.decodePicture(file)]) {
        const { lines } = await detector.detect(source, { read: "auto" });
        texts.push(lines.map(({ text }) => text).join(" "));
      }
      return texts;
    }"""
    assert shared_page.evaluate(script, encode_base64(content)) == [expected, expected]


@pytest.mark.parametrize("original", [SCAN, encode_image(draw_sign())], ids=["pdf", "png"])
def test_searchable_pdf_equals_that_of_python(shared_page, original):
    name, content = export_in_browser(shared_page, original, "pdf", read="eng")

    result = glyphspot.detect(original, read="eng")
    assert {name: content} == glyphspot.export("pdf", original, result, "a.pdf")
    assert extract_with_pdfium(content)[0].split() == ["Harbour", "Road", "Museum", "250"]


def test_redacted_scan_is_searchable_and_small(shared_page):
    name, content = export_in_browser(shared_page, SCAN, "hidden", hide_text=["Museum"])

    assert (name, len(content) < len(SCAN)) == ("a.hidden.pdf", True)
    assert extract_with_pdfium(content)[0].split() == ["Harbour", "Road", "250"]
    assert np.asarray(render_pdf_pages(content)[0])[192:216, 104:280].max() == 0
