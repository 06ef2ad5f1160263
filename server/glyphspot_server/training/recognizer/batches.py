"""Batch samplers: a stream of generated chunks feeds a pool, which each recognizer draws from."""

import random
from collections.abc import Iterator
from itertools import count, islice
from typing import Any

import numpy as np
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from .architecture import RecognizerConfig
from .augmentation import render_batch
from .crops import Chunk, create_chunk, sample_lines
from .line_generator import LineGenerator
from .line_pool import LinePool
from .real_lines import LineSets
from .targets import LabelEncoder, Targets

_SECONDARY_SCRIPT_WEIGHT = 0.2


class ChunkDataset(Dataset[Chunk]):
    """An endless seeded sequence of chunks of `line_count` lines."""

    def __init__(
        self, generator: LineGenerator | None, real_sets: LineSets, line_count: int, seed: str
    ) -> None:
        self._generator, self._real_sets = generator, real_sets
        self._line_count, self._seed = line_count, seed

    def __getitem__(self, index: int) -> Chunk:
        rng = random.Random(f"{self._seed} {index}")
        lines = sample_lines(rng, self._generator, self._real_sets)
        return create_chunk(islice(lines, self._line_count), rng)

    def stream_chunks(self, worker_count: int = 0) -> Iterator[Chunk]:
        """With `worker_count` above 0, that many processes generate chunks ahead."""
        loader: DataLoader[Any] = DataLoader(
            self,
            batch_size=None,
            sampler=count(),
            num_workers=worker_count,
            collate_fn=Chunk._make,
            multiprocessing_context="fork" if worker_count else None,
        )
        yield from loader


class PoolFeeder:
    """Adds `chunks` to `pool` at the rate at which each line is sampled `reuse_count` times."""

    def __init__(self, pool: LinePool, chunks: Iterator[Chunk], reuse_count: float) -> None:
        self.pool, self._chunks, self._reuse_count = pool, chunks, reuse_count

    def refill_pool(self) -> None:
        while self.pool.line_count * self._reuse_count <= self.pool.sampled_count:
            self.pool.add_chunk(next(self._chunks))


class LineBatchSampler:
    """`prefers_latin` skips most lines of a pool that was generated for all scripts."""

    def __init__(
        self,
        feeder: PoolFeeder,
        config: RecognizerConfig,
        row_count: int,
        *,
        prefers_latin: bool = False,
    ) -> None:
        self._feeder, self._row_count = feeder, row_count
        self._width_scale = config.architecture.width_scale
        self._encoder = LabelEncoder(config.architecture)
        self._non_latin_weight = _SECONDARY_SCRIPT_WEIGHT if prefers_latin else 1

    def __call__(self, rng: random.Random) -> tuple[Tensor, Targets]:
        self._feeder.refill_pool()
        numpy_rng = np.random.default_rng(rng.getrandbits(64))
        batch = self._feeder.pool.sample_batch(
            numpy_rng, self._row_count, self._width_scale, self._non_latin_weight
        )
        return render_batch(batch, numpy_rng), self._encoder.encode_batch(batch)
