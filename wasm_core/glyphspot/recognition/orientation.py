"""Decides whether each line is upside down. Detection cannot, and many glyphs read both ways."""

from collections.abc import Callable, Sequence

import numpy as np

from ..arrays import BoolArray, FloatArray
from ..geometry.shapes import TextBoxes
from .alphabet import SpecialToken
from .hypothesis import LineHypothesis, RecognizedWord, compute_mean_confidence
from .scripts import LATIN

# The gain in mean confidence that a rotation needs: for a horizontal line, for a Latin one with
# no token, and for one that all other lines agree with. Smaller margins read 96 as 69.
_HORIZONTAL_MARGIN, _NO_TOKEN_MARGIN, _CONSENSUS_MARGIN = 0.2, 0.2, 0.7
# A line without a token is tried rotated if its confidence and its margin are below these.
_LOW_CONFIDENCE_THRESHOLD, _MAX_RETRY_MARGIN = 0.6, 0.3
_ILLEGIBLE_THRESHOLD = 0.3  # a confidence below which only the other lines prevent a retry
_CONSENSUS_PRIOR = 3  # line heights of text, so that one short word is no majority


def resolve_orientation(
    lines: TextBoxes, recognize: Callable[[TextBoxes], list[LineHypothesis]]
) -> tuple[list[LineHypothesis], BoolArray]:
    """Each line's words, and the mask of the lines that were rotated by 180 degrees."""
    hypotheses = recognize(lines)
    confidences = _compute_confidences(hypotheses)
    token_fractions = np.array([*map(_compute_token_fraction, hypotheses)])
    # Digits look upright either way, so only words vote.
    has_word = np.array([any(map(_is_directional, words)) for words in hypotheses])
    consensus = _compute_consensus(lines, confidences * has_word - token_fractions)
    margins = _HORIZONTAL_MARGIN * np.cos(lines.angles) + _CONSENSUS_MARGIN * consensus
    # Only the Latin recognizer has seen enough rotated lines for the lack of a token to count.
    margins += _NO_TOKEN_MARGIN * np.array(
        [all(map(_is_plain_latin, words)) for words in hypotheses]
    )
    is_uncertain = (confidences < _LOW_CONFIDENCE_THRESHOLD) & (margins < _MAX_RETRY_MARGIN)
    is_uncertain |= (confidences < _ILLEGIBLE_THRESHOLD) & (consensus < _MAX_RETRY_MARGIN)
    is_candidate = (token_fractions > 0) | (consensus < 0) | is_uncertain
    line_indices = np.flatnonzero(is_candidate & (confidences + margins < 1))

    rotated_mask = np.zeros(len(lines), bool)
    rotated_hypotheses = recognize(lines[line_indices].rotate_180()) if len(line_indices) else []
    gains = _compute_confidences(rotated_hypotheses) - confidences[line_indices]
    for index, words, gain in zip(line_indices.tolist(), rotated_hypotheses, gains, strict=True):
        if gain > margins[index] and any(word.text for word in words):
            hypotheses[index], rotated_mask[index] = words, True
    return hypotheses, rotated_mask


def _is_plain_latin(word: RecognizedWord) -> bool:
    return word.script is LATIN and not word.special_token


def _is_directional(word: RecognizedWord) -> bool:
    return len(word.text) > 2 and (word.text.isalpha() or not word.text.isascii())


def _compute_confidences(hypotheses: Sequence[LineHypothesis]) -> FloatArray:
    return np.array([compute_mean_confidence(words) for words in hypotheses])


def _compute_token_fraction(words: LineHypothesis) -> float:
    return sum(word.special_token is SpecialToken.UPSIDE_DOWN for word in words) / max(
        len(words), 1
    )


def _compute_consensus(lines: TextBoxes, upright_votes: FloatArray) -> FloatArray:
    """From -1 to 1: how far the other lines, weighted by length, share each line's direction."""
    weights = upright_votes * lines.lengths / np.maximum(lines.heights, 1)
    directions = np.exp(1j * lines.angles)
    other_weights = np.abs(weights).sum() - np.abs(weights) + _CONSENSUS_PRIOR
    other_directions = (weights @ directions - weights * directions) / other_weights
    consensus: FloatArray = (other_directions / directions).real
    return consensus
