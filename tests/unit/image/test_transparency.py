import numpy as np
import pytest

from glyphspot.geometry.transforms import Rectangle
from glyphspot.image.source import ArraySource
from glyphspot.kernels.filters import is_opaque

BLACK, WHITE, GRAY = ((level,) * 3 for level in (0, 255, 128))


@pytest.mark.parametrize(
    ("colors", "min_contrast"),
    [
        ([BLACK], 200),
        ([WHITE], 200),
        ([GRAY], 100),
        ([BLACK, WHITE], 100),
        ([BLACK, WHITE, GRAY], 56),
        ([(level,) * 3 for level in (0, 64, 128, 192, 255)], 56),
    ],
)
def test_matte_contrasts_with_every_foreground_color(colors, min_contrast):
    pixels = np.zeros((8, 60, 4), np.uint8)
    for i, color in enumerate(colors):
        pixels[2:6, 5 + 10 * i : 8 + 10 * i] = (*color, 255)
    opaque_pixels = ArraySource(pixels).read(Rectangle(0, 0, 60, 8))
    assert is_opaque(opaque_pixels)
    assert np.abs(np.array(colors) - opaque_pixels[0, 0, :3]).max(axis=1).min() >= min_contrast
