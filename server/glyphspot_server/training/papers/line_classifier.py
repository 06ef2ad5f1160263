"""Fits a line classifier: first its templates, then its SVM with hard negative mining."""

from collections.abc import Callable, Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from glyphspot.arrays import BoolArray, FloatArray, IndexArray
from glyphspot.model_io import StateDict
from glyphspot.papers.hog import (
    BIN_COUNT,
    HOG_SCALE,
    ROW_COUNT,
    WINDOW_STRIDE,
    WINDOW_WIDTH,
    LineHogs,
)
from glyphspot.papers.hog_svm import pool_hog_columns
from glyphspot.papers.line_classifier import TemplateBank

from ..quantization import quantize_layer
from .samples import AMBIGUOUS, TEXT

WINDOWS_PER_EPOCH = 200_000
BATCH_SIZES = np.geomspace(512, 16384, 30).astype(int)  # per epoch: increasing, for convergence
LEARNING_RATE = 0.003
LENGTH_EXPONENT = 0.3  # a line is sampled in proportion to its window count to this power
MEAN_BIN_VALUE = 0.8 * HOG_SCALE
MINING_ITERATIONS = 3
SVM_C = 0.003  # for standardized descriptors

LabeledLines = tuple[LineHogs, IndexArray]


def fit_line_classifier(
    prefix: str, batches: Sequence[LabeledLines], template_count: int, seed: int
) -> StateDict:
    """Return the state dict of a `LineClassifier`. Each batch holds the lines of one image."""
    templates = _fit_templates(prefix, batches, template_count, seed)
    compute_descriptors = TemplateBank(templates, prefix).compute_descriptors
    descriptors, is_text = _collect_descriptors(compute_descriptors, batches)
    return {**templates, **_fit_calibrated_svm(prefix, descriptors, is_text, seed)}


def fit_hog_svm(prefix: str, batches: Sequence[LabeledLines], seed: int) -> StateDict:
    """Return the state dict of a `HogSvm`. Each batch holds the lines of one image."""
    state_dict = _fit_calibrated_svm(prefix, *_collect_descriptors(pool_hog_columns, batches), seed)
    return {key: array.astype(np.float32) for key, array in state_dict.items()}


def _fit_calibrated_svm(
    prefix: str, descriptors: FloatArray, is_text: BoolArray, seed: int
) -> StateDict:
    """Fit an SVM, and fold in the Platt scaling that converts its outputs to log odds."""
    weights, bias = _fit_svm(descriptors, is_text, seed)
    calibrator = LogisticRegression().fit((descriptors @ weights + bias)[:, None], is_text)
    return {
        f"{prefix}.weights": calibrator.coef_.item() * weights,
        f"{prefix}.bias": calibrator.decision_function([[bias]]).squeeze(),
    }


def create_placeholder_classifier(prefix: str) -> StateDict:
    """Return all-zero weights, so that a detector can be constructed to run its earlier stages."""
    template_weights = np.zeros((8, WINDOW_WIDTH * ROW_COUNT * BIN_COUNT))
    templates = _quantize_templates(prefix, template_weights, np.zeros(8))
    return {**templates, f"{prefix}.weights": np.zeros(10), f"{prefix}.bias": np.zeros(())}


def _fit_templates(
    prefix: str, batches: Sequence[LabeledLines], template_count: int, seed: int
) -> StateDict:
    """Train an MLP to classify single HOG windows as text or not, and return its hidden layer."""
    hogs = LineHogs(*map(np.concatenate, zip(*(hogs for hogs, _ in batches), strict=True)))
    labels = np.concatenate([labels for _, labels in batches])
    window_starts, window_counts = hogs.get_window_ranges()
    line_weights = (labels != AMBIGUOUS) * window_counts**LENGTH_EXPONENT
    rng = np.random.default_rng(seed)
    mlp = MLPClassifier([template_count], learning_rate_init=LEARNING_RATE, random_state=seed)
    for batch_size in BATCH_SIZES:
        sample_count = min(int(window_counts.sum()), WINDOWS_PER_EPOCH)
        line_indices = rng.choice(len(labels), sample_count, p=line_weights / line_weights.sum())
        window_indices = window_starts[line_indices] + rng.integers(window_counts[line_indices])
        windows = hogs.histograms[WINDOW_STRIDE * window_indices[:, None] + np.arange(WINDOW_WIDTH)]
        inputs = (windows.reshape(sample_count, -1).astype(np.float32) - MEAN_BIN_VALUE) / HOG_SCALE
        mlp.set_params(batch_size=min(batch_size, sample_count))
        mlp.partial_fit(inputs, labels[line_indices] == TEXT, classes=(False, True))
    return _quantize_templates(prefix, mlp.coefs_[0].T, mlp.intercepts_[0])


def _quantize_templates(prefix: str, weights: FloatArray, biases: FloatArray) -> StateDict:
    filters = weights.reshape(-1, 1, WINDOW_WIDTH, ROW_COUNT * BIN_COUNT)
    return quantize_layer(f"{prefix}.templates", filters, biases, MEAN_BIN_VALUE, HOG_SCALE)


def _collect_descriptors(
    compute_descriptors: Callable[[LineHogs], FloatArray], batches: Sequence[LabeledLines]
) -> tuple[FloatArray, BoolArray]:
    """Return the descriptors (n, d) of the unambiguous lines, and (n,) whether each is text."""
    descriptors = [
        compute_descriptors(hogs)[labels != AMBIGUOUS].astype(np.float32)
        for hogs, labels in batches
    ]
    labels = np.concatenate([labels for _, labels in batches])
    return np.vstack(descriptors), labels[labels != AMBIGUOUS] == TEXT


def _fit_svm(descriptors: FloatArray, is_text: BoolArray, seed: int) -> tuple[FloatArray, float]:
    """Fit on a sample of the negatives, then repeatedly add those that violate the SVM margin."""
    scaler = StandardScaler().fit(descriptors)
    inputs = scaler.transform(descriptors)
    train_mask = is_text | (np.random.default_rng(seed).random(len(is_text)) < is_text.mean())
    for _ in range(MINING_ITERATIONS):
        svm = LinearSVC(C=SVM_C, dual=False, tol=1e-3).fit(inputs[train_mask], is_text[train_mask])
        train_mask |= svm.decision_function(inputs) > -1
    weights = svm.coef_[0] / scaler.scale_
    return weights, svm.intercept_.item() - weights @ scaler.mean_
