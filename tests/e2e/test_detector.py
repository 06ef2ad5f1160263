"""The API of glyphspot.js, on the trimmed Python runtime."""

import base64
import io
import json
import zipfile

import numpy as np
import pytest
import skimage.data
from PIL import ExifTags, Image

import glyphspot
from glyphspot import exports, redaction
from glyphspot.core.options import METHODS
from glyphspot.platforms.pillow import encode_png, open_image
from tests.e2e.api_fixtures import (
    LOAD_IMAGE_SCRIPT,
    assert_same_lines,
    build_yuv_frame_script,
    draw_sign,
    encode_base64,
    encode_image,
    start_detector,
)
from tests.support.files import make_red_blue_swapped_profile
from tests.support.pdfs import render_pdf_pages

SIGN = draw_sign()
BLOB_TO_BASE64_SCRIPT = """(blob) => new Promise((resolve) => {
  const reader = new FileReader();
  reader.onload = () => resolve(reader.result.split(",")[1]);
  reader.readAsDataURL(blob);
})"""


@pytest.fixture(scope="module")
def evaluate(browser, site_url):
    """Evaluate a script in a page with the globals `detector`, `file` and `canvas`."""
    with browser.new_context() as context:
        page = context.new_page()
        start_detector(page, site_url)
        page.evaluate(f"() => {{ self.blobToBase64 = {BLOB_TO_BASE64_SCRIPT} }}")
        page.evaluate(LOAD_IMAGE_SCRIPT, encode_base64(encode_image(SIGN)))
        yield page.evaluate


@pytest.fixture(scope="module")
def expected():
    return glyphspot.detect(SIGN)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("options", [{}, {"rectangle": [20, 30, 560, 150], "max_side": 400}])
def test_browser_matches_cpython_on_same_pixels(evaluate, method, options):
    photo = Image.fromarray(skimage.data.coffee()).resize((900, 600))
    photo.paste(SIGN.crop((0, 0, 520, 260)).rotate(4, Image.Resampling.BICUBIC), (10, 20))
    options = {"method": method, "sensitivity": 0.8, **options}
    script = "([file, options]) => detector.detect(base64ToFile(file), options)"
    result = evaluate(script, [encode_base64(encode_image(photo)), options])
    python_result = glyphspot.detect(photo, **options)
    assert_same_lines(result, python_result)
    for line, python_line in zip(result["lines"], python_result["lines"], strict=True):
        assert line["score"] == pytest.approx(python_line["score"], abs=0.01)
        assert len(line["words"]) == len(python_line["words"])


def test_video_source_detects_current_frame(evaluate, expected):
    result = evaluate("""async () => {
      const video = Object.assign(document.createElement("video"), { muted: true });
      video.srcObject = canvas.captureStream();
      canvas.getContext("2d").drawImage(canvas, 0, 0);
      await video.play();
      return detector.detect(video);
    }""")
    assert_same_lines(result, expected)


def test_video_frame_rotation_is_applied(evaluate, expected):
    frame = build_yuv_frame_script(SIGN.rotate(90, expand=True), rotation=90)
    result = evaluate(f"async () => detector.detect({frame})")
    assert_same_lines(result, expected, tolerance=8)


def test_rectangle_crops_image_data(evaluate):
    rectangle = [60, 150, 450, 110]
    result = evaluate("(rectangle) => detector.detect(getImageData(), { rectangle })", rectangle)
    assert_same_lines(result, glyphspot.detect(SIGN, rectangle=rectangle))


def test_concurrent_calls_get_separate_results(evaluate, expected):
    with_text, blank, rejected, small = evaluate("""() => {
      const reused = getImageData();
      const first = detector.detect(reused);
      reused.data.fill(255);
      return Promise.all([
        first,
        detector.detect(reused),
        catchError(detector.detect(new Blob(["no image"]))),
        detector.detect(new ImageData(7, 5)),
      ]);
    }""")
    assert_same_lines(with_text, expected)
    assert blank["lines"] == []
    assert rejected["code"] == "not-a-picture"
    assert (small["width"], small["height"]) == (7, 5)


def test_abort_rejects_only_that_call(evaluate, expected):
    aborted_before, aborted_during, not_aborted = evaluate("""() => {
      const controller = new AbortController();
      const calls = [AbortSignal.abort(), controller.signal, undefined].map((signal) =>
        catchError(detector.detect(canvas, { signal })));
      controller.abort();
      return Promise.all(calls);
    }""")
    assert aborted_before["name"] == aborted_during["name"] == "AbortError"
    assert_same_lines(not_aborted, expected)


