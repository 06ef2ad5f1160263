"""Files that glyphspot.js downloads at first use: failures, sharing and resumed work."""

import pytest

import glyphspot
from tests.e2e.api_fixtures import (
    LOAD_IMAGE_SCRIPT,
    draw_lines,
    encode_base64,
    encode_image,
    get_python_worker,
    start_detector,
)

LATIN_TEXT = "Write to ana@example.org"
IMAGE = draw_lines((LATIN_TEXT, "Noto Sans"), ("欢迎光临我们的商店", "Noto Sans CJK SC"))
DETECT_SCRIPT = "(options) => catchError(detector.detect(file, options))"
STREAM_SCRIPT = """async (field) => {
  const options = { read: "auto", steady: "camera", gradual: true };
  for (let frame = 0; frame < 400; frame++) {
    const { lines } = await detector.detect(file, options);
    if (lines.some((line) => line.text) && lines.some((line) => line[field])) return lines;
  }
}"""


@pytest.fixture
def detector_page(page, site_url):
    start_detector(page, site_url).evaluate(LOAD_IMAGE_SCRIPT, encode_base64(encode_image(IMAGE)))
    return page


def fail_models_but_latin(page, status=503):
    page.context.route(
        lambda url: "/models/" in url and not url.endswith("-latin.npz"),
        lambda route: route.fulfill(status=status),
    )


def get_texts(result):
    assert "lines" in result, result
    return [line["text"] for line in result["lines"]]


def test_failed_download_loses_only_lines_that_need_it(detector_page):
    fail_models_but_latin(detector_page)
    result = detector_page.evaluate(DETECT_SCRIPT, {"read": "auto"})
    assert get_texts(result) == [LATIN_TEXT, ""]
    assert "unread" not in result["lines"][0]
    assert "could not be downloaded" in result["lines"][1]["unread"]

    # Without its name lists, redaction fails rather than miss private data.
    details_script = "(result) => catchError(detector.details(result, { hide: 'private' }))"
    assert detector_page.evaluate(details_script, result)["code"] == "download-failed"

    detector_page.context.unroute_all()
    details = detector_page.evaluate(details_script, result)
    assert [detail["text"] for detail in details] == ["ana@example.org", ""]
    retried = detector_page.evaluate("r => detector.read(file, r, { reuse: r })", result)
    assert get_texts(retried) == get_texts(glyphspot.detect(IMAGE, read="auto"))
    assert not any("unread" in line for line in retried["lines"])


def test_read_text_warns_of_unread_lines(detector_page):
    fail_models_but_latin(detector_page)

    with detector_page.expect_console_message(lambda message: "not recognized" in message.text):
        assert detector_page.evaluate("() => detector.readText(file)").strip() == LATIN_TEXT


def test_file_of_earlier_release_gives_message_for_visitors(detector_page):
    fail_models_but_latin(detector_page, status=410)

    error = detector_page.evaluate(DETECT_SCRIPT, {"method": "fastext"})
    result = detector_page.evaluate(DETECT_SCRIPT, {"read": "auto"})

    assert error["code"] == "download-failed"
    assert "has been updated" in error["message"]
    assert "assets" not in error["message"]
    assert "has been updated" in result["lines"][1]["unread"]


def test_stream_reports_failed_download_and_reads_other_lines(detector_page):
    fail_models_but_latin(detector_page)

    lines = detector_page.evaluate(STREAM_SCRIPT, "unread")

    assert [line["text"] for line in lines] == [LATIN_TEXT, ""]


def test_concurrent_calls_share_downloads_and_survive_one_abort(detector_page):
    requested_urls = []
    detector_page.context.on("request", lambda request: requested_urls.append(request.url))

    held_routes = []
    detector_page.context.route("**/*-latin.npz", lambda route: held_routes.append(route))

    detector_page.evaluate("""async () => {
      const controller = new AbortController();
      const onProgress = ({ stage, fraction }) =>
        stage === "loading" && fraction > 0 && controller.abort();
      const optionSets = [{ signal: controller.signal, onProgress }, {}, {}];
      self.outcomes = Promise.all(
        optionSets.map((options) => catchError(detector.detect(file, { read: "eng", ...options }))),
      );
      await detector.detect(file); // queued last, so by now all three wait for the download
    }""")
    while not held_routes:
        detector_page.wait_for_timeout(10)
    held_routes[0].continue_()
    aborted, *results = detector_page.evaluate("outcomes")

    assert aborted["name"] == "AbortError"
    assert [get_texts(result)[0] for result in results] == [LATIN_TEXT] * 2
    assert len(requested_urls) == len(set(requested_urls)) > 0


def test_detection_is_not_repeated_after_download(detector_page):
    # Every attempt after the first gets blank pixels, in which a new detection finds nothing.
    get_python_worker(detector_page).evaluate("""() => {
      const handleMessage = onmessage;
      let attemptCount = 0;
      onmessage = (event) => {
        const image = event.data.request?.image;
        if (image && attemptCount++ > 0) new Uint8Array(image.buffer).fill(255);
        handleMessage(event);
      };
    }""")

    result = detector_page.evaluate("() => detector.detect(getImageData(), { read: 'eng' })")

    assert len(result["lines"]) == len(glyphspot.detect(IMAGE)["lines"])
    assert LATIN_TEXT not in get_texts(result)


def test_reused_lines_are_not_recognized_again(detector_page):
    texts = detector_page.evaluate("""async () => {
      const result = await detector.detect(file);
      const { lines: [first] } = await detector.read(file, result, { languages: "eng" });
      const rotatedQuad = [...first.quad.slice(2), ...first.quad.slice(0, 2)];
      const read = async (line) => {
        const { lines } = await detector.read(file, result, { reuse: { lines: [line] } });
        return lines.map(({ text }) => text).sort();
      };
      return [
        await read({ ...first, text: "Reused" }),
        await read({ ...first, text: "Reused", quad: rotatedQuad }),
      ];
    }""")

    assert texts == [["Reused", get_texts(glyphspot.detect(IMAGE, read="auto"))[1]]] * 2
