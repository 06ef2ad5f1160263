"""A word frequency list, stored as hashes, since rescoring only tests the spellings it is given."""

import zlib
from collections.abc import Iterable, Mapping

import numpy as np

from ..arrays import FloatArray, IndexArray
from ..errors import ModelError
from ..model_io import StateDict, require_array
from .scripts.homoglyphs import CYRILLIC, GREEK

_HASH_BITS = 30  # one in 20,000 unknown spellings collides with a list of 50,000 words
_HOMOGLYPH_FOLDS = CYRILLIC.case_folds | GREEK.case_folds | {ord("µ"): "m", ord("ς"): "σ"}
_STEPS_PER_NAT = 2  # of the stored log-frequency


class Lexicon:
    """Keys are case-folded alphabet symbols in visual order, as the recognizers emit them.

    The file holds the differences of the sorted hashes, one byte plane after another so that they
    compress, and each word's negative log-frequency.
    """

    def __init__(self, state_dict: StateDict) -> None:
        byte_planes = require_array(state_dict, "hash_deltas", 4, None).astype(np.int64)
        if not byte_planes.size:
            raise ModelError("array 'hash_deltas' must not be empty")
        self._hashes = np.cumsum((byte_planes << np.arange(0, 32, 8)[:, None]).sum(axis=0))
        self._costs = require_array(state_dict, "costs", len(self._hashes))

    def get_log_frequencies(self, words: Iterable[str]) -> FloatArray:
        """The natural logarithm of each word's frequency, or -inf for an unknown word."""
        hashes = _hash_words(words)
        indices = np.searchsorted(self._hashes, hashes).clip(max=len(self._hashes) - 1)
        log_frequencies = self._costs[indices] / -_STEPS_PER_NAT
        return np.asarray(np.where(self._hashes[indices] == hashes, log_frequencies, -np.inf))


def fold_case(symbols: str) -> str:
    """Equal for all cases of a word, though a Cyrillic or Greek capital may be a Latin symbol."""
    return symbols.lower().translate(_HOMOGLYPH_FOLDS)


def serialize_lexicon(frequencies: Mapping[str, float]) -> StateDict:
    hashes, costs = _hash_words(frequencies), -_STEPS_PER_NAT * np.log([*frequencies.values()])
    order = np.lexsort((costs, hashes))
    deltas = np.diff(hashes[order], prepend=0).astype("<u4")
    return {
        "hash_deltas": np.ascontiguousarray(deltas.view(np.uint8).reshape(-1, 4).T),
        "costs": np.rint(costs[order]).astype(np.uint8),
    }


def _hash_words(words: Iterable[str]) -> IndexArray:
    hashes = [zlib.crc32(fold_case(word).encode()) >> (32 - _HASH_BITS) for word in words]
    return np.array(hashes, np.intp)
