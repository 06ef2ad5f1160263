"""The format pdf for an image: the same pixels, in the file's own compression where PDF has it."""

import io

import numpy as np
import pypdfium2
import pytest
from PIL import Image

import glyphspot
from glyphspot.geometry.transforms import Rectangle
from glyphspot.platforms.pillow import open_image
from tests.e2e.api_fixtures import encode_image
from tests.support.files import (
    GRAY_IMAGE,
    SIGN_IMAGE,
    encode_multipage,
    make_red_blue_swapped_profile,
    make_valid_files,
)
from tests.support.pdf_readers import extract_with_pdfium, render_with_poppler
from tests.support.recognized_lines import make_text_line, make_text_result

BILEVEL_IMAGE = GRAY_IMAGE.convert("1", dither=Image.Dither.NONE)
NOISE_IMAGE = Image.fromarray(np.random.default_rng(0).integers(0, 255, (400, 640, 3), np.uint8))
FILL_ORDER, PHOTOMETRIC, T4_OPTIONS = 266, 262, 292


def encode_fax(compression, tags):
    return encode_image(
        BILEVEL_IMAGE, "TIFF", compression=compression, tiffinfo=tags, strip_size=8000
    )


FAX_FILES = {
    "group 3": encode_fax("group3", {}),
    "group 3, 2D with fill bits": encode_fax("group3", {T4_OPTIONS: 5}),
    "group 4, reversed bits": encode_fax("group4", {FILL_ORDER: 2}),
    "group 4, white is zero": encode_fax("group4", {PHOTOMETRIC: 0}),
}
FILES = {
    **make_valid_files(),
    **FAX_FILES,
    "jpeg in tiff": encode_image(SIGN_IMAGE, "TIFF", compression="jpeg"),
    "xmp.jpg": encode_image(SIGN_IMAGE, "JPEG", xmp=b'<x tiff:Orientation="6"/>'),
    "profile.png": encode_image(SIGN_IMAGE, icc_profile=make_red_blue_swapped_profile()),
    "profile.jpg": encode_image(SIGN_IMAGE, "JPEG", icc_profile=make_red_blue_swapped_profile()),
}
# A viewer converts CMYK as printing inks, and rounds other color conversions differently.
CONVERSION_ERRORS = {"cmyk.jpg": 12, "jpeg in tiff": 1, "profile.png": 1, "profile.jpg": 1}


def export_pdf(file):
    page = open_image(file)
    result = make_text_result((page.width, page.height), make_text_line("Harbour Road"))
    return glyphspot.export("pdf", file, result)["picture.ocr.pdf"]


def read_pixels(file):
    page = open_image(file)
    return page.read(Rectangle(0, 0, page.width, page.height))[..., :3].astype(int)


@pytest.mark.parametrize("name", FILES)
def test_page_has_the_pixels_of_the_image(name):
    expected, content = read_pixels(FILES[name]), export_pdf(FILES[name])

    page = pypdfium2.PdfDocument(content)[0]
    bitmap = page.render(expected.shape[1] / page.get_width() - 1e-6, optimize_mode=None)
    error = np.abs(np.asarray(bitmap.to_pil().convert("RGB")) - expected).mean()

    assert error <= CONVERSION_ERRORS.get(name, 0)
    assert extract_with_pdfium(content) == ["Harbour Road"]


@pytest.mark.parametrize("name", [*FAX_FILES, "jpeg in tiff", "orientation-7.jpg", "palette.png"])
def test_poppler_decodes_the_copied_data(name):
    expected = read_pixels(FILES[name])
    image = Image.open(io.BytesIO(render_with_poppler(export_pdf(FILES[name]))))
    assert np.abs(np.asarray(image.convert("RGB"))[:400, :640] - expected).mean() < 3


@pytest.mark.parametrize(
    ("image", "format", "options"),
    [
        (NOISE_IMAGE, "JPEG", {"quality": 30}),
        (NOISE_IMAGE, "TIFF", {"compression": "jpeg"}),
        (NOISE_IMAGE, "TIFF", {"compression": "tiff_lzw"}),
        (NOISE_IMAGE, "GIF", {}),
        (NOISE_IMAGE.quantize(4), "PNG", {}),
        (NOISE_IMAGE.convert("1"), "TIFF", {"compression": "group4"}),
    ],
)
def test_pdf_is_at_most_a_fifth_larger(image, format, options):
    file = encode_image(image, format, **options)
    assert len(export_pdf(file)) <= 1.2 * len(file)


def test_metadata_and_appended_data_are_left_out():
    file = FILES["orientation-6.jpg"]
    assert b"Private Person" in file
    content = export_pdf(file + b"appended video")
    assert (b"Private Person" in content, b"appended video" in content) == (False, False)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF"])
@pytest.mark.parametrize(("dpi", "expected_width"), [(320, 144), (72, 230.4)])
def test_page_has_the_size_of_the_scan(format, dpi, expected_width):
    content = export_pdf(encode_image(SIGN_IMAGE, format, dpi=(dpi, dpi)))
    assert pypdfium2.PdfDocument(content)[0].get_width() == pytest.approx(expected_width)


def test_tiff_of_several_pages_gives_one_pdf():
    pages = [BILEVEL_IMAGE, BILEVEL_IMAGE.rotate(180)]
    file = encode_multipage(pages, "TIFF", compression="group4")
    results = [
        make_text_result(SIGN_IMAGE.size, make_text_line(f"Page {page}"), page=page, pages=2)
        for page in (1, 2)
    ]

    content = glyphspot.export("pdf", file, results, "a.tif")["a.ocr.pdf"]

    assert extract_with_pdfium(content) == ["Page 1", "Page 2"]
    for page, expected in zip(pypdfium2.PdfDocument(content), pages, strict=True):
        assert page.render(200 / 72 - 1e-6).to_pil().convert("1").tobytes() == expected.tobytes()


def test_page_beyond_the_size_limit_uses_user_unit():
    content = export_pdf(np.full((50_000, 200), 255, np.uint8))
    assert pypdfium2.PdfDocument(content)[0].get_size() == (36, 9000)
    assert b"/UserUnit 2" in content
