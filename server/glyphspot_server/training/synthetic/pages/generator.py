"""Page composition from HTML sections, with labels measured from the browser's layout."""

import base64
import json
import math
import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from playwright.sync_api import Page as BrowserPage

from glyphspot.arrays import BoolArray, FloatArray, UInt8Array
from glyphspot.geometry.boxes import enclose_boxes
from glyphspot.geometry.shapes import TextBoxes

from ...labels import Labels
from ..backgrounds import BackgroundSampler
from ..effects import add_subpixel_fringes, simulate_camera
from . import documents, screens
from .chromium import launch_chromium
from .theme import Theme

_PACKAGE_DIRECTORY = Path(__file__).parent
_SECTION_WEIGHTS = {
    documents.render_table: 24,
    documents.render_prose: 11,
    documents.render_dense_text: 7,
    documents.render_decorated_text: 3,
    documents.render_receipt: 4,
    documents.render_form: 5,
    documents.render_fractions: 4,
    documents.render_vertical_text: 7,
    screens.render_code: 7,
    screens.render_chat: 6,
    screens.render_menu: 8,
    screens.render_toolbar: 3,
    screens.render_card: 8,
    screens.render_chart: 3,
    screens.render_keypad: 3,
    screens.render_segment_display: 5,
    screens.render_headline: 8,
}
_FONT_SIZE_RANGE = (8, 30)  # pixels
_MIN_CAMERA_FONT_SIZE = 15  # smaller text would be illegible after `simulate_camera`
_MIN_VISIBLE_FRACTION = 0.45  # of a clipped word's height, below which it is ignored


@dataclass(frozen=True)
class SyntheticPage:
    """`pixels` is RGBA, and `texts` has one item a word."""

    pixels: UInt8Array
    labels: Labels
    texts: list[str]


class PageGenerator:
    def __init__(self, browser_page: BrowserPage, backgrounds: BackgroundSampler) -> None:
        self._browser_page, self._backgrounds = browser_page, backgrounds
        self._devtools = browser_page.context.new_cdp_session(browser_page)
        script = (_PACKAGE_DIRECTORY / "measure.js").read_text(
            "utf-8"
        ) + "self.measureLines = measureLines;"
        browser_page.set_content(
            f"<!doctype html><style>{(_PACKAGE_DIRECTORY / 'page.css').read_text('utf-8')}</style>"
        )
        browser_page.add_script_tag(content=script, type="module")
        browser_page.wait_for_function("'measureLines' in self")

    def __call__(self, seed: int) -> SyntheticPage:
        """Generate a page, deterministically for a given seed, backgrounds, fonts and browser."""
        rng = random.Random(seed)
        min_log_size, max_log_size = map(math.log, _FONT_SIZE_RANGE)
        font_size = math.exp(rng.triangular(min_log_size, max_log_size, min_log_size + 0.4))
        lines_json = self._browser_page.evaluate(
            "html => (document.body.outerHTML = html, JSON.stringify(measureLines()))",
            self._sample_body(rng, font_size),
        )
        screenshot = self._devtools.send("Page.captureScreenshot", {"optimizeForSpeed": True})
        png = np.frombuffer(base64.b64decode(screenshot["data"]), np.uint8)
        image = _degrade_screenshot(
            rng, font_size, np.asarray(cv2.imdecode(png, cv2.IMREAD_COLOR_RGB), np.uint8)
        )
        pixels = np.asarray(cv2.cvtColor(image, cv2.COLOR_RGB2RGBA), np.uint8)
        return SyntheticPage(
            pixels, *_build_page_labels(json.loads(lines_json), pixels.shape[1], len(pixels))
        )

    def _sample_body(self, rng: random.Random, font_size: float) -> str:
        """Sample sections that overflow the viewport, so that its edges clip some lines."""
        theme, is_sparse = Theme.sample(rng), rng.random() < 0.08
        renderers = rng.choices(
            [*_SECTION_WEIGHTS],
            [*_SECTION_WEIGHTS.values()],
            k=2 if is_sparse else round(170 / font_size),
        )
        sections = "".join(
            _render_section(rng, render_content, theme, font_size) for render_content in renderers
        )
        left, top = (
            rng.uniform(-3, 1) * font_size + is_sparse * rng.uniform(0, 300) for _ in range(2)
        )
        _, jpeg = cv2.imencode(".jpg", self._backgrounds.sample_photo(rng, 240, 160)[..., ::-1])
        photo_css = f"--photo:url(data:image/jpeg;base64,{base64.b64encode(jpeg.data).decode()})"
        return (
            f'<body style="{theme.sample_css()}direction:ltr;{photo_css}">'
            f'<main style="left:{left:.0f}px;top:{top:.0f}px;width:125vw">{sections}</main>'
        )


