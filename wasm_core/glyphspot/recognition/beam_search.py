"""CTC beam search over one word's frames, for the spellings that greedy decoding discards."""

from collections import defaultdict
from heapq import nlargest
from operator import itemgetter

import numpy as np

from ..kernels.network import ACTIVATION_SCALE
from .alphabet import BLANK
from .hypothesis import FrameLogits

_BEAM_WIDTH = 48
_MAX_SYMBOLS_PER_FRAME = 5
_MIN_SYMBOL_ODDS = 2e-3  # against the frame's best symbol


def search_spellings(logits: FrameLogits) -> dict[str, float]:
    """The likeliest symbol sequences, each with its probability summed over CTC paths."""
    # The key is the collapsed text, and the last frame's symbol or "" for a blank.
    beams = {("", ""): 1.0}
    previous_symbols: list[tuple[str, float]] = []
    for symbols in _list_frame_symbols(logits):
        if len(symbols) == 1 and symbols == previous_symbols:
            continue
        extended: dict[tuple[str, str], float] = defaultdict(float)
        for (text, last_symbol), probability in beams.items():
            for symbol, symbol_probability in symbols:
                new_text = text if symbol == last_symbol else text + symbol
                extended[new_text, symbol] += probability * symbol_probability
        if len(beams := extended) > _BEAM_WIDTH:
            beams = dict(nlargest(_BEAM_WIDTH, extended.items(), key=itemgetter(1)))
        previous_symbols = symbols
    spellings: dict[str, float] = defaultdict(float)
    for (text, _), probability in beams.items():
        spellings[text.strip()] += probability
    return spellings


def _list_frame_symbols(logits: FrameLogits) -> list[list[tuple[str, float]]]:
    """Each frame's plausible symbols, with their probabilities renormalized."""
    margins = logits.values.max(axis=1, keepdims=True).astype(np.int32) - logits.values
    frame_indices, symbol_indices = np.nonzero(
        margins < -ACTIVATION_SCALE * np.log(_MIN_SYMBOL_ODDS)
    )
    odds = np.exp(-margins[frame_indices, symbol_indices] / ACTIVATION_SCALE)
    probabilities = odds / np.bincount(frame_indices, odds)[frame_indices]
    frames: list[list[tuple[str, float]]] = [[] for _ in margins]
    rows = zip(frame_indices.tolist(), symbol_indices.tolist(), probabilities.tolist(), strict=True)
    for frame_index, symbol_index, probability in rows:
        symbol = "" if symbol_index == BLANK else logits.alphabet[symbol_index]
        frames[frame_index].append((symbol, probability))
    return [nlargest(_MAX_SYMBOLS_PER_FRAME, symbols, key=itemgetter(1)) for symbols in frames]
