"""LineTracker, on lines with known trajectories."""

import numpy as np
import pytest

from glyphspot.core.result import get_quads
from glyphspot.video.tracking import LineTracker
from tests.support.synthetic_images import make_line

LINE_HEIGHT = 30


def make_frame(x=0.0, y=0.0, score=0.95):
    line_specs = [(200, 100, 240), (260, 150, 330), (500, 300, 120)]
    return [
        make_line(left + x, top + y, length, LINE_HEIGHT, score=score)
        for left, top, length in line_specs
    ]


def track_frames(frames):
    tracker = LineTracker()
    return [sorted(tracker.update(lines), key=lambda line: line["id"]) for lines in frames]


def test_high_score_line_is_confirmed_immediately_and_low_score_line_on_second_frame():
    assert get_quads(track_frames([make_frame()])[0]).tolist() == get_quads(make_frame()).tolist()
    assert list(map(len, track_frames([make_frame(score=0.55)] * 2))) == [0, 3]


def test_single_frame_low_score_line_is_never_returned():
    false_positive = make_line(600, 50, 60, LINE_HEIGHT, score=0.55)
    assert (
        list(
            map(
                len,
                track_frames(
                    [make_frame(), [*make_frame(), false_positive], make_frame(), make_frame()]
                ),
            )
        )
        == [3] * 4
    )


@pytest.mark.parametrize("speed", [0, 4, 45])
def test_missed_line_and_words_follow_camera_motion(speed):
    trajectory = [(speed * frame_index, speed * frame_index / 2) for frame_index in range(8)]
    frames = [make_frame(*offset) for offset in trajectory]
    del frames[4][0], frames[5][0]
    for offset, lines in zip(trajectory, track_frames(frames), strict=True):
        assert [line["id"] for line in lines] == [1, 2, 3]
        for boxes in (lines, [line["words"][0] for line in lines]):
            np.testing.assert_allclose(get_quads(boxes), get_quads(make_frame(*offset)), atol=1)


def test_no_lag_when_camera_accelerates_reverses_and_stops():
    trajectory = [0, 0, 0, 40, 90, 150, 100, 30, 30, 30]
    for y, lines in zip(
        trajectory, track_frames(make_frame(0, y) for y in trajectory), strict=True
    ):
        np.testing.assert_allclose(get_quads(lines), get_quads(make_frame(0, y)), atol=1)


def test_zoom_is_tracked_within_tolerance():
    frames = [
        [
            make_line(400, 300 + 100 * zoom * side, 300 * zoom, LINE_HEIGHT * zoom)
            for side in (-1, 1)
        ]
        for zoom in 1.02 ** np.arange(30)
    ]
    for detections, lines in zip(frames, track_frames(frames), strict=True):
        np.testing.assert_allclose(get_quads(lines), get_quads(detections), atol=0.2 * LINE_HEIGHT)


def test_jitter_is_reduced():
    rng = np.random.default_rng(0)
    frames = [
        [
            {**line, "quad": (line["quad"] + rng.normal(0, 1, (4, 2))).tolist()}
            for line in make_frame()
        ]
        for _ in range(40)
    ]
    raw_jitter, smoothed_jitter = (
        np.abs(np.diff([get_quads(lines) for lines in sequence], axis=0)).mean()
        for sequence in (frames, track_frames(frames))
    )
    assert smoothed_jitter < 0.7 * raw_jitter


def test_track_expires_after_text_disappears():
    counts = list(map(len, track_frames([make_frame()] * 30 + [[]] * 10)))
    assert (counts[30], counts[-1]) == (3, 0)


def test_low_score_track_is_not_retained_after_miss():
    assert list(map(len, track_frames([make_frame(score=0.55)] * 30 + [[]])))[-2:] == [3, 0]


def test_split_line_is_not_duplicated():
    merged_line = [make_line(300, 100, 420, LINE_HEIGHT)]
    split_lines = [make_line(x, 100, 130, LINE_HEIGHT) for x in (155, 300, 445)]
    assert list(map(len, track_frames([merged_line, merged_line, split_lines, merged_line]))) == [
        1,
        1,
        3,
        1,
    ]


def test_similar_lines_of_page_keep_track_ids():
    frames = [
        [
            make_line(300, 36 * line_index + 5 * frame_index, 500, LINE_HEIGHT)
            for line_index in range(100)
        ]
        for frame_index in range(6)
    ]
    last_frame = track_frames(frames)[-1]
    assert [line["id"] for line in last_frame] == list(range(1, 101))
    np.testing.assert_allclose(get_quads(last_frame), get_quads(frames[-1]), atol=1)
