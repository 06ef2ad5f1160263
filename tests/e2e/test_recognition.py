"""Recognition, layout and redaction through glyphspot.js."""

import base64

import numpy as np
import pytest

import glyphspot
from glyphspot.exports import export_document
from glyphspot.redaction.search import search_text
from tests.e2e.api_fixtures import (
    assert_same_lines,
    draw_lines,
    draw_sign,
    encode_base64,
    encode_image,
    start_detector,
)
from tests.support.files import encode_multipage
from tests.support.pdfs import SECRET, make_pdf, render_pdf_pages

SIGN_BASE64 = encode_base64(encode_image(draw_sign()))
SIGN_TEXT = ["Harbour Road", "Museum 250"]
DETECT_SCRIPT = "([file, options]) => catchError(detector.detect(base64ToFile(file), options))"


EMAIL_IMAGE = draw_lines(("ana@example.org", "Noto Sans"), ("bo@example.org", "Noto Sans"))
MULTISCRIPT_IMAGE = draw_lines(
    ("Write to ana@example.org", "Noto Sans"),
    ("ئۇيغۇر تىلى", "UKIJ Tuz"),
    ("欢迎光临", "Noto Sans CJK SC"),
)


@pytest.fixture(scope="module")
def shared_page(browser, site_url):
    with browser.new_context() as context:
        yield start_detector(context.new_page(), site_url)


@pytest.mark.parametrize(
    "options", [{"read": "auto"}, {"read": "eng+uig"}, {"hide": "email", "hide_text": ["write"]}]
)
def test_result_matches_python(shared_page, options):
    result = shared_page.evaluate(
        DETECT_SCRIPT, [encode_base64(encode_image(MULTISCRIPT_IMAGE)), options]
    )
    document = shared_page.evaluate("result => detector.layOut(result)", result)

    expected = glyphspot.detect(MULTISCRIPT_IMAGE, **options)
    assert result | {"timings_ms": {}} == expected | {"timings_ms": {}}
    assert document == glyphspot.lay_out(expected)


def test_pages_export_as_one_document_and_are_searched_as_in_python(shared_page, tmp_path):
    (path := tmp_path / "a.tif").write_bytes(encode_multipage([draw_sign(), EMAIL_IMAGE], "TIFF"))
    script = """async (content) => {
      const file = base64ToFile(content), documents = {};
      const results = await Array.fromAsync(detector.detectPages(file, { read: "eng" }));
      for (const format of ["text", "markdown", "hocr"]) {
        for (const output of await detector.export(format, file, results, "a.tif"))
          documents[output.name] = await output.text();
      }
      return [
        documents,
        await detector.readText(file, { read: "eng" }),
        await detector.search(results, "museum"),
        await detector.details(results[1], { hide: "email", keep_text: ["ana@example.org"] }),
      ];
    }"""

    documents, text, matches, details = shared_page.evaluate(
        script, encode_base64(path.read_bytes())
    )

    results = [glyphspot.detect(path, page=page, read="eng") for page in (1, 2)]
    files = [export_document(format, results, "a.tif") for format in ("text", "markdown", "hocr")]
    assert documents == {file.name: file.content for file in files}
    assert text == documents["a.text.txt"]
    assert matches == [search_text(result, "museum") for result in results]
    assert [*map(len, matches)] == [1, 0]
    assert [detail["text"] for detail in details] == ["bo@example.org"]


