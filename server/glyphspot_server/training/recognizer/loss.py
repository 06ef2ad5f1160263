"""The CTC loss, plus cross-entropy for the CJK characters behind the placeholder tokens."""

from collections.abc import Sequence
from itertools import batched, chain
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from glyphspot.arrays import FloatArray, IndexArray
from glyphspot.recognition.alphabet import BLANK, CJK_PLACEHOLDER

from ..networks.precision import create_autocast
from .architecture import EMBEDDING_SIZE, FRAMES_PER_POSITION, Architecture
from .targets import NO_CLASS, Targets

_FRAMES_PER_SYMBOL = 7  # on average, which scales the loss to one symbol
_OUTLIER_NLL = 1.5  # nats per symbol, above which a line is downweighted
_CJK_OUTLIER_NLL = 12
_CLASSIFIER_GAIN = 3  # a rare character's row is seldom updated, so it needs larger updates
_GROUP_FRAME_COUNTS = (40, 100, 200)  # lines between these lengths share one padded CTC call
_MIN_LOG_PROBABILITY = -1e4


class RecognitionLoss(nn.Module):
    """Its parameters are the linear classifier from embeddings to CJK characters."""

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self._alphabet, character_count = architecture.alphabet, len(architecture.cjk_characters)
        self.weights = nn.Parameter(0.02 * torch.randn(character_count, EMBEDDING_SIZE))
        self.biases = nn.Parameter(torch.zeros(character_count))

    @property
    def classifier(self) -> tuple[Tensor, Tensor]:
        return _CLASSIFIER_GAIN * self.weights, _CLASSIFIER_GAIN * self.biases

    @torch.no_grad()
    def load_classifier(self, weights: FloatArray, biases: FloatArray) -> None:
        for parameter, values in ((self.weights, weights), (self.biases, biases)):
            loaded = torch.from_numpy(values[: len(parameter)]).view_as(parameter)
            parameter.copy_(loaded / _CLASSIFIER_GAIN)

    def forward(self, outputs: Tensor, targets: Targets) -> Tensor:
        logits, embeddings = self._split_outputs(outputs)
        log_probabilities = logits.log_softmax(dim=1, dtype=torch.float32)
        total = _compute_ctc_loss(log_probabilities, targets)
        if len(self.biases):
            scores, classes, is_aligned = self._classify_characters(logits, embeddings, targets)
            nll = functional.cross_entropy(scores, classes, reduction="none")
            total = total + (_downweight_outliers(nll, _CJK_OUTLIER_NLL) * is_aligned).sum()
        return total * _FRAMES_PER_SYMBOL / len(logits)

    def compute_distillation_loss(self, outputs: Tensor, teacher_outputs: Tensor) -> Tensor:
        (logits, embeddings), (teacher_logits, teacher_embeddings) = (
            self._split_outputs(outputs),
            self._split_outputs(teacher_outputs),
        )
        loss = _FRAMES_PER_SYMBOL * functional.cross_entropy(logits, teacher_logits.softmax(dim=1))
        return (
            loss + functional.mse_loss(embeddings, teacher_embeddings) if len(self.biases) else loss
        )

    @torch.no_grad()
    def match_lines(self, outputs: Tensor, targets: Targets) -> list[bool]:
        """Whether greedy decoding gives each line's label."""
        logits, embeddings = self._split_outputs(outputs)
        paths = np.split(logits.argmax(dim=1).numpy(force=True), targets.frame_counts.cumsum()[:-1])
        matches = []
        for index, (path, length) in enumerate(zip(paths, targets.label_lengths, strict=True)):
            decoded = path[(path != BLANK) & (np.diff(path, prepend=BLANK) != 0)]
            labels = (
                targets.classes[index, 1 : length + 1],
                targets.alternatives[index, 1 : length + 1],
            )
            matches.append(len(decoded) == length and bool((decoded == labels).any(axis=0).all()))
        if len(self.biases):
            scores, classes, _ = self._classify_characters(logits, embeddings, targets)
            for index in targets.cjk_lines[(scores.argmax(dim=1) != classes).numpy(force=True)]:
                matches[index] = False
        return matches

    def _split_outputs(self, outputs: Tensor) -> tuple[Tensor, Tensor]:
        """The logits of each frame, and the embedding of each output position."""
        logit_count = FRAMES_PER_POSITION * len(self._alphabet)
        sizes = logit_count, outputs.shape[-1] - logit_count
        logits, embeddings = outputs.flatten(0, 2).split(sizes, dim=1)
        return logits.reshape(-1, len(self._alphabet)), embeddings

    def _classify_characters(
        self, logits: Tensor, embeddings: Tensor, targets: Targets
    ) -> tuple[Tensor, Tensor, Tensor]:
        """For each CJK character: the scores at its placeholder's first frame, as in inference, its
        class, and whether its line has as many placeholders as characters, which aligns them."""
        lines, ends = targets.cjk_lines, targets.frame_counts.cumsum()
        ranks = np.arange(len(lines)) - np.searchsorted(lines, lines)
        starts, counts = ends - targets.frame_counts, np.bincount(lines)[lines]
        arrays = starts[lines], ends[lines], ranks, counts, targets.cjk_classes
        first_frames, end_frames, line_ranks, line_counts, classes = _upload(arrays, logits.device)
        is_placeholder = logits.argmax(dim=1) == self._alphabet.index(CJK_PLACEHOLDER)
        totals = functional.pad((is_placeholder & ~is_placeholder.roll(1)).cumsum(0), (1, 0))
        frames = torch.searchsorted(totals, totals[first_frames] + line_ranks + 1) - 1
        positions = frames.clamp(max=len(logits) - 1) // FRAMES_PER_POSITION
        with create_autocast(logits.device.type):
            scores = functional.linear(embeddings.index_select(0, positions), *self.classifier)
        return scores.float(), classes, totals[end_frames] - totals[first_frames] == line_counts


