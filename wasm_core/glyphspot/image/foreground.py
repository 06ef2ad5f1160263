"""Estimating a line's foreground and background colors by PCA and local two-means clustering."""

from dataclasses import dataclass

import numpy as np

from ..arrays import BoolArray, FloatArray, UInt8Array
from ..geometry.shapes import TextBoxes
from .crops import extract_rectified_crop, get_pixel_center_offsets
from .source import PixelSource

_CROP_HEIGHT = 40
_MARGIN_HEIGHT = 4  # rows of the crop above and below the line's box
_EDGE_ROWS = slice(2, 9)  # mostly inside the box, since a sign's board may end at its edge
_MIN_CONTRAST = 4.0  # in 8-bit levels: a line with less is treated as blank


@dataclass(frozen=True)
class ForegroundModel:
    """The two colors of one line, which may vary along it with the illumination.

    `color_axis` (3,) is the unit RGB vector from background to foreground. `background_levels` and
    `foreground_levels` (k,) are their projections on it at the local coordinates `along` (k,).
    """

    color_axis: FloatArray
    along: FloatArray
    background_levels: FloatArray
    foreground_levels: FloatArray

    def estimate_alpha(self, pixels: UInt8Array, along: FloatArray) -> FloatArray:
        """Map RGBA `pixels` at `along` to about 0 for background and about 1 for foreground."""
        background = np.interp(along, self.along, self.background_levels)
        contrast = np.interp(along, self.along, self.foreground_levels) - background
        alpha: FloatArray = (pixels[..., :3] @ self.color_axis - background) / contrast
        return alpha


def fit_foreground_model(source: PixelSource, box: TextBoxes) -> ForegroundModel:
    """Cluster a line's pixels into two colors. The one along the box's edges is the background."""
    padded_box = box.pad_relative(0, _MARGIN_HEIGHT / (_CROP_HEIGHT - 2 * _MARGIN_HEIGHT))
    crop = extract_rectified_crop(source, padded_box, _CROP_HEIGHT)[..., :3].astype(np.float32)
    text_rows = slice(_MARGIN_HEIGHT, -_MARGIN_HEIGHT)

    # PCA after removing the illumination also separates colors that differ only in hue.
    high_pass = crop - _compute_moving_average(crop[text_rows].mean(axis=0))
    samples = high_pass[text_rows].reshape(-1, 3)
    color_axis = np.linalg.eigh(samples.T @ samples).eigenvectors[:, -1]
    levels = crop @ color_axis
    is_high = high_pass @ color_axis > 0
    for _ in range(3):
        low_mean, high_mean = _compute_class_means(levels[text_rows], is_high[text_rows])
        is_high = levels > (low_mean + high_mean) / 2

    along = get_pixel_center_offsets(crop.shape[1], box.lengths[0])
    if _is_background(is_high):
        color_axis, low_mean, high_mean = -color_axis, -high_mean, -low_mean
    # Between words there is no foreground, and the two classes only split the background noise.
    contrast = high_mean - low_mean
    min_contrast = max(0.5 * float(np.median(contrast)), 0.3 * float(contrast.max()), _MIN_CONTRAST)
    foreground_levels = low_mean + np.maximum(contrast, min_contrast)
    return ForegroundModel(color_axis, along, low_mean, foreground_levels)


def _compute_moving_average(values: FloatArray) -> FloatArray:
    """Average over axis 0 with a window of radius `_CROP_HEIGHT`."""
    prefix_sums = np.concatenate((np.zeros_like(values[:1]), values)).cumsum(axis=0, dtype=float)
    indices = np.arange(len(values))
    starts = np.maximum(indices - _CROP_HEIGHT, 0)
    ends = np.minimum(indices + _CROP_HEIGHT + 1, len(values))
    means: FloatArray = ((prefix_sums[ends] - prefix_sums[starts]).T / (ends - starts)).T
    return means


def _compute_class_means(levels: FloatArray, is_high: BoolArray) -> tuple[FloatArray, FloatArray]:
    """Compute the local (low, high) class means per column, with the global means as a prior."""
    counts, sums = is_high.sum(axis=0), (levels * is_high).sum(axis=0)
    column_stats = np.array(
        [[len(is_high) - counts, counts], [levels.sum(axis=0) - sums, sums]], float
    )
    (class_counts, class_sums), prior_weight = column_stats.sum(axis=2), 0.01
    global_means = np.where(
        class_counts, class_sums / class_counts.clip(min=1), class_sums.sum() / is_high.size
    )
    local_counts, local_sums = _compute_moving_average(column_stats.T).T
    means = (local_sums + prior_weight * global_means[:, None]) / (local_counts + prior_weight)
    return means[0], means[1]


def _is_background(class_mask: BoolArray) -> bool:
    """Test whether a class has the majority of the pixels along the top and bottom edges."""
    return bool(class_mask[_EDGE_ROWS].mean() + class_mask[::-1][_EDGE_ROWS].mean() > 1)
