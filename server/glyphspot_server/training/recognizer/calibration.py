"""Fits the logistic regression that gives a word's probability of being correct."""

import unicodedata
from collections.abc import Iterable

from sklearn.linear_model import LogisticRegression

from glyphspot.image.source import ArraySource
from glyphspot.model_io import StateDict
from glyphspot.recognition.model import Recognizer

from .line_sample import LineSample


def calibrate_confidence(state_dict: StateDict, samples: Iterable[LineSample]) -> StateDict:
    """A word is correct if its letters, marks and digits equal those of a word of the label."""
    recognizer, feature_rows, correct_flags = Recognizer("uncalibrated", state_dict), [], []
    for sample in samples:
        label_words = {*map(_normalize_word, [sample.label, *sample.label.split()])}
        for batch in recognizer.recognize_batches(ArraySource(sample.pixels), sample.shape):
            for word, feature_row in zip(batch.words, batch.features, strict=True):
                if text := _normalize_word(word.text):
                    feature_rows.append(feature_row)
                    correct_flags.append(text in label_words)
    if len({*correct_flags}) < 2:  # a run too short to emit both right and wrong words
        return state_dict
    regression = LogisticRegression(max_iter=1000).fit(feature_rows, correct_flags)
    return {
        **state_dict,
        "confidence.weights": regression.coef_[0],
        "confidence.bias": regression.intercept_[0, ...],
    }


def _normalize_word(symbols: str) -> str:
    categories = ("L", "M", "N", "Co")  # private-use symbols stand for Devanagari half forms
    return "".join(c for c in symbols.lower() if unicodedata.category(c).startswith(categories))
