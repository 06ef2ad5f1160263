"""Bag-of-words recall and precision, or the character error rate (CER) of transcribed pages."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import compress
from typing import Any

from rapidfuzz.distance import Levenshtein

from ..annotations import ImageAnnotation
from .scoring import DetectedLines, MetricAccumulator


def count_words(texts: Iterable[str | None]) -> Counter[str]:
    """Count case-folded runs of letters and digits. Punctuation separates words like a space."""
    normalized = unicodedata.normalize("NFKC", " ".join(text or "" for text in texts)).casefold()
    characters = (char if unicodedata.category(char)[0] in "LMN" else " " for char in normalized)
    return Counter("".join(characters).split())


def compute_recognition_metrics(
    annotations: Sequence[ImageAnnotation], lines: Sequence[DetectedLines]
) -> dict[str, Any]:
    """`lines` is parallel to `annotations`. Return {} if the labels have no transcriptions."""
    texts = [[line.get("text") or "" for line in image_lines] for image_lines in lines]
    if all(annotation.language for annotation in annotations):
        return {"character_error_rate": _compute_error_rates(annotations, texts)}
    correct_count = label_count = predicted_count = 0
    for annotation, image_texts in zip(annotations, texts, strict=True):
        expected_words = count_words(compress(annotation.texts, ~annotation.ignored))
        predicted_words = count_words(image_texts)
        correct_count += (expected_words & predicted_words).total()
        label_count += expected_words.total()
        predicted_count += predicted_words.total()
    metrics = MetricAccumulator(label_count, predicted_count, correct_count, correct_count)
    return {"words_read": metrics.to_dict()} if label_count else {}


def _compute_error_rates(
    annotations: Sequence[ImageAnnotation], texts: list[list[str]]
) -> dict[str, float]:
    """Return the CER by language: edit distance over reference length, ignoring whitespace."""
    edit_counts, character_counts = defaultdict[str, int](int), defaultdict[str, int](int)
    for annotation, image_texts in zip(annotations, texts, strict=True):
        reference, hypothesis = map(_normalize_text, (annotation.text, "".join(image_texts)))
        edit_counts[annotation.language] += Levenshtein.distance(reference, hypothesis)
        character_counts[annotation.language] += len(reference)
    return {
        language: round(edit_count / max(character_counts[language], 1), 4)
        for language, edit_count in edit_counts.items()
    }


def _normalize_text(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).split())
