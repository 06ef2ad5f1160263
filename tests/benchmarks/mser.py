"""Times FASText's keypoints, regions and features against OpenCV's MSER, on one thread.

python -m tests.benchmarks.mser DIRECTORY
"""

from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from time import process_time

import click
import cv2
import numpy as np
from PIL import Image

from glyphspot.core.options import Options
from glyphspot.papers.fastext import MARGIN, segment
from glyphspot.papers.keypoints import find_stroke_ends_and_bends, limit_keypoints
from glyphspot.papers.method import MAX_KEYPOINTS
from glyphspot.papers.pyramid import build_pyramid
from glyphspot.papers.region_features import measure_regions
from glyphspot.platforms.pillow import find_images

MAX_IMAGE_SIDE = 960


class CpuTimer(Counter):
    """Accumulates CPU time in milliseconds, by stage name."""

    @contextmanager
    def time_stage(self, name):
        start = process_time()
        yield
        self[name] += 1000 * (process_time() - start)


def load_downscaled_image(path):
    """Return the image as RGBA with at most MAX_IMAGE_SIDE pixels per side, and its scale."""
    with Image.open(path) as original:
        image = original.convert("RGB")
        image.thumbnail((MAX_IMAGE_SIDE, MAX_IMAGE_SIDE))
        return np.asarray(image.convert("RGBA")), image.width / original.width


def detect_mser_rectangles(image, timer):
    """Return (n, 4) x, y, width and height, at OpenCV's default settings."""
    cv2.setNumThreads(1)
    gray, mser = cv2.cvtColor(image, cv2.COLOR_RGBA2GRAY), cv2.MSER_create()
    with timer.time_stage("MSER"):
        _, rectangles = mser.detectRegions(gray)
    return np.reshape(rectangles, (-1, 4))


def extract_fastext_regions(image, timer, margin=MARGIN):
    """Return the keypoints, masks, features and hull areas."""
    with timer.time_stage("pyramid"):
        pyramid = build_pyramid(image, Options().scale_factor)
    with timer.time_stage("keypoints"):
        keypoints = limit_keypoints(
            pyramid, find_stroke_ends_and_bends(pyramid, margin), MAX_KEYPOINTS
        )
    with timer.time_stage("regions"):
        masks = segment(pyramid, keypoints)
    with timer.time_stage("features"):
        return keypoints, masks, *measure_regions(masks, keypoints, margin)


@click.command()
@click.argument("directory", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--rounds", default=3)
def main(directory, rounds):
    images = [load_downscaled_image(path)[0] for path in find_images(directory)]
    fastext_timers, mser_timer = [], CpuTimer()
    for image in images * rounds:
        detect_mser_rectangles(image, mser_timer)
        fastext_timers.append(CpuTimer())
        extract_fastext_regions(image, fastext_timers[-1])

    totals_ms = [timer.total() for timer in fastext_timers]
    fastext_ms, mser_ms = np.mean(totals_ms), mser_timer.total() / len(totals_ms)
    megapixels = np.mean([image.size / 4e6 for image in images])
    print(f"{len(images)} images of {megapixels:.2f} megapixels on average, CPU time")
    print(f"  MSER      {mser_ms:6.2f} ms")
    print(f"  FASText   {fastext_ms:6.2f} ms, {mser_ms / fastext_ms:.1f}x as fast", end="")
    print(f"; p95 {np.percentile(totals_ms, 95):.2f} ms")
    for stage, ms in sum(fastext_timers, Counter()).items():
        print(f"    {stage:10} {ms / len(totals_ms):5.2f} ms {ms / sum(totals_ms):4.0%}")


if __name__ == "__main__":
    main()
