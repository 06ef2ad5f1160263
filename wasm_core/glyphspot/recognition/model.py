"""One CTC network with its alphabet: recognizes the words in line boxes."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..arrays import BoolArray, FloatArray, IndexArray, sigmoid
from ..errors import ModelError
from ..geometry.shapes import TextBoxes
from ..image.crops import extract_rectified_crops
from ..image.source import PixelSource
from ..kernels.layers import deserialize_layers
from ..kernels.network import ACTIVATION_SCALE, Activations, Network
from ..model_io import StateDict, require_array
from .alphabet import CJK_PLACEHOLDER, SpecialToken
from .cjk_classifier import CjkClassifier
from .ctc import CtcDecoding, decode_greedy
from .hypothesis import FrameLogits, LineHypothesis, RecognizedWord
from .preprocess import (
    COLUMN_STRIDE,
    CROP_HEIGHT,
    FRAME_WIDTH,
    add_crop_margins,
    build_network_input,
    compute_crop_widths,
)
from .scripts import LATIN, NON_LATIN_SCRIPTS, find_dominant_script

# Inputs of the logistic regression for word confidence, in the order of the stored weights.
CONFIDENCE_FEATURE_NAMES = (
    "log_odds",
    "log_odds_above_3",
    "log_symbol_count",
    "log_height",
    "line_mean_log_odds",
    "line_special_token_fraction",
)
_STORED_PREFIX = "reader"  # of the network's keys in a model file
_MAX_BATCH_WIDTH = 16384  # pixels: bounds the memory on a dense page
MAX_ASPECT_RATIO = 2000  # a longer line is a ruling line, not text
_FRAMES_PER_POSITION = COLUMN_STRIDE // FRAME_WIDTH  # CTC frames per output position
_RESCORING_THRESHOLD = 0.95  # the confidence below which a word keeps its logits
_MIN_WIDTH_SCALE, _MAX_WIDTH_SCALE = 0.25, 4


class RecognizedBatch(NamedTuple):
    """The m `words` of the n lines `line_indices`.

    `word_line_indices` (m,) gives each word's line, and `features` (m, 6) its confidence features.
    `token_probabilities` (n, len(SpecialToken)) is each token's maximum over a line's frames.
    """

    line_indices: IndexArray
    token_probabilities: FloatArray
    words: list[RecognizedWord]
    word_line_indices: list[int]
    features: FloatArray


class Recognizer:
    """`width_scale` scales line crops horizontally: lower is faster, but crowds narrow letters."""

    def __init__(self, name: str, state_dict: StateDict) -> None:
        alphabet = require_array(state_dict, "alphabet", None)
        if alphabet.dtype.kind not in "iu":
            raise ModelError(f"array 'alphabet' must hold integers, got dtype {alphabet.dtype}")
        if len(invalid := alphabet[(alphabet < 0) | (alphabet >= 0xF900)]):
            raise ModelError(
                f"array 'alphabet' must hold code points from 0 to 0xF8FF, got {invalid[0]}"
            )
        self._alphabet, self._symbols = alphabet, "".join(map(chr, alphabet.tolist()))
        self.name, self._token_indices = name, [*map(self._symbols.find, SpecialToken)]
        self.supports_vertical = any(
            script.supports_vertical and script.symbol_pattern.search(self._symbols)
            for script in NON_LATIN_SCRIPTS
        )
        self.width_scale = float(require_array(state_dict, "width_scale"))
        if not _MIN_WIDTH_SCALE <= self.width_scale <= _MAX_WIDTH_SCALE:
            raise ModelError(
                f"array 'width_scale' must be from {_MIN_WIDTH_SCALE} to {_MAX_WIDTH_SCALE}, "
                f"got {self.width_scale}"
            )
        is_cjk = ord(CJK_PLACEHOLDER) in alphabet
        self.cjk_classifier = CjkClassifier(state_dict) if is_cjk else None
        layers = deserialize_layers(state_dict, _STORED_PREFIX)
        self._network = Network(layers, state_dict, _STORED_PREFIX)
        dummy_input = np.zeros((CROP_HEIGHT // 2, CROP_HEIGHT // 2, 4), np.uint8)
        output_shape = self._network(dummy_input).shape
        embedding_size = self.cjk_classifier.embedding_size if self.cjk_classifier else 0
        channel_count = _FRAMES_PER_POSITION * len(alphabet) + embedding_size
        if output_shape != (expected_shape := (1, CROP_HEIGHT // COLUMN_STRIDE, channel_count)):
            raise ModelError(
                f"an alphabet of {len(alphabet)} symbols requires the output shape "
                f"{expected_shape}, got {output_shape}"
            )
        self._confidence_weights = require_array(
            state_dict, "confidence.weights", len(CONFIDENCE_FEATURE_NAMES)
        )
        self._confidence_bias = require_array(state_dict, "confidence.bias")

    def __call__(
        self, source: PixelSource, lines: TextBoxes, requested_languages: Collection[str] = ()
    ) -> list[LineHypothesis]:
        """Each line's words, from left to right."""
        return self.recognize_with_tokens(source, lines, requested_languages)[0]

    def recognize_with_tokens(
        self, source: PixelSource, lines: TextBoxes, requested_languages: Collection[str] = ()
    ) -> tuple[list[LineHypothesis], FloatArray]:
        """Each line's words, and the (lines, len(SpecialToken)) probabilities of its tokens."""
        hypotheses: list[LineHypothesis] = [[] for _ in range(len(lines))]
        token_probabilities = np.zeros((len(lines), len(SpecialToken)))
        for batch in self.recognize_batches(source, lines, requested_languages):
            token_probabilities[batch.line_indices] = batch.token_probabilities
            for line_index, word in zip(batch.word_line_indices, batch.words, strict=True):
                hypotheses[line_index].append(word)
        return hypotheses, token_probabilities

    def recognize_batches(
        self, source: PixelSource, lines: TextBoxes, requested_languages: Collection[str] = ()
    ) -> Iterator[RecognizedBatch]:
        valid_mask = (lines.heights >= 1) & (lines.lengths <= MAX_ASPECT_RATIO * lines.heights)
        crop_boxes = add_crop_margins(lines)
        crop_widths = compute_crop_widths(crop_boxes, self.width_scale)
        batch_indices = np.cumsum(crop_widths * valid_mask) // _MAX_BATCH_WIDTH
        for batch_index in sorted(set(batch_indices[valid_mask].tolist())):
            line_indices = np.flatnonzero((batch_indices == batch_index) & valid_mask)
            boxes, widths = crop_boxes[line_indices], crop_widths[line_indices]
            crops = extract_rectified_crops(source, boxes, CROP_HEIGHT, widths)
            outputs = self._network(build_network_input(crops, widths))[0]
            logits, embeddings = np.split(outputs, [_FRAMES_PER_POSITION * len(self._alphabet)], 1)
            logits = logits.reshape(-1, len(self._alphabet))
            decoding, code_points = self._identify_symbols(
                decode_greedy(logits, widths // FRAME_WIDTH), embeddings, requested_languages
            )
            words, features = self._build_words(decoding, code_points, logits, boxes)
            tokens = self._compute_token_probabilities(logits, decoding, widths // FRAME_WIDTH)
            word_lines = line_indices[decoding.line_indices].tolist()
            yield RecognizedBatch(line_indices, tokens, words, word_lines, features)

    def _compute_token_probabilities(
        self, logits: Activations, decoding: CtcDecoding, frame_counts: IndexArray
    ) -> FloatArray:
        token_logits = logits[:, self._token_indices].T / ACTIVATION_SCALE
        first_frames = np.cumsum(frame_counts) - frame_counts
        maxima = np.maximum.reduceat(
            token_logits - decoding.frame_normalizers, first_frames, axis=1
        )
        probabilities: FloatArray = np.exp(maxima).T * (np.array(self._token_indices) >= 0)
        return probabilities

    def _identify_symbols(
        self, decoding: CtcDecoding, embeddings: Activations, requested_languages: Collection[str]
    ) -> tuple[CtcDecoding, IndexArray]:
        """Each symbol's code point, and `decoding` with the CJK classifier's error odds added."""
        code_points = self._alphabet[decoding.symbols]
        placeholder_indices = np.flatnonzero(code_points == ord(CJK_PLACEHOLDER))
        if not (self.cjk_classifier and len(placeholder_indices)):
            return decoding, code_points
        word_indices = decoding.word_indices[placeholder_indices]
        code_points[placeholder_indices], error_odds = self.cjk_classifier(
            embeddings[decoding.frame_indices[placeholder_indices] // _FRAMES_PER_POSITION],
            decoding.line_indices[word_indices],
            requested_languages,
        )
        classifier_odds = np.bincount(word_indices, error_odds, len(decoding.word_error_odds))
        word_error_odds = decoding.word_error_odds + classifier_odds
        return replace(decoding, word_error_odds=word_error_odds), code_points

    def _build_words(
        self,
        decoding: CtcDecoding,
        code_points: IndexArray,
        logits: Activations,
        crop_boxes: TextBoxes,
    ) -> tuple[list[RecognizedWord], FloatArray]:
        word_crop_boxes, word_indices = crop_boxes[decoding.line_indices], decoding.word_indices
        is_token = (code_points >= ord(min(SpecialToken))) & (code_points <= ord(max(SpecialToken)))
        has_token = np.bincount(word_indices, is_token, len(word_crop_boxes)) > 0
        features = _compute_confidence_features(decoding, word_crop_boxes, has_token)
        confidences = sigmoid(features @ self._confidence_weights + self._confidence_bias).tolist()
        symbols = "".join(map(chr, code_points.tolist()))
        positions = (decoding.positions * word_crop_boxes.lengths[word_indices]).tolist()
        spans = [
            *map(slice, decoding.word_starts.tolist(), decoding.word_ends.tolist(), strict=True)
        ]
        words = [
            RecognizedWord(
                text := symbols[span],
                confidence,
                positions[span],
                find_dominant_script(text) or LATIN,
                logits=()
                if confidence >= _RESCORING_THRESHOLD
                else (FrameLogits(logits[start:end].copy(), self._symbols),),
                model_name=self.name,
            )
            for span, confidence, (start, end) in zip(
                spans, confidences, decoding.word_frames.tolist(), strict=True
            )
        ]
        for word_index in np.flatnonzero(has_token).tolist():
            word, span = words[word_index], spans[word_index]
            probabilities = is_token[span] / (1 + decoding.symbol_error_odds[span])
            token = SpecialToken(word.text[probabilities.argmax()])
            words[word_index] = RecognizedWord(
                "", 0, word.char_positions, LATIN, token, float(probabilities.max()), (), self.name
            )
        return words, features


def _compute_confidence_features(
    decoding: CtcDecoding, word_crop_boxes: TextBoxes, has_token: BoolArray
) -> FloatArray:
    """The (m, 6) `CONFIDENCE_FEATURE_NAMES` of m words.

    The line features lower a word's confidence when its neighbors are uncertain or in another
    script.
    """
    line_indices, log_odds = decoding.line_indices, -np.log(decoding.word_error_odds + 1e-5)
    word_counts = np.bincount(line_indices)[line_indices]
    feature_columns = (
        log_odds,
        np.maximum(log_odds - 3, 0),
        np.log(decoding.word_ends - decoding.word_starts),
        np.log(np.minimum(word_crop_boxes.heights, CROP_HEIGHT)),
        np.bincount(line_indices, np.minimum(log_odds, 5))[line_indices] / word_counts,
        np.bincount(line_indices, has_token)[line_indices] / word_counts,
    )
    return np.array(feature_columns, float).T