@contextmanager
def open_page_generator(
    backgrounds: BackgroundSampler, width: int = 768, height: int = 768
) -> Iterator[PageGenerator]:
    with launch_chromium() as browser:
        yield PageGenerator(
            browser.new_page(viewport={"width": width, "height": height}), backgrounds
        )


def _render_section(
    rng: random.Random, render_content: Callable[[Theme], str], theme: Theme, font_size: float
) -> str:
    section_theme = Theme.sample(rng) if rng.random() < 0.4 else theme
    section_font_size = max(_FONT_SIZE_RANGE[0], round(font_size * rng.uniform(0.8, 1.25)))
    style = f"font-size:{section_font_size}px;padding:{rng.uniform(0.5, 2):.2f}em"
    style = section_theme.sample_css() + style
    return f'<section style="{style}">{render_content(section_theme)}</section>'


def _degrade_screenshot(rng: random.Random, font_size: float, image: UInt8Array) -> UInt8Array:
    """Randomly add subpixel fringes, and either camera or compression artifacts."""
    if rng.random() < 0.2:
        add_subpixel_fringes(image)
    return simulate_camera(
        rng, image, digital=font_size < _MIN_CAMERA_FONT_SIZE or rng.random() < 0.7
    )


def _build_page_labels(
    lines: list[dict[str, Any]], width: int, height: int
) -> tuple[Labels, list[str]]:
    """Clip words to the viewport, and mark those that are mostly outside it as ignored."""
    texts = np.array([word["text"] for line in lines for word in line["words"]], object)
    word_bounds = np.array([word["bounds"] for line in lines for word in line["words"]]).reshape(
        -1, 2, 2
    )
    line_indices = np.repeat(np.arange(len(lines)), [len(line["words"]) for line in lines])
    is_vertical = np.array([line["vertical"] for line in lines], bool)[line_indices]
    unclipped_words, words = (
        _bounds_to_boxes(bounds, is_vertical)
        for bounds in (word_bounds, np.clip(word_bounds, 0, (width, height)))
    )
    is_visible = (words.lengths > 0) & (words.heights > 0)
    is_legible = is_visible & (words.heights > _MIN_VISIBLE_FRACTION * unclipped_words.heights)
    is_legible &= words.lengths > np.minimum(
        0.6 * unclipped_words.heights, 0.7 * unclipped_words.lengths
    )
    # Datasets disagree on whether an isolated dash or plus sign is text.
    has_content = np.array([any(c.isalnum() or c in "{}[]" for c in text) for text in texts], bool)
    is_legible &= np.bincount(line_indices, is_legible & has_content)[line_indices] > 0

    _, first_word_indices, word_line_indices = np.unique(
        line_indices[is_legible], return_index=True, return_inverse=True
    )
    legible_words = words[is_legible]
    line_boxes = enclose_boxes(
        legible_words, word_line_indices, legible_words.angles[first_word_indices]
    )
    labels = Labels(line_boxes, legible_words, word_line_indices, words[is_visible & ~is_legible])
    return labels, texts[is_legible].tolist()


def _bounds_to_boxes(bounds: FloatArray, is_vertical: BoolArray) -> TextBoxes:
    (x, y), (extent_x, extent_y) = bounds.mean(axis=1).T, (bounds[:, 1] - bounds[:, 0]).T
    length, height = np.where(is_vertical, (extent_y, extent_x), (extent_x, extent_y))
    return TextBoxes.from_columns(x, y, length, height, is_vertical * np.pi / 2)
