"""The CNN detector with its default weights, on the cases that the papers list as failures."""

import numpy as np
import pytest
import shapely
from PIL import Image, ImageDraw, ImageFont

import glyphspot
from glyphspot.core.result import get_quads
from glyphspot.detection.cnn.compute_mask import build_compute_mask
from glyphspot.kernels.network import BLOCK_SIZE
from glyphspot_server.evaluation.matching import measure_overlap
from tests.support.synthetic_images import (
    BACKGROUND_COLOR,
    TEXT_COLOR,
    draw_curved_text,
    draw_table,
    find_missed_lines,
)


def render_text(text, size=48, color="black", background="white", **text_options):
    image = Image.new("RGB", (640, 480), background)
    font = ImageFont.truetype("NotoSans-Bold.ttf", size)
    ImageDraw.Draw(image).text((320, 240), text, color, font, "mm", align="center", **text_options)
    return image


def detect_single_line(image):
    """Return the only detected line, which must cover all foreground pixels."""
    (line,) = glyphspot.detect(image)["lines"]
    pixels = np.asarray(image, int)
    difference = np.abs(pixels - pixels[0, 0]).max(axis=2)
    y, x = np.nonzero(difference > difference.max() / 2)
    pixel_quads = np.column_stack((x, y))[::7, None] + [[0, 0], [1, 0], [1, 1], [0, 1]]
    assert measure_overlap(pixel_quads, get_quads([line])).area_recall.mean() > 0.98
    return line


@pytest.mark.parametrize("angle", [0, 20, -45, 70, 90, 180])
def test_detects_line_and_words_at_any_angle(angle):
    image = render_text("Harbour Road 25").rotate(
        -angle, Image.Resampling.BICUBIC, fillcolor="white"
    )
    line = detect_single_line(image)
    assert line["angle"] == pytest.approx((angle + 80) % 180 - 80, abs=2)
    assert len(line["words"]) == 3


@pytest.mark.parametrize(
    "image",
    [
        pytest.param(
            render_text("Faint letters", color="#b8b8b8", background="#c8c8c8"), id="low contrast"
        ),
        pytest.param(
            render_text("Colour only", color="#ff3c3c", background="#00aaa0"), id="hue only"
        ),
        pytest.param(render_text("Touching letters", stroke_width=3), id="touching"),
        pytest.param(render_text("Very small print here", size=9), id="tiny"),
        pytest.param(render_text("BIG", size=300), id="huge"),
        pytest.param(render_text("7", size=80), id="isolated digit"),
        pytest.param(render_text("H\nO\nT\nE\nL", spacing=-8), id="vertical"),
    ],
)
def test_detects_hard_cases_as_one_line(image):
    detect_single_line(image)


@pytest.mark.parametrize("digit", "17")
@pytest.mark.parametrize("size", [10, 14, 24, 48, 120, 400])
def test_detects_isolated_digit_at_any_size(digit, size):
    detect_single_line(render_text(digit, size))


@pytest.mark.parametrize("borders", [True, False])
@pytest.mark.parametrize(
    ("color", "background"), [(TEXT_COLOR, BACKGROUND_COLOR), (BACKGROUND_COLOR, TEXT_COLOR)]
)
def test_detects_each_table_cell_as_horizontal_line(borders, color, background):
    rows = [[str(n), f"{n % 5}.5", "ABCDF"[n % 5], "1111"] for n in range(1, 10)]
    image, cells = draw_table(rows, borders=borders, color=color, background=background)
    result = glyphspot.detect(image)
    assert find_missed_lines(cells, result) == []
    assert len(result["lines"]) == len(cells)
    assert max(abs(line["angle"]) for line in result["lines"]) < 10


@pytest.mark.parametrize("radius", [170, -170, 300])
def test_curved_line_and_words_have_polygons(radius):
    image = Image.new("RGB", (640, 480), BACKGROUND_COLOR)
    expected_box = draw_curved_text(image, "HARBOUR MUSEUM", (320, 240), radius)
    (line,) = glyphspot.detect(image)["lines"]
    actual, expected = (
        shapely.Polygon(line["polygon"]),
        shapely.Polygon(expected_box.to_outlines()[0]),
    )
    assert (actual & expected).area > 0.6 * (actual | expected).area
    assert shapely.Polygon(line["quad"]).buffer(0.2).covers(actual)
    assert ["polygon" in word for word in line["words"]] == [True, True]


def test_straight_line_has_no_polygon():
    assert "polygon" not in detect_single_line(render_text("Harbour Road 25"))


def test_closely_spaced_lines_are_not_merged():
    image = render_text("first of the lines\nsecond of them\nand then a third", size=18, spacing=0)
    assert [len(line["words"]) for line in glyphspot.detect(image)["lines"]] == [4, 3, 4]


@pytest.mark.parametrize("pattern", ["fence", "bricks", "windows"])
def test_repeating_patterns_are_not_detected(pattern):
    y, x = np.indices((480, 640))
    dark_mask = {
        "fence": (abs(y - 240) < 30) & ((x % 22 < 5) | (abs(abs(y - 240) - 18) < 2)),
        "bricks": (y % 24 < 3) | ((x + y // 24 * 25) % 50 < 3),
        "windows": (y % 50 > 20) & (x % 30 > 12),
    }[pattern]
    assert glyphspot.detect(np.where(dark_mask, 40, 200).astype(np.uint8))["lines"] == []


@pytest.mark.parametrize(("height", "width", "max_fraction"), [(720, 1040, 0.8), (1080, 1920, 0.3)])
def test_compute_mask_is_sparse_and_covers_cells_with_margin(height, width, max_fraction):
    cell_mask = np.random.default_rng(0).random((height // 8, width // 8)) < 0.002
    pixel_mask = (
        build_compute_mask(cell_mask, 8, height, width).repeat(BLOCK_SIZE, 0).repeat(BLOCK_SIZE, 1)
    )
    assert pixel_mask.mean() < max_fraction
    for y, x in np.argwhere(cell_mask) * 8:
        assert pixel_mask[
            max(0, y - BLOCK_SIZE) : y + BLOCK_SIZE, max(0, x - BLOCK_SIZE) : x + BLOCK_SIZE
        ].all()
