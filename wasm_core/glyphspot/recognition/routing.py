"""Script routing: which recognizers read a line after the Latin one, and whose reading wins.

The Latin network emits a token for text in each other script. The tokens and the rest of the image
select the candidate scripts, and a fitted linear score chooses among their hypotheses.
"""

import math
from collections.abc import Callable, Collection, Mapping

import numpy as np

from ..arrays import BoolArray, FloatArray, IndexArray
from ..model_io import StateDict, require_array
from .alphabet import SpecialToken
from .hypothesis import LineHypothesis, RecognizedWord, compute_mean_confidence
from .scripts import LATIN, NON_LATIN_SCRIPTS, SCRIPTS, Script

ROUTING_FEATURE_NAMES = (
    "confidence",
    "confidence_log_odds",
    "log_coverage",
    "is_empty",
    "token_word_fraction",
    "log_token_probability",
    "log_context_fraction",
    "log_context_fraction_times_error_probability",
    "log_native_symbol_count",
    "is_confident_and_has_token",
    "latin_log_aspect_ratio",
    *(f"is_{name}" for name in SCRIPTS),
)
_TOKEN_COLUMNS = [[*SpecialToken].index(script.special_token) for script in NON_LATIN_SCRIPTS]
# A script is a candidate if its token's probability, times the ratio of the image's text in that
# script to its Latin text, is above this. So is a plausible token on a line too long to be an icon.
_MIN_CANDIDATE_SCORE = 0.004
_PLAUSIBLE_TOKEN_PROBABILITY, _MAX_ICON_ASPECT_RATIO = 0.2, 1.5
_MAX_CANDIDATE_COUNT = 4
_MIN_TOKEN_PROBABILITY = 1e-4
_HIGH_CONFIDENCE_THRESHOLD, _LOW_CONFIDENCE_THRESHOLD = 0.9, 0.6
_MIN_ESTABLISHED_LENGTH = 2  # line heights of a script, after which any uncertain line may be in it
_MAX_CHARACTER_WIDTH = 2.5  # line heights
_MIN_CONTEXT_FRACTION = 0.03  # however much other text there is, a clear word can still win
_CJK_SYMBOL_WEIGHT = 2.5  # the letters that one Chinese character is worth
_MIN_FILL_CONFIDENCE = 0.3

# Recognizes the lines with these indices, or returns None if the script's model is unavailable.
ScriptRecognizer = Callable[[Script, IndexArray], list[LineHypothesis] | None]
Candidates = Mapping[Script, LineHypothesis]
RoutedLines = dict[int, tuple[Candidates, FloatArray]]


class RoutingModel:
    """A conditional logit model over a line's hypotheses."""

    def __init__(self, state_dict: StateDict) -> None:
        self._weights = require_array(state_dict, "weights", len(ROUTING_FEATURE_NAMES))

    def select_hypothesis(self, candidates: Candidates, features: FloatArray) -> LineHypothesis:
        return [*candidates.values()][int((features @ self._weights).argmax())]


