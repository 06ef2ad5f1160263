"""Video files: the displayed boxes and each exported row belong to the correct frame."""

import json
import subprocess

import pytest
from playwright.sync_api import expect

from tests.e2e.app import compute_iou, get_quad_bounds
from tests.e2e.page_fixtures import (
    POSTER_TEXTS,
    create_upload,
    render_poster,
    write_rotated_video,
    write_video,
)
from tests.e2e.webdriver import require_program

FRAME_RATE, SCENE_DURATION_S = 5, 2
SCENES = [[POSTER_TEXTS[0]], [], ["", "", POSTER_TEXTS[2]]]
SLIDE_TEXTS = ["Total 4200 euros", "Total 1750 euros", "Total 1790 euros"]


@pytest.fixture(scope="module")
def video_path(tmp_path_factory):
    """A video of three scenes: a line at the top, no text, and a line at the bottom."""
    path = tmp_path_factory.mktemp("video") / "signs.webm"
    scenes = [render_poster(lines)[0].reduce(2) for lines in SCENES]
    write_video(
        path, [scene for scene in scenes for _ in range(FRAME_RATE * SCENE_DURATION_S)], FRAME_RATE
    )
    return path


def write_slides(path, frame_rate):
    """Write a video whose one line changes in place every SCENE_DURATION_S."""
    slides = [render_poster([text])[0].reduce(2) for text in SLIDE_TEXTS]
    frames = [slide for slide in slides for _ in range(frame_rate * SCENE_DURATION_S)]
    write_video(path, frames, frame_rate)
    return path


def evaluate_on_video(app, script):
    return app.page.locator("video").evaluate(f"video => {script}")


def open_paused_video(app, path):
    app.upload_files(path)
    app.wait_until(lambda: evaluate_on_video(app, "video.currentTime > 0"))
    evaluate_on_video(app, "video.pause()")
    expect(app.status).to_contain_text("paused")
    expect(app.get_button("Save lines")).to_be_visible()


def download_log_rows(app):
    return [json.loads(row) for row in app.download_file("Save lines")[1].splitlines()]


def infer_scene_index(row):
    if not row["lines"]:
        return 1
    [line] = row["lines"]
    return 0 if line["quad"][0][1] < row["height"] / 2 else 2


def play_segment(app, seconds):
    evaluate_on_video(app, f"{{ video.currentTime = {seconds}; return video.play(); }}")
    expect(app.status).to_contain_text("fps")
    app.wait_until(lambda: evaluate_on_video(app, f"video.currentTime > {seconds + 0.7}"))
    evaluate_on_video(app, "video.pause()")
    expect(app.status).to_contain_text("paused")


def test_video_lines_are_exported_with_timestamps(app, tmp_path):
    frame_rate, step = 5, 4
    frames = [render_poster(x_offset=step * index) for index in range(8)]
    write_video(tmp_path / "walk.webm", [image for image, _ in frames], frame_rate)

    app.upload_files(tmp_path / "walk.webm")
    expect(app.status).to_have_text("3 lines · paused")
    app.wait_until(lambda: app.page.locator("video").evaluate("video => video.ended"))
    name, content = app.download_file("Save lines")

    rows = [json.loads(row) for row in content.splitlines()]
    times = [row["time"] for row in rows]
    assert name == "walk.jsonl"
    assert len(times) > 1
    assert times == sorted(set(times))
    _, bounds = frames[round(times[-1] * frame_rate)]
    for line, expected in zip(rows[-1]["lines"], bounds, strict=True):
        assert compute_iou(get_quad_bounds(line["quad"]), expected) > 0.5

    app.click_button("Take a still")
    expect(app.status).to_have_text("3 lines")


def test_unplayable_video_is_rejected(desktop):
    desktop.upload_files(create_upload("cut.mp4", b"\0" * 100, "video/mp4"))

    expect(desktop.notice).to_contain_text("Could not play cut.mp4")


def test_seek_while_paused_shows_new_frame_boxes(desktop, video_path):
    open_paused_video(desktop, video_path)

    for seconds, count in [(5.1, 1), (3.1, 0), (1.1, 1), (2.5, 0), (4.3, 1), (3.5, 0)] * 2:
        evaluate_on_video(desktop, f"{{ video.currentTime = {seconds}; }}")
        expect(desktop.status).to_have_text(f"{count} line{'s' * (1 - count)} · paused")
        expect(desktop.boxes).to_have_count(count)

    for row in download_log_rows(desktop):
        assert infer_scene_index(row) == row["time"] // SCENE_DURATION_S, row["time"]


