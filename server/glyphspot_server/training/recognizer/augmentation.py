"""Resamples a batch of pooled lines into network inputs, with augmentation on the device."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from glyphspot.recognition.preprocess import CROP_HEIGHT

from .line_pool import ROW_WIDTH, LineBatch

# By medium: screen, print, handwriting, sign, real.
_GEOMETRIC_PROBABILITIES = np.array([0.15, 0.5, 0.9, 0.7, 0.9])
_PHOTOMETRIC_PROBABILITIES = np.array([0.1, 0.4, 0.6, 0.45, 0.75])
_MEAN, _DEVIATION = 112, 36  # of a normalized crop


class _LineSampler:
    """Random values that are constant within each line, as (columns,) tensors."""

    def __init__(self, rng: np.random.Generator, line_indices: Tensor, line_count: int) -> None:
        self.line_indices, self._line_count = line_indices, line_count
        self._device = line_indices.device
        self._generator = torch.Generator(self._device).manual_seed(int(rng.integers(1 << 62)))

    def sample_normal(self, count: int) -> Tensor:
        values = torch.randn(
            count, self._line_count, generator=self._generator, device=self._device
        )
        return values.clamp(-2.2, 2.2)[:, self.line_indices]

    def sample_uniform(self, count: int) -> Tensor:
        values = torch.rand(count, self._line_count, generator=self._generator, device=self._device)
        return values[:, self.line_indices]

    def sample_field(self, row_count: int, spacing: int) -> Tensor:
        """(CROP_HEIGHT, columns) of noise, interpolated between nodes `spacing` columns apart."""
        size = CROP_HEIGHT, len(self.line_indices)
        shape = 1, 1, row_count, size[1] // spacing + 2
        grid = torch.randn(shape, generator=self._generator, device=self._device)
        return functional.interpolate(grid, size, mode="bilinear", align_corners=True)[0, 0]


@torch.no_grad()
def render_batch(batch: LineBatch, rng: np.random.Generator | None = None) -> Tensor:
    """The (rows, CROP_HEIGHT / 2, ROW_WIDTH / 2, 4) uint8 input. With `rng`, it is augmented."""
    device, column_count, media = (
        batch.columns.device,
        int(batch.widths.sum()),
        batch.records["medium"],
    )
    flags = np.zeros((2, len(media)), bool)
    if rng:
        probabilities = np.stack(
            (_GEOMETRIC_PROBABILITIES[media], _PHOTOMETRIC_PROBABILITIES[media])
        )
        flags = rng.random(flags.shape) < probabilities
    first_columns = batch.widths.cumsum() - batch.widths
    table = np.stack((batch.widths, first_columns, batch.starts, batch.records["width"], *flags))
    line_table = torch.from_numpy(table).to(device)
    line_indices = torch.repeat_interleave(line_table[0], output_size=column_count)
    widths, offsets, starts, stored_widths, is_warped, is_shaded = line_table[:, line_indices]

    fractions = (torch.arange(column_count, device=device) - offsets + 0.5) / widths
    x = (fractions * stored_widths - 0.5).expand(CROP_HEIGHT, -1)
    y = torch.arange(CROP_HEIGHT, device=device, dtype=torch.float32)[:, None].expand(
        -1, column_count
    )
    if rng is None:
        return _pack_rows(_sample_bilinear(batch.columns, starts, stored_widths, x, y))
    sampler = _LineSampler(rng, line_indices, len(media))
    dx, dy = _sample_displacements(sampler, 2 * fractions - 1, stored_widths, is_warped)
    pixels = _sample_bilinear(batch.columns, starts, stored_widths, x + dx, y + dy)
    mean, deviation = _compute_line_moments(pixels, line_indices, line_table[0])
    pixels = _distort_intensity(sampler, pixels, is_shaded > 0)
    new_mean, new_deviation = _compute_line_moments(pixels, line_indices, line_table[0])
    return _pack_rows((pixels - new_mean) * (deviation / new_deviation) + mean)


def _sample_displacements(
    sampler: _LineSampler, u: Tensor, widths: Tensor, is_active: Tensor
) -> tuple[Tensor, Tensor]:
    """A random second-order warp plus elastic noise, in pixels. `u` spans each line, -1 to 1."""
    v = torch.linspace(-1, 1, CROP_HEIGHT, device=u.device)[:, None]
    normal, uniform = sampler.sample_normal(9) * is_active, sampler.sample_uniform(2)
    elasticity = is_active * (uniform[0] < 0.4) * uniform[1]
    shift = 0.7 * normal[0] + 1.0 * normal[1] * u + 1.3 * normal[2] * (u * u - 1 / 3)
    dy = shift + v * (0.9 * normal[3] + 0.9 * normal[4] * u + 0.3 * is_active)
    dy += elasticity * (0.8 * sampler.sample_field(4, 9) + 0.9 * sampler.sample_field(2, 24))
    foreshortening = 0.03 * normal[5] * widths.clamp(max=200) * (1 - u * u)
    dx = 0.5 * normal[6] + foreshortening + v * (1.8 * normal[7] + 1.2 * normal[8] * u)
    return dx + elasticity * sampler.sample_field(4, 9), dy


def _sample_bilinear(
    columns: Tensor, starts: Tensor, widths: Tensor, x: Tensor, y: Tensor
) -> Tensor:
    """Reads each line at (x, y) from the ring buffer `columns`, replicating its border."""
    x, y = torch.minimum(x.clamp(min=0), widths - 1.001), y.clamp(0, CROP_HEIGHT - 1.001)
    left, top, values = x.floor(), y.floor(), columns.flatten()
    indices = (starts + left.long()) * CROP_HEIGHT + top.long()
    samples = []
    for column_indices in (indices % len(values), (indices + CROP_HEIGHT) % len(values)):
        upper, lower = values[column_indices].float(), values[column_indices + 1].float()
        samples.append(upper.lerp(lower, y - top))
    return samples[0].lerp(samples[1], x - left)


def _compute_line_moments(
    pixels: Tensor, line_indices: Tensor, widths: Tensor
) -> tuple[Tensor, Tensor]:
    """The mean and the standard deviation of each column's line."""
    centered = pixels - _MEAN
    moments = torch.stack((centered.mean(dim=0), centered.square().mean(dim=0)))
    sums = moments.new_zeros(2, len(widths)).index_add_(1, line_indices, moments)
    mean, square = (sums / widths)[:, line_indices]
    return mean + _MEAN, (square - mean * mean).clamp(min=1).sqrt()


