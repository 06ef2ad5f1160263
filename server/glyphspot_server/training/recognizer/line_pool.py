"""A replay buffer of line crops on the training device, and the batches drawn from it.

Rendering a line takes far longer than a GPU needs to train on it, so each is sampled many times
with new augmentation (data echoing).
"""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from glyphspot.arrays import FloatArray, IndexArray
from glyphspot.recognition.preprocess import CROP_HEIGHT

from .crops import LINE_RECORD, Chunk

# Short rows expose the network to the zero padding that surrounds a lone line in inference.
ROW_WIDTH = 2048
WIDTH_STEP = 8  # the network's largest stride
_COLUMNS_PER_LINE = 160  # above the mean, so that the records wrap around before the columns do


@dataclass(frozen=True)
class LineBatch:
    """n lines whose `widths` (n,) fill whole rows of ROW_WIDTH. `starts` (n,) index `columns`."""

    columns: Tensor
    starts: IndexArray
    widths: IndexArray
    records: NDArray[np.void]


class LinePool:
    """A ring buffer of the last `capacity` lines."""

    def __init__(self, capacity: int, device: str) -> None:
        size = capacity * _COLUMNS_PER_LINE + ROW_WIDTH
        self._columns = torch.empty((size, CROP_HEIGHT), dtype=torch.uint8, device=device)
        self._records, self._starts = np.zeros(capacity, LINE_RECORD), np.zeros(capacity, np.intp)
        self.line_count = self.sampled_count = self._column_count = 0

    def add_chunk(self, chunk: Chunk) -> None:
        widths, device = chunk.records["width"], self._columns.device
        slots = (self.line_count + np.arange(len(widths))) % len(self._records)
        self._records[slots] = chunk.records
        self._starts[slots] = self._column_count + widths.cumsum() - widths
        indices = self._column_count + torch.arange(len(chunk.columns), device=device)
        self._columns[indices % len(self._columns)] = torch.from_numpy(chunk.columns).to(device)
        self.line_count += len(widths)
        self._column_count += len(chunk.columns)

    def sample_batch(
        self, rng: np.random.Generator, row_count: int, width_scale: float, non_latin_weight: float
    ) -> LineBatch:
        """`non_latin_weight` is the probability of keeping a line that is not Latin."""
        slots, widths = np.empty(0, np.intp), np.empty(0)
        while widths.sum() < row_count * ROW_WIDTH:
            candidates = rng.integers(min(self.line_count, len(self._records)), size=16 * row_count)
            keep = self._records["is_latin"][candidates] | (
                rng.random(len(candidates)) < non_latin_weight
            )
            keep &= self._starts[candidates] >= self._column_count - len(self._columns)
            scales = width_scale * np.exp(rng.normal(0, 0.1, keep.sum()))
            slots = np.append(slots, candidates[keep])
            widths = np.append(widths, self._records["width"][candidates[keep]] * scales)
        fitted_widths = fit_widths_to_rows(widths, row_count)
        slots = slots[: len(fitted_widths)]
        self.sampled_count += len(slots)
        return LineBatch(self._columns, self._starts[slots], fitted_widths, self._records[slots])


def fit_widths_to_rows(widths: FloatArray, row_count: int) -> IndexArray:
    """Stretches the first lines slightly, so that each of `row_count` rows ends between two."""
    edges = np.cumsum([0, *np.maximum(widths, 2 * WIDTH_STEP)])
    row_edges = np.arange(row_count + 1) * ROW_WIDTH
    nearest = np.rint(np.interp(row_edges, edges, np.arange(len(edges)))).astype(np.intp)
    stretched = np.interp(edges[: nearest[-1] + 1], edges[nearest], row_edges)
    return np.asarray(np.diff(np.rint(stretched / WIDTH_STEP)) * WIDTH_STEP, np.intp)


def pack_chunk(chunk: Chunk, width_scale: float, device: str) -> LineBatch:
    """The chunk's lines in order, for validation. Those past the last whole row are dropped."""
    stored_widths = chunk.records["width"].astype(np.intp)
    scaled_widths = stored_widths * width_scale
    widths = fit_widths_to_rows(scaled_widths, max(int(scaled_widths.sum() // ROW_WIDTH), 1))
    starts, count = stored_widths.cumsum() - stored_widths, len(widths)
    columns = torch.from_numpy(chunk.columns).to(device)
    return LineBatch(columns, starts[:count], widths, chunk.records[:count])
