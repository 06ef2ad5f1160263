"""Warm starts: adapts a trained recognizer's output layer to another alphabet."""

from dataclasses import replace

import numpy as np

from glyphspot.model_io import StateDict
from glyphspot.recognition.alphabet import SpecialToken
from glyphspot.recognition.scripts import find_dominant_script

from .architecture import FRAMES_PER_POSITION, NETWORK_PREFIX, Architecture

_NEW_SYMBOL_PENALTY = 256  # one nat, so that the start decodes as it did


def adapt_output_layer(
    state_dict: StateDict, target: Architecture
) -> tuple[Architecture, StateDict]:
    """`target` with the backbone of `state_dict`, and the weights for it.

    A new symbol starts as the token of its script, and a new embedding starts at random.
    """
    source = Architecture.from_state_dict(state_dict)
    head = source.layers[-1]._replace(channels=target.layers[-1].channels)
    symbol_indices = np.array([_find_source_index(symbol, source) for symbol in target.alphabet])
    frame_offsets = len(source.alphabet) * np.arange(FRAMES_PER_POSITION)
    rows = (frame_offsets[:, None] + symbol_indices).ravel()
    logit_count, embedding_size = len(rows), head.channels - len(rows)
    rows = np.append(rows, np.arange(-embedding_size, 0))
    prefix = f"{NETWORK_PREFIX}.{head.name}"
    weights, scales, biases = (
        state_dict[f"{prefix}.{key}"][rows] for key in ("weights", "scales", "biases")
    )
    is_new = [
        not index or source.alphabet[index] != symbol
        for index, symbol in zip(symbol_indices, target.alphabet, strict=True)
    ]
    is_new[0] = False
    biases[:logit_count] -= _NEW_SYMBOL_PENALTY * np.tile(is_new, FRAMES_PER_POSITION)
    if not source.cjk_characters:
        weights[logit_count:] = np.random.default_rng(0).integers(
            -8, 9, weights[logit_count:].shape
        )
        biases[logit_count:] = 0
    updates = {f"{prefix}.weights": weights, f"{prefix}.scales": scales, f"{prefix}.biases": biases}
    architecture = replace(target, layers=(*source.layers[:-1], head))
    if source.cjk_characters and target.cjk_characters:
        architecture = replace(architecture, cjk_characters=source.cjk_characters)
    return architecture, {**state_dict, **updates}


def _find_source_index(symbol: str, source: Architecture) -> int:
    script = find_dominant_script(symbol)
    substitutes = symbol, script and script.special_token, SpecialToken.OTHER_SCRIPT
    return next(source.alphabet.index(s) for s in substitutes if s and s in source.alphabet)
