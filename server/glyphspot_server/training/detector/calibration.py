"""Calibrating the line score as a text probability, by logistic regression on held-out images."""

from collections.abc import Iterable

import numpy as np
from sklearn.linear_model import LogisticRegression

from glyphspot.arrays import UInt8Array
from glyphspot.core.trace import Trace
from glyphspot.detection.cnn.config import PostprocessConfig
from glyphspot.detection.cnn.detector import CnnDetector
from glyphspot.detection.cnn.score_features import FEATURE_NAMES
from glyphspot.geometry.nms import suppress_overlapping_lines
from glyphspot.geometry.transforms import Rectangle
from glyphspot.image.source import ArraySource
from glyphspot.model_io import StateDict

from ..labels import Labels
from .label_assignment import assign_labels

_TYPICAL_LINE_COUNT = 20
_TEXTLESS_PHOTO_WEIGHT = 5  # photos without text are far more common in use than in datasets


def calibrate_score(
    state_dict: StateDict, images: Iterable[tuple[UInt8Array, Labels]]
) -> StateDict:
    """Return `state_dict` with the post-processing configuration and the score's weights added."""
    state_dict = {**state_dict, **PostprocessConfig().to_state_dict()}
    zero_score = {"score.weights": np.zeros(len(FEATURE_NAMES)), "score.bias": np.array(0.0)}
    detector = CnnDetector({**state_dict, **zero_score})
    feature_rows, targets, sample_weights = [], [], []
    for pixels, labels in images:
        source = ArraySource(pixels)
        scale = detector.get_working_scale(source.width, source.height)
        tile = source.read(Rectangle(0, 0, source.width, source.height), scale)
        lines, features = detector.propose_lines(tile, Trace())
        is_positive, is_valid = assign_labels(lines.boxes.to_image_coordinates(0, 0, scale), labels)
        is_valid &= suppress_overlapping_lines(lines)
        # The first row is uniform in a single-glyph image, and varies in a photo.
        is_textless_photo = not len(labels.lines) and np.ptp(pixels[0, :, 1]) > 0
        feature_rows.append(features[is_valid])
        targets.append(is_positive[is_valid])
        # Down-weight pages, whose hundreds of easy lines would dominate the photos.
        weight = min(1, (_TYPICAL_LINE_COUNT / max(int(is_valid.sum()), 1)) ** 0.7)
        sample_weights.append(
            np.full(is_valid.sum(), _TEXTLESS_PHOTO_WEIGHT if is_textless_photo else weight)
        )
    regression = LogisticRegression(max_iter=1000)
    regression.fit(
        np.concatenate(feature_rows), np.concatenate(targets), np.concatenate(sample_weights)
    )
    return {
        **state_dict,
        "score.weights": regression.coef_[0],
        "score.bias": regression.intercept_[0, ...],
    }
