"""Stroke masks and rectified crops, computed from quads alone."""

import numpy as np
import pytest
from PIL import Image

from glyphspot.core.result import get_outlines, get_text_boxes
from glyphspot.geometry.curves import outlines_to_boxes
from glyphspot.image.crops import extract_rectified_crop
from glyphspot.image.foreground import fit_foreground_model
from glyphspot.image.stroke_mask import compute_stroke_mask
from glyphspot.platforms.pillow import open_image
from tests.support.synthetic_images import BACKGROUND_COLOR, TEXT_COLOR, draw_text, make_line

IMAGE_SIZE = (1200, 1200)  # two row chunks, whose boundary is row 833
TEXT_CENTER = (600, 820)
LUMA_WEIGHTS = (0.299, 0.587, 0.114)


def render_line(color, background, angle=0):
    """Return an image, its line's quad, and the ground-truth mask."""
    image, glyph_image = Image.new("RGB", IMAGE_SIZE, background), Image.new("L", IMAGE_SIZE)
    line = draw_text(image, "Harbour Road 25", TEXT_CENTER, 64, angle, color)
    draw_text(glyph_image, "Harbour Road 25", TEXT_CENTER, 64, angle, 255)
    return image, get_outlines([line]), np.asarray(glyph_image) > 127


def compute_iou(mask, expected_mask):
    return (expected_mask & (mask > 0)).sum() / (expected_mask | (mask > 0)).sum()


@pytest.mark.parametrize("angle", [0, 35, 90])
@pytest.mark.parametrize(
    ("color", "background"),
    [
        (TEXT_COLOR, BACKGROUND_COLOR),
        (BACKGROUND_COLOR, TEXT_COLOR),
        ((120, 120, 120), (135, 135, 135)),
        ((200, 60, 60), (60, 131, 60)),
    ],
    ids=["dark", "light", "low-contrast", "hue-only"],
)
def test_mask_matches_glyphs(color, background, angle):
    image, quads, expected_mask = render_line(color, background, angle)
    assert compute_iou(compute_stroke_mask(open_image(image), quads), expected_mask) > 0.85


def test_mask_adapts_to_illumination_gradient():
    image, quads, expected_mask = render_line((90, 90, 90), BACKGROUND_COLOR)
    illumination = np.interp(np.arange(IMAGE_SIZE[0]), [380, 820], [0.25, 1])[:, None]
    shaded_image = (np.asarray(image) * illumination).astype(np.uint8)
    assert shaded_image[0, 380].mean() < 90  # no global threshold separates both ends
    assert compute_iou(compute_stroke_mask(open_image(shaded_image), quads), expected_mask) > 0.8


@pytest.mark.parametrize(
    ("color", "background", "is_dark"),
    [(TEXT_COLOR, BACKGROUND_COLOR, True), (BACKGROUND_COLOR, TEXT_COLOR, False)],
)
def test_color_axis_points_from_background_to_foreground(color, background, is_dark):
    image, quads, _ = render_line(color, background)
    model = fit_foreground_model(open_image(image), outlines_to_boxes(quads))
    assert (model.color_axis @ LUMA_WEIGHTS < 0) == is_dark


@pytest.mark.filterwarnings("error")
def test_blank_degenerate_and_out_of_bounds_quads_give_empty_mask():
    lines = [make_line(50, 50, 80, 20), make_line(50, 50, 0, 0), make_line(500, -90, 80, 20, 30)]
    source = open_image(Image.new("RGB", (100, 100), BACKGROUND_COLOR))
    assert not compute_stroke_mask(source, get_outlines(lines)).any()


@pytest.mark.parametrize("angle", [20, 90, 180, -60])
@pytest.mark.parametrize("downscale_factor", [1, 3])
def test_rectified_crop_is_rotation_invariant(angle, downscale_factor):
    def render_crop(angle):
        image = Image.new("RGB", (2400, 2400), BACKGROUND_COLOR)
        line = draw_text(image, "The long way to Harbour Road " * 2, (1200, 1200), 72, angle)
        box = get_text_boxes([line])
        box.heights[0] = round(box.heights[0])
        row_count = round(box.heights[0] / downscale_factor)
        pixels = extract_rectified_crop(open_image(image), box, row_count)
        return pixels[:, : 1800 // downscale_factor, 0].ravel()

    assert np.corrcoef(render_crop(angle), render_crop(0))[0, 1] > 0.93
