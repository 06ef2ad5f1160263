"""Detection metrics (DetEval and IoU) and recognition metrics against annotated images."""

from .matching import PROTOCOLS, Matching
from .recognition_metrics import compute_recognition_metrics
from .scoring import (
    LEVELS,
    EvaluationProtocol,
    MetricAccumulator,
    compute_detection_metrics,
    load_protocol,
    match_image,
)

__all__ = [
    "LEVELS",
    "PROTOCOLS",
    "EvaluationProtocol",
    "Matching",
    "MetricAccumulator",
    "compute_detection_metrics",
    "compute_recognition_metrics",
    "load_protocol",
    "match_image",
]
