"""Every supported file format and source type, in Chromium, Firefox and WebKit."""

import itertools
import struct
import zlib

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageChops
from pillow_heif import register_heif_opener

import glyphspot
from tests.e2e.api_fixtures import (
    LOAD_IMAGE_SCRIPT,
    assert_same_lines,
    build_yuv_frame_script,
    draw_sign,
    encode_base64,
    encode_image,
    start_detector,
)
from tests.e2e.page_fixtures import write_rotated_video
from tests.support.pdfs import make_encrypted_pdf

register_heif_opener()
SIGN = draw_sign()


def encode_with_orientation(orientation, format):
    """Encode `SIGN` so that it displays upright once this EXIF `orientation` is applied."""
    transpose = Image.Transpose
    inverses = [None, transpose.FLIP_LEFT_RIGHT, transpose.ROTATE_180, transpose.FLIP_TOP_BOTTOM]
    inverses += [
        transpose.TRANSPOSE,
        transpose.ROTATE_90,
        transpose.TRANSVERSE,
        transpose.ROTATE_270,
    ]
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    stored_image = SIGN if orientation == 1 else SIGN.transpose(inverses[orientation - 1])
    return encode_image(stored_image, format, exif=exif.tobytes(), quality=95)


def make_png_with_declared_size(width, height):
    header = b"IHDR" + struct.pack(">II5B", width, height, 8, 2, 0, 0, 0)
    content = encode_image(SIGN)
    return content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:]


