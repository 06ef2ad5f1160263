"""The pipeline's result as plain data: identical in Python, JavaScript and the command line."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NotRequired, TypedDict, cast

import numpy as np

from ..arrays import FloatArray, UInt8Array
from ..errors import OptionError
from ..geometry.curves import outlines_to_boxes
from ..geometry.lines import TextLines
from ..geometry.shapes import TextBoxes
from ..image.source import PixelSource
from .trace import Stage

Quad = list[list[float]]


class Word(TypedDict):
    quad: Quad
    score: float
    polygon: NotRequired[list[list[float]]]
    text: NotRequired[str]
    confidence: NotRequired[float]
    places: NotRequired[list[float]]
    joined: NotRequired[bool]  # no blank space, but perhaps an underline, precedes the word


class Line(Word):
    angle: float
    words: list[Word]
    direction: NotRequired[str]
    script: NotRequired[str]
    stroke_width: NotRequired[float]
    borders: NotRequired[list[float]]
    has_bullet: NotRequired[bool]
    unread: NotRequired[str]  # why the line could not be recognized


class Result(TypedDict):
    """The keys are the JSON format.

    `mask` is (height, width), 255 on strokes. `cover_kinds` is parallel to `covers`. `background`
    is the #rrggbb color on which an image with transparency was composited.
    """

    width: int
    height: int
    method: str
    lines: list[Line]
    timings_ms: dict[str, float]
    page: NotRequired[int]
    pages: NotRequired[int]
    suspects: NotRequired[list[Quad]]
    covers: NotRequired[list[Quad]]
    cover_kinds: NotRequired[list[str]]
    background: NotRequired[str]
    mask: NotRequired[UInt8Array]
    stages: NotRequired[list[Stage]]


def check_result_matches(source: PixelSource, result: Result) -> None:
    """Raise `OptionError` if `result` was detected in another image or page than `source`."""
    if (result["width"], result["height"]) != (source.width, source.height):
        raise OptionError(
            f"result is for another image: its size is {result['width']} × {result['height']}, "
            f"but the image's is {source.width} × {source.height}."
        )
    if source.page_count > 1 and result.get("page") != source.page_number:
        raise OptionError(
            f'result["page"] is {result.get("page")}, but the image is page {source.page_number} '
            f"of {source.page_count}. Detect in the file itself, with the option page."
        )


def get_words(line: Line) -> list[Word]:
    """Return a line's words. A line without any is its own single word."""
    return line.get("words") or [line]


def get_quads(lines: Sequence[Mapping[str, Any]]) -> FloatArray:
    """Return the (n, 4, 2) quads of a result's lines or words."""
    return np.array([line["quad"] for line in lines], dtype=np.float64).reshape(-1, 4, 2)


def get_outlines(lines: Sequence[Mapping[str, Any]]) -> list[FloatArray]:
    """Return the (k, 2) outline of each line or word: its polygon if it has one, else its quad."""
    return [np.array(line.get("polygon") or line["quad"], np.float64) for line in lines]


def get_text_boxes(lines: Sequence[Mapping[str, Any]]) -> TextBoxes:
    return outlines_to_boxes([line.get("polygon") or line["quad"] for line in lines])


def serialize_lines(lines: TextLines, width: int, height: int) -> list[Line]:
    """Convert lines to result dicts, sorted top to bottom and clipped to the image."""
    angles = (np.degrees(lines.boxes.angles).round(1) + 0.0).tolist()  # adding 0 converts -0 to 0
    line_fields = serialize_words(lines.boxes, lines.scores, width, height)
    line_dicts = [
        cast("Line", {"quad": fields["quad"], "angle": angle, **fields, "words": []})
        for fields, angle in zip(line_fields, angles, strict=True)
    ]
    words = serialize_words(lines.word_boxes, lines.word_scores, width, height)
    for line_index, word in zip(lines.word_line_indices.tolist(), words, strict=True):
        line_dicts[line_index]["words"].append(word)
    return [line_dicts[i] for i in np.lexsort((lines.boxes.x, lines.boxes.y)).tolist()]


def serialize_words(boxes: TextBoxes, scores: FloatArray, width: int, height: int) -> list[Word]:
    quads = clip_to_image(boxes.to_quads(), width, height)
    words = [
        Word(quad=quad, score=score)
        for quad, score in zip(quads, round_scores(scores).tolist(), strict=True)
    ]
    if len(curved_indices := np.flatnonzero(boxes.is_curved)):
        outlines = boxes[curved_indices].to_outlines()
        for i, outline in zip(curved_indices.tolist(), outlines, strict=True):
            words[i]["polygon"] = clip_to_image(outline, width, height)
    return words


def rotate_line_180(line: Line) -> Line:
    """Reverse a line's text direction: its angle, its vertex order and its word order."""
    words = [{**word, **_rotate_vertices_180(word)} for word in reversed(line["words"])]
    angle = round(line["angle"] - math.copysign(180, line["angle"] or -1), 1)
    return cast("Line", {**line, **_rotate_vertices_180(line), "angle": angle, "words": words})


def _rotate_vertices_180(line_or_word: Mapping[str, Any]) -> dict[str, Any]:
    outlines = {key: line_or_word[key] for key in ("quad", "polygon") if key in line_or_word}
    return {
        key: vertices[len(vertices) // 2 :] + vertices[: len(vertices) // 2]
        for key, vertices in outlines.items()
    }


def clip_to_image(points: FloatArray, width: int, height: int) -> Any:
    """Clip (..., 2) points to the image, and return them as nested lists rounded to 0.1 pixel."""
    return np.minimum(np.maximum(points, 0), (width, height)).round(1).tolist()


def round_scores(scores: FloatArray) -> FloatArray:
    return scores.astype(np.float64).round(3)