@pytest.mark.parametrize(
    ("call", "code", "cause"),
    [
        ("detect(canvas, { method: 'magic' })", "bad-option", "fastext"),
        ("detect(canvas, { sensitivty: 1 })", "bad-option", "sensitivty"),
        ("detect(canvas, { sensitivity: NaN })", "bad-option", "from 0 to 1"),
        ("detect()", "not-a-picture", "ImageData"),
        ("detect('photo.jpg')", "not-a-picture", "ImageData"),
        ("detect(document.createElement('video'))", "not-a-picture", "has loaded"),
        ("detect(base64ToFile(jpeg2000))", "unsupported-format", "JP2"),
        ("detect(canvas, { page: 2 })", "bad-option", "page must be 1"),
        ("detect(file, { page: 0 })", "bad-option", "page must be 1"),
        ("coverQuads({})", "bad-option", "lines"),
        ("read(canvas)", "bad-option", "lines"),
        ("export('json', canvas, { width: 1, height: 1, lines: [] })", "bad-option", "another"),
    ],
)
def test_invalid_call_is_rejected_with_cause(evaluate, call, code, cause):
    jpeg2000 = encode_base64(encode_image(draw_sign(size=(9, 9)), "JPEG2000"))
    error = evaluate(f"(jpeg2000) => catchError(detector.{call})", jpeg2000)
    assert (error["name"], error["code"]) == ("GlyphspotError", code)
    assert cause in error["message"]


@pytest.mark.parametrize("method", METHODS)
def test_mask_and_stages_match_python(evaluate, method):
    script = """async (method) => {
      const { mask, stages } = await detector.detect(file, { method, mask: true, stages: true });
      return [await blobToBase64(new Blob([mask])), stages.map(({ name }) => name)];
    }"""
    mask, stages = evaluate(script, method)
    python_result = glyphspot.detect(SIGN, method=method, mask=True, stages=True)
    assert python_result["mask"].any()
    assert (
        np.mean(np.frombuffer(base64.b64decode(mask), np.uint8) != python_result["mask"].flat)
        < 0.001
    )
    assert stages == [stage["name"] for stage in python_result["stages"]]


@pytest.mark.parametrize("format", exports.FORMATS)
def test_export_matches_python(evaluate, format):
    expected = glyphspot.detect(SIGN, read="auto")
    script = """async ([format, result]) => {
      const files = await detector.export(format, file, result, "a sign.png");
      return blobToBase64(await glyphspot.zipFiles(files, "all.zip"));
    }"""
    archive = zipfile.ZipFile(io.BytesIO(base64.b64decode(evaluate(script, [format, expected]))))
    python_files = exports.export_result(format, open_image(SIGN), expected, "a sign.png")
    assert archive.namelist() == [file.name for file in python_files]
    for file in python_files:
        if isinstance(file.content, str):
            parse = json.loads if file.name.endswith(".json") else str  # JavaScript has no 38.0
            assert parse(archive.read(file.name).decode()) == parse(file.content)
        elif isinstance(file.content, bytes):
            pdf_pages = render_pdf_pages(archive.read(file.name))
            assert np.array_equal(pdf_pages, render_pdf_pages(file.content))
        else:
            image = Image.open(archive.open(file.name))
            assert not image.info
            assert np.array_equal(image, Image.open(io.BytesIO(encode_png(file.content))))


@pytest.mark.parametrize("format", ["TIFF", "HEIF"])
def test_page_count_and_order_match_python(evaluate, tmp_path, format):
    thumbnail = SIGN.reduce(4)
    thumbnail.encoderinfo = {"tiffinfo": {ExifTags.Base.NewSubfileType: 1}}
    save_options = {"save_all": True, "append_images": [thumbnail, SIGN.reduce(2)]}
    (tmp_path / "file").write_bytes(
        encode_image(SIGN.copy(), format, primary_index=2, **save_options)
    )
    script = """async (content) => {
      const file = base64ToFile(content), widths = [];
      for (let page = 1; page <= (await glyphspot.countPages(file)); page++)
        widths.push((await glyphspot.decodePicture(file, { page })).width);
      return widths;
    }"""

    widths = evaluate(script, encode_base64((tmp_path / "file").read_bytes()))

    pages = range(1, open_image(tmp_path / "file").page_count + 1)
    assert widths == [open_image(tmp_path / "file", page).width for page in pages]


@pytest.mark.parametrize("format", ["PNG", "JPEG"])
@pytest.mark.parametrize("profile", [None, make_red_blue_swapped_profile()], ids=["", "tagged"])
def test_exported_image_has_color_profile_applied(evaluate, format, profile):
    content = encode_image(Image.new("RGB", (201, 151), (200, 90, 30)), format, icc_profile=profile)
    script = """async (content) => {
      const file = base64ToFile(content);
      return blobToBase64((await detector.export("boxes", file, await detector.detect(file)))[0]);
    }"""
    exported = Image.open(io.BytesIO(base64.b64decode(evaluate(script, encode_base64(content)))))
    assert (
        np.abs(np.asarray(exported, int) - [(200, 90, 30), (30, 90, 200)][bool(profile)]).max() < 4
    )