def encode_truncated(format, **options):
    content = encode_image(SIGN, format, **options)
    return content[: len(content) * 2 // 3]


SOURCES = {
    "File": "file",
    "Blob": "new Blob([file])",
    "ImageData": "getImageData()",
    "canvas": "canvas",
    "ImageBitmap": "await createImageBitmap(file)",
    "VideoFrame": "new VideoFrame(canvas, { timestamp: 0 })",
    "camera frame": build_yuv_frame_script(SIGN),
    "img": "Object.assign(new Image(), { src: URL.createObjectURL(file), width: 50 })",
}
VALID_FILES = {
    "jpeg": lambda: encode_image(SIGN, "JPEG", quality=95),
    "progressive": lambda: encode_image(SIGN, "JPEG", quality=95, progressive=True),
    "cmyk": lambda: encode_image(SIGN.convert("CMYK"), "JPEG", quality=95),
    "jpeg with a video after it": lambda: (
        encode_image(SIGN, "JPEG", quality=95) + bytes(range(250)) * 99
    ),
    "palette": lambda: encode_image(SIGN.quantize(64)),
    "1-bit": lambda: encode_image(SIGN.convert("1", dither=Image.Dither.NONE)),
    "gray with alpha": lambda: encode_image(SIGN.convert("LA")),
    "16-bit": lambda: encode_image(Image.fromarray(np.asarray(SIGN.convert("L"), np.uint16) * 257)),
    "black on transparent": lambda: encode_image(draw_sign((0, 0, 0, 255), (0, 0, 0, 0))),
    "white on transparent": lambda: encode_image(
        draw_sign((255, 255, 255, 255), (255, 255, 255, 0))
    ),
    "webp": lambda: encode_image(SIGN, "WEBP", quality=95),
    "avif": lambda: encode_image(SIGN, "AVIF", quality=95, speed=10),
    "gif": lambda: encode_image(SIGN, "GIF"),
    "bmp": lambda: encode_image(SIGN, "BMP"),
    "heic": lambda: encode_image(SIGN, "HEIF", quality=80),
    "pdf": lambda: encode_image(SIGN, "PDF", resolution=200, quality=95),
    "tiff": lambda: encode_image(SIGN, "TIFF", compression="tiff_lzw"),
    "fax": lambda: encode_image(
        SIGN.convert("1", dither=Image.Dither.NONE), "TIFF", compression="group4"
    ),
    "cmyk tiff": lambda: encode_image(SIGN.convert("CMYK"), "TIFF"),
    "16-bit tiff": lambda: encode_image(
        Image.fromarray(np.asarray(SIGN.convert("L"), np.uint16) * 257), "TIFF"
    ),
}
ORIENTATION_CASES = [
    *itertools.product(range(1, 9), ["JPEG", "WEBP"]),
    (6, "PNG"),
    (7, "HEIF"),
    (6, "TIFF"),
]
INVALID_FILES = {
    "empty": (lambda: b"", "empty", "empty"),
    "text": (lambda: b"<svg onload=alert(1)>" * 9, "not-a-picture", "not a picture"),
    "pdf": (lambda: encode_image(SIGN, "PDF")[:200], "damaged", "PDF is damaged"),
    "locked pdf": (make_encrypted_pdf, "locked", "password"),
    "header only": (lambda: encode_image(SIGN, "JPEG")[:40], "damaged", "cut short"),
    "truncated jpeg": (lambda: encode_truncated("JPEG"), "damaged", "cut short"),
    "truncated progressive": (
        lambda: encode_truncated("JPEG", progressive=True),
        "damaged",
        "cut short",
    ),
    "truncated with a thumbnail": (
        lambda: encode_truncated(
            "JPEG", exif=b"Exif\0\0" + encode_image(SIGN.resize((8, 5)), "JPEG")
        ),
        "damaged",
        "cut short",
    ),
    "truncated png": (lambda: encode_truncated("PNG"), "damaged", "cut short"),
    "truncated webp": (lambda: encode_truncated("WEBP"), "damaged", "cut short"),
    "truncated avif": (lambda: encode_truncated("AVIF", speed=10), "damaged", "cut short"),
    "truncated gif": (lambda: encode_truncated("GIF"), "damaged", "cut short"),
    "truncated bmp": (lambda: encode_truncated("BMP"), "damaged", "cut short"),
    "truncated heic": (lambda: encode_truncated("HEIF"), "damaged", "cut short"),
    "truncated tiff": (
        lambda: encode_truncated("TIFF", compression="tiff_lzw"),
        "damaged",
        "cut short",
    ),
    "truncated plain tiff": (lambda: encode_truncated("TIFF"), "damaged", "cut short"),
    "video": (lambda: b"\0\0\0\x18ftypmp42" + bytes(99), "not-a-picture", "video"),
    "too large": (
        lambda: make_png_with_declared_size(20_000, 10_001),
        "too-large",
        "200 megapixels",
    ),
}


@pytest.fixture(scope="module")
def reference_result():
    return glyphspot.detect(SIGN)


class TestDetector:
    @pytest.fixture(scope="class")
    @staticmethod
    def detect_file(cross_browser_page, site_url):
        start_detector(cross_browser_page, site_url)
        cross_browser_page.evaluate(LOAD_IMAGE_SCRIPT, encode_base64(encode_image(SIGN)))
        script = "(file) => catchError(detector.detect(base64ToFile(file)))"
        return lambda content: cross_browser_page.evaluate(script, encode_base64(content))

    @pytest.mark.usefixtures("detect_file")
    @pytest.mark.parametrize("kind", SOURCES)
    def test_source_matches_cpython_and_remains_usable(
        self, cross_browser_page, reference_result, kind
    ):
        script = f"""async () => {{
          const source = {SOURCES[kind]};
          const detect = () => catchError(detector.detect(source));
          return [await detect(), await detect()];
        }}"""
        for result in cross_browser_page.evaluate(script):
            assert_same_lines(
                result, reference_result, tolerance=8 if kind == "camera frame" else 1
            )

    @pytest.mark.parametrize("kind", VALID_FILES)
    def test_format_matches_png_reference(self, detect_file, reference_result, kind):
        assert_same_lines(detect_file(VALID_FILES[kind]()), reference_result, tolerance=8)

    @pytest.mark.parametrize(("orientation", "format"), ORIENTATION_CASES)
    def test_orientation_is_applied_once(self, detect_file, reference_result, orientation, format):
        assert_same_lines(
            detect_file(encode_with_orientation(orientation, format)), reference_result, tolerance=8
        )

    @pytest.mark.usefixtures("detect_file")
    @pytest.mark.parametrize("format", ["TIFF", "GIF", "PNG", "WEBP", "AVIF", "HEIF"])
    def test_every_page_or_frame_is_detected(self, cross_browser_page, format):
        pages = [draw_sign(text_color=(245, 240, 225)), SIGN, ImageChops.offset(SIGN, 60, 90)]
        file = encode_image(pages[0], format, save_all=True, append_images=pages[1:])
        script = """async (file) => {
          file = base64ToFile(file);
          const calls = [3, 2, null, 4].map((page) => catchError(detector.detect(file, { page })));
          return [await glyphspot.countPages(file), ...(await Promise.all(calls))];
        }"""

        page_count, third, second, first, out_of_range = cross_browser_page.evaluate(
            script, encode_base64(file)
        )

        assert page_count == 3
        for page_number, result in enumerate([first, second, third], start=1):
            assert (result.get("page"), result.get("pages")) == (page_number, 3), result
        assert first["lines"] == []
        assert_same_lines(second, glyphspot.detect(pages[1]), tolerance=8)
        assert_same_lines(third, glyphspot.detect(pages[2]), tolerance=8)
        assert out_of_range["code"] == "bad-option"
        assert "from 1 to 3" in out_of_range["message"]

    @pytest.mark.usefixtures("detect_file")
    def test_video_rotation_metadata_is_applied(self, cross_browser_page, tmp_path):
        write_rotated_video(tmp_path / "rotated.mp4", SIGN)
        script = """async (file) => {
          const video = Object.assign(document.createElement("video"), { muted: true });
          document.body.append(video);
          video.src = URL.createObjectURL(new Blob([base64ToFile(file)], { type: "video/mp4" }));
          await new Promise((resolve) => video.requestVideoFrameCallback(resolve));
          if (video.readyState < 2) await new Promise((resolve) => (video.onloadeddata = resolve));
          return catchError(detector.detect(video));
        }"""

        result = cross_browser_page.evaluate(
            script, encode_base64((tmp_path / "rotated.mp4").read_bytes())
        )

        assert_same_lines(result, glyphspot.detect(SIGN), tolerance=8)

    @pytest.mark.parametrize("size", [(1, 1), (300, 200)])
    def test_blank_image_has_no_lines(self, detect_file, size):
        assert detect_file(encode_image(Image.new("RGB", size, "white")))["lines"] == []

    @pytest.mark.parametrize("kind", INVALID_FILES)
    def test_invalid_file_is_rejected_with_cause(self, detect_file, kind):
        content, code, cause = INVALID_FILES[kind]
        error = detect_file(content())
        assert error.get("code") == code
        assert cause in error["message"]


def test_page_detects_lines_in_upload(cross_browser_page, site_url, reference_result, tmp_path):
    SIGN.save(tmp_path / "sign.png")
    cross_browser_page.goto(site_url)
    cross_browser_page.set_input_files("input[type=file]", tmp_path / "sign.png")
    status = cross_browser_page.evaluate(r"""() => new Promise((resolve) => setInterval(() => {
      for (const { textContent } of document.querySelectorAll("[role=status]"))
        if (/^\d+ lines?$/.test(textContent)) resolve(textContent);
    }, 100))""")
    assert status == f"{len(reference_result['lines'])} lines"
