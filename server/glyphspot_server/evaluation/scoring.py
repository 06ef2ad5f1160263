"""Aggregates a dataset's matchings into recall, precision and F-score."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from glyphspot.arrays import FloatArray
from glyphspot.core.result import get_outlines

from ..annotations import ImageAnnotation, LabelError
from ..annotations.loader import read_text
from .matching import PROTOCOLS, Matching, measure_overlap, to_polygons

DetectedLines = Sequence[Mapping[str, Any]]

LEVELS = ("word", "line")


@dataclass(frozen=True)
class EvaluationProtocol:
    """How a dataset is scored: on words or lines, and on rotated or axis-aligned boxes.

    `matcher` is the key in `PROTOCOLS` that gives the primary F-score.
    """

    level: str = "word"
    axis_aligned: bool = False
    matcher: str = "deteval"


@dataclass(frozen=True)
class MetricAccumulator:
    """Box counts and summed match credit, over any number of images."""

    label_count: int
    detection_count: int
    label_credit: float
    detection_credit: float

    @classmethod
    def from_matchings(cls, matchings: Iterable[Matching]) -> MetricAccumulator:
        credits = [(matching.label_credit, matching.detection_credit) for matching in matchings]
        return cls(
            label_count=sum(int(np.isfinite(labels).sum()) for labels, _ in credits),
            detection_count=sum(int(np.isfinite(detections).sum()) for _, detections in credits),
            label_credit=sum(float(np.nansum(labels)) for labels, _ in credits),
            detection_credit=sum(float(np.nansum(detections)) for _, detections in credits),
        )

    @property
    def recall(self) -> float:
        return self.label_credit / max(self.label_count, 1)

    @property
    def precision(self) -> float:
        return self.detection_credit / max(self.detection_count, 1)

    @property
    def f_score(self) -> float:
        denominator = self.recall + self.precision
        return 2 * self.recall * self.precision / denominator if denominator else 0.0

    def to_dict(self) -> dict[str, float]:
        metrics = {"recall": self.recall, "precision": self.precision, "f": self.f_score}
        return {name: round(value, 4) for name, value in metrics.items()}


def load_protocol(directory: Path, annotations: Sequence[ImageAnnotation]) -> EvaluationProtocol:
    """Load dataset.json from `directory` or its parent, or infer the protocol from the labels."""
    for path in (directory / "dataset.json", directory.resolve().parent / "dataset.json"):
        if path.is_file():
            return _parse_protocol_file(path)
    suffixes = {annotation.label_file.suffix.lower() for annotation in annotations}
    if suffixes <= {".gt"}:
        return EvaluationProtocol(level="line", matcher="iou")
    polygons = to_polygons(
        [outline for annotation in annotations for outline in annotation.outlines]
    )
    axis_aligned = np.allclose(shapely.area(polygons), shapely.area(shapely.envelope(polygons)))
    return EvaluationProtocol("line" if suffixes <= {".json"} else "word", axis_aligned)


def _parse_protocol_file(path: Path) -> EvaluationProtocol:
    message = (
        f'{path} must contain "level" {LEVELS}, "upright" (true, false) '
        f'and "protocol" {tuple(PROTOCOLS)}.'
    )
    try:
        fields = json.loads(read_text(path))
        protocol = EvaluationProtocol(fields["level"], fields["upright"], fields["protocol"])
    except (ValueError, KeyError, TypeError) as error:
        raise LabelError(message) from error
    is_supported = protocol.level in LEVELS and protocol.matcher in tuple(PROTOCOLS)
    if not is_supported or protocol.axis_aligned not in (True, False):
        raise LabelError(message)
    return protocol


def get_detection_outlines(lines: DetectedLines, level: str) -> list[FloatArray]:
    """Return the outlines to score. At word level, a line without words counts as one word."""
    if level == "word":
        lines = [word for line in lines for word in line.get("words") or [line]]
    return get_outlines(lines)


def match_image(
    annotation: ImageAnnotation, lines: DetectedLines, protocol: EvaluationProtocol
) -> dict[str, Matching]:
    """Return one image's matching under each of `PROTOCOLS`."""
    detections = get_detection_outlines(lines, protocol.level)
    overlap = measure_overlap(annotation.outlines, detections, axis_aligned=protocol.axis_aligned)
    return {name: matcher(overlap, annotation.ignored) for name, matcher in PROTOCOLS.items()}


def compute_detection_metrics(
    annotations: Sequence[ImageAnnotation],
    lines: Iterable[DetectedLines],
    protocol: EvaluationProtocol,
) -> dict[str, Any]:
    """Return the DetEval and IoU metrics. `lines` is parallel to `annotations`."""
    matchings = [match_image(*pair, protocol) for pair in zip(annotations, lines, strict=True)]
    accumulators = {
        name: MetricAccumulator.from_matchings(matching[name] for matching in matchings)
        for name in PROTOCOLS
    }
    primary_metrics = accumulators[protocol.matcher]
    summary = {"images": len(annotations), "level": protocol.level}
    if not primary_metrics.label_count:
        false_positives_per_image = primary_metrics.detection_count / len(annotations)
        return summary | {"false_lines_per_image": round(false_positives_per_image, 3)}
    return {
        **summary,
        "protocol": protocol.matcher,
        "f": round(primary_metrics.f_score, 4),
        **{name: accumulator.to_dict() for name, accumulator in accumulators.items()},
    }
