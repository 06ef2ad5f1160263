"""The recognizers' output: words with confidences and character positions."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..kernels.network import Activations
from .alphabet import SpecialToken
from .scripts import LATIN, Script

_TYPICAL_WORD_LENGTH = 5  # characters
_REVISED_CONFIDENCE_CAP = 0.9


class FrameLogits(NamedTuple):
    """A word's (frames, symbols) `values`, in ACTIVATION_SCALE, over the symbols of `alphabet`."""

    values: Activations
    alphabet: str


class RecognizedWord(NamedTuple):
    """Until `build_transcripts`, `text` holds alphabet symbols in visual order. `char_positions`
    are their offsets along the line from its center, in pixels.

    A word that the network cannot decode has empty `text` and zero `confidence`. Its
    `special_token` gives the reason, with the probability `token_probability`. Only a word of low
    confidence keeps the `logits` of its crops, for lexicon rescoring.
    """

    text: str
    confidence: float
    char_positions: list[float]
    script: Script = LATIN
    special_token: SpecialToken | None = None
    token_probability: float = 0
    logits: tuple[FrameLogits, ...] = ()
    model_name: str = LATIN.name

    def cap_confidence(self, confidence: float) -> RecognizedWord:
        """A copy with `confidence`, capped because a revised word was in doubt."""
        return self._replace(confidence=min(confidence, _REVISED_CONFIDENCE_CAP))

    def replace_text(self, text: str) -> RecognizedWord:
        """A copy with `text`, and with `char_positions` resampled to its length."""
        positions = self.char_positions
        if text and len(text) != len(positions):
            sample_indices = np.linspace(0, len(positions) - 1, len(text))
            positions = np.interp(sample_indices, np.arange(len(positions)), positions).tolist()
        confidence = self.confidence if text else 0
        return self._replace(text=text, char_positions=positions, confidence=confidence)

    @property
    def normalized_confidence(self) -> float:
        """Normalized to a typical word length in scripts without spaces, whose words are long."""
        if self.script.uses_spaces or len(self.text) <= _TYPICAL_WORD_LENGTH:
            return self.confidence
        return math.pow(self.confidence, _TYPICAL_WORD_LENGTH / len(self.text))


LineHypothesis = list[RecognizedWord]


def compute_mean_confidence(words: Sequence[RecognizedWord]) -> float:
    """The mean weighted by character count. A word without text has the typical length."""
    lengths = [len(word.text) or _TYPICAL_WORD_LENGTH for word in words]
    weighted_sum = sum(
        word.normalized_confidence * length for word, length in zip(words, lengths, strict=True)
    )
    return weighted_sum / max(sum(lengths), 1)
