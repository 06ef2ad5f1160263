"""Links the tracks that show one line: after a seek, a second viewing or a missed detection."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TypedDict

from ..core.result import Quad

_MAX_GAP_S = 0.35
_MIN_OVERLAP = 0.5  # of the smaller of two tracks' swept areas
_HIGH_CONFIDENCE_THRESHOLD = 0.9
_MIN_SIMILARITY = 0.7  # the Dice coefficient of two texts' bigrams, if one has low confidence

type Bounds = tuple[float, float, float, float]  # left, top, right, bottom


class Track(TypedDict):
    """One id of one stream. It is visible from `start` until `end`, in seconds."""

    stream: str
    start: float
    end: float
    first_quad: Quad
    last_quad: Quad
    text: str  # "" if it was never recognized
    confidence: float


@dataclass
class LinkedTracks:
    """The tracks of one line, in order of `start`."""

    tracks: list[Track]
    last_track: Track  # the one that ends last
    best_track: Track  # the one with the most confident text

    def add_track(self, track: Track) -> None:
        self.tracks.append(track)
        self.last_track = max(self.last_track, track, key=lambda track: track["end"])
        self.best_track = max(self.best_track, track, key=lambda track: track["confidence"])


def link_tracks(tracks: Sequence[Track]) -> tuple[list[int], list[LinkedTracks]]:
    """Return each track's index into the list of lines, and that list in order of appearance."""
    line_indices = [0] * len(tracks)
    lines: list[LinkedTracks] = []
    active_indices: list[int] = []
    for track_index, track in sorted(enumerate(tracks), key=lambda item: item[1]["start"]):
        min_end = track["start"] - _MAX_GAP_S
        active_indices = [i for i in active_indices if lines[i].last_track["end"] >= min_end]
        scores = [(_score_link(lines[i], track), i) for i in active_indices]
        score, line_index = max(scores, default=(0, 0))
        if score >= _MIN_OVERLAP:
            lines[line_index].add_track(track)
        else:
            line_index = len(lines)
            lines.append(LinkedTracks([track], track, track))
            active_indices.append(line_index)
        line_indices[track_index] = line_index
    return line_indices, lines


def get_line_height(quad: Quad) -> float:
    return math.dist(quad[0], quad[3])


def _score_link(line: LinkedTracks, track: Track) -> float:
    """Return the spatial overlap of `track` with `line`, or 0 if it cannot be the same line."""
    previous = line.last_track
    is_concurrent = track["start"] < previous["end"]
    if is_concurrent and track["stream"] == previous["stream"]:
        return 0
    bounds = _compute_bounds(track["first_quad"] + track["last_quad"], margin=0)
    # A line may have moved since its previous track ended.
    margin = 0 if is_concurrent else get_line_height(previous["last_quad"])
    previous_bounds = _compute_bounds(previous["first_quad"] + previous["last_quad"], margin)
    overlap = _compute_overlap(previous_bounds, bounds)
    if overlap < _MIN_OVERLAP:
        return 0
    if not (track["text"] and line.best_track["text"]):
        return overlap * is_concurrent  # only the same frames prove that the text is the same
    return overlap * _is_same_text(line.best_track, track)


def _is_same_text(first: Track, second: Track) -> bool:
    """Confident texts may differ only in spaces: "Total 4,230" can precede "Total 4,280"."""
    texts = [track["text"].replace(" ", "") for track in (first, second)]
    if min(first["confidence"], second["confidence"]) >= _HIGH_CONFIDENCE_THRESHOLD:
        return texts[0] == texts[1]
    first_digits, second_digits = ([*filter(str.isdigit, text)] for text in texts)
    first_pairs, second_pairs = (set(pairwise(f" {text} ")) for text in texts)
    similarity = 2 * len(first_pairs & second_pairs) / (len(first_pairs) + len(second_pairs))
    return first_digits == second_digits and similarity >= _MIN_SIMILARITY


def _compute_bounds(points: list[list[float]], margin: float) -> Bounds:
    xs, ys = zip(*points, strict=True)
    return min(xs) - margin, min(ys) - margin, max(xs) + margin, max(ys) + margin


def _compute_overlap(first: Bounds, second: Bounds) -> float:
    width = min(first[2], second[2]) - max(first[0], second[0])
    height = min(first[3], second[3]) - max(first[1], second[1])
    min_area = min((right - left) * (bottom - top) for left, top, right, bottom in (first, second))
    return max(width, 0) * max(height, 0) / max(min_area, 1)
