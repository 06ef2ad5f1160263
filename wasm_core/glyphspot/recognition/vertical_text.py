"""Vertical CJK text: segments a column into characters and recognizes them as a horizontal line."""

from collections.abc import Callable

import numpy as np

from ..arrays import FloatArray, UInt8Array
from ..geometry.shapes import TextBoxes
from ..image.crops import extract_rectified_crop
from ..image.source import ArraySource, PixelSource
from .hypothesis import LineHypothesis, compute_mean_confidence

_COLUMN_WIDTH, _MARGIN = 32, 4  # pixels
# Candidate character pitches, in column widths. The most confident hypothesis selects one.
_PITCHES = (0.8, 0.95, 1.15, 1.45)
_PITCH_PENALTY_WEIGHT = 6  # of a boundary's squared deviation from the pitch, against crossing ink


def recognize_vertical_line(
    source: PixelSource,
    line: TextBoxes,
    recognize: Callable[[PixelSource, TextBoxes], list[LineHypothesis]],
) -> LineHypothesis:
    """The words of one top-to-bottom `line`, with `char_positions` along it."""
    padded_box = line.pad_relative(_MARGIN / _COLUMN_WIDTH, _MARGIN / _COLUMN_WIDTH)
    column = np.rot90(extract_rectified_crop(source, padded_box, _COLUMN_WIDTH + 2 * _MARGIN), -1)
    profile, hypotheses = _compute_projection_profile(column), []
    segmentations = {_find_boundaries(profile, pitch * _COLUMN_WIDTH) for pitch in _PITCHES}
    for boundaries in sorted(segmentations):
        line_image = _build_horizontal_image(column, boundaries)
        height, width = line_image.shape[:2]
        box = TextBoxes.from_columns(
            np.array([width / 2]), np.array([height / 2]), width - 2 * _MARGIN, _COLUMN_WIDTH
        )
        boundary_x = np.linspace(_MARGIN - width / 2, width / 2 - _MARGIN, len(boundaries))
        along = (np.array(boundaries) / len(column) - 0.5) * padded_box.lengths
        hypotheses.append(
            [
                word._replace(
                    char_positions=np.interp(word.char_positions, boundary_x, along).tolist()
                )
                for word in recognize(ArraySource(line_image), box)[0]
            ]
        )
    return max(hypotheses, key=compute_mean_confidence)


def _compute_projection_profile(column: UInt8Array) -> FloatArray:
    """The standard deviation of each pixel row, divided by the mean over all rows."""
    row_std = column[:, _MARGIN:-_MARGIN, :3].sum(axis=2).std(axis=1)
    profile: FloatArray = row_std / (row_std.mean() + 1e-6)
    return profile


def _find_boundaries(profile: FloatArray, pitch: float) -> tuple[int, ...]:
    """The y of each character boundary: greedy minima of `profile`, about `pitch` pixels apart."""
    steps = np.arange(round(0.65 * pitch), round(1.3 * pitch))
    penalties = _PITCH_PENALTY_WEIGHT * (steps / pitch - 1) ** 2
    y = _MARGIN + round((_COLUMN_WIDTH - pitch) / 2) if pitch < _COLUMN_WIDTH + _MARGIN else 0
    boundaries = [y]
    while y + 1.3 * pitch < len(profile) - _MARGIN:
        y += int(steps[(profile[y + steps] + penalties).argmin()])
        boundaries.append(y)
    return *boundaries, max(min(y + round(pitch), len(profile)), y + 1)


def _build_horizontal_image(column: UInt8Array, boundaries: tuple[int, ...]) -> UInt8Array:
    """The characters of `column` from left to right, padded with the background color."""
    height, tops, bottoms = column.shape[1], np.array(boundaries[:-1]), np.array(boundaries[1:])
    row_indices = (tops + bottoms - height) // 2 + np.arange(height)[:, None]
    cells = column[np.minimum(row_indices, len(column) - 1), _MARGIN:-_MARGIN]
    background = np.median(column[:, [0, -1]], axis=(0, 1)).astype(np.uint8)
    cells[(row_indices < tops) | (row_indices >= bottoms)] = background
    padding = np.tile(background, (height, _MARGIN, 1))
    return np.concatenate((padding, cells.reshape(height, -1, 4), padding), axis=1)
