"""The JPEG encoder, against libjpeg's decoder and encoder."""

import io

import numpy as np
import pytest
from PIL import Image

from glyphspot.image.jpeg import encode_jpeg
from glyphspot.image.row_chunks import ChunkedImage
from tests.e2e.api_fixtures import draw_sign, encode_image

RNG = np.random.default_rng(0)
IMAGES = {
    "text, in several chunks": draw_sign(size=(1003, 601)),
    "gray": draw_sign().convert("L"),
    "noise": Image.fromarray(RNG.integers(0, 256, (70, 90, 3), np.uint8)),
    "highest frequency only": Image.fromarray(np.indices((16, 16)).sum(axis=0) % 2 == 0).convert(
        "L"
    ),
    "one pixel": Image.new("RGB", (1, 1), (200, 30, 90)),
}


def encode(image):
    return encode_jpeg(
        ChunkedImage.from_array(np.asarray(image if image.mode == "L" else image.convert("RGBA")))
    )


@pytest.mark.parametrize("image", IMAGES.values(), ids=IMAGES)
def test_error_and_size_match_libjpeg_with_the_same_table(image):
    decoded = Image.open(io.BytesIO(content := encode(image)))
    reference = encode_image(
        image, "JPEG", qtables=[decoded.quantization[0]], subsampling=0, optimize=True
    )

    error, reference_error = (
        np.abs(np.asarray(output, int) - np.asarray(image)).mean()
        for output in (decoded, Image.open(io.BytesIO(reference)))
    )
    assert (decoded.size, decoded.mode) == (image.size, image.mode)
    assert error <= 1.05 * reference_error + 0.7
    assert len(content) <= 1.3 * len(reference)


@pytest.mark.parametrize("value", [0, 255])
def test_black_and_white_are_exact(value):
    image = Image.new("RGB", (20, 20), (value,) * 3)
    assert Image.open(io.BytesIO(encode(image))).tobytes() == image.tobytes()
