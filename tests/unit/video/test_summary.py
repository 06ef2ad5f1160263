"""Linking a video's tracks into lines, and their SubRip cues."""

import pytest

from glyphspot.video.summary import summarize_tracks
from tests.support.synthetic_images import make_line


def make_track(text, start, end, *, x=300, y=400, motion=0, stream="first", confidence=0.99):
    return {
        "stream": stream,
        "start": start,
        "end": end,
        "first_quad": make_line(x, y, 200, 30)["quad"],
        "last_quad": make_line(x + motion, y, 200, 30)["quad"],
        "text": text,
        "confidence": confidence * bool(text),
    }


def get_ids(*tracks):
    return summarize_tracks(tracks)["ids"]


def get_cue_texts(*tracks):
    cues = summarize_tracks(tracks)["subtitles"].split("\n\n")[:-1]
    return [cue.split("\n", 2)[2] for cue in cues]


def test_each_text_has_one_cue_despite_interruptions():
    tracks = [
        make_track("The train leaves", 0, 1.2),
        make_track("The traln leaves", 1.2, 1.3, confidence=0.7),
        make_track("The trainleaves", 1.5, 3.04, confidence=0.95),
        make_track("Bring a ticket", 3.04, 3599.9996),
    ]

    assert summarize_tracks(tracks) == {
        "ids": [1, 1, 1, 2],
        "subtitles": "1\n00:00:00,000 --> 00:00:03,040\nThe train leaves\n\n"
        "2\n00:00:03,040 --> 01:00:00,000\nBring a ticket\n\n",
    }


def test_video_without_text_has_no_cues():
    assert summarize_tracks([]) == {"ids": [], "subtitles": ""}


def test_second_viewing_has_ids_of_first():
    first_viewing = [make_track("EXIT", 0, 4), make_track("EXIT", 0, 4, y=100)]
    second_viewing = [
        make_track("EXIT", 1, 3, y=100, stream="second"),
        make_track("", 1, 1.1, stream="second"),
    ]

    assert get_ids(*first_viewing, *second_viewing) == [1, 2, 2, 1]


def test_equal_texts_that_pan_over_the_same_area_stay_distinct():
    assert get_ids(*(make_track("EXIT", 0, 4, x=x, motion=900) for x in (100, 350))) == [1, 2]


@pytest.mark.parametrize(
    "next_track",
    [
        make_track("Grand total 4,280 EUR", 2, 4, confidence=0.7),
        make_track("Grand total 4,230 RUB", 2, 4),
        make_track("Grand total 4,230 EUR", 3, 4),
        make_track("", 2, 4),
    ],
    ids=["another digit", "another confident text", "after a gap", "unknown text"],
)
def test_different_line_is_not_linked(next_track):
    assert get_ids(make_track("Grand total 4,230 EUR", 0, 2), next_track) == [1, 2]


def test_simultaneous_lines_share_a_cue_in_reading_order():
    tracks = [
        make_track("Channel 4", 0, 60, y=40),
        make_track("second line", 1, 3, y=440),
        make_track("First line,", 1.1, 3),
    ]

    assert get_cue_texts(*tracks) == ["Channel 4", "First line,\nsecond line"]


def test_moving_text_has_a_cue_only_where_there_is_no_overlay():
    signs = [
        make_track(text, start, start + 2, y=90, motion=80)
        for text, start in [("BAKERY", 1), ("MUSEUM", 6)]
    ]

    assert get_cue_texts(make_track("A subtitle", 0, 4), *signs) == ["A subtitle", "MUSEUM"]


def test_brief_or_low_confidence_text_has_no_cue():
    assert get_cue_texts(make_track("Flash", 0, 0.1), make_track("|/", 1, 5, confidence=0.3)) == []


@pytest.mark.parametrize("markup", ["<b>", "</i>", "{\\an8}", "-->"])
def test_text_is_not_parsed_as_markup(markup):
    [text] = get_cue_texts(make_track(f"a < b {markup}", 0, 1))

    assert markup not in text
    assert text.replace("\N{WORD JOINER}", "") == f"a < b {markup}"