def test_video_pauses_while_tab_is_hidden(desktop, video_path):
    desktop.upload_files(video_path)
    desktop.wait_until(lambda: evaluate_on_video(desktop, "video.currentTime > 0"))

    desktop.set_document_hidden(True)
    assert evaluate_on_video(desktop, "video.paused")
    desktop.set_document_hidden(False)

    assert not evaluate_on_video(desktop, "video.paused")


def test_frame_without_callback_is_not_logged_with_stale_timestamp(
    create_app, site_url, video_path
):
    app = create_app()
    app.page.goto(site_url)
    open_paused_video(app, video_path)
    evaluate_on_video(
        app, "{ video.requestVideoFrameCallback = () => 0; video.currentTime = 0.5; }"
    )
    app.wait_until(lambda: evaluate_on_video(app, "!video.seeking"))
    expect(app.boxes).to_have_count(1)

    evaluate_on_video(app, "{ video.currentTime = 3; }")

    expect(app.status).to_have_text("0 lines · paused")
    for row in download_log_rows(app):
        assert infer_scene_index(row) == row["time"] // SCENE_DURATION_S, row["time"]


def test_first_frame_is_logged_when_presented_before_loadedmetadata(desktop, video_path):
    evaluate_on_video(
        desktop,
        """{ video.play = async () => {};
             window.restoreDetector = () => delete video.play;
             const suppressEvent = event => event.stopImmediatePropagation();
             video.addEventListener("loadedmetadata", suppressEvent, {once: true});
             video.requestVideoFrameCallback(() =>
               setTimeout(() => video.dispatchEvent(new Event("loadedmetadata")))); }""",
    )

    desktop.upload_files(video_path)

    assert [(row["time"], infer_scene_index(row)) for row in download_log_rows(desktop)] == [(0, 0)]


def test_track_ids_are_unique_after_seek(desktop, video_path):
    open_paused_video(desktop, video_path)

    play_segment(desktop, 0)
    play_segment(desktop, 4.1)

    ids = {0: set(), 2: set()}
    for row in download_log_rows(desktop):
        for line in row["lines"]:
            ids[infer_scene_index(row)] |= {line.get("id")} - {None}
    assert all(ids.values())
    assert ids[0].isdisjoint(ids[2])


def test_video_and_log_persist_across_navigation(desktop, video_path):
    open_paused_video(desktop, video_path)
    evaluate_on_video(desktop, "{ video.currentTime = 5.1; }")
    desktop.wait_until(lambda: evaluate_on_video(desktop, "!video.seeking"))

    desktop.click_button("Take a still")
    expect(desktop.status).to_have_text("1 line")
    desktop.click_button("Back")
    expect(desktop.status).to_have_text("1 line · paused")

    desktop.click_button("Back")
    desktop.click_button("Close signs.webm")
    desktop.click_dialog_button("Keep")
    desktop.click_button("Return to signs.webm")
    expect(desktop.status).to_have_text("1 line · paused")
    assert {0, 2} <= {infer_scene_index(row) for row in download_log_rows(desktop)}


def scan_video(app):
    app.click_button("Read the whole video")
    expect(app.get_button("Save subtitles")).to_be_visible()


