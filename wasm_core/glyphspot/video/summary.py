"""What is saved of a video file once its frames have been processed."""

from collections.abc import Sequence
from typing import TypedDict

from .linking import Track, link_tracks
from .subtitles import build_subtitles


class TrackSummary(TypedDict):
    ids: list[int]  # one per track, from 1: tracks that show the same line share theirs
    subtitles: str


def summarize_tracks(tracks: Sequence[Track]) -> TrackSummary:
    line_indices, lines = link_tracks(tracks)
    return {"ids": [index + 1 for index in line_indices], "subtitles": build_subtitles(lines)}
