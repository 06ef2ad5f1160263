"""Tile planning and stitching, with a fake detector of dark rectangles."""

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from glyphspot import OptionError, Options
from glyphspot.core.trace import Trace
from glyphspot.detection.downsampled_level import DownsampledLevel
from glyphspot.detection.tiled import detect_lines
from glyphspot.detection.tiling import TILE_SIZE, plan_levels
from glyphspot.geometry.lines import TextLines
from glyphspot.geometry.transforms import Rectangle
from glyphspot.image.source import ArraySource
from tests.support.synthetic_images import make_boxes


class DarkRectangleDetector:
    def get_working_scale(self, width, height):
        return 1.0

    def detect(self, tile, options, trace):
        component_slices = ndimage.find_objects(ndimage.label(tile[..., 0] < 128)[0])
        rectangles = [
            (x.start, y.start, x.stop - x.start, y.stop - y.start) for y, x in component_slices
        ]
        boxes = make_boxes(*((x + w / 2, y + h / 2, w, h) for x, y, w, h in rectangles))
        scores = np.full(len(boxes), 0.9)
        return TextLines(boxes, scores, boxes, scores, np.arange(len(boxes)))


def detect_rectangles(size, rectangles, **options):
    pixels = np.full((*size[::-1], 4), 255, np.uint8)
    for x, y, width, height in rectangles:
        pixels[y : y + height, x : x + width, :3] = 0
    lines = detect_lines(ArraySource(pixels), DarkRectangleDetector(), Options(**options), Trace())
    np.testing.assert_allclose(lines.word_boxes.table, lines.boxes.table)
    return sorted((x - w / 2, y - h / 2, w, h) for x, y, w, h, *_ in lines.boxes.table.tolist())


@pytest.mark.parametrize("size", [(1, 1), (2048, 2048), (2049, 700), (600, 15_000), (8000, 6000)])
@pytest.mark.parametrize("scale", [0.4, 1, 2.5])
def test_every_level_covers_image_with_bounded_tiles(size, scale):
    levels = plan_levels(Rectangle(0, 0, *size), scale)
    assert levels[-1].max_line_height == np.inf
    for level in levels:
        coverage_mask = np.zeros(size[::-1], bool)
        for x, y, width, height in level.tiles:
            assert width * height * level.scale**2 <= (TILE_SIZE + 3) ** 2
            assert max(width, height) * level.scale <= 2 * TILE_SIZE
            assert x + width <= size[0]
            assert y + height <= size[1]
            coverage_mask[y : y + height, x : x + width] = True
        assert coverage_mask.all()


@pytest.mark.parametrize("size", [(2560, 1600), (1170, 2532)])
def test_screenshot_is_one_tile(size):
    [level] = plan_levels(Rectangle(0, 0, *size), 1)
    assert level.tiles == [(0, 0, *size)]


def test_lines_across_seams_are_stitched_without_duplicates():
    rectangles = [(96, 1488, 4800, 24), (104, 2000, 4000, 640), (1700, 96, 80, 16)]
    np.testing.assert_allclose(detect_rectangles((5000, 3000), rectangles), rectangles, atol=1)


def test_line_split_lengthwise_by_seam_is_stitched():
    first_tile = plan_levels(Rectangle(0, 0, 1500, 3000), 1)[0].tiles[0]
    for visible_height in (4, 20, 32):
        rectangles = [(40, first_tile.height - visible_height, 400, 40)]
        np.testing.assert_allclose(detect_rectangles((1500, 3000), rectangles), rectangles, atol=1)


def test_rectangle_limits_detection_and_preserves_image_coordinates():
    rectangles = [(10, 10, 50, 10), (110, 60, 50, 10)]
    assert (
        detect_rectangles((200, 100), rectangles, rectangle=(100.5, 50, 500, 500)) == rectangles[1:]
    )
    with pytest.raises(OptionError, match="outside the 200x100 image"):
        detect_rectangles((200, 100), rectangles, rectangle=(200, 0, 10, 10))


@pytest.mark.parametrize(("scale", "tolerance"), [(1, 0), (0.8, 2)])
def test_downsampled_level_matches_resized_image(scale, tolerance):
    noise = np.random.default_rng(0).integers(0, 256, (40, 50, 3), np.uint8)
    image = Image.fromarray(noise).resize((3301, 2903)).convert("RGBA")
    source, region = ArraySource(np.asarray(image)), Rectangle(5, 3, 3290, 2899)
    fine_level, coarse_level = plan_levels(region, scale)

    downsampled_level = DownsampledLevel(fine_level, coarse_level)
    for tile in fine_level.tiles:
        downsampled_level.add_tile(tile, source.read(tile, scale))

    np.testing.assert_allclose(
        downsampled_level.pixels * 1.0, source.read(region, coarse_level.scale), atol=tolerance
    )
