"""A PDF page is rendered as a viewer shows it."""

import pytest

import glyphspot
from glyphspot.platforms.pillow import open_image
from tests.support.pdfs import VIEWER_CASES, make_xfa_pdf


@pytest.mark.parametrize(("content", "expected"), VIEWER_CASES.values(), ids=VIEWER_CASES)
def test_page_has_the_text_that_a_viewer_shows(content, expected):
    result = glyphspot.detect(content, read="eng")
    assert (result["width"], result["height"]) == (834, 278)
    assert glyphspot.lay_out(result)["text"].split() == expected.split()


def test_dynamic_xfa_form_is_refused_by_name():
    with pytest.raises(glyphspot.PictureError, match="XFA form"):
        open_image(make_xfa_pdf(is_dynamic=True))


def test_static_xfa_form_is_rendered():
    assert len(open_image(make_xfa_pdf(is_dynamic=False)).pdf_page["characters"]) == 10
