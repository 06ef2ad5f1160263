"""Greedy (best path) CTC decoding of frame logits into words (Graves et al., 2006)."""

from dataclasses import dataclass

import numpy as np

from ..arrays import FloatArray, IndexArray
from ..geometry.segment_ops import sum_by_group
from ..kernels.network import ACTIVATION_SCALE, Activations
from .alphabet import BLANK, SPACE

_MASKED_LOGIT = -(1 << 15)


@dataclass(frozen=True)
class CtcDecoding:
    """m non-empty words, in order along their lines, with k symbols in total.

    line_indices (m,): non-decreasing.
    word_ends (m,): the exclusive end of each word in `symbols`.
    word_frames (m, 2): the first and the exclusive last frame of each word.
    word_error_odds (m,): the approximate odds that another label sequence is correct.
    symbols (k,): indices into the alphabet.
    frame_indices (k,): each symbol's first frame.
    symbol_error_odds (k,): the minimum error odds over each symbol's frames.
    frame_normalizers (frames,): the approximate logarithm of each frame's softmax denominator.
    positions (k,): each symbol's x in its crop, from -0.5 to 0.5.
    """

    line_indices: IndexArray
    word_ends: IndexArray
    word_frames: IndexArray
    word_error_odds: FloatArray
    symbols: IndexArray
    frame_indices: IndexArray
    symbol_error_odds: FloatArray
    frame_normalizers: FloatArray
    positions: FloatArray

    @property
    def word_starts(self) -> IndexArray:
        return np.concatenate(([0], self.word_ends))[:-1]

    @property
    def word_indices(self) -> IndexArray:
        """(k,): the index of each symbol's word."""
        return np.repeat(np.arange(len(self.word_ends)), self.word_ends - self.word_starts)


def decode_greedy(logits: Activations, frame_counts: IndexArray) -> CtcDecoding:
    """Decode the (frames, symbols) `logits` of concatenated lines, of `frame_counts` frames."""
    frame_lines = np.repeat(np.arange(len(frame_counts)), frame_counts)
    line_starts = np.cumsum(frame_counts) - frame_counts
    labels = logits.argmax(axis=1)
    previous_labels = np.concatenate(([BLANK], labels[:-1]))
    next_labels = np.concatenate((labels[1:], [BLANK]))
    previous_labels[line_starts] = BLANK
    is_run_start = labels != previous_labels
    is_word_start = is_run_start & (labels == SPACE)
    is_word_start[line_starts] = True
    frame_words = np.cumsum(is_word_start) - 1

    symbol_frames = np.flatnonzero(is_run_start & (labels > SPACE))
    symbol_lines = frame_lines[symbol_frames]
    symbol_counts = np.bincount(frame_words[symbol_frames], minlength=frame_words[-1] + 1)
    nonempty_mask = symbol_counts > 0
    error_odds = _compute_error_odds(logits, labels, previous_labels, next_labels)
    best_logits = logits[np.arange(len(labels)), labels] / ACTIVATION_SCALE
    run_starts = np.flatnonzero(is_run_start | is_word_start)
    frame_offsets = symbol_frames + 0.5 - line_starts[symbol_lines]
    word_edges = np.append(np.flatnonzero(is_word_start), len(labels))
    return CtcDecoding(
        line_indices=frame_lines[is_word_start][nonempty_mask],
        word_ends=np.cumsum(symbol_counts[nonempty_mask]),
        word_frames=np.stack((word_edges[:-1], word_edges[1:]), axis=1)[nonempty_mask],
        word_error_odds=sum_by_group(frame_words, error_odds)[nonempty_mask],
        symbols=labels[symbol_frames],
        frame_indices=symbol_frames,
        symbol_error_odds=np.minimum.reduceat(error_odds, run_starts)[labels[run_starts] > SPACE],
        frame_normalizers=best_logits + np.log1p(error_odds),
        positions=frame_offsets / frame_counts[symbol_lines] - 0.5,
    )


def _compute_error_odds(
    logits: Activations, labels: IndexArray, previous_labels: IndexArray, next_labels: IndexArray
) -> FloatArray:
    """For each frame, the odds of the best label that would change the decoded text.

    Labels that only lengthen or shorten a run by one frame decode the same, and are masked.
    """
    frame_indices, is_blank = np.arange(len(labels)), labels == BLANK
    equivalent_labels = [
        np.where(is_blank, neighbors, np.where(neighbors == labels, BLANK, labels))
        for neighbors in (previous_labels, next_labels)
    ]
    masked_cells = frame_indices, np.array([labels, *equivalent_labels])
    masked_logits = logits[masked_cells]
    logits[masked_cells] = _MASKED_LOGIT  # in place, since a copy would cost as much as decoding
    margins = logits.max(axis=1) - masked_logits[0].astype(np.float32)
    logits[masked_cells] = masked_logits
    error_odds: FloatArray = np.exp(margins / ACTIVATION_SCALE)
    return error_odds
