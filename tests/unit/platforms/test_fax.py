"""A TIFF with non-square pixels is stretched square, for detection and in its copies."""

import pypdfium2
import pytest
from PIL import ExifTags

import glyphspot
from glyphspot.platforms.pillow import open_image
from tests.e2e.api_fixtures import encode_image
from tests.support.files import GRAY_IMAGE, decode_image, make_fax


def test_fax_and_its_copies_have_square_pixels():
    result = glyphspot.detect(fax := make_fax(), read="eng")

    assert "".join(glyphspot.lay_out(result)["text"].split()) == "HarbourRoadMuseum250"
    [redacted], [searchable] = (
        glyphspot.export(format, fax, result).values() for format in ("hidden", "pdf")
    )
    assert decode_image(redacted).size == (result["width"], result["height"]) == (640, 400)
    page_size = pypdfium2.PdfDocument(searchable)[0].get_size()
    assert page_size == pytest.approx((640 / 204 * 72, 192 / 98 * 72), abs=0.2)


@pytest.mark.parametrize(
    ("format", "dpi", "orientation", "expected_size"),
    [
        ("TIFF", (100, 200), 1, (1280, 400)),
        ("TIFF", (200, 100), 6, (800, 640)),
        ("TIFF", (300, 301), 1, (640, 400)),
        ("TIFF", (1, 300), 1, (640, 400)),
        ("TIFF", (0, 0), 1, (640, 400)),
        ("PNG", (200, 100), 1, (640, 400)),
    ],
)
def test_only_plausible_tiff_resolutions_stretch(format, dpi, orientation, expected_size):
    tags = {ExifTags.Base.Orientation: orientation}
    page = open_image(encode_image(GRAY_IMAGE, format, dpi=dpi, tiffinfo=tags))
    assert (page.width, page.height) == expected_size