def _upload(arrays: Sequence[IndexArray], device: torch.device) -> list[Tensor]:
    """Copies integer arrays to the device in one transfer."""
    flat = torch.from_numpy(np.concatenate([array.ravel() for array in arrays])).to(device)
    parts = flat.split([array.size for array in arrays])
    return [part.view(array.shape) for part, array in zip(parts, arrays, strict=True)]


def _downweight_outliers(nll: Tensor, threshold: float | Tensor) -> Tensor:
    """Illegible and mislabeled lines would otherwise have the largest gradients."""
    return threshold * torch.log1p(nll / threshold)


class _LineGroup[Array](NamedTuple):
    """n lines of similar length, whose labels are padded to l symbols.

    `classes` (2, n, l + 1) holds the classes and their alternatives. `columns` (n, l) is the label
    as indices into those. `lengths` (3, n) has the first frames, frame counts and label lengths.
    """

    classes: Array
    columns: Array
    lengths: Array


def _group_lines(targets: Targets) -> list[_LineGroup[IndexArray]]:
    first_frames = targets.frame_counts.cumsum() - targets.frame_counts
    all_lengths = np.stack((first_frames, targets.frame_counts, targets.label_lengths))
    group_indices, groups = np.searchsorted(_GROUP_FRAME_COUNTS, targets.frame_counts), []
    for group_index in np.unique(group_indices):
        lines = np.flatnonzero(group_indices == group_index)
        width = int(targets.label_lengths[lines].max(initial=1)) + 1
        classes = np.stack((targets.classes[lines, :width], targets.alternatives[lines, :width]))
        # Adjacent equal symbols share a column, which keeps the blank between them mandatory.
        is_new = np.diff(classes[0], axis=1) != 0
        columns = np.maximum.accumulate(is_new * np.arange(1, width), axis=1).clip(min=1)
        groups.append(_LineGroup(classes, columns, all_lengths[:, lines]))
    return groups


def _compute_ctc_loss(log_probabilities: Tensor, targets: Targets) -> Tensor:
    """CTC over only the classes of each line's label, since the alphabet is far larger."""
    host_groups, device = _group_lines(targets), log_probabilities.device
    tensors = _upload([*chain.from_iterable(host_groups)], device)
    groups = [_LineGroup(*fields) for fields in batched(tensors, 3, strict=True)]
    indices = []
    for (classes, _, lengths), host_group in zip(groups, host_groups, strict=True):
        steps = torch.arange(host_group.lengths[1].max(), device=device)
        frames = lengths[0] + torch.minimum(steps[:, None], lengths[1] - 1)
        indices.append(
            frames[..., None] * log_probabilities.shape[1] + classes.clamp(min=0)[:, None]
        )
    # One gather, since each one's backward pass allocates a gradient for all the logits.
    gathered = log_probabilities.flatten().gather(
        0, torch.cat([part.flatten() for part in indices])
    )
    parts = gathered.split([part.numel() for part in indices])
    losses = [
        _compute_group_loss(part.view_as(part_indices), group, host_group.lengths)
        for part, part_indices, group, host_group in zip(
            parts, indices, groups, host_groups, strict=True
        )
    ]
    return torch.stack(losses).sum()


def _compute_group_loss(
    gathered: Tensor, group: _LineGroup[Tensor], host_lengths: IndexArray
) -> Tensor:
    """`gathered` is (2, frames, lines, label columns): each class's and its alternative's."""
    classes, columns, lengths = group
    first, second = gathered.unbind()
    scores = torch.logaddexp(
        first, second.masked_fill(classes[1] == NO_CLASS, _MIN_LOG_PROBABILITY)
    )
    is_padding = torch.arange(scores.shape[2], device=scores.device) > lengths[2, :, None]
    scores = scores.masked_fill(is_padding, _MIN_LOG_PROBABILITY)
    # PyTorch's CTC gradient assumes normalized inputs. Each path has one term for each frame, so
    # the normalizers can be taken out and added back.
    normalizers = scores.logsumexp(dim=2, keepdim=True)
    _, frame_counts, label_lengths = host_lengths.tolist()
    nll = functional.ctc_loss(
        scores - normalizers,
        columns,
        frame_counts,
        label_lengths,
        reduction="none",
        zero_infinity=True,
    )
    is_valid = torch.arange(len(scores), device=scores.device)[:, None] < lengths[1]
    repeat_counts = ((columns.diff(dim=1) == 0) & ~is_padding[:, 2:]).sum(dim=1)
    is_feasible = lengths[2] + repeat_counts <= lengths[1]
    nll = (nll - (normalizers[..., 0] * is_valid).sum(dim=0)).clamp(min=0) * is_feasible
    return _downweight_outliers(nll, _OUTLIER_NLL * (lengths[2] + 2)).sum()
