"""The OCR pipeline that every platform calls: detect, recognize, lay out, redact.

Each stage after detection is imported on first use, so that a detection-only call starts faster.
"""

from dataclasses import replace
from pathlib import Path

from .core.languages import AUTO
from .core.options import ALL, REDACTION_SENSITIVITY, Options
from .core.result import Result, clip_to_image, get_outlines, serialize_lines
from .core.trace import Trace
from .detection.tiled import detect_lines
from .image.source import PixelSource
from .methods import load_method
from .model_io import DEFAULT_MODEL_DIRECTORY
from .on_demand import run_once


def run_pipeline(
    source: PixelSource, options: Options, model_directory: Path = DEFAULT_MODEL_DIRECTORY
) -> Result:
    """Detect the text lines in `source`, and run the later stages that `options` enables."""
    result, trace = run_once(
        ("detection", repr(options)), lambda: _detect_text(source, options, model_directory)
    )
    if options.read or options.is_selective_redaction:
        with trace.time_stage("reading"):
            result = run_once(
                ("recognition", repr(options)),
                lambda: recognize_text(
                    source, result, options.read or AUTO, model_directory, lexicon=options.lexicon
                ),
            )
    if options.is_redaction:
        with trace.time_stage("details"):
            result = _select_covers(source, result, options, model_directory)
    if options.mask:
        from .image.stroke_mask import compute_stroke_mask

        with trace.time_stage("mask"):
            result["mask"] = compute_stroke_mask(source, get_outlines(result["lines"]))
    if options.stages:
        result["stages"] = trace.get_stages()
    result["timings_ms"] = {name: round(ms, 2) for name, ms in trace.timings_ms.items()}
    return result


def _detect_text(
    source: PixelSource, options: Options, model_directory: Path
) -> tuple[Result, Trace]:
    trace = Trace(records_stages=options.stages)
    lines = detect_lines(source, load_method(options.method, model_directory), options, trace)
    with trace.time_stage("lines"):
        line_dicts = serialize_lines(lines, source.width, source.height)
    result = Result(
        width=source.width,
        height=source.height,
        method=options.method,
        lines=line_dicts,
        timings_ms={},
    )
    if options.sensitivity >= REDACTION_SENSITIVITY:
        from .redaction.fallback_detector import detect_fallback_boxes

        with trace.time_stage("suspects"):
            fallback_quads = detect_fallback_boxes(source, lines, options).to_quads()
            result["suspects"] = clip_to_image(fallback_quads, source.width, source.height)
    if source.matte_color is not None:
        result["background"] = "#" + bytes(source.matte_color[:3].tolist()).hex()
    if options.stages:
        trace.set_tile_transform(0, 0, 1)
        trace.record_stage("lines", "quads", lines.boxes)
    return result, trace


def recognize_text(
    source: PixelSource,
    result: Result,
    languages: str = AUTO,
    model_directory: Path = DEFAULT_MODEL_DIRECTORY,
    *,
    lexicon: bool = True,
) -> Result:
    """Return a copy of `result` with its lines recognized and sorted in reading order."""
    from .layout import sort_by_reading_order
    from .layout.appearance import add_appearance
    from .recognition import recognize_lines

    result = recognize_lines(source, result, languages, model_directory, lexicon=lexicon)
    if source.pdf_page:
        from .recognition.pdf_text import correct_with_pdf_text

        result = correct_with_pdf_text(result, source.pdf_page["characters"])
    if "suspects" in result:  # it was detected for redaction
        from .redaction.word_gaps import mark_joined_words

        result = mark_joined_words(source, result)
    return sort_by_reading_order(add_appearance(source, result))


def add_covers(source: PixelSource, result: Result) -> Result:
    """Return `result` with `covers`. If it has none, they cover all text in the image.

    A result without `covers` may come from a region or a low sensitivity, so its lines only add to
    those of a new detection with redaction's own options.
    """
    if "covers" in result:
        return result
    from .redaction.pii import find_pii_matches, set_covers

    detection = run_pipeline(source, Options(sensitivity=REDACTION_SENSITIVITY))
    lines = (*detection["lines"], *result["lines"])
    lines_by_quad = {tuple(map(tuple, line["quad"])): line for line in lines}
    merged: Result = {**detection, "lines": [*lines_by_quad.values()]}
    return set_covers(result, find_pii_matches(merged, Options(hide=ALL)))


def _select_covers(
    source: PixelSource, result: Result, options: Options, model_directory: Path
) -> Result:
    """Return `result` with `covers`. They ignore `rectangle`: a copy shows the whole image."""
    from .redaction.pii import find_pii_matches, set_covers

    if options.rectangle is None:
        return set_covers(result, find_pii_matches(result, options))
    whole_image_options = replace(options, rectangle=None, mask=False, stages=False)
    detection = run_pipeline(source, whole_image_options, model_directory)
    return {**result, "covers": detection["covers"], "cover_kinds": detection["cover_kinds"]}
