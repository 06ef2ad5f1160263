"""Converts recognized lines to invisible text, with each word stretched to its box."""

import math
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from ...core.result import Line, Word, get_quads, get_text_boxes
from ...geometry.transforms import rotate_points
from ...image.pdf_page import PdfCharacter, find_characters_in_boxes
from ...recognition.scripts import bidi
from .font import DESCENT, WIDTH_STEP, Glyph, InvisibleFont
from .objects import Matrix, format_numbers

_INVISIBLE_RENDER_MODE = 3
_MIN_SPACE = Glyph(2, " ")  # pdf.js ignores a narrower one
# A page has text if its own characters number this fraction of the recognized ones. A scan with a
# typed page number or stamp has not.
_MIN_EXISTING_TEXT_FRACTION = 0.5
# In line heights.
_MAX_LEVELED_RISE = 0.25  # over a line's length, up to which it is written parallel to the page
_MAX_UNSPLIT_RISE, _MAX_BASELINE_ERROR = 0.4, 0.25
_MAX_LEVEL_OFFSET, _SEPARATOR_RISE = 0.4, 0.8

_MAX_PLAIN_SLOPE = math.sin(math.radians(1))


class TextRun(NamedTuple):
    """Words on one straight baseline, which starts at pixel (x, y) and has `angle` in radians.

    Each of `words` is (text, start, end): in visual order, and in pixels along the baseline.
    """

    x: float
    y: float
    angle: float
    height: float
    words: Sequence[tuple[str, float, float]]


def remove_existing_text(lines: Sequence[Line], characters: Sequence[PdfCharacter]) -> list[Line]:
    """The part of `lines` that a PDF page with `characters` of its own still needs."""
    words = [word for line in lines for word in line["words"]]
    recognized_count = sum(len(word["text"]) for word in words)
    if len(characters) >= _MIN_EXISTING_TEXT_FRACTION * recognized_count:
        return []
    matches = iter(find_characters_in_boxes(characters, get_text_boxes(words)))
    return [
        {**line, "words": [word for word in line["words"] if not len(next(matches))]}
        for line in lines
    ]


def remove_words(
    runs: Iterable[TextRun], is_removed: Callable[[float, float], bool]
) -> list[TextRun]:
    """`is_removed` takes the pixel (x, y) at the middle of a word's baseline."""
    kept_runs = []
    for run in runs:
        cos, sin = math.cos(run.angle), math.sin(run.angle)
        words = [
            (text, start, end)
            for text, start, end in run.words
            if not is_removed(run.x + cos * (start + end) / 2, run.y + sin * (start + end) / 2)
        ]
        if words:
            shift = words[0][1]
            words = [(text, start - shift, end - shift) for text, start, end in words]
            kept_runs.append(
                run._replace(x=run.x + cos * shift, y=run.y + sin * shift, words=words)
            )
    return kept_runs


def build_text_runs(lines: Iterable[Line]) -> Iterator[TextRun]:
    """Yield a run for each straight line, and for each word of a curved one."""
    for line in lines:
        words = [word for word in line["words"] if word.get("text")]
        is_right_to_left = line.get("direction") == "rtl"
        if "polygon" in line:
            yield from (_build_run(word, [word], is_right_to_left) for word in words)
        elif words:
            yield _build_run(line, words, is_right_to_left)


def _build_run(parent: Word, words: Sequence[Word], is_right_to_left: bool) -> TextRun:
    angle = _choose_baseline_angle(parent, words)
    quads = get_quads(words)
    along, across = rotate_points(quads[..., 0], quads[..., 1], -angle)
    top, bottom = np.median(across.min(axis=1)), np.median(across.max(axis=1))
    height, origin = max(float(bottom - top), 1), along.min()
    x, y = rotate_points(np.array(origin), np.array(bottom - DESCENT * height), angle)
    starts, ends = along.min(axis=1) - origin, along.max(axis=1) - origin
    spans = sorted(zip(starts.tolist(), ends.tolist(), strict=True))
    texts = _to_visual_order([word["text"] for word in words], is_right_to_left)
    placed_words = [(text, *span) for text, span in zip(texts, spans, strict=True)]
    return TextRun(float(x), float(y), angle, height, placed_words)


def _choose_baseline_angle(line: Word, words: Sequence[Word]) -> float:
    """Reduce a slight tilt, since Poppler splits a line that rises by half its height."""
    box = get_text_boxes([line])
    angle, height = float(box.angles[0]), float(np.median(get_text_boxes(words).heights))
    aspect_ratio = float(box.lengths[0]) / max(height, 1)
    axis_angle = round(angle / (math.pi / 2)) * math.pi / 2
    rise = abs(angle - axis_angle) * aspect_ratio
    if rise <= _MAX_LEVELED_RISE:
        return axis_angle
    if _MAX_UNSPLIT_RISE < rise <= _MAX_UNSPLIT_RISE + 2 * _MAX_BASELINE_ERROR:
        return axis_angle + (angle - axis_angle) * _MAX_UNSPLIT_RISE / rise
    return angle


