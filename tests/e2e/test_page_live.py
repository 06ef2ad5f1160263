"""The camera screen, with a video file as the fake camera."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.e2e.app import DEVICE_PROFILES, App
from tests.e2e.page_fixtures import POSTER, POSTER_TEXTS, render_poster, write_fake_camera_video
from tests.support.servers import ENVIRONMENT, run_glyphspot_server

# Chromium's fake camera is a single basic device. This stub adds a second device and a torch, and
# records the page's requests.
CAMERA_STUB_SCRIPT = """
  const camera = (window.camera = {requests: [], tracks: [], maxConcurrent: 0, torch: false});
  camera.countLiveTracks = () => camera.tracks.filter(track => track.readyState === "live").length;
  const devices = navigator.mediaDevices;
  const getUserMedia = devices.getUserMedia.bind(devices);
  devices.enumerateDevices = async () =>
    ["Ultra-wide", "Main"].map(label => ({kind: "videoinput", label, deviceId: label}));
  devices.getUserMedia = async ({video: {deviceId, ...video}}) => {
    camera.requests.push(deviceId?.exact ?? video.facingMode.ideal);
    if (deviceId?.exact === "Gone") throw new DOMException("", "OverconstrainedError");
    if (camera.busy?.includes(deviceId?.exact ?? "Ultra-wide"))
      throw new DOMException("", "NotReadableError");
    const stream = await getUserMedia({video});
    const [track] = stream.getTracks();
    const settings = track.getSettings();
    track.getSettings = () => ({...settings, deviceId: deviceId?.exact ?? "Ultra-wide"});
    track.getCapabilities = () => ({torch: true});
    track.applyConstraints = async ({advanced}) => { camera.torch = advanced?.[0].torch; };
    camera.tracks.push(track);
    camera.maxConcurrent = Math.max(camera.maxConcurrent, camera.countLiveTracks());
    return stream;
  };
