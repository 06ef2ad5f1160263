"""The compute threads of a cross-origin isolated page."""

import contextlib

import pytest
from playwright.sync_api import Error as PlaywrightError

import glyphspot
from tests.e2e.api_fixtures import (
    LOAD_IMAGE_SCRIPT,
    draw_sign,
    encode_base64,
    encode_image,
    get_python_worker,
    start_detector,
)

SIGN = draw_sign()
DETECT_SCRIPT = "async () => (await detector.detect(file, { read: 'auto' })).lines"
COUNT_WAKES_SCRIPT = """() => {
  const { notify } = Atomics;
  self.wakeCount = 0;
  Atomics.notify = (...values) => (wakeCount += notify(...values));
}"""


def start_on_device(page, site_url, core_count):
    """Start a detector, and return its compute threads."""
    page.add_init_script(
        f"Object.defineProperty(navigator, 'hardwareConcurrency', {{ value: {core_count} }})"
    )
    start_detector(page, site_url).evaluate(LOAD_IMAGE_SCRIPT, encode_base64(encode_image(SIGN)))
    page.evaluate(DETECT_SCRIPT)
    return [worker for worker in page.workers if "#compute-thread" in worker.url]


def test_single_core_starts_no_compute_thread(page, site_url):
    assert start_on_device(page, site_url, 1) == []


@pytest.mark.parametrize(("core_count", "thread_count"), [(2, 2), (8, 4), (32, 6)])
def test_thread_count_follows_device_with_same_result(page, site_url, core_count, thread_count):
    assert len(start_on_device(page, site_url, core_count)) == thread_count - 1
    get_python_worker(page).evaluate(COUNT_WAKES_SCRIPT)
    expected_lines = glyphspot.detect(SIGN, read="auto")["lines"]
    for _ in range(200):
        assert page.evaluate(DETECT_SCRIPT) == expected_lines
        if get_python_worker(page).evaluate("self.wakeCount > 10"):
            return
    pytest.fail("No compute thread was woken.")


def test_idle_compute_thread_is_in_its_event_loop_and_closes_itself(page, site_url):
    (thread,) = start_on_device(page, site_url, 2)
    assert thread.evaluate("() => new Promise((resolve) => setTimeout(resolve, 0, true))")
    page.evaluate("() => { Worker.prototype.terminate = () => {} }")

    with thread.expect_event("close"):
        page.evaluate("() => detector.close()")


def test_crashed_compute_thread_is_replaced(page, site_url):
    (thread,) = start_on_device(page, site_url, 2)

    with get_python_worker(page).expect_event("close"), contextlib.suppress(PlaywrightError):
        thread.evaluate("() => close()")

    assert page.evaluate(DETECT_SCRIPT) == glyphspot.detect(SIGN, read="auto")["lines"]