def test_text_that_changes_in_place_is_never_stale(desktop, tmp_path):
    open_paused_video(desktop, write_slides(tmp_path / "slides.webm", frame_rate=1))
    expect(desktop.page.locator("#live-text text")).to_have_count(1)

    evaluate_on_video(desktop, "{ video.currentTime = 0; return video.play(); }")
    desktop.wait_until(lambda: evaluate_on_video(desktop, "video.ended"))

    rows = download_log_rows(desktop)
    assert len(rows) > 1
    for row in rows:
        slide_index = int(row["time"] // SCENE_DURATION_S)
        assert [line["text"] for line in row["lines"]] == [SLIDE_TEXTS[slide_index]], row["time"]


def test_line_has_one_id_when_watched_twice(desktop, video_path):
    open_paused_video(desktop, video_path)
    evaluate_on_video(desktop, "{ video.playbackRate = 0.5; }")

    for seconds in (0, 0.45, 0.25):
        play_segment(desktop, seconds)

    rows = [row for row in download_log_rows(desktop) if row["time"] < SCENE_DURATION_S]
    assert len(rows) > 2
    assert {line["id"] for row in rows for line in row["lines"]} == {1}


def test_whole_video_is_saved_as_rows_and_subtitles(app, tmp_path):
    open_paused_video(app, write_slides(tmp_path / "slides.webm", frame_rate=25))

    scan_video(app)

    assert app.download_file("Save subtitles") == (
        "slides.srt",
        b"1\n00:00:00,000 --> 00:00:02,000\nTotal 4200 euros\n\n"
        b"2\n00:00:02,000 --> 00:00:04,000\nTotal 1750 euros\n\n"
        b"3\n00:00:04,000 --> 00:00:06,000\nTotal 1790 euros\n\n",
    )
    assert [
        [(line["id"], line["text"]) for line in row["lines"]] for row in download_log_rows(app)
    ] == [[(number, text)] for number, text in enumerate(SLIDE_TEXTS, start=1) for _ in range(20)]
    assert app.find_accessibility_violations() == []


def test_scan_applies_rotation_metadata(desktop, tmp_path):
    image, _ = render_poster(SLIDE_TEXTS[:1])
    write_rotated_video(tmp_path / "rotated.mp4", image)
    desktop.upload_files(tmp_path / "rotated.mp4")

    scan_video(desktop)

    rows = download_log_rows(desktop)
    assert [(row["width"], round(row["lines"][0]["angle"])) for row in rows] == [(1280, 0)] * 3


def test_scan_can_be_stopped_and_continues_on_another_screen(desktop, video_path):
    open_paused_video(desktop, video_path)
    desktop.pause_detections()
    desktop.get_button("Read the whole video").dblclick()
    expect(desktop.page.get_by_role("progressbar", name="Reading the video")).to_be_visible()

    desktop.click_button("Stop reading")
    expect(desktop.get_button("Save lines")).to_be_visible()
    expect(desktop.get_button("Save subtitles")).to_be_hidden()

    desktop.click_button("Read the whole video")
    desktop.click_button("Back")
    desktop.resume_detections()
    desktop.click_button("Return to signs.webm")
    expect(desktop.get_button("Save subtitles")).to_be_visible()
    assert len(download_log_rows(desktop)) == len(SCENES) * SCENE_DURATION_S * FRAME_RATE


def test_stalled_download_blocks_no_frame_and_failure_is_reported(create_app, site_url, video_path):
    app, pending_routes = create_app(), []
    app.page.route("**/*latin.npz", lambda route: pending_routes.append(route))
    app.page.goto(site_url)
    message = app.page.locator("#live-message")
    open_paused_video(app, video_path)

    for seconds, status in [(1.1, "1 line"), (3.1, "0 lines"), (5.1, "1 line")]:
        evaluate_on_video(app, f"{{ video.currentTime = {seconds}; }}")
        expect(app.status).to_have_text(f"{status} · paused", timeout=20_000)  # a stall is 30 s
    expect(message).to_have_text("Loading the text reader…")

    app.page.route("**/*latin.npz", lambda route: route.abort())
    for route in pending_routes:
        route.abort()
    expect(message).to_contain_text("could not be read")
    for row in download_log_rows(app):
        assert infer_scene_index(row) == row["time"] // SCENE_DURATION_S, row["time"]
    app.click_button("Read the whole video")
    expect(app.notice).to_contain_text("The video could not be read")

    app.page.unroute("**/*latin.npz")
    app.click_button("Try again")
    assert POSTER_TEXTS[2].encode() in app.download_file("Save subtitles")[1]


def test_caption_at_bottom_edge_leaves_seek_bar_usable(app, tmp_path):
    frame = render_poster()[0].crop((0, 0, 1280, 620)).reduce(2)
    write_video(tmp_path / "ticker.webm", [frame] * 20, frame_rate=1)
    open_paused_video(app, tmp_path / "ticker.webm")
    captions = app.page.locator("#live-text text")
    expect(captions).to_have_count(3)

    app.page.get_by_role("slider", name="Position").click()
    assert evaluate_on_video(app, "video.currentTime") == pytest.approx(10, abs=0.4)
    app.page.keyboard.press("ArrowRight")
    assert evaluate_on_video(app, "video.currentTime") == pytest.approx(11, abs=0.4)

    captions.get_by_text(POSTER_TEXTS[2]).click()
    app.expect_clipboard(POSTER_TEXTS[2])
    app.click_button("Play")
    expect(app.get_button("Pause")).to_be_visible()


def test_transport_stream_is_played_and_scanned(desktop, tmp_path):
    source_path, stream_path = write_slides(tmp_path / "slides.webm", 5), tmp_path / "slides.ts"
    command = [require_program("ffmpeg"), "-loglevel", "error", "-i", source_path]
    subprocess.run([*command, "-codec:v", "libx264", stream_path], check=True)

    open_paused_video(desktop, create_upload("slides.ts", stream_path.read_bytes()))
    scan_video(desktop)

    subtitles = desktop.download_file("Save subtitles")[1].decode()
    assert subtitles.splitlines()[2::4] == SLIDE_TEXTS
    assert subtitles.splitlines()[5] == "00:00:02,000 --> 00:00:04,000"