def _to_visual_order(texts: list[str], is_right_to_left: bool) -> list[str]:
    """Viewers expect characters from left to right, and restore the logical order themselves."""
    line = "\0".join(texts)
    if not bidi.has_right_to_left(line):
        return texts
    _, order = bidi.reorder_line(" ".join(texts), right_to_left=is_right_to_left)
    return "".join(line[index] for index in order).split("\0")


def create_font(runs: Iterable[TextRun]) -> InvisibleFont:
    glyphs = {glyph for run in runs for piece in _fit_glyphs(run) for glyph in piece}
    return InvisibleFont({*glyphs, _MIN_SPACE})


def write_text_layer(
    runs: Sequence[TextRun], font: InvisibleFont, font_name: str, pixels_to_page: Matrix
) -> str:
    """A content stream that shows `runs`, and leaves the graphics state unchanged."""
    separator = f" {_SEPARATOR_RISE} Ts{font.encode_glyphs([_MIN_SPACE])}Tj 0 Ts"
    operators = "\n".join(
        _write_run(run, font) + (separator if next_run and _ends_level_with(run, next_run) else "")
        for run, next_run in zip_longest(runs, runs[1:])
    )
    return (
        f"q {format_numbers(*pixels_to_page)} cm BT {_INVISIBLE_RENDER_MODE} Tr /{font_name} 1 Tf\n"
        f"{operators}\nET Q\n"
    )


def _ends_level_with(run: TextRun, next_run: TextRun) -> bool:
    """Whether PDFium would mix a tilted line with the next, unless a raised space follows."""
    last_start = run.words[-1][1]
    rise = last_start * math.sin(run.angle)
    is_split = math.sin(run.angle) > _MAX_PLAIN_SLOPE
    is_wrap = next_run.x < run.x + last_start * math.cos(run.angle)
    return is_wrap and is_split and abs(run.y + rise - next_run.y) < _MAX_LEVEL_OFFSET * run.height


def _write_run(run: TextRun, font: InvisibleFont) -> str:
    size, cos, sin = round(run.height), math.cos(run.angle), math.sin(run.angle)
    matrix = size * cos, size * sin, size * sin, -size * cos, round(run.x), round(run.y)
    pieces = [*_fit_glyphs(run)]
    glyphs = [glyph for piece in pieces for glyph in piece]
    # PDFium sorts consecutive text objects that start at the same height from left to right. So an
    # upside-down line must be one object, and a vertical line must end with a second one.
    if abs(sin) <= _MAX_PLAIN_SLOPE or cos < -abs(sin):
        operators = f"{font.encode_glyphs(glyphs)}Tj"
    elif abs(cos) <= _MAX_PLAIN_SLOPE:
        operators = f"{font.encode_glyphs(glyphs)}Tj{font.encode_glyphs([_MIN_SPACE])}Tj"
    else:
        operators = " ".join(_show_with_actual_text(piece, font) for piece in pieces)
    return f"{format_numbers(*matrix, decimals=2)} Tm{operators}"


def _fit_glyphs(run: TextRun) -> Iterator[list[Glyph]]:
    """Yield the glyphs of each word and each space, with the widths that fill its extent.

    Spaces fill the gaps because pdf.js reorders right-to-left text only within an unbroken run.
    """
    pieces = [piece for text, start, end in run.words for piece in ((" ", start), (text, end))]
    pixels_per_step, position = WIDTH_STEP * round(run.height), 0
    for text, end in pieces[1:]:
        # Nonspacing marks have no width, as pdf.js assumes.
        has_widths = [unicodedata.category(character) != "Mn" for character in text]
        min_steps = _MIN_SPACE.width_steps if text == " " else 1
        glyphs, remaining_count = [], sum(has_widths)
        for character, has_width in zip(text, has_widths, strict=True):
            steps = 0
            if has_width:
                steps = max(round((end / pixels_per_step - position) / remaining_count), min_steps)
                position, remaining_count = position + steps, remaining_count - 1
            glyphs.append(Glyph(steps, character))
        yield glyphs


def _show_with_actual_text(glyphs: list[Glyph], font: InvisibleFont) -> str:
    """For tilted text, whose words Poppler would split wherever the baseline has moved."""
    operators = f"{font.encode_glyphs(glyphs)}Tj"
    text = "".join(glyph.character for glyph in glyphs)
    if text == " " or bidi.has_right_to_left(text):
        return operators
    return f"/Span<</ActualText<feff{text.encode('utf-16-be').hex()}>>>BDC{operators} EMC"
