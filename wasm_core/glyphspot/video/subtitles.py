"""SubRip subtitles: one cue for each text, from the lines of a whole video."""

import math
import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from ..core.result import Line, Quad, Word
from ..layout import compute_reading_order
from .linking import LinkedTracks, get_line_height

_MIN_CONFIDENCE = 0.6
_MIN_DURATION_S = 0.25  # a shorter text is a transition, a false detection or a partly typed line
_MAX_OVERLAY_DISPLACEMENT = 0.3  # of its center, in line heights
_MIN_OVERLAY_DURATION_S = 0.45  # a sign in a moving scene may stand still for less
_CUE_TOLERANCE_S = 0.15  # lines whose starts and ends are this close share a cue
# SubRip has no escapes. A word joiner keeps players from parsing text as a tag or a timestamp.
_MARKUP_PATTERN = re.compile(r"<(?=[/A-Za-z].*>)|\{(?=\\|[A-Za-z]:)|--(?=>)", re.DOTALL)
_WORD_JOINER = "\N{WORD JOINER}"


@dataclass(frozen=True)
class _TimedText:
    start: float
    end: float
    text: str
    quad: Quad
    is_overlay: bool  # it does not move with the scene


def build_subtitles(lines: Iterable[LinkedTracks]) -> str:
    """Return the SubRip file for `lines`, which are in order of appearance."""
    texts = [
        _to_timed_text(line) for line in lines if line.best_track["confidence"] >= _MIN_CONFIDENCE
    ]
    texts = [text for text in texts if text.text and text.end - text.start >= _MIN_DURATION_S]
    cues = _group_into_cues(_remove_background_text(texts))
    return "".join(_format_cue(number, cue) for number, cue in enumerate(cues, start=1))


def _to_timed_text(line: LinkedTracks) -> _TimedText:
    start, end, quad = line.tracks[0]["start"], line.last_track["end"], line.best_track["last_quad"]
    quads = np.array([(track["first_quad"], track["last_quad"]) for track in line.tracks])
    displacement = np.ptp(quads.reshape(-1, 4, 2).mean(axis=1), axis=0).max()
    is_static = bool(displacement <= _MAX_OVERLAY_DISPLACEMENT * get_line_height(quad))
    is_overlay = is_static and end - start >= _MIN_OVERLAY_DURATION_S
    return _TimedText(start, end, line.best_track["text"].strip(), quad, is_overlay)


def _remove_background_text(texts: list[_TimedText]) -> list[_TimedText]:
    """Remove moving text, such as a sign in the scene, that an overlay is displayed over."""
    overlays = [text for text in texts if text.is_overlay]
    starts = [overlay.start for overlay in overlays]
    latest_ends = [-math.inf, *accumulate((overlay.end for overlay in overlays), max)]

    def is_behind_overlay(text: _TimedText) -> bool:
        midpoint = (text.start + text.end) / 2
        return latest_ends[bisect_right(starts, midpoint)] > midpoint

    return [text for text in texts if text.is_overlay or not is_behind_overlay(text)]


def _group_into_cues(texts: list[_TimedText]) -> list[list[_TimedText]]:
    cues: list[list[_TimedText]] = []
    recent_cues: list[list[_TimedText]] = []
    for text in texts:
        recent_cues = [cue for cue in recent_cues if text.start - cue[0].start <= _CUE_TOLERANCE_S]
        matches = [cue for cue in recent_cues if abs(text.end - cue[0].end) <= _CUE_TOLERANCE_S]
        if matches:
            matches[0].append(text)
        else:
            cues.append([text])
            recent_cues.append(cues[-1])
    return cues


def _format_cue(number: int, texts: Sequence[_TimedText]) -> str:
    start, end = texts[0].start, max(text.end for text in texts)
    order = compute_reading_order([_to_line(text) for text in texts])
    body = _MARKUP_PATTERN.sub(rf"\g<0>{_WORD_JOINER}", "\n".join(texts[i].text for i in order))
    return f"{number}\n{_format_timestamp(start)} --> {_format_timestamp(end)}\n{body}\n\n"


def _to_line(text: _TimedText) -> Line:
    (left_x, left_y), (right_x, right_y), *_ = text.quad
    angle = math.degrees(math.atan2(right_y - left_y, right_x - left_x))
    word = Word(quad=text.quad, score=1, text=text.text)
    return Line(quad=text.quad, score=1, text=text.text, angle=angle, words=[word])


def _format_timestamp(seconds: float) -> str:
    minutes, milliseconds = divmod(round(1000 * max(seconds, 0)), 60_000)
    return (
        f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds // 1000:02},{milliseconds % 1000:03}"
    )
