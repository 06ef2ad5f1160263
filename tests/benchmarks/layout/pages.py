"""Renders the documents in Chromium, and degrades them to scans and photos."""

import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from glyphspot.arrays import FloatArray, UInt8Array
from glyphspot_server.training.synthetic.effects import simulate_camera
from glyphspot_server.training.synthetic.pages.chromium import launch_chromium

from .documents import RENDERER_WEIGHTS

PAGE_COUNT = 300
DEVELOPMENT_SEEDS = [seed for seed in range(PAGE_COUNT) if seed % 3]
HELD_OUT_SEEDS = range(0, PAGE_COUNT, 3)
DEGRADATIONS = ("clean", "tilted", "perspective", "scan")

# (kind, index) for a paragraph, and ("cell", table, row, column) for a cell.
Unit = tuple[str, *tuple[int, ...]]


@dataclass(frozen=True)
class LabeledPage:
    """`word_bounds` is (n, 4) in the undegraded page, which `homography` maps to `pixels`."""

    kind: str
    degradation: str
    pixels: UInt8Array
    homography: FloatArray
    word_bounds: FloatArray
    word_units: list[Unit]


def generate_pages(seeds: Iterable[int]) -> Iterator[LabeledPage]:
    """Deterministic for given fonts and a given browser."""
    script = Path(__file__).with_name("measure.js").read_text("utf-8").replace("export ", "")
    with launch_chromium() as browser:
        browser_page = browser.new_page()
        for seed in seeds:
            rng = random.Random(seed)
            [render] = rng.choices([*RENDERER_WEIGHTS], [*RENDERER_WEIGHTS.values()])
            browser_page.set_content(render(rng))
            words, width, height = browser_page.evaluate(
                f"() => {{ {script}; const main = document.querySelector('main');"
                "return [measureWords(), main.scrollWidth, main.scrollHeight]; }"
            )
            png = browser_page.screenshot(
                clip={"x": 0, "y": 0, "width": width, "height": height}, full_page=True
            )
            pixels = cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_COLOR_RGB)
            degradation = DEGRADATIONS[seed % len(DEGRADATIONS)]
            yield LabeledPage(
                render.__name__.removeprefix("render_"),
                degradation,
                *_degrade(rng, np.asarray(pixels, np.uint8), degradation),
                np.array([word["bounds"] for word in words]),
                [tuple(word["unit"]) for word in words],
            )


def _degrade(
    rng: random.Random, pixels: UInt8Array, degradation: str
) -> tuple[UInt8Array, FloatArray]:
    """Return the degraded image, and the homography from `pixels` to it."""
    if degradation == "clean":
        return pixels, np.eye(3)
    size = np.array(pixels.shape[1::-1])
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * size
    angle = np.radians(
        rng.uniform(-1, 1) * {"tilted": 12, "perspective": 4, "scan": 1.5}[degradation]
    )
    targets = corners @ [[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]]
    if degradation == "perspective":
        targets += np.reshape([rng.uniform(-0.06, 0.06) for _ in range(8)], (4, 2)) * size.min()
    targets = 1.15 * (targets - targets.min(axis=0))
    homography = cv2.getPerspectiveTransform(corners.astype(np.float32), targets.astype(np.float32))
    output_size = np.ceil(targets.max(axis=0)).astype(int).tolist()
    warped = cv2.warpPerspective(
        pixels, homography, output_size, flags=cv2.INTER_CUBIC, borderValue=pixels[0, 0].tolist()
    )
    if degradation == "scan":
        warped = cv2.cvtColor(cv2.cvtColor(warped, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    degraded = simulate_camera(rng, np.asarray(warped, np.uint8), digital=degradation == "tilted")
    return degraded, np.asarray(homography, np.float64)
