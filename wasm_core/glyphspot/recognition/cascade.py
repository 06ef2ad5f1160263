"""Runs the Latin recognizer on every line, and other recognizers on the lines that need them."""

from collections.abc import Collection
from functools import partial
from pathlib import Path

import numpy as np

from ..arrays import FloatArray, IndexArray
from ..errors import DownloadError
from ..geometry.shapes import TextBoxes
from ..image.source import PixelSource
from ..on_demand import run_once
from .alphabet import SpecialToken
from .cjk_classifier import CjkClassifier
from .hypothesis import LineHypothesis, compute_mean_confidence
from .model import Recognizer
from .model_loader import MULTILINGUAL_MODEL, has_recognizer, load_recognizer, load_routing_model
from .routing import ScriptRouter
from .script_identification import get_requested_scripts
from .scripts import LATIN, Script
from .vertical_text import recognize_vertical_line

_MULTILINGUAL_THRESHOLD = 0.9  # the word confidence below which the multilingual model is used
_MIN_COLUMN_SINE, _MIN_COLUMN_WIDTH = 0.85, 4  # of a line's angle, and in pixels


class RecognitionCascade:
    """Recognizes lines of one image."""

    def __init__(
        self, source: PixelSource, model_directory: Path, requested_languages: Collection[str]
    ) -> None:
        self._source, self._model_directory = source, model_directory
        self._requested_languages = requested_languages
        scripts = get_requested_scripts(requested_languages)
        self._router = ScriptRouter(scripts, is_requested=bool(requested_languages))
        self._failure_reasons: dict[SpecialToken | None, str] = {}
        self.cjk_classifier: CjkClassifier | None = None  # of a recognizer that has run

    def __call__(self, lines: TextBoxes) -> list[LineHypothesis]:
        recognize = partial(self._load(LATIN.name).recognize_with_tokens, self._source, lines)
        hypotheses, token_probabilities = run_once(("latin", lines.table.tobytes()), recognize)
        if has_recognizer(self._model_directory, MULTILINGUAL_MODEL):
            return self._run_multilingual_model(lines, hypotheses)
        return self._route_lines(lines, hypotheses, token_probabilities)

    def run_model(self, name: str, lines: TextBoxes) -> list[LineHypothesis]:
        """A steep line is also tried as a column, by a recognizer of a script that has them."""
        recognizer = self._load(name)
        recognize = partial(recognizer, requested_languages=self._requested_languages)
        hypotheses = recognize(self._source, lines)
        is_steep = (np.sin(lines.angles) > _MIN_COLUMN_SINE) & (lines.heights > _MIN_COLUMN_WIDTH)
        for index in np.flatnonzero(is_steep & recognizer.supports_vertical).tolist():
            column = recognize_vertical_line(self._source, lines[[index]], recognize)
            hypotheses[index] = max(hypotheses[index], column, key=compute_mean_confidence)
        return hypotheses

    def get_failure_reason(self, words: LineHypothesis) -> str | None:
        """Why the recognizer that one of `words` needs could not be loaded, if there is one."""
        reasons = (self._failure_reasons.get(word.special_token) for word in words)
        return next(filter(None, reasons), None)

    def _load(self, name: str) -> Recognizer:
        recognizer = load_recognizer(self._model_directory, name)
        self.cjk_classifier = recognizer.cjk_classifier or self.cjk_classifier
        return recognizer

    def _route_lines(
        self, lines: TextBoxes, hypotheses: list[LineHypothesis], token_probabilities: FloatArray
    ) -> list[LineHypothesis]:
        def recognize(script: Script, indices: IndexArray) -> list[LineHypothesis] | None:
            if not has_recognizer(self._model_directory, script.name):
                return None
            try:
                load_routing_model()
                self._load(script.name)
                boxes = lines[indices]
                key = script.name, boxes.table.tobytes()
                return run_once(key, partial(self.run_model, script.name, boxes))
            except DownloadError as error:
                self._failure_reasons[script.special_token] = error.reason
                return None

        aspect_ratios = lines.lengths / np.maximum(lines.heights, 1)
        routed = self._router.collect_candidates(
            hypotheses, token_probabilities, aspect_ratios, recognize
        )
        return [
            load_routing_model().select_hypothesis(*routed[index]) if index in routed else words
            for index, words in enumerate(hypotheses)
        ]

    def _run_multilingual_model(
        self, lines: TextBoxes, hypotheses: list[LineHypothesis]
    ) -> list[LineHypothesis]:
        """One model of all scripts takes the uncertain lines, in place of routing."""
        indices = [
            index
            for index, words in enumerate(hypotheses)
            if min((word.confidence for word in words), default=0) < _MULTILINGUAL_THRESHOLD
        ]
        hypotheses = [*hypotheses]
        try:
            results = self.run_model(MULTILINGUAL_MODEL, lines[indices]) if indices else []
        except DownloadError as error:
            self._failure_reasons = dict.fromkeys(SpecialToken, error.reason)
            return hypotheses
        for index, words in zip(indices, results, strict=True):
            hypotheses[index] = max(words, hypotheses[index], key=compute_mean_confidence)
        return hypotheses
