"""Removes from a result the text that its `covers` hide, so that no other output repeats it."""

from collections import defaultdict
from itertools import groupby
from typing import cast

import numpy as np

from ..arrays import BoolArray, FloatArray
from ..core.result import Line, Result, Word, get_outlines, get_text_boxes
from ..geometry.boxes import find_overlapping_pairs, quads_to_boxes
from ..geometry.transforms import Rectangle
from ..image.rasterize import rasterize_outlines

# In line heights from the centerline. A cover over only a glyph's upper or lower half hides it too,
# but the margin of a cover on an adjacent line does not.
_SAMPLE_OFFSETS = np.array([[-0.15], [0.0], [0.15]])


def remove_covered_text(result: Result) -> Result:
    """A copy of `result` without the characters under its `covers`, or `result` if it has none.

    The test is geometric, so the covers may be drawn by a user or come from another detection.
    Lines keep their boxes and indices, and a run of covered words becomes one empty word. `stages`
    and the covered part of `mask` trace the glyphs, so they are removed too.
    """
    if "covers" not in result:
        return result
    covers, lines = np.array(result["covers"], np.float64).reshape(-1, 4, 2), result["lines"]
    # Axis-aligned bounds, since a cover need not be a rectangle.
    (left, top), (right, bottom) = covers.min(axis=1).T, covers.max(axis=1).T
    bounds = np.transpose([(left, top), (right, top), (right, bottom), (left, bottom)], (2, 0, 1))
    pairs = find_overlapping_pairs(
        get_text_boxes(lines).get_oriented_bounds(), quads_to_boxes(bounds)
    )
    cover_indices = defaultdict(list)
    for line_index, cover_index in zip(pairs.first.tolist(), pairs.second.tolist(), strict=True):
        cover_indices[line_index].append(cover_index)
    redacted = result.copy()
    redacted["lines"] = [
        _redact_line(line, covers[cover_indices[index]]) if index in cover_indices else line
        for index, line in enumerate(lines)
    ]
    redacted.pop("stages", None)
    if "mask" in result:
        mask = redacted["mask"] = np.array(result["mask"])
        for _, patch in rasterize_outlines([*covers], Rectangle(0, 0, *mask.shape[::-1])):
            mask[patch.window][patch.signed_distance >= 0] = 0
    return redacted


def _redact_line(line: Line, covers: FloatArray) -> Line:
    if not line.get("text"):
        return line
    if not line.get("words"):
        return cast("Line", _redact_word(line, covers))
    words = [_redact_word(word, covers) for word in line["words"]]
    if words == line["words"]:
        return line
    redacted = line.copy()
    redacted["words"] = [
        word
        for has_text, run in groupby(words, key=lambda word: bool(word.get("text")))
        for word in (run if has_text else [_merge_into_empty_word(line, [*run])])
    ]
    redacted["text"] = " ".join(word["text"] for word in words if word.get("text"))
    redacted.pop("places", None)
    return redacted


def _merge_into_empty_word(line: Line, words: list[Word]) -> Word:
    """One box hides the words' lengths, and keeps layout from taking their gap for a gutter."""
    quad = words[0]["quad"]
    if len(words) > 1:
        x, y = np.concatenate(get_outlines(words)).T
        box = get_text_boxes([line]).enclose_points(np.zeros(len(x), np.intp), x, y)
        quad = box.to_quads()[0].round(1).tolist()
    return Word(quad=quad, score=words[0]["score"], text="", confidence=0, places=[])


def _redact_word(word: Word, covers: FloatArray) -> Word:
    """Without `places`, a word that is covered anywhere loses all of its text."""
    text, positions = word.get("text", ""), word.get("places", [])
    has_positions = len(positions) == len(text)
    fractions = np.array(positions) if has_positions else (np.arange(len(text)) + 0.5) / len(text)
    box = get_text_boxes([word])
    along, across = np.broadcast_arrays(
        (fractions - 0.5) * box.lengths, _SAMPLE_OFFSETS * box.heights
    )
    covered_mask = _is_inside_any(covers, *box.local_to_image(along, across)).any(axis=0)
    if not covered_mask.any():
        return word
    visible_indices = np.flatnonzero(~covered_mask).tolist() if has_positions else []
    redacted = word.copy()
    redacted["text"] = "".join(text[index] for index in visible_indices)
    redacted["places"] = [positions[index] for index in visible_indices]
    return redacted


def _is_inside_any(quads: FloatArray, x: FloatArray, y: FloatArray) -> BoolArray:
    """Whether each point (x, y) is inside one of the convex (n, 4, 2) `quads`."""
    edges = np.roll(quads, -1, axis=1) - quads
    dx, dy = x[..., None, None] - quads[..., 0], y[..., None, None] - quads[..., 1]
    sides = edges[..., 0] * dy - edges[..., 1] * dx
    is_inside: BoolArray = ((sides > 0).all(axis=-1) | (sides < 0).all(axis=-1)).any(axis=-1)
    return is_inside
