"""Synthetic images and regions for the tests of the papers' stages."""

import math

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

import glyphspot
from glyphspot.papers.hog import BIN_COUNT, HOG_SCALE, ROW_COUNT, LineHogs
from glyphspot.papers.keypoints import KEYPOINT_DTYPE
from glyphspot.papers.masks import FIRST_RUN, RUN_COUNT, FillLimits, flood_fill
from glyphspot.papers.pyramid import build_pyramid
from glyphspot.papers.regions import describe_regions
from tests.support.synthetic_images import BACKGROUND_COLOR, draw_text

RED = (200, 0, 0)
NO_LIMITS = FillLimits(min_area=1, max_area=1 << 30, max_side=1 << 30, refill_step=1)


def to_rgba(image):
    return np.asarray(Image.fromarray(np.asarray(image, np.uint8)).convert("RGBA"))


def build_single_level_pyramid(image):
    return build_pyramid(to_rgba(image), math.inf)


def draw_random_strokes(seed):
    """Return a noisy grayscale image of random size, with strokes and blocks of random gray."""
    rng = np.random.default_rng(seed)
    width, height = rng.integers(40, 90, 2).tolist()
    image = Image.new("L", (width, height), int(rng.integers(256)))
    draw = ImageDraw.Draw(image)
    for _ in range(14):
        x, y = rng.integers(0, (width, height)).tolist()
        if rng.random() < 0.3:
            draw.rectangle(
                (x, y, x + rng.integers(14), y + rng.integers(14)), int(rng.integers(256))
            )
        else:
            path = np.array((x, y)) + rng.integers(-12, 13, (4, 2)).cumsum(axis=0)
            draw.line(path.ravel().tolist(), int(rng.integers(256)), int(rng.integers(1, 4)))
    image = image.filter(ImageFilter.GaussianBlur(0.4 * (seed % 2)))
    noisy_pixels = np.asarray(image) + rng.normal(0, (0, 3, 8)[seed % 3], (height, width))
    return noisy_pixels.clip(0, 255).astype(np.uint8)


def make_seeds(points, threshold, *, is_bright):
    seeds = np.zeros(len(points), KEYPOINT_DTYPE)
    seeds["x"], seeds["y"] = np.reshape(points, (-1, 2)).T
    seeds["threshold"], seeds["bright"] = threshold, is_bright
    return seeds


def get_region_pixels(masks, index):
    first_run, count = masks.table[index, [FIRST_RUN, RUN_COUNT]]
    runs = masks.runs[first_run : first_run + count].tolist()
    return [(x, y) for y, left, right in runs for x in range(left, right)]


def make_block_regions(rectangles, colors=None, size=(400, 300)):
    """Draw dark (left, top, width, height) rectangles on white. Return the pyramid and regions."""
    image = np.full((size[1], size[0], 3), 255)
    for (x, y, width, height), color in zip(
        rectangles, colors or [0] * len(rectangles), strict=True
    ):
        image[y : y + height, x : x + width] = color
    pyramid = build_single_level_pyramid(image)
    seeds = make_seeds([rectangle[:2] for rectangle in rectangles], 200, is_bright=False)
    return pyramid, describe_regions(flood_fill(pyramid, seeds, NO_LIMITS))


def make_rectangle_row(count, left=20, top=50, pitch=16):
    return [(left + pitch * i, top, 12, 20) for i in range(count)]


def make_random_hogs(rng, column_counts):
    histograms = rng.integers(
        0, 2 * HOG_SCALE, (sum(column_counts), ROW_COUNT, BIN_COUNT), np.int16
    )
    return LineHogs(histograms, np.array(column_counts), rng.uniform(10, 90, len(column_counts)))


def draw_sign(angle=0):
    image = Image.new("RGB", (800, 700), BACKGROUND_COLOR)
    return image, draw_text(image, "Harbour Road Station", (400, 350), 44, angle)


def detect_stages(image, **options):
    return {
        stage["name"]: stage for stage in glyphspot.detect(image, stages=True, **options)["stages"]
    }
