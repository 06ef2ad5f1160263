"""Metrics on the held-out images, and their comparison before and after fine-tuning."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from glyphspot import Options
from glyphspot.pipeline import run_pipeline

from ...evaluation import MetricAccumulator, compute_recognition_metrics, match_image
from ..datasets import Example

DETECTION_METRIC, RECOGNITION_METRIC = "Detection (F)", "Recognition (F)"

Metrics = Mapping[str, float]


def compute_metrics(examples: Sequence[Example], model_directory: Path) -> Metrics:
    """Score as `glyphspot eval --read auto` does. The recognition metric needs transcripts."""
    options = Options.parse({"read": "auto"})
    lines_by_image = [
        run_pipeline(example.open_page(), options, model_directory)["lines"]
        for example in tqdm(examples, "evaluating", leave=False, disable=None)
    ]
    matchings = (
        match_image(example.annotation, image_lines, example.protocol)[example.protocol.matcher]
        for example, image_lines in zip(examples, lines_by_image, strict=True)
    )
    metrics = {DETECTION_METRIC: MetricAccumulator.from_matchings(matchings).f_score}
    annotations = [replace(example.annotation, language="") for example in examples]
    if word_metrics := compute_recognition_metrics(annotations, lines_by_image).get("words_read"):
        metrics[RECOGNITION_METRIC] = word_metrics["f"]
    return metrics


def format_comparison(before: Metrics, after: Metrics, image_count: int) -> Iterator[str]:
    """Yield a table, and a warning unless a metric rose and none fell, to 3 decimals."""
    yield f"{f'Held-out images: {image_count}':24}  Before   After"
    gains = {}
    for name in before:
        yield f"{name:24}  {before[name]:6.3f}  {after[name]:6.3f}"
        gains[name] = round(after[name], 3) - round(before[name], 3)
    if max(gains.values()) <= 0:
        yield (
            "The result is no better than the start. Check the labels with "
            "`glyphspot eval --draw`, add images, or raise --effort."
        )
    elif regressions := [name for name, gain in gains.items() if gain < 0]:
        yield f"{regressions[0]} is worse than at the start. --only trains the other model alone."