def test_result_page_is_recognized_and_exported(evaluate):
    noise = np.random.default_rng(0).integers(0, 256, (700, 700, 3), np.uint8)
    # The noise puts the TIFF's first IFD over a megabyte from its start.
    extra_pages = [SIGN.copy()]  # Pillow stores the options of an earlier save on the image.
    tiff = encode_image(
        Image.fromarray(noise),
        "TIFF",
        save_all=True,
        append_images=extra_pages,
        compression="tiff_lzw",
    )
    script = """async (tiff) => {
      const file = base64ToFile(tiff);
      const result = await detector.detect(file, { page: 2, read: "eng" });
      const [redacted] = await detector.export("hidden", file, { ...result, covers: [] }, "a.tif");
      return [result, redacted.name, await blobToBase64(redacted)];
    }"""

    result, name, exported = evaluate(script, encode_base64(tiff))

    assert [line["text"] for line in result["lines"]] == ["Harbour Road", "Museum 250"]
    assert (result["page"], result["pages"], name) == (2, 2, "a.page-002.hidden.png")
    assert np.array_equal(Image.open(io.BytesIO(base64.b64decode(exported))).convert("RGB"), SIGN)
    assert "page" not in evaluate("() => detector.detect(file, { page: 1 })")


def test_collection_export_matches_python(evaluate):
    script = """(result) => Promise.all(detector.collectionFormats.map(async (format) => {
      const images = [{ name: "a.png", result }, { name: "b.png", result }];
      const file = await detector.exportCollection(format, images);
      return [file.name, await file.text()];
    }))"""
    result = glyphspot.detect(SIGN, read="auto")
    images = [("a.png", result), ("b.png", result)]
    for format, (name, text) in zip(
        exports.COLLECTION_FORMATS, evaluate(script, result), strict=True
    ):
        python_file = exports.export_collection(format, images, "pictures")
        parse = json.loads if name.endswith(".json") else str
        assert (name, parse(text)) == (python_file.name, parse(python_file.content))


def test_zip_renames_duplicate_file_names(evaluate):
    archive = evaluate("""async () => blobToBase64(await glyphspot.zipFiles(
      [new File(["one"], "ئ.txt"), new File(["two"], "ئ.txt")], "all.zip"))""")
    with zipfile.ZipFile(io.BytesIO(base64.b64decode(archive))) as zip_file:
        contents = {name: zip_file.read(name) for name in zip_file.namelist()}
    assert contents == {"ئ.txt": b"one", "ئ (2).txt": b"two"}


def test_redaction_settings_match_python(evaluate, expected):
    script = "async (result) => [detector.hidingSensitivity, await detector.coverQuads(result)]"
    assert evaluate(script, expected) == [
        redaction.SENSITIVITY,
        redaction.compute_redaction_boxes(expected),
    ]


def test_score_thresholds_are_computed_from_valid_sensitivities(evaluate):
    script = "(sensitivities) => catchError(detector.getScoreThresholds(sensitivities))"
    assert evaluate(script, [0, 0.7, 0.95, 1]) == [1, 0.3, 0.05, 0]
    assert evaluate(script, [0.5, 2])["code"] == "bad-option"


def test_stream_keeps_track_ids(evaluate, expected):
    frames = evaluate("""async () => {
      const frames = [];
      for (let i = 0; i < 5; i++) frames.push(await detector.detect(canvas, { steady: "camera" }));
      detector.endStream("camera");
      return frames.map(({ lines }) => lines.map(({ id }) => id));
    }""")
    assert frames[-1] == frames[-2]
    assert len(set(frames[-1])) == len(expected["lines"])


def test_warm_up_repeats_until_another_call_is_made(evaluate):
    uninterrupted_count, interrupted_count = evaluate("""async () => {
      const { detect } = detector;
      const countRounds = async (interrupt) => {
        let roundCount = 0;
        detector.detect = (...values) => (roundCount++, detect(...values));
        await Promise.all([detector.warmUp(new ImageData(64, 64)), interrupt?.()]);
        detector.detect = detect;
        return roundCount;
      };
      return [await countRounds(), await countRounds(() => detect(canvas))];
    }""")
    assert interrupted_count == 1 < uninterrupted_count


def test_heap_size_is_stable_over_many_frames(evaluate):
    early_heap_bytes, late_heap_bytes = evaluate("""async () => {
      const sizes = [];
      for (let i = 0; i < 100; i++) {
        await detector.detect(getImageData());
        sizes.push(detector.heapBytes);
      }
      return [sizes[5], sizes[99]];
    }""")
    assert (
        0 < late_heap_bytes <= min(1.25 * early_heap_bytes, 128e6)
    )  # fragmentation may grow it once, by 20%
