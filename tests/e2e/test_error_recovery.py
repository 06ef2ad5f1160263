"""Failed downloads, worker crashes, unsupported browsers and very large images."""

import pytest
from click.testing import CliRunner
from PIL import Image

import glyphspot
from glyphspot_server.cli import main
from tests.e2e.api_fixtures import (
    LOAD_IMAGE_SCRIPT,
    START_SCRIPT,
    STATIC_PAGE,
    assert_same_lines,
    draw_sign,
    encode_base64,
    encode_image,
    get_python_worker,
    start_detector,
)
from tests.support.servers import QuietHandler, run_static_server

DETECT_SCRIPT = "([file, options]) => catchError(detector.detect(base64ToFile(file), options))"


def detect_image(page, image, **options):
    return page.evaluate(
        DETECT_SCRIPT, [encode_base64(encode_image(image, compress_level=1)), options]
    )


@pytest.fixture
def detector_page(page, site_url):
    return start_detector(page, site_url)


@pytest.fixture(scope="module")
def site_directory(assembled_site, tmp_path_factory):
    directory = tmp_path_factory.mktemp("site")
    assert CliRunner().invoke(main, ["export", str(directory)]).exit_code == 0
    return directory


def test_failed_or_truncated_download_can_be_retried(page, site_directory):
    faults = {}

    class FaultInjectingHandler(QuietHandler):
        def do_GET(self):
            if faults.get("missing", "none") in self.path:
                return self.send_error(503)
            return super().do_GET()

        def end_headers(self):
            self.send_header("Cache-Control", "no-store")
            super().end_headers()

        def copyfile(self, source, output):
            output.write(source.read(200 if faults.get("truncated", "none") in self.path else -1))

    with run_static_server(site_directory, FaultInjectingHandler) as url:
        page.goto(url + STATIC_PAGE)
        for fault, name in [
            ("missing", "assets.json"),
            ("missing", "worker.js"),
            ("missing", "pyodide.asm.js"),
            ("truncated", "pyodide.asm.wasm"),
            ("truncated", "stdlib.zip"),
            ("truncated", ".npz"),
        ]:
            faults = {fault: name}
            assert page.evaluate(START_SCRIPT) == "download-failed", name
        faults = {"truncated": "fastroke.npz"}
        assert page.evaluate(START_SCRIPT) is None
        assert detect_image(page, draw_sign(), method="fastroke")["code"] == "download-failed"
        faults = {}
        assert detect_image(page, draw_sign(), method="fastroke")["lines"]


def test_crashed_worker_is_reported_and_restarted_until_closed(detector_page):
    for crash_script in ["setTimeout(() => { throw new Error('lost') })", "close()"]:
        get_python_worker(detector_page).evaluate(f"() => {{ onmessage = () => {crash_script} }}")
        error = detect_image(detector_page, draw_sign())
        assert error["code"] == "crashed"
        assert "Try again" in error["message"]
        assert_same_lines(detect_image(detector_page, draw_sign()), glyphspot.detect(draw_sign()))

    with get_python_worker(detector_page).expect_event("close"):
        pending_error = detector_page.evaluate("""() => {
          const call = catchError(detector.detect(new ImageData(640, 480)));
          detector.close();
          return call;
        }""")
    assert pending_error["code"] == detect_image(detector_page, draw_sign())["code"] == "closed"


def test_canceled_call_that_hangs_does_not_block_next_call(detector_page):
    get_python_worker(detector_page).evaluate("() => { onmessage = () => {} }")
    hanging_call = "detector.detect(new ImageData(9, 9), { signal: AbortSignal.timeout(200) })"
    assert detector_page.evaluate(f"() => catchError({hanging_call})")["name"] == "TimeoutError"
    assert detect_image(detector_page, draw_sign())["lines"]


def test_missing_simd_support_is_reported_before_any_download(page, site_url):
    page.goto(site_url + STATIC_PAGE)
    page.evaluate("() => { WebAssembly.validate = () => false }")
    assert page.evaluate(START_SCRIPT) == "unsupported-browser"
    assert "SIMD" in page.evaluate("() => detector.message")
    assert not page.workers


@pytest.mark.parametrize("source", ["file", "canvas"])
def test_webkit_out_of_memory_bitmap_is_reported_as_error(detector_page, source):
    detector_page.evaluate(LOAD_IMAGE_SCRIPT, encode_base64(encode_image(draw_sign())))
    detector_page.evaluate("""() => {
      const create = createImageBitmap;
      self.createImageBitmap = () => create(new ImageData(1, 1));
    }""")

    error = detector_page.evaluate(f"() => catchError(detector.detect({source}))")

    assert error.get("code") == "too-large"
    assert "memory" in error["message"]


def test_large_image_keeps_canvas_and_heap_bounded(detector_page):
    get_python_worker(detector_page).evaluate("""() => {
      const { prototype } = OffscreenCanvasRenderingContext2D;
      const { getImageData } = prototype;
      prototype.getImageData = function (...area) {
        if (this.canvas.width * this.canvas.height > 16.7e6) throw new Error("too large for iOS");
        return getImageData.apply(this, area);
      };
    }""")
    photo = Image.new("L", (8000, 6000), 240)
    photo.paste(draw_sign().convert("L").resize((1920, 1200)), (3600, 4500))
    assert_same_lines(detect_image(detector_page, photo), glyphspot.detect(photo))

    # The mask is the only full-size array in the heap.
    script = """async () => {
      const options = { mask: true, rectangle: [0, 0, 99, 99] };
      const { mask } = await detector.detect(new ImageData(14000, 10000), options);
      await detector.detect(new ImageData(640, 480));
      return [mask.length, detector.heapBytes];
    }"""
    mask_bytes, heap_bytes = detector_page.evaluate(script)
    assert heap_bytes <= 128e6 < mask_bytes
