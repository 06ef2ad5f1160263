"""Scene composition: text blocks and distractors, projected onto a background."""

import math
import random
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import cv2
import numpy as np

from glyphspot.arrays import FloatArray, UInt8Array
from glyphspot.geometry.curves import enclose_curved_boxes, outlines_to_boxes
from glyphspot.geometry.shapes import TextBoxes

from ...labels import Labels
from ..backgrounds import (
    BackgroundSampler,
    render_distractor_pattern,
    render_ornament,
    render_plain_background,
)
from ..effects import paint_board, paint_text, simulate_camera
from ..text_sampler import NON_JOINING_LANGUAGES, sample_text_style
from ..typesetting import Bounds, TextBlock, merge_bounds, render_block, render_vertical_block
from .signage import build_sign, paint_sign

_DEFAULT_SCRIPT_WEIGHTS = {
    "latin": 46,
    "chinese": 17,
    "arabic": 7,
    "uyghur": 7,
    "indic": 8,
    "other": 7,
    "cyrillic": 4,
    "hebrew": 4,
}
_RENDER_SIZES = (12, 16, 24, 36, 54, 80)  # few, so that fonts stay cached
_WORD_MARGIN = 0.04  # padding of a word's box, in font sizes


@dataclass(frozen=True)
class SceneConfig:
    """Scene parameters. Sizes are in pixels, and `script_weights` has keys of SCRIPT_LANGUAGES.

    `rotation_probability` is the probability that a scene has text at any angle, and
    `signage_probability` that a large block is styled as a shop sign: curved, bold or on glass.
    `held_out` selects the fonts that are excluded from training.
    """

    width: int = 448
    height: int = 448
    script_weights: Mapping[str, float] = field(default_factory=_DEFAULT_SCRIPT_WEIGHTS.copy)
    font_size_range: tuple[float, float] = (10, 90)
    block_count_range: tuple[int, int] = (6, 16)
    rotation_probability: float = 0.2
    signage_probability: float = 0.0
    horizontal_only: bool = False
    held_out: bool = False


@dataclass(frozen=True)
class Scene:
    """`pixels` is RGBA, `glyph_mask` is 255 on text strokes, and `texts` has one item a line."""

    pixels: UInt8Array
    glyph_mask: UInt8Array
    labels: Labels
    texts: list[str]


class SceneGenerator:
    def __init__(self, backgrounds: BackgroundSampler, config: SceneConfig | None = None) -> None:
        self._backgrounds, self._config = backgrounds, config or SceneConfig()

    def __call__(self, seed: int) -> Scene:
        """Generate a scene, deterministically for a given seed, backgrounds and installed fonts."""
        rng, config = random.Random(seed), self._config
        canvas = _Canvas(rng, config, self._backgrounds)
        min_log_size, max_log_size = map(math.log, config.font_size_range)
        font_sizes = [
            math.exp(rng.uniform(min_log_size, max_log_size))
            for _ in range(rng.randint(*config.block_count_range))
        ]
        for font_size in sorted(font_sizes, reverse=True):
            if rng.random() < 0.2:
                canvas.add_distractor(font_size)
            elif (
                config.signage_probability
                and font_size > 14
                and rng.random() < config.signage_probability
            ):
                canvas.add_sign(font_size)
            else:
                canvas.add_text(font_size)
        return canvas.build_scene()


