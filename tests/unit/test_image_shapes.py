"""Detection on images of extreme sizes and aspect ratios, and under inversion and rotation."""

import numpy as np
import pytest
import skimage.data
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageOps

import glyphspot
from glyphspot.core.options import METHODS
from glyphspot.core.result import get_quads
from tests.support.synthetic_images import (
    BACKGROUND_COLOR,
    compute_union_polygon,
    draw_text,
    find_missed_lines,
)

WORDS = [
    "Harbour",
    "Museum",
    "Station",
    "Garden",
    "Market",
    "Library",
    "Bridge",
    "Castle",
    "North",
    "Number",
    "2048",
]
deterministic_settings = settings(max_examples=15, deadline=None, derandomize=True, database=None)


def make_phrase(seed, word_count=3):
    return " ".join(np.random.default_rng(seed).choice(WORDS, word_count))


@pytest.mark.parametrize(
    ("size", "font_size", "xs", "ys"),
    [
        ((600, 15_000), 20, [300], range(40, 15_000, 97)),
        ((9000, 120), 40, range(300, 8800, 640), [60]),
        ((3840, 2160), 16, range(200, 3700, 430), range(30, 2160, 210)),
        ((8000, 6000), 90, range(700, 8000, 2200), range(300, 6000, 1300)),
        ((8000, 6000), 700, [4000], [3000]),
    ],
    ids=["scrolling", "strip", "4k-screenshot", "48-megapixels", "48-megapixels-large-text"],
)
def test_every_line_is_detected_once(size, font_size, xs, ys):
    image = Image.new("RGB", size, BACKGROUND_COLOR)
    expected_lines = [
        draw_text(image, make_phrase(x + y), (x, y), font_size) for x in xs for y in ys
    ]

    result = glyphspot.detect(image)

    assert find_missed_lines(expected_lines, result) == []
    assert len(result["lines"]) <= 1.1 * len(expected_lines)


@pytest.mark.parametrize("method", METHODS)
def test_dense_page_has_no_missed_paragraph(method):
    page = Image.new("RGB", (1240, 1754), BACKGROUND_COLOR)
    expected_lines = [
        draw_text(page, make_phrase(x + y, 7), (x, y), 20)
        for x in (320, 920)
        for y in range(40, 1720, 28)
    ]
    result = glyphspot.detect(page, method=method)
    for start in range(0, len(expected_lines), 5):
        assert len(find_missed_lines(expected_lines[start : start + 5], result)) <= 1


@pytest.mark.parametrize("font_size", [20, 48, 200])
def test_tightly_cropped_word_is_detected(font_size):
    image = Image.new("RGB", (1200, 400), "white")
    draw_text(image, "Harbour", (600, 200), font_size)
    word_crop = image.crop(ImageOps.invert(image).getbbox())
    assert (
        compute_union_polygon(glyphspot.detect(word_crop)["lines"]).area
        > 0.8 * word_crop.width * word_crop.height
    )


@deterministic_settings
@given(
    method=st.sampled_from(METHODS),
    size=st.tuples(st.integers(1, 400), st.integers(1, 300)),
    angle=st.integers(-90, 90),
    seed=st.integers(0, 999),
)
def test_boxes_are_within_image_bounds(method, size, angle, seed):
    image = Image.fromarray(skimage.data.coffee()).crop((0, 0, *size))
    draw_text(image, make_phrase(seed), (size[0] // 2, size[1] // 2), 48, angle, (255, 255, 255))
    lines = glyphspot.detect(image, method=method, sensitivity=1)["lines"]
    quads = get_quads([*lines, *(word for line in lines for word in line["words"])])
    assert ((quads >= 0) & (quads <= size)).all()


@st.composite
def sign_images(draw):
    image = Image.new("RGB", (640, 560), BACKGROUND_COLOR)
    seed, size, angle = (draw(st.integers(*bounds)) for bounds in [(0, 999), (24, 56), (-30, 30)])
    for y in (170, 390):
        draw_text(image, make_phrase(seed + y, 2), (320, y), size, angle)
    return image


def assert_lines_overlap(lines, other_lines):
    first, second = compute_union_polygon(lines), compute_union_polygon(other_lines)
    assert first.intersection(second).area > 0.75 * first.union(second).area


@deterministic_settings
@given(sign_images())
def test_detection_is_invariant_to_color_inversion(image):
    inverted_result = glyphspot.detect(ImageOps.invert(image))
    assert_lines_overlap(glyphspot.detect(image)["lines"], inverted_result["lines"])


@deterministic_settings
@given(sign_images())
def test_detection_is_equivariant_to_90_degree_rotation(image):
    rotated_result = glyphspot.detect(image.transpose(Image.Transpose.ROTATE_90))
    unrotated_lines = [
        {"quad": [[image.width - y, x] for x, y in line["quad"]]}
        for line in rotated_result["lines"]
    ]
    assert_lines_overlap(glyphspot.detect(image)["lines"], unrotated_lines)