def test_concurrent_recognition_calls_are_independent(shared_page):
    script = """async (base64) => {
      const file = base64ToFile(base64), result = await detector.detect(file, { read: "auto" });
      const read = (firstIndex, options) => catchError(
        detector.read(file, { ...result, lines: result.lines.slice(firstIndex) }, options)
      );
      const controller = new AbortController(), progress = [];
      const results = await Promise.all([
        read(0, {
          signal: controller.signal,
          onProgress: (p) => p.stage === "reading" && controller.abort(),
        }),
        read(0, { onProgress: (p) => p.stage === "reading" && progress.push(p.fraction) }),
        read(1, { languages: ["eng", "heb"] }),
        read(0, { languages: "../eng" }),
      ]);
      return [progress, ...results];
    }"""
    progress, canceled, all_lines, second_line, invalid_language = shared_page.evaluate(
        script, SIGN_BASE64
    )
    assert progress == [0, 1]
    assert (canceled["name"], invalid_language["code"]) == ("AbortError", "bad-option")
    assert [line["text"] for line in all_lines["lines"] + second_line["lines"]] == [
        *SIGN_TEXT,
        SIGN_TEXT[1],
    ]


def test_recognizers_load_lazily_and_retry_after_failed_download(page, site_url):
    def get_requested_files(image, **options):
        requested_urls.clear()
        result = page.evaluate(DETECT_SCRIPT, [image, options])
        urls = [url for url in requested_urls if "-lexicon-" not in url]
        return result.get("code") or sorted(url.rpartition("-")[2] for url in urls)

    requested_urls = []
    page.context.on("request", lambda request: requested_urls.append(request.url))
    start_detector(page, site_url)
    assert get_requested_files(SIGN_BASE64) == []

    page.context.route("**/*latin.npz", lambda route: route.abort())
    assert get_requested_files(SIGN_BASE64, read="auto") == "download-failed"
    page.context.unroute_all()

    assert get_requested_files(SIGN_BASE64, read="auto") == ["latin.npz"]
    assert get_requested_files(encode_base64(encode_image(MULTISCRIPT_IMAGE)), read="eng") == []
    assert get_requested_files(encode_base64(encode_image(MULTISCRIPT_IMAGE)), read="auto") == [
        "arabic.npz",
        "han.npz",
        "routing.npz",
    ]
    assert get_requested_files(encode_base64(encode_image(MULTISCRIPT_IMAGE)), read="auto") == []


def test_canvas_is_captured_before_recognizer_download(page, site_url):
    script = """async (base64) => {
      const bitmap = await createImageBitmap(base64ToFile(base64));
      const canvas = new OffscreenCanvas(bitmap.width, bitmap.height);
      canvas.getContext("2d").drawImage(bitmap, 0, 0);
      const pending = detector.detect(canvas, { read: "auto" });
      canvas.getContext("2d").reset();
      return (await pending).lines.map(({ text }) => text);
    }"""
    assert start_detector(page, site_url).evaluate(script, SIGN_BASE64) == SIGN_TEXT


@pytest.mark.parametrize("rotation", [0, 90])
def test_pdf_pages_match_python_and_redacted_pdf_leaks_nothing(shared_page, tmp_path, rotation):
    (path := tmp_path / "a.pdf").write_bytes(
        make_pdf([["Open today"], ["Write to ana@example.org"]], (361, 217), rotation)
    )
    script = """async (pdf) => {
      const file = base64ToFile(pdf), results = [];
      for (let page = 1; page <= (await glyphspot.countPages(file)); page++) {
        results.push(await detector.detect(file, { page, hide: "private" }));
      }
      const [redacted] = await detector.export("hidden", file, results, "a.pdf");
      const bytes = new Uint8Array(await redacted.arrayBuffer());
      const binary = Array.from(bytes, (byte) => String.fromCharCode(byte)).join("");
      return [results, redacted.name, btoa(binary)];
    }"""
    results, name, content = shared_page.evaluate(script, encode_base64(path.read_bytes()))

    for page, result in enumerate(results, 1):
        assert_same_lines(result, glyphspot.detect(path, page=page, hide="private"), tolerance=6)
    assert (name, SECRET.encode() in base64.b64decode(content)) == ("a.hidden.pdf", False)
    redacted_pages = render_pdf_pages(base64.b64decode(content))
    black_fractions = [
        (np.asarray(page_image.convert("L")) == 0).mean() for page_image in redacted_pages
    ]
    assert black_fractions[0] < 0.01 < black_fractions[1]