def _distort_intensity(sampler: _LineSampler, pixels: Tensor, is_active: Tensor) -> Tensor:
    """Blur, stroke weight, uneven contrast, shadow, clutter, noise, scratches and inversion."""
    probabilities = (0.35, 0.08, 0.4, 0.35, 0.3, 0.1, 0.2, 0.2, 0.05, 0.04)
    choices, amounts = sampler.sample_uniform(2 * len(probabilities)).chunk(2)
    gates = [
        is_active & (choice < limit) for choice, limit in zip(choices, probabilities, strict=True)
    ]
    z = (pixels - _MEAN) / _DEVIATION
    blurred, smeared = (
        functional.avg_pool2d(z[None], size, 1, padding, count_include_pad=False)[0]
        for size, padding in (((3, 3), (1, 1)), ((1, 5), (0, 2)))
    )
    z = z.lerp(blurred, gates[0] * (1.7 * amounts[0] - 0.7)).lerp(
        smeared, gates[1] * 0.9 * amounts[1]
    )
    z = z + gates[2] * (0.3 * amounts[2] - 0.13) * z.clamp(-1.5, 2).square()
    z = z * (1 + gates[3] * 0.35 * amounts[3] * sampler.sample_field(3, 30)).clamp(min=0.2)
    shadow = sampler.sample_field(2, 50)
    z += gates[4] * 0.9 * amounts[4] * torch.where(choices[4] < 0.1, (6 * shadow).tanh(), shadow)
    z += gates[5] * (0.6 * amounts[5] - 0.3) * blurred.flip(1).roll(11, 0)
    z += gates[6] * 0.3 * amounts[6] * sampler.sample_field(16, 2)
    z += gates[7] * 0.3 * amounts[7] * sampler.sample_field(CROP_HEIGHT, 1)
    z = torch.where(gates[8] & (sampler.sample_field(2, 24).abs() < 0.035), 3 * amounts[8] - 1.5, z)
    return torch.where(gates[9], -z, z) * _DEVIATION + _MEAN


def _pack_rows(pixels: Tensor) -> Tensor:
    """Space-to-depth: each 2 x 2 block of `pixels` fills the channels of one pixel."""
    blocks = pixels.round().clamp(0, 255).byte().view(CROP_HEIGHT // 2, 2, -1, ROW_WIDTH // 2, 2)
    return blocks.permute(2, 0, 3, 1, 4).flatten(3)
