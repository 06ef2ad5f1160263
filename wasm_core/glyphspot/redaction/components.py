"""Connected components of a multi-scale morphological top-hat, in both polarities."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..arrays import BoolArray, FloatArray, IndexArray, UInt8Array
from ..geometry.segment_ops import (
    IndexPairs,
    average_by_group,
    expand_ranges,
    get_group_ranges,
    label_connected_components,
)
from ..geometry.shapes import TextBoxes
from ..image.color import srgb_to_lab
from ..kernels import filters

MIN_CONTRAST = 18  # gray levels: a lower value finds fainter text, and far more texture
# Each level finds strokes up to twice the radius wide. The next runs on its downsampled background.
_RADIUS, _DOWNSAMPLE_FACTOR, _LEVEL_COUNT = 4, 3, 3
# In pixels of a level.
_MAX_RUN_LENGTH = 48  # a longer run is a ruling line, which would join the glyphs that it touches
_MIN_SIZE, _MAX_SIZE = 3, 110  # of a component's longer side
_SAMPLE_GRID_SIZE = 9  # samples per side of a component's neighborhood


@dataclass(frozen=True)
class Components:
    """n components: axis-aligned boxes, (n, 3) L*a*b* colors, and (n,) polarities and areas.

    `background_uniformity` (n,) is the fraction of a component's neighborhood that has the gray
    level of its background.
    """

    boxes: TextBoxes
    colors: FloatArray
    is_bright: BoolArray
    areas: FloatArray
    background_uniformity: FloatArray

    def __len__(self) -> int:
        return len(self.boxes)

    @property
    def fill_ratios(self) -> FloatArray:
        return self.areas / self.boxes.areas

    def select(self, indices: IndexArray | BoolArray) -> Components:
        return Components(*(array[indices] for array in vars(self).values()))


def find_components(tile: UInt8Array) -> Components:
    """The dark and the bright components of an RGBA `tile`."""
    gray = filters.convert_to_gray(tile)
    level_components = [
        *_find_dark_components(tile, gray, is_inverted=False),
        *_find_dark_components(tile, ~gray, is_inverted=True),
    ]
    boxes, *arrays = zip(*(vars(level).values() for level in level_components), strict=True)
    return Components(TextBoxes.concatenate(boxes), *map(np.concatenate, arrays))


def _find_dark_components(
    tile: UInt8Array, gray: UInt8Array, *, is_inverted: bool
) -> Iterator[Components]:
    """The components that are dark in `gray`, for each level."""
    level_image = gray
    for level in range(_LEVEL_COUNT):
        background = ~filters.dilate(~filters.dilate(level_image, _RADIUS), _RADIUS)
        top_hat, scale = background - level_image, _DOWNSAMPLE_FACTOR**level
        thresholds = np.maximum(filters.dilate(top_hat, 2) // 3, MIN_CONTRAST)
        y, left, right = _find_runs(top_hat > thresholds)
        labels = _label_runs(y, left, right)
        count, run_lengths = int(labels.max(initial=-1)) + 1, (right - left).astype(np.float64)
        min_x, max_x = get_group_ranges(labels, count, left * float(scale), right * float(scale))
        min_y, max_y = get_group_ranges(labels, count, y * float(scale), (y + 1) * float(scale))
        width, height = max_x - min_x, max_y - min_y
        boxes = TextBoxes.from_columns(min_x + width / 2, min_y + height / 2, width, height)
        sizes = np.maximum(width, height) / scale
        keep_mask = (sizes >= _MIN_SIZE) & (sizes <= _MAX_SIZE)

        run_centers = y * scale, (left + right - 1) // 2 * scale
        *colors, foreground = np.array(
            average_by_group(labels, run_lengths, *tile[run_centers].T[:3], gray[run_centers])
        )
        yield Components(
            boxes[keep_mask],
            srgb_to_lab(np.array(colors)[:, keep_mask]).T,
            np.full(keep_mask.sum(), is_inverted),
            np.bincount(labels, run_lengths)[keep_mask] * float(scale**2),
            _measure_background_uniformity(gray, boxes[keep_mask], foreground[keep_mask]),
        )
        level_image = np.ascontiguousarray(background[::_DOWNSAMPLE_FACTOR, ::_DOWNSAMPLE_FACTOR])


def _find_runs(mask: BoolArray) -> tuple[IndexArray, IndexArray, IndexArray]:
    """The y, start x and end x of each horizontal run, in raster order, without ruling lines."""
    transitions = np.flatnonzero(
        np.diff(mask & ~_find_vertical_lines(mask), axis=1, prepend=False, append=False)
    )
    y, x = np.divmod(transitions.reshape(-1, 2), mask.shape[1] + 1)
    is_short = x[:, 1] - x[:, 0] <= _MAX_RUN_LENGTH
    return y[is_short, 0], x[is_short, 0], x[is_short, 1]


def _find_vertical_lines(mask: BoolArray) -> BoolArray:
    """The morphological opening of `mask` with a 64 x 1 element, by shifts that double."""
    opening, shifts = mask.copy(), [1 << power for power in range(6)]
    for shift in shifts:
        opening[:-shift] &= opening[shift:]
        opening[-shift:] = False
    for shift in shifts:
        opening[shift:] |= opening[:-shift]
    return opening


def _label_runs(y: IndexArray, left: IndexArray, right: IndexArray) -> IndexArray:
    """Each run's component label, with 8-connectivity."""
    stride = int(right.max(initial=0)) + 2
    starts, ends = y * stride + left, y * stride + right
    first_below = ends.searchsorted(starts + stride)
    neighbor_counts = starts.searchsorted(ends + stride, side="right") - first_below
    pairs = IndexPairs(*expand_ranges(first_below, neighbor_counts))
    return label_connected_components(len(y), pairs)


def _measure_background_uniformity(
    gray: UInt8Array, boxes: TextBoxes, foreground: FloatArray
) -> FloatArray:
    """(n,) in 0..1, and 0 below `MIN_CONTRAST`. `foreground` holds each box's stroke gray level."""
    x, y, width, height, *_ = boxes.table.T[:, :, None]
    margin, offsets = 4 + 0.7 * np.maximum(width, height), np.linspace(-0.5, 0.5, _SAMPLE_GRID_SIZE)
    columns = np.clip(x + offsets * (width + margin), 0, gray.shape[1] - 1).astype(np.intp)
    rows = np.clip(y + offsets * (height + margin), 0, len(gray) - 1).astype(np.intp)
    sample_count = _SAMPLE_GRID_SIZE**2
    samples = gray[rows[:, :, None], columns[:, None]].reshape(-1, sample_count).astype(np.int16)
    background = np.sort(samples, axis=1)[:, 2 * sample_count // 3]
    contrast = background - foreground
    is_background = np.abs(samples - background[:, None]) < 0.1 * contrast[:, None]
    uniformity: FloatArray = is_background.mean(axis=1) * (contrast > MIN_CONTRAST)
    return uniformity
