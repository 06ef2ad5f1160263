import numpy as np
import pytest
from scipy import ndimage

from glyphspot.geometry.transforms import Rectangle, rotate_points
from glyphspot.image import source as source_module
from glyphspot.image.source import ArraySource
from glyphspot.kernels.resampling import build_octaves, rectify_crops
from tests.support.synthetic_images import make_boxes


def make_noise(height, width):
    pixels = np.random.default_rng(0).integers(0, 256, (height, width, 4), np.uint8)
    pixels[..., 3] = 255
    return pixels


def read_scaled(pixels, scale=1.0):
    return ArraySource(pixels).read(Rectangle(0, 0, *pixels.shape[1::-1]), scale)


def build_averaging_matrix(input_size, output_size, scale):
    centers, radius = (np.arange(output_size)[:, None] + 0.5) / scale, max(0.5, 0.5 / scale)
    edges = np.arange(input_size)
    overlaps = np.minimum(centers + radius, edges + 1) - np.maximum(centers - radius, edges)
    return overlaps.clip(0) / overlaps.clip(0).sum(axis=1, keepdims=True)


@pytest.mark.parametrize("scale", [0.11, 0.5, 0.77, 1.3, 2.5])
def test_scaling_averages_areas(scale):
    pixels = make_noise(61, 83)
    scaled = read_scaled(pixels, scale)
    assert scaled.shape == (round(61 * scale), round(83 * scale), 4)
    row_weights, column_weights = (
        build_averaging_matrix(61, len(scaled), scale),
        build_averaging_matrix(83, scaled.shape[1], scale),
    )
    expected = np.einsum("yi,ijc,xj->yxc", row_weights, pixels, column_weights, optimize=True)
    assert np.abs(scaled - expected).max() < 2


@pytest.mark.parametrize("scale", [0.3, 1.7])
def test_chunked_read_has_no_seams(scale, monkeypatch):
    pixels = make_noise(90, 50)
    unchunked = read_scaled(pixels, scale)
    monkeypatch.setattr(source_module, "_MAX_CHUNK_PIXELS", 500)
    assert np.abs(read_scaled(pixels, scale).astype(int) - unchunked).max() <= 2


def test_octaves_average_2x2_blocks():
    pixels = make_noise(37, 47)
    octaves = build_octaves(pixels)
    assert [octave.shape[:2] for octave in octaves] == [(37, 47), (18, 23), (9, 11)]
    expected = pixels[:36, :46].reshape(18, 2, 23, 2, 4).mean(axis=(1, 3))
    assert np.abs(octaves[1] - expected).max() <= 1


def test_crops_are_sampled_bilinearly_with_replicated_border():
    pixels, angle = make_noise(40, 60), 0.6
    crop = rectify_crops(
        build_octaves(pixels), make_boxes([30, 10, 50, 16, angle]), 16, np.array([50])
    )
    rows, columns = np.indices((16, 50)) + 0.5
    x, y = rotate_points(columns - 25, rows - 8, angle)
    red = pixels[..., 0].astype(float)
    expected = ndimage.map_coordinates(red, (y + 9.5, x + 29.5), order=1, mode="nearest")
    assert np.abs(crop[..., 0] - expected).max() < 2.5