class ScriptRouter:
    """Routes the lines of one image, and accumulates the length of its text in each script.

    With `is_requested`, the image is known to hold `scripts`.
    """

    def __init__(self, scripts: Collection[Script], *, is_requested: bool) -> None:
        self._is_allowed = np.array([script in scripts for script in NON_LATIN_SCRIPTS])
        self._token_lengths = (
            _MIN_ESTABLISHED_LENGTH * is_requested * self._is_allowed.astype(float)
        )
        self._latin_length = 0.0
        self._recognized_lengths = self._token_lengths * 4

    def collect_candidates(
        self,
        latin_hypotheses: list[LineHypothesis],
        token_probabilities: FloatArray,
        aspect_ratios: FloatArray,
        recognize: ScriptRecognizer,
    ) -> RoutedLines:
        """By line index: the hypotheses, and their features, of each line that has several."""
        probabilities = token_probabilities[:, _TOKEN_COLUMNS] + _MIN_TOKEN_PROBABILITY
        confidences = np.array([*map(compute_mean_confidence, latin_hypotheses)])
        is_candidate = self._select_scripts(
            latin_hypotheses, confidences, probabilities, aspect_ratios
        )
        candidates: dict[int, dict[Script, LineHypothesis]] = {}
        for script, mask in zip(NON_LATIN_SCRIPTS, is_candidate.T, strict=True):
            indices = np.flatnonzero(mask)
            hypotheses = recognize(script, indices) if len(indices) else None
            for index, words in zip(indices.tolist(), hypotheses or (), strict=False):
                if any(_is_in_script(word, script) for word in words):
                    candidates.setdefault(index, {LATIN: latin_hypotheses[index]})[script] = words
        fractions = self._compute_context_fractions(candidates, confidences, aspect_ratios)
        routed: RoutedLines = {}
        for index, line_candidates in candidates.items():
            filled = {
                s: _fill_tokens(words, line_candidates) for s, words in line_candidates.items()
            }
            line_probabilities = dict(zip(NON_LATIN_SCRIPTS, probabilities[index], strict=True))
            features = [
                _compute_features(
                    script,
                    words,
                    aspect_ratios[index],
                    line_probabilities.get(script, 1),
                    fractions[index][script],
                )
                for script, words in filled.items()
            ]
            routed[index] = filled, np.array(features)
        return routed

    def _select_scripts(
        self,
        hypotheses: list[LineHypothesis],
        confidences: FloatArray,
        probabilities: FloatArray,
        aspect_ratios: FloatArray,
    ) -> BoolArray:
        """The (lines, NON_LATIN_SCRIPTS) mask of the recognizers to run."""
        # A single square glyph is as likely an icon, so it is no evidence of a script.
        self._token_lengths += np.maximum(aspect_ratios - 1.2, 0) @ probabilities**8
        self._latin_length += aspect_ratios @ (confidences > _HIGH_CONFIDENCE_THRESHOLD)
        ratios = (self._token_lengths + 0.5) / (self._latin_length + 0.5)
        scores = probabilities * np.minimum(ratios, 10) * self._is_allowed
        is_candidate: BoolArray = scores > _MIN_CANDIDATE_SCORE
        is_long = aspect_ratios[:, None] > _MAX_ICON_ASPECT_RATIO
        is_candidate |= is_long & (probabilities > _PLAUSIBLE_TOKEN_PROBABILITY) & self._is_allowed
        is_candidate &= (-scores).argsort(axis=1).argsort(axis=1) < _MAX_CANDIDATE_COUNT
        column = int((self._token_lengths * self._is_allowed).argmax())
        if self._is_allowed[column] and self._token_lengths[column] >= _MIN_ESTABLISHED_LENGTH:
            is_candidate[:, column] |= confidences < _LOW_CONFIDENCE_THRESHOLD
            if (homoglyphs := NON_LATIN_SCRIPTS[column].homoglyphs) and ratios[column] > 0.5:
                texts = ("".join(word.text for word in words) for words in hypotheses)
                is_candidate[:, column] |= [
                    homoglyphs.can_represent(text) and any(map(str.isalpha, text)) for text in texts
                ]
        return is_candidate

    def _compute_context_fractions(
        self,
        candidates: Mapping[int, Candidates],
        confidences: FloatArray,
        aspect_ratios: FloatArray,
    ) -> dict[int, dict[Script, float]]:
        """For each line, each script's smoothed fraction of the other lines' confident text."""
        lengths = np.zeros((len(confidences), len(SCRIPTS)))
        lengths[:, 0] = confidences**2 * aspect_ratios
        for index, line_candidates in candidates.items():
            script = max(line_candidates, key=lambda s: compute_mean_confidence(line_candidates[s]))
            lengths[index] = 0
            weight = compute_mean_confidence(line_candidates[script]) ** 2 * aspect_ratios[index]
            lengths[index, [*SCRIPTS.values()].index(script)] = weight
        totals = lengths.sum(axis=0) + np.append(0, self._recognized_lengths) + 0.5
        self._recognized_lengths += lengths[:, 1:].sum(axis=0)
        fractions = (totals - lengths) / (totals - lengths).sum(axis=1, keepdims=True)
        return {
            index: dict(zip(SCRIPTS.values(), fractions[index], strict=True))
            for index in candidates
        }


def _is_in_script(word: RecognizedWord, script: Script) -> bool:
    is_homoglyphic = script.homoglyphs and script.homoglyphs.can_represent(word.text)
    return word.script is script or bool(is_homoglyphic and any(map(str.isalpha, word.text)))


def _compute_features(
    script: Script,
    words: LineHypothesis,
    aspect_ratio: float,
    token_probability: float,
    context_fraction: float,
) -> list[float]:
    """The ROUTING_FEATURE_NAMES of the hypothesis `words` from the recognizer of `script`."""
    confidence, text = compute_mean_confidence(words), "".join(word.text for word in words)
    coverage = min(_MAX_CHARACTER_WIDTH * (len(text) + 0.5) / (aspect_ratio + 1), 1)
    log_context_fraction = math.log(context_fraction + _MIN_CONTEXT_FRACTION)
    native_count = 0 if script is LATIN else len(script.symbol_pattern.findall(text))
    return [
        confidence,
        math.log((confidence + 0.01) / (1.01 - confidence)),
        math.log(coverage),
        not words,
        sum(word.special_token is not None for word in words) / max(len(words), 1),
        math.log(token_probability),
        log_context_fraction,
        log_context_fraction * (1 - confidence),
        math.log1p(min(native_count * (_CJK_SYMBOL_WEIGHT if script.name == "han" else 1), 8)),
        native_count > 1
        and confidence > _HIGH_CONFIDENCE_THRESHOLD
        and token_probability > _PLAUSIBLE_TOKEN_PROBABILITY,
        math.log1p(aspect_ratio) * (script is LATIN),
        *(script is other_script for other_script in SCRIPTS.values()),
    ]


def _fill_tokens(words: LineHypothesis, candidates: Candidates) -> LineHypothesis:
    """In a line of several scripts, another recognizer's words replace a token word."""
    if not any(word.text for word in words):
        return words
    filled: LineHypothesis = []
    for index, word in enumerate(words):
        start = filled[-1].char_positions[-1] if filled else -math.inf
        end = words[index + 1].char_positions[0] if index + 1 < len(words) else math.inf
        replacements = [
            [other for other in other_words if _can_fill(other, script, start, end)]
            for script, other_words in candidates.items()
            if word.special_token and script is not LATIN and other_words is not words
        ]
        filled += max([[word], *replacements], key=compute_mean_confidence)
    return filled


def _can_fill(word: RecognizedWord, script: Script, start: float, end: float) -> bool:
    is_inside = start < word.char_positions[0] and word.char_positions[-1] < end
    return is_inside and word.script is script and word.confidence >= _MIN_FILL_CONFIDENCE
