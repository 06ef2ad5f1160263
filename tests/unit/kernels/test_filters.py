import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from glyphspot.kernels.filters import convert_to_gray, dilate, is_opaque, standardize_crops


def make_noise(*shape):
    return np.random.default_rng(shape).integers(0, 256, shape, np.uint8)


@pytest.mark.parametrize("size", [(1, 1), (3, 40), (37, 15), (20, 67)])
@pytest.mark.parametrize("radius", [0, 1, 4, 30])
def test_dilate_matches_maximum_filter(size, radius):
    image = make_noise(*size)
    expected = ndimage.maximum_filter(image, 2 * radius + 1, mode="nearest")
    np.testing.assert_array_equal(dilate(image, radius), expected)


def test_standardize_crops_is_invariant_to_colors():
    foreground = np.zeros((32, 40), bool)
    foreground[8:24, 5::6] = True
    color_pairs = [(0, 255), (250, 10), (110, 150), ((255, 60, 60), (0, 170, 160)), (77, 77)]
    crops = [
        np.where(foreground[..., None], np.resize(a, 4), np.resize(b, 4)) for a, b in color_pairs
    ]
    output = standardize_crops(np.hstack(crops).astype(np.uint8), np.full(len(color_pairs), 40))
    *text_crops, blank_crop = np.hsplit(output.astype(int), len(color_pairs))
    expected = 112 + 36 * (foreground - foreground[4:28].mean()) / foreground[4:28].std()
    assert np.abs(np.array(text_crops) - expected).max() < 15
    assert np.abs(blank_crop - 112).max() <= 1


def test_convert_to_gray_matches_pillow_within_one_level():
    image = make_noise(9, 41, 4)
    expected = np.asarray(Image.fromarray(image).convert("L"), int)
    assert np.abs(convert_to_gray(image) - expected).max() <= 1


@pytest.mark.parametrize("column", [0, 5, 8])
def test_is_opaque_detects_one_translucent_pixel(column):
    pixels = make_noise(3, 9, 4) | np.array([0, 0, 0, 255], np.uint8)
    assert is_opaque(pixels)
    pixels[2, column, 3] = 254
    assert not is_opaque(pixels)
