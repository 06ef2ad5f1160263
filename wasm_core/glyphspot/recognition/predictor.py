"""The recognition stage: adds text, confidence, direction and script to detected lines."""

from collections.abc import Collection
from functools import partial
from pathlib import Path

import numpy as np

from ..core.languages import AUTO, parse_language_codes
from ..core.result import Line, Result, Word, get_text_boxes, rotate_line_180
from ..image.source import PixelSource
from ..model_io import DEFAULT_MODEL_DIRECTORY
from ..on_demand import run_once
from .cascade import RecognitionCascade
from .case_correction import correct_case
from .cjk_classifier import CjkClassifier
from .crop_augmentation import refine_uncertain_words
from .hypothesis import compute_mean_confidence
from .model import MAX_ASPECT_RATIO
from .orientation import resolve_orientation
from .rescoring import rescore_words
from .script_identification import assign_scripts
from .scripts import SCRIPTS
from .text_normalization import build_transcripts
from .word_alignment import align_word_boxes, fit_lines_to_words, split_words_at_gaps


def recognize_lines(
    source: PixelSource,
    result: Result,
    languages: str = AUTO,
    model_directory: Path = DEFAULT_MODEL_DIRECTORY,
    *,
    lexicon: bool = True,
) -> Result:
    """A copy of `result` with the recognized text. Its lines keep their order."""
    if not result["lines"]:
        return result
    lines = [*map(_ensure_words, result["lines"])]
    requested_languages = parse_language_codes(languages)
    boxes = fit_lines_to_words(lines, get_text_boxes(lines))
    cascade = RecognitionCascade(source, model_directory, requested_languages)
    hypotheses, rotated_mask = resolve_orientation(boxes, cascade)
    boxes = boxes.replace_rows(rotated_mask, boxes[rotated_mask].rotate_180())
    lines = [
        rotate_line_180(line) if is_rotated else line
        for line, is_rotated in zip(lines, rotated_mask.tolist(), strict=True)
    ]
    failure_reasons = [*map(cascade.get_failure_reason, hypotheses)]
    for index in np.flatnonzero(boxes.lengths > MAX_ASPECT_RATIO * boxes.heights).tolist():
        failure_reasons[index] = f"it is over {MAX_ASPECT_RATIO} times as long as it is high"
    hypotheses = run_once(
        ("refinement", boxes.table.tobytes()),
        partial(refine_uncertain_words, boxes, hypotheses, cascade.run_model),
    )
    hypotheses = split_words_at_gaps(lines, boxes, assign_scripts(hypotheses, requested_languages))
    if lexicon:
        hypotheses = rescore_words(hypotheses, requested_languages)
    hypotheses = correct_case(boxes, hypotheses)
    transcripts = build_transcripts(hypotheses, requested_languages)
    image_size = source.width, source.height
    words_by_line = align_word_boxes(lines, boxes, hypotheses, transcripts, image_size)
    lines = [
        {
            **line,
            "words": line_words,
            "text": transcript.text,
            "confidence": round(compute_mean_confidence(transcript.words), 3),
            "direction": "rtl" if transcript.right_to_left else "ltr",
            "script": transcript.script_code,
        }
        for line, line_words, transcript in zip(lines, words_by_line, transcripts, strict=True)
    ]
    if cascade.cjk_classifier:
        _refine_han_script_codes(lines, cascade.cjk_classifier, requested_languages)
    lines = [
        mark_unread(line, reason) if reason else line
        for line, reason in zip(lines, failure_reasons, strict=True)
    ]
    return {**result, "lines": lines}


def mark_unread(line: Line, reason: str) -> Line:
    """A copy of `line` without text, as one word."""
    word = Word(quad=line["quad"], score=line["score"], text="", confidence=0)
    return {**line, "words": [word], "text": "", "confidence": 0, "unread": reason}


def _ensure_words(line: Line) -> Line:
    """A caller-supplied line may have no `words`. Its whole quad is then one word."""
    words = line.get("words") or [Word(quad=line["quad"], score=line["score"])]
    return {**line, "words": words}


def _refine_han_script_codes(
    lines: list[Line], classifier: CjkClassifier, requested_languages: Collection[str]
) -> None:
    """Replace the script code Hani with Hans, Hant or Jpan, in place."""
    if han_lines := [line for line in lines if line["script"] == SCRIPTS["han"].code]:
        texts = [line["text"] for line in han_lines]
        script_codes = classifier.predict_script_codes(texts, requested_languages)
        for line, script_code in zip(han_lines, script_codes, strict=True):
            line["script"] = script_code
