"""A Playwright page object for the web app."""

import io
import re
import time

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from build_scripts.paths import NODE_MODULES
from tests.e2e.page_fixtures import POSTER_FILE, compute_ink_mask

DEVICE_PROFILES = {
    "desktop": {"viewport": {"width": 1280, "height": 800}},
    "phone": {"viewport": {"width": 390, "height": 740}, "is_mobile": True, "has_touch": True},
}
TIMEOUT_S = 90
BOX_SELECTOR = "section:not([hidden]) .box"


class App:
    def __init__(self, page):
        self.page = page
        self.status = page.get_by_role("status")
        self.notice = page.get_by_role("alert")
        self.dialog = page.get_by_role("dialog")
        self.toast = page.locator("#toast")
        self.viewer = page.locator("#viewer")
        self.boxes = page.locator(BOX_SELECTOR)
        self.cells = page.get_by_role("group", name="Text read").get_by_role("button")
        self.thumbnails = page.get_by_role("list", name="Photos").get_by_role("button")
        self.errors = []
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        # Playwright enables file chooser interception asynchronously, so subscribe early.
        page.on("filechooser", lambda _: None)
        page.on("console", self._record_csp_violation)

    def _record_csp_violation(self, message):
        if "Content Security Policy" in message.text:
            self.errors.append(message.text)

    @property
    def workers(self):
        """The page's workers, excluding the compute thread that each may have started."""
        return [worker for worker in self.page.workers if "#compute-thread" not in worker.url]

    def get_button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def click_button(self, name):
        self.get_button(name).click()

    def open_tool(self, name):
        """Open the tab `name`, or a view inside a tab: "Lines", "Stages" or "Labels"."""
        tab = {"Lines": "More", "Stages": "More", "Labels": "Save"}.get(name, name)
        self.page.get_by_role("tab", name=tab).click()
        if tab == "More":
            self.page.get_by_role("radio", name=name, exact=True).check()
        elif name == "Labels" and not self.page.locator("details[open]").count():
            self.page.get_by_text("Data and labels").click()

    def upload_files(self, *files):
        self.page.locator("input[type=file]").set_input_files(list(files))

    def drop_files(self, *paths):
        """Simulate dragging local files or directories onto the page."""
        cdp_session = self.page.context.new_cdp_session(self.page)
        drag_data = {"items": [], "files": [*map(str, paths)], "dragOperationsMask": 1}
        for event_type in ["dragEnter", "dragOver", "drop"]:
            cdp_session.send(
                "Input.dispatchDragEvent",
                {"type": event_type, "x": 200, "y": 200, "data": drag_data},
            )

    def expect_line_count(self, count):
        expect(self.status).to_have_text(re.compile(rf"^{count} lines?( · .+)?$"))
        expect(self.boxes).to_have_count(count)

    def open_poster(self):
        self.upload_files(POSTER_FILE)
        self.expect_line_count(3)

    def expect_text(self, cell_texts):
        expect(self.cells).to_have_text(cell_texts)

    def go_home(self):
        while self.get_button("Back").first.is_visible():
            depth = self.page.evaluate("history.state")
            self.page.go_back()
            self.wait_until(lambda depth=depth: self.page.evaluate("history.state") < depth)

    def close_all_documents(self):
        """Return to the home screen, and close every dialog, photo and video."""
        self.page.evaluate("document.querySelectorAll('dialog').forEach(dialog => dialog.close())")
        self.go_home()
        self.page.evaluate(
            """async () => {
                 const {openDocuments} = await import("./app/open-documents.js");
                 for (const openDocument of openDocuments.documents)
                   openDocuments.closeDocument(openDocument);
               }"""
        )

    def click_dialog_button(self, label):
        self.dialog.get_by_role("button", name=label, exact=True).click()

    def evaluate_with_detector(self, script, argument=None):
        """Evaluate the JavaScript function `script` with the app's detector and `argument`."""
        detector = '(await (await import("./app/detector-loader.js")).detectorLoader.getDetector())'
        return self.page.evaluate(f"async argument => ({script})({detector}, argument)", argument)

    def pause_calls(self, method_name):
        """Block every call of the detector's method `method_name` until `resume_calls`."""
        self.evaluate_with_detector(
            """(detector, name) => {
                 const method = detector[name];
                 const {promise, resolve} = Promise.withResolvers();
                 (window.resumeCalls ??= {})[name] = () => { detector[name] = method; resolve(); };
                 window.pausedCallCount = 0;
                 detector[name] = (...args) => {
                   pausedCallCount += 1;
                   return promise.then(() => method(...args));
                 };
               }""",
            method_name,
        )

    def wait_for_paused_call(self):
        self.wait_until(lambda: self.page.evaluate("pausedCallCount"))

    def resume_calls(self, method_name):
        self.page.evaluate("name => resumeCalls[name]()", method_name)

    def pause_detections(self):
        self.pause_calls("detect")

    def resume_detections(self):
        self.resume_calls("detect")

    def fail_calls(self, method_name):
        """Reject every call of `method_name` as a failed download does, until `resume_calls`."""
        self.evaluate_with_detector(
            """async (detector, name) => {
                 const {GlyphspotError} = await import("./glyphspot.js");
                 const method = detector[name];
                 (window.resumeCalls ??= {})[name] = () => { detector[name] = method; };
                 detector[name] = () =>
                   Promise.reject(new GlyphspotError("download-failed", "The download failed."));
               }""",
            method_name,
        )

    def stub_detector(self, lines, suspects=()):
        """Make `detect` return `lines` and `suspects`, and `read` each line's `stub_text`."""
        self.evaluate_with_detector(
            """(detector, overrides) => {
                 const {detect, read} = detector;
                 window.restoreDetector = () => Object.assign(detector, {detect, read});
                 detector.detect = async (...args) => ({...await detect(...args), ...overrides});
                 detector.read = async (_, result) => ({
                   ...result,
                   lines: result.lines.map(
                     line => ({...line, text: line.stub_text ?? "", confidence: 1})),
                 });
               }""",
            {"lines": lines, "suspects": [*suspects]},
        )

    def select_method(self, name):
        self.click_button("Detector settings")
        self.page.get_by_role("radio", name=name).check()
        self.click_button("Done")

    def download_file(self, button_name):
        """Click the button `button_name`, and return the downloaded file's name and bytes."""
        with self.page.expect_download() as download_info:
            self.page.get_by_role("button", name=button_name).click()
        download = download_info.value
        return download.suggested_filename, download.path().read_bytes()

    def set_document_hidden(self, hidden):
        """Simulate a `visibilitychange`, which never occurs in a headless browser."""
        self.page.evaluate(
            """hidden => {
                 Object.defineProperty(document, "hidden", {value: hidden, configurable: true});
                 document.dispatchEvent(new Event("visibilitychange"));
               }""",
            hidden,
        )

    def read_clipboard(self):
        return self.page.evaluate("navigator.clipboard.readText()")

    def expect_clipboard(self, text):
        """Polls, since Chromium resolves a write before the clipboard holds it."""
        self.wait_until(lambda: self.read_clipboard() == text)

    def read_clipboard_html(self):
        """Return None if the clipboard has no HTML."""
        return self.page.evaluate(
            """async () => {
                 const [item] = await navigator.clipboard.read();
                 const type = "text/html";
                 if (item.types.includes(type)) return (await item.getType(type)).text();
               }"""
        )

    def take_screenshot(self, **options):
        return Image.open(io.BytesIO(self.page.screenshot(**options)))

    def get_screen_bounds(self, selector=BOX_SELECTOR):
        """Return [left, top, right, bottom] of each matching element, sorted by top."""
        bounds = self.page.evaluate(  # atomically, since live boxes are replaced every frame
            """selector => [...document.querySelectorAll(selector)]
                 .map(element => element.getBoundingClientRect())
                 .map(({left, top, right, bottom}) => [left, top, right, bottom])""",
            selector,
        )
        return sorted(bounds, key=lambda box: box[1])

    def image_to_screen(self, x, y):
        """Convert a point from image coordinates to screen coordinates."""
        return self.page.locator("#overlay").evaluate(
            """(overlay, [x, y]) => {
                 const point = new DOMPoint(x, y).matrixTransform(overlay.getScreenCTM());
                 return [point.x, point.y];
               }""",
            [x, y],
        )

    def perform_touch_gesture(self, start_points, *moves):
        """Dispatch touchStart at `start_points`, a touchMove per item of `moves`, and touchEnd."""
        cdp_session = self.page.context.new_cdp_session(self.page)
        events = [("Start", start_points), *(("Move", move) for move in moves), ("End", [])]
        for phase, points in events:
            if phase == "End":  # Ending in motion starts a fling, which consumes the next tap.
                self.page.wait_for_timeout(200)
            touch_points = [{"x": x, "y": y} for x, y in points]
            cdp_session.send(
                "Input.dispatchTouchEvent", {"type": f"touch{phase}", "touchPoints": touch_points}
            )

    def tap_image(self, x, y):
        """Tap or click at a point in image coordinates."""
        if self.page.evaluate("navigator.maxTouchPoints"):
            self.page.touchscreen.tap(*self.image_to_screen(x, y))
        else:
            self.page.mouse.click(*self.image_to_screen(x, y))

    def drag_on_image(self, start, end):
        """Drag from `start` to `end` in image coordinates, by touch on a touch device."""
        start, end = self.image_to_screen(*start), self.image_to_screen(*end)
        if self.page.evaluate("navigator.maxTouchPoints"):
            self.perform_touch_gesture([start], [end])
            return
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=3)
        self.page.mouse.up()

    def measure_boxed_ink_fraction(self):
        """Return the fraction of the screen's text pixels that lie inside detection boxes."""
        set_opacity = "opacity => document.querySelector('#live-text').style.opacity = opacity"
        self.page.evaluate(set_opacity, 0)
        ink_mask = compute_ink_mask(self.take_screenshot())
        self.page.evaluate(set_opacity, 1)
        box_mask = np.zeros_like(ink_mask)
        for left, top, right, bottom in np.maximum(self.get_screen_bounds(), 0).astype(int):
            box_mask[top : bottom + 1, left : right + 1] = True
        return (ink_mask & box_mask).sum() / max(ink_mask.sum(), 1)

    def find_accessibility_violations(self):
        if not self.page.evaluate("'axe' in window"):
            self.page.evaluate((NODE_MODULES / "axe-core" / "axe.min.js").read_text() + ";0")
        violations = self.page.evaluate("axe.run().then(report => report.violations)")
        return [
            (violation["id"], [node["html"] for node in violation["nodes"]])
            for violation in violations
        ]

    def wait_until(self, condition):
        """Poll `condition`. Playwright's wait_for_function needs `eval`, which the CSP forbids."""
        deadline = time.monotonic() + TIMEOUT_S
        while not condition():
            assert time.monotonic() < deadline, f"condition still false after {TIMEOUT_S} s"
            self.page.wait_for_timeout(50)


def compute_iou(a, b):
    """Return the intersection over union of two [left, top, right, bottom] boxes."""

    def compute_area(left, top, right, bottom):
        return max(right - left, 0) * max(bottom - top, 0)

    intersection = compute_area(*np.maximum(a[:2], b[:2]), *np.minimum(a[2:], b[2:]))
    return intersection / (compute_area(*a) + compute_area(*b) - intersection)


def get_quad_bounds(quad):
    return [*np.min(quad, axis=0), *np.max(quad, axis=0)]
