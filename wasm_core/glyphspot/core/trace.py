"""Each stage's timing and, on request, its intermediate output. Drawing happens elsewhere."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from time import perf_counter
from typing import Literal, TypedDict

import numpy as np

from ..arrays import BoolArray, FloatArray, IndexArray
from ..geometry.shapes import TextBoxes

StageShape = Literal["points", "runs", "quads"]


class Stage(TypedDict):
    """A stage's output in image coordinates. `kinds[i]` is the index in `legend` of `items[i]`.

    An item of "points" is [x, y, radius], of "runs" [x, y, width, height] (one run of a mask), and
    of "quads" four corners. `count` is the number of detections, so it counts masks, not runs.
    """

    name: str
    count: int
    ms: float
    shape: StageShape
    items: list[object]
    kinds: list[int]
    legend: list[str]


class Trace:
    """Accumulates timings and stage outputs over all tiles of one image."""

    def __init__(self, *, records_stages: bool = False) -> None:
        self.records_stages = records_stages
        self.timings_ms: dict[str, float] = {}
        self._stages: dict[str, Stage] = {}
        self._tile_origin, self._tile_scale = np.zeros(2), 1.0

    def set_tile_transform(self, x: float, y: float, scale: float) -> None:
        self._tile_origin, self._tile_scale = np.array([x, y]), scale

    @contextmanager
    def time_stage(self, name: str) -> Iterator[None]:
        start_time = perf_counter()
        yield
        self.timings_ms[name] = self.timings_ms.get(name, 0) + 1000 * (perf_counter() - start_time)

    def record_stage(
        self,
        name: str,
        shape: StageShape,
        items: FloatArray | TextBoxes,
        kinds: IndexArray | BoolArray | None = None,
        legend: Sequence[str] = (),
        count: int | None = None,
    ) -> None:
        """Append `items`, in tile coordinates, to a stage. For "quads", pass `TextBoxes`."""
        if not self.records_stages:
            return
        if isinstance(items, TextBoxes):
            coordinates = items.to_quads() / self._tile_scale + self._tile_origin
        else:
            coordinates = items / self._tile_scale
            coordinates[:, :2] += self._tile_origin
        empty_stage = Stage(
            name=name, count=0, ms=0, shape=shape, items=[], kinds=[], legend=[*legend] or [name]
        )
        stage = self._stages.setdefault(name, empty_stage)
        stage["count"] += len(items) if count is None else count
        stage["items"] += coordinates.astype(np.float64).round(1).tolist()
        stage["kinds"] += [0] * len(items) if kinds is None else kinds.astype(int).tolist()

    def get_stages(self) -> list[Stage]:
        """Return the recorded stages, each with the timing of the same name."""
        for name, stage in self._stages.items():
            stage["ms"] = round(self.timings_ms.get(name, 0), 2)
        return list(self._stages.values())