"""
# Delays each detection to emulate a slow device, and records the calls.
SLOW_DETECTOR_SCRIPT = """async () => {
  const {detectorLoader} = await import("./app/detector-loader.js");
  const detector = await detectorLoader.getDetector();
  const {detect} = detector;
  const stats = (window.stats = {maxSides: [], running: 0, maxConcurrent: 0});
  stats.restore = () => { detector.detect = detect; };
  detector.detect = async (source, options) => {
    stats.maxSides.push(options.max_side);
    stats.maxConcurrent = Math.max(stats.maxConcurrent, ++stats.running);
    const delay = new Promise(resolve => setTimeout(resolve, 70));
    return delay.then(() => detect(source, options)).finally(() => stats.running--);
  };
}"""
COUNT_REDRAWS_SCRIPT = """() => {
  window.redrawCount = 0;
  new MutationObserver(() => redrawCount++)
    .observe(document.querySelector("#live-boxes"), {childList: true});
}"""
FPS_STATUS_PATTERN = re.compile(r"^3 lines · [1-9]\d* fps$")


@pytest.fixture(scope="module")
def camera_browser(launch_chromium, tmp_path_factory):
    frames = [render_poster(x_offset=x_offset)[0] for x_offset in (0, 1, 2, 3, 2, 1)]
    camera_arguments = write_fake_camera_video(
        tmp_path_factory.mktemp("camera") / "poster.y4m", frames
    )
    with launch_chromium(*camera_arguments) as browser:
        yield browser


@pytest.fixture
def open_camera(create_app, camera_browser, site_url):
    def open_camera(device="phone", script=CAMERA_STUB_SCRIPT, **options):
        app = create_app(device, camera_browser, **options)
        app.page.add_init_script(script)
        app.page.goto(site_url)
        app.click_button("Camera")
        return app

    return open_camera


@pytest.mark.parametrize("device", DEVICE_PROFILES)
def test_live_boxes_track_camera_and_shutter_captures_photo(open_camera, device):
    app = open_camera(device, script="")
    expect(app.status).to_have_text(FPS_STATUS_PATTERN)
    assert app.measure_boxed_ink_fraction() > 0.9
    assert app.find_accessibility_violations() == []

    viewport = app.page.viewport_size
    app.page.set_viewport_size({"width": viewport["height"], "height": viewport["width"]})
    expect(app.get_button("Take a still")).to_be_in_viewport(ratio=1)
    assert app.measure_boxed_ink_fraction() > 0.9

    app.click_button("Take a still")
    expect(app.status).to_have_text("3 lines")
    app.open_tool("Labels")
    result = json.loads(app.download_file("JSON")[1])
    assert (result["width"], result["height"]) == POSTER.size

    app.click_button("Back")
    expect(app.status).to_have_text(FPS_STATUS_PATTERN)


def test_camera_switch_and_torch_use_one_stream_released_when_hidden(open_camera):
    app = open_camera()

    def get_camera_state(expression):
        return app.page.evaluate(f"camera.{expression}")

    camera_select = app.page.get_by_label("Lens")
    expect(camera_select).to_have_value("Ultra-wide")

    app.click_button("Torch")
    expect(app.get_button("Torch")).to_have_attribute("aria-pressed", "true")
    assert get_camera_state("torch") is True

    camera_select.evaluate(  # faster than a camera opens
        """picker => ["Main", "Ultra-wide", "Main"].forEach(value => {
             picker.value = value;
             picker.dispatchEvent(new Event("change"));
           })"""
    )
    expect(app.status).to_have_text(FPS_STATUS_PATTERN)

    app.set_document_hidden(True)
    assert get_camera_state("countLiveTracks()") == 0
    expect(app.boxes).to_have_count(0)
    app.set_document_hidden(False)
    app.expect_line_count(3)
    app.go_home()
    assert (get_camera_state("countLiveTracks()"), get_camera_state("maxConcurrent")) == (0, 1)
    assert get_camera_state("requests") == ["environment", "Main", "Main"]

    app.page.reload()
    app.click_button("Camera")
    expect(camera_select).to_have_value("Main")


def test_missing_stored_device_falls_back_to_rear_camera(open_camera):
    app = open_camera(script=CAMERA_STUB_SCRIPT + "localStorage['glyphspot.lens'] = 'Gone';")

    expect(app.get_button("Take a still")).to_be_enabled()
    assert app.page.evaluate("camera.requests") == ["Gone", "environment"]


def test_busy_device_does_not_block_other_device(open_camera):
    app = open_camera(
        script=CAMERA_STUB_SCRIPT
        + "localStorage['glyphspot.lens'] = 'Main'; camera.busy = ['Main'];"
    )
    camera_select = app.page.get_by_label("Lens")
    expect(camera_select).to_have_value("Ultra-wide")

    app.page.evaluate("camera.busy = ['Ultra-wide']")
    camera_select.select_option("Ultra-wide")
    expect(app.notice).to_contain_text("The camera is busy")
    camera_select.select_option("Main")

    expect(app.status).to_have_text(FPS_STATUS_PATTERN)


@pytest.mark.parametrize(
    "stub_script",
    [
        """ImageCapture.prototype.takePhoto = () => {
             const rotated = new OffscreenCanvas(1080, 1920);
             rotated.getContext("2d");
             return rotated.convertToBlob();
           }""",
        """ImageCapture.prototype.takePhoto = MediaStreamTrack.prototype.applyConstraints =
             () => Promise.reject(new DOMException("", "UnknownError"))""",
    ],
    ids=["rotated", "rejected"],
)
def test_invalid_capture_falls_back_to_preview_frame(open_camera, stub_script):
    app = open_camera(script=stub_script)
    expect(app.status).to_have_text(FPS_STATUS_PATTERN)

    app.click_button("Take a still")

    expect(app.status).to_have_text("3 lines")


def test_removing_unsaved_capture_requires_confirmation(open_camera):
    app = open_camera(script="")
    app.click_button("Take a still")
    app.click_button("Remove this photo")
    expect(app.dialog).to_contain_text("This still has not been saved")

    app.click_dialog_button("Remove")

    expect(app.status).to_have_text(FPS_STATUS_PATTERN)


def test_changing_settings_restarts_stopped_detection(open_camera):
    app = open_camera(script="")
    app.page.context.route("**/*fastext.npz", lambda route: route.abort())
    app.select_method("FASText")
    expect(app.status).to_have_text("The detector stopped")

    app.select_method("Strokes")

    expect(app.status).to_have_text(FPS_STATUS_PATTERN)
    expect(app.notice).to_be_hidden()


def test_slow_device_drops_frames_and_reduces_resolution(open_camera):
    app = open_camera(script="delete window.ImageCapture")
    app.page.evaluate(SLOW_DETECTOR_SCRIPT)

    app.wait_until(lambda: len(set(app.page.evaluate("stats.maxSides"))) >= 3)

    max_sides = app.page.evaluate("stats.maxSides")
    assert max_sides == sorted(max_sides, reverse=True)
    assert app.page.evaluate("stats.maxConcurrent") == 1

    # The capture still has full resolution, even without ImageCapture.
    app.click_button("Take a still")
    expect(app.status).to_have_text("3 lines")
    app.open_tool("Labels")
    assert json.loads(app.download_file("JSON")[1])["width"] == POSTER.width


def test_detection_continues_during_recognizer_download_and_tap_copies_text(open_camera):
    app = open_camera(script="")
    pending_routes = []
    app.page.context.route("**/*latin.npz", lambda route: pending_routes.append(route))
    app.wait_until(lambda: pending_routes)
    app.page.evaluate(COUNT_REDRAWS_SCRIPT)
    app.wait_until(lambda: app.page.evaluate("redrawCount") > 3)
    captions = app.page.locator("#live-text text")
    expect(captions).to_have_count(0)

    pending_routes[0].continue_()

    app.wait_until(lambda: sorted(captions.all_text_contents()) == sorted(POSTER_TEXTS))
    captions.get_by_text(POSTER_TEXTS[1]).tap(force=True)  # It moves, so it is never "stable".
    app.expect_clipboard(POSTER_TEXTS[1])


def test_failed_recognizer_download_is_reported_and_retried(create_app, camera_browser, site_url):
    app = create_app("phone", camera_browser)
    app.page.route("**/*latin.npz", lambda route: route.abort())
    app.page.goto(site_url)
    app.click_button("Camera")
    message = app.page.locator("#live-message")

    expect(message).to_contain_text("could not be read")
    expect(app.page.locator("#live-boxes .unread")).to_have_count(3)

    app.page.unroute("**/*latin.npz")
    expect(app.page.locator("#live-text text")).to_have_count(3)
    expect(message).to_be_empty()


def expect_upload_fallback(app, title):
    expect(app.notice.get_by_role("heading")).to_have_text(title)
    with app.page.expect_file_chooser():
        app.click_button("Take a photo instead")


def test_permission_denied_is_reported(open_camera):
    expect_upload_fallback(open_camera(script="", permissions=[]), "Camera permission was denied")


def test_missing_camera_is_reported(app):
    app.click_button("Camera")

    expect_upload_fallback(app, "No camera was found")


def test_busy_camera_can_be_retried(open_camera):
    app = open_camera(
        script="""navigator.mediaDevices.getUserMedia = async () => {
                    delete navigator.mediaDevices.getUserMedia;
                    throw new DOMException("", "NotReadableError");
                  };"""
    )

    expect_upload_fallback(app, "The camera is busy")
    app.click_button("Try again")
    expect(app.get_button("Take a still")).to_be_enabled()


def test_insecure_origin_disables_camera_but_allows_uploads(launch_chromium, site_url):
    with launch_chromium("--host-resolver-rules=MAP insecure.test 127.0.0.1") as browser:
        app = App(browser.new_page())
        app.page.goto(re.sub(r"//[^:]+", "//insecure.test", site_url))

        app.click_button("Camera")

        expect_upload_fallback(app, "The camera needs a secure address")
        app.open_poster()


def test_camera_works_with_self_signed_certificate(
    create_app, camera_browser, assembled_site, tmp_path
):
    app = create_app("phone", camera_browser, ignore_https_errors=True, service_workers="allow")
    environment = ENVIRONMENT | {"XDG_DATA_HOME": str(tmp_path)}
    with run_glyphspot_server("--lan", "--address=127.0.0.1", env=environment) as (url, _):
        app.page.goto(url)

        app.click_button("Camera")

        expect(app.status).to_have_text(FPS_STATUS_PATTERN)
        app.click_button("Take a still")
        app.expect_text(POSTER_TEXTS)
