"""The fallback detector, given truncated lines or no lines."""

import numpy as np
import pytest
import skimage.data
from PIL import Image, ImageDraw

import glyphspot
from glyphspot import Options, redaction
from glyphspot.core.result import get_text_boxes
from glyphspot.geometry.lines import TextLines
from glyphspot.geometry.transforms import Rectangle
from glyphspot.platforms.pillow import open_image
from glyphspot.redaction.components import find_components
from glyphspot.redaction.fallback_detector import detect_fallback_boxes
from tests.support.synthetic_images import (
    BACKGROUND_COLOR,
    TEXT_COLOR,
    draw_table,
    draw_text,
    make_line,
)


def run_fallback_detector(image, detected_lines=(), **options):
    boxes, scores = get_text_boxes(detected_lines), np.ones(len(detected_lines))
    lines = TextLines(boxes, scores, boxes, scores, np.arange(len(detected_lines)))
    return detect_fallback_boxes(open_image(image), lines, Options(**options))


def compute_visible_fraction(image, result):
    """The fraction of the text pixels that redaction leaves visible."""
    original = np.asarray(image.convert("RGB"), int)
    covers = redaction.compute_redaction_boxes(result)
    source = redaction.redact_source(open_image(image), {"covers": covers})
    redacted = source.read(Rectangle(0, 0, *image.size))[..., :3]
    return redacted.any(axis=2)[np.abs(original - original[0, 0]).max(axis=2) > 90].mean()


def compute_visible_fraction_with_fallback(image, detected_lines=()):
    fallback_quads = run_fallback_detector(image, detected_lines).to_quads().tolist()
    return compute_visible_fraction(image, {"lines": detected_lines, "suspects": fallback_quads})


def test_each_stroke_is_component_with_its_polarity_and_size():
    image = Image.new("RGBA", (200, 100), "grey")
    image.paste("black", (20, 30, 23, 50))
    image.paste("white", (100, 20, 115, 80))
    components = find_components(np.asarray(image))
    components = components.select(components.background_uniformity > 0.5)
    assert components.is_bright.tolist() == [False, True]
    expected = [[21.5, 40, 3, 20], [107.5, 50, 15, 60]]
    np.testing.assert_allclose(components.boxes.table[:, :4], expected, atol=3)


@pytest.mark.parametrize("size", [11, 16, 40])
@pytest.mark.parametrize(
    ("color", "background"), [(TEXT_COLOR, BACKGROUND_COLOR), (BACKGROUND_COLOR, TEXT_COLOR)]
)
def test_table_is_redacted_without_detected_lines(size, color, background):
    rows = [[str(value), f"{value}.5", "4111"] for value in range(1, 8)]
    image, _ = draw_table(rows, size, borders=False, color=color, background=background)
    assert compute_visible_fraction_with_fallback(image) < 0.03


@pytest.mark.parametrize("angle", [0, 30])
def test_truncated_line_is_extended(angle):
    noise = np.random.default_rng(0).integers(-12, 12, (400, 640, 1))
    image = Image.fromarray((np.array(BACKGROUND_COLOR) - 15 + noise).astype(np.uint8))
    draw_text(image, "4111 1111 1111 1111", (320, 200), 30, angle)
    assert (
        compute_visible_fraction_with_fallback(image, [make_line(320, 200, 70, 28, angle)]) < 0.01
    )


def test_detected_text_and_ruling_lines_give_no_fallback_boxes():
    image = Image.new("RGB", (640, 300), BACKGROUND_COLOR)
    line = draw_text(image, "Harbour Road", (320, 100))
    ImageDraw.Draw(image).rectangle((20, 20, 620, 280), outline=TEXT_COLOR, width=2)
    for y in range(150, 280, 26):  # these cut the vertical borders into shapes like "l"
        ImageDraw.Draw(image).line((20, y, 620, y), TEXT_COLOR, 2)
    assert len(run_fallback_detector(image, [line])) == 0


def test_false_positive_area_in_photo_is_small():
    photo = skimage.data.chelsea()
    assert run_fallback_detector(photo).areas.sum() < 0.03 * photo[..., 0].size


def test_only_the_rectangle_is_searched():
    image, _ = draw_table([["1", "2", "3", "4"]] * 3, 20, borders=False)
    boxes = run_fallback_detector(image, rectangle=[80, 0, 60, 200])
    assert len(boxes) == 3
    assert (np.abs(boxes.x - 110) < 10).all()


def test_fallback_detector_runs_only_at_redaction_sensitivity():
    image, _ = draw_table([["1"]])
    assert "suspects" not in glyphspot.detect(image, sensitivity=0.95)
    assert "suspects" in glyphspot.detect(image, sensitivity=redaction.SENSITIVITY)


@pytest.mark.parametrize("size", [(1, 1), (2, 900), (700, 3)])
def test_very_thin_image_has_no_fallback_boxes(size):
    assert len(run_fallback_detector(Image.new("RGB", size))) == 0