class _Canvas:
    def __init__(
        self, rng: random.Random, config: SceneConfig, backgrounds: BackgroundSampler
    ) -> None:
        self._rng, self._config = rng, config
        self._is_digital = rng.random() < 0.25
        self._is_rotated = rng.random() < config.rotation_probability
        sample_background = (
            render_plain_background
            if self._is_digital and rng.random() < 0.7
            else backgrounds.sample_photo
        )
        self._image = sample_background(rng, config.width, config.height)
        self._glyph_mask = np.zeros((config.height, config.width), np.uint8)
        self._occupancy_mask = np.zeros_like(self._glyph_mask)
        self._lines: list[TextBoxes] = []
        self._words: list[TextBoxes] = []
        self._texts: list[str] = []

    def add_distractor(self, font_size: float) -> None:
        render_size = _choose_render_size(font_size)
        mask = render_distractor_pattern(self._rng, render_size)
        x, y, width, height = cv2.boundingRect(mask)
        if (
            width
            and (
                homography := self._allocate_region(
                    (x, y, x + width, y + height), font_size / render_size
                )
            )
            is not None
        ):
            self._paint_mask(mask, homography, font_size, board=None, glyph_mask=None)

    def add_text(self, font_size: float) -> None:
        rng, render_size = self._rng, _choose_render_size(font_size)
        block = self._sample_block(
            render_size, 0.9 * self._config.width * render_size / font_size, is_small=font_size < 22
        )
        mask = block.mask
        if render_size >= 36 and rng.random() < 0.25:  # synthetic bold
            mask = np.asarray(cv2.dilate(mask, np.ones((3, 3), np.uint8)), np.uint8)
        decorated_mask = (
            mask | render_ornament(rng, block, render_size) if rng.random() < 0.15 else mask
        )
        left, top, width, height = cv2.boundingRect(decorated_mask)
        has_board = rng.random() < (0.25 if self._is_digital else 0.55)
        padding_x, padding_y = (
            round(render_size * rng.uniform(0.15, 0.9 if has_board else 0.3)) for _ in range(2)
        )
        bounds = (
            left - padding_x,
            top - padding_y,
            left + width + padding_x,
            top + height + padding_y,
        )
        if (
            not width
            or (homography := self._allocate_region(bounds, font_size / render_size)) is None
        ):
            return
        self._paint_mask(
            decorated_mask, homography, font_size, bounds if has_board else None, glyph_mask=mask
        )
        for line in block.lines:
            quads = [
                _project_bounds(homography, box, _WORD_MARGIN * render_size)
                for box in (merge_bounds(line.word_bounds), *line.word_bounds)
            ]
            self._add_labels(
                line.text, list(np.roll(quads, -1 if block.is_vertical else 0, axis=1))
            )

    def add_sign(self, font_size: float) -> None:
        rng, config, render_size = self._rng, self._config, _choose_render_size(font_size)
        script = rng.choices(list(config.script_weights), list(config.script_weights.values()))[0]
        styles = [sample_text_style(rng, script, held_out=config.held_out)] * rng.choice((1, 1, 2))
        if is_seal := font_size < 45 and rng.random() < 0.25:
            block = render_block(
                rng, styles[:1], render_size, render_size * rng.uniform(12, 22), prose=True
            )
        else:
            block = render_block(
                rng, styles, render_size, config.width * render_size / font_size, prose=False
            )
        sign = build_sign(rng, block, render_size, _WORD_MARGIN * render_size, is_seal=is_seal)
        left, top, width, height = cv2.boundingRect(sign.board_mask)
        homography = self._allocate_region(
            (left, top, left + width, top + height), font_size / render_size, sign.board_mask
        )
        if homography is None:
            return
        region, warp = self._create_warp(sign.board_mask, homography)
        if rng.random() < 0.5:
            paint_board(rng, self._image[region], warp(sign.board_mask))
        paint_sign(rng, self._image[region], warp(sign.text_mask | sign.rule_mask), font_size)
        self._glyph_mask[region][warp(sign.text_mask) > 127] = 255
        for line, outlines in zip(block.lines, sign.outlines, strict=True):
            self._add_labels(
                line.text, [_project_points(homography, points) for points in outlines]
            )

    def _add_labels(self, text: str, outlines: list[FloatArray]) -> None:
        """Record a line. `outlines` holds the line's outline followed by its words' outlines."""
        shapes = outlines_to_boxes(outlines)
        self._lines.append(
            enclose_curved_boxes(shapes[:1], np.zeros(len(shapes) - 1, np.intp), shapes[1:])
        )
        self._words.append(shapes[1:])
        self._texts.append(text)

    def build_scene(self) -> Scene:
        image = simulate_camera(self._rng, self._image, digital=self._is_digital)
        ignored = TextBoxes.empty()
        lines, words = TextBoxes.concatenate(self._lines), TextBoxes.concatenate(self._words)
        word_line_indices = np.repeat(np.arange(len(lines)), [len(boxes) for boxes in self._words])
        pixels = np.asarray(cv2.cvtColor(image, cv2.COLOR_RGB2RGBA), np.uint8)
        return Scene(
            pixels, self._glyph_mask, Labels(lines, words, word_line_indices, ignored), self._texts
        )

    def _sample_block(self, render_size: int, max_width: float, *, is_small: bool) -> TextBlock:
        rng, config = self._rng, self._config
        scripts = rng.choices(
            list(config.script_weights), list(config.script_weights.values()), k=2
        )
        primary_style, secondary_style = (
            sample_text_style(rng, script, held_out=config.held_out) for script in scripts
        )
        vertical_probability = (
            0.15
            if scripts[0] == "chinese"
            else 0.03 * (primary_style.language in NON_JOINING_LANGUAGES)
        )
        if not config.horizontal_only and rng.random() < vertical_probability:
            return render_vertical_block(rng, primary_style, render_size)
        if is_small and rng.random() < 0.3:
            styles = [primary_style] * rng.randint(3, 8)
            return render_block(
                rng, styles, render_size, max_width * rng.uniform(0.3, 0.9), prose=True
            )
        other_styles = rng.choices(
            (primary_style, primary_style, secondary_style), k=rng.choice((0, 0, 0, 1, 1, 2, 3))
        )
        return render_block(
            rng, [primary_style, *other_styles], render_size, max_width, prose=False
        )

    def _allocate_region(
        self, bounds: Bounds, scale: float, footprint_mask: UInt8Array | None = None
    ) -> FloatArray | None:
        """Return a homography that maps `bounds` to a free region, and mark that as occupied.

        With `footprint_mask`, only its pixels are marked. Return None if no region is free.
        """
        rng, (height, width) = self._rng, self._occupancy_mask.shape
        homography = self._sample_homography(bounds, scale)
        quad = _project_bounds(homography, bounds)
        min_corner, free_space = quad.min(axis=0), (width, height) - np.ptp(quad, axis=0)
        if (free_space < 1).any():
            return None
        for _ in range(20):
            offset = free_space * (rng.random(), rng.random()) - min_corner
            footprint = np.zeros_like(self._occupancy_mask)
            if footprint_mask is None:
                cv2.fillConvexPoly(footprint, (quad + offset).round().astype(np.int32), (255,))
            else:
                region, warp = self._create_warp(
                    footprint_mask, _build_translation(*offset) @ homography
                )
                footprint[region] = warp(footprint_mask)
            if not cv2.countNonZero(footprint & self._occupancy_mask):
                self._occupancy_mask |= footprint
                return np.asarray(_build_translation(*offset) @ homography, float)
        return None

    def _sample_homography(self, bounds: Bounds, scale: float) -> FloatArray:
        rng, (left, top, right, bottom) = self._rng, bounds
        angle = shear = perspective_x = perspective_y = 0.0
        if not self._config.horizontal_only and not self._is_digital:
            angle, shear = rng.gauss(0, 0.08), rng.gauss(0, 0.12)
            extent = max(right - left, bottom - top)
            perspective_x = rng.uniform(-0.25, 0.25) / extent
            perspective_y = rng.uniform(-0.15, 0.15) / extent
        if not self._config.horizontal_only and self._is_rotated:
            angle = rng.uniform(-math.pi, math.pi) * rng.choice((0.5, 0.5, 1))
        cos, sin, stretch = math.cos(angle), math.sin(angle), math.exp(rng.gauss(-0.05, 0.17))
        rotation = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
        projection = np.array(
            [[scale * stretch, scale * shear, 0], [0, scale, 0], [perspective_x, perspective_y, 1]]
        )
        centering = _build_translation(-(left + right) / 2, -(top + bottom) / 2)
        return np.asarray(rotation @ projection @ centering, float)

    def _paint_mask(
        self,
        mask: UInt8Array,
        homography: FloatArray,
        font_size: float,
        board: Bounds | None,
        glyph_mask: UInt8Array | None,
    ) -> None:
        """Warp `mask` and paint it. `glyph_mask` is the subset of `mask` that is text."""
        region, warp = self._create_warp(mask, homography)
        image_region = self._image[region]
        if board:
            board_mask = np.zeros_like(mask)
            board_mask[board[1] : board[3], board[0] : board[2]] = 255
            paint_board(self._rng, image_region, warp(board_mask))
        paint_text(self._rng, image_region, warp(mask), font_size)
        if glyph_mask is not None:
            self._glyph_mask[region][warp(glyph_mask) > 127] = 255

    def _create_warp(
        self, mask: UInt8Array, homography: FloatArray
    ) -> tuple[tuple[slice, slice], Callable[[UInt8Array], UInt8Array]]:
        """Return the image region that `mask` projects to, and a function that warps into it."""
        quad = _project_bounds(homography, (0, 0, mask.shape[1], mask.shape[0]))
        left, top = np.maximum(quad.min(axis=0), 0).astype(int)
        right, bottom = np.minimum(quad.max(axis=0) + 1, self._occupancy_mask.shape[::-1]).astype(
            int
        )
        # OpenCV's origin is a pixel's center, and the labels' origin is its corner.
        region_homography = (
            _build_translation(-left - 0.5, -top - 0.5) @ homography @ _build_translation(0.5, 0.5)
        )

        def warp(source_mask: UInt8Array) -> UInt8Array:
            region_size = right - left, bottom - top
            return np.asarray(
                cv2.warpPerspective(source_mask, region_homography, region_size), np.uint8
            )

        return (slice(top, bottom), slice(left, right)), warp


def _choose_render_size(font_size: float) -> int:
    return next(
        (render_size for render_size in _RENDER_SIZES if render_size >= font_size),
        _RENDER_SIZES[-1],
    )


def _build_translation(x: float, y: float) -> FloatArray:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]], float)


def _project_bounds(homography: FloatArray, bounds: Bounds, margin: float = 0) -> FloatArray:
    left, top, right, bottom = np.array(bounds) + np.array([-1, -1, 1, 1]) * margin
    return _project_points(
        homography, np.array([[left, top], [right, top], [right, bottom], [left, bottom]])
    )


def _project_points(homography: FloatArray, points: FloatArray) -> FloatArray:
    points = points @ homography[:, :2].T + homography[:, 2]
    return np.asarray(points[:, :2] / points[:, 2:], float)
