"""Multi-scale tiled detection: run a detector on each tile, and merge the lines."""

from collections.abc import Callable
from functools import partial
from typing import Protocol

from ..arrays import UInt8Array
from ..core.options import Options, compute_min_score
from ..core.result import round_scores
from ..core.trace import Trace
from ..geometry.lines import TextLines
from ..geometry.nms import suppress_overlapping_lines
from ..geometry.stitching import stitch_tile_lines
from ..geometry.transforms import Rectangle
from ..image.source import PixelSource
from .downsampled_level import DownsampledLevel
from .page_rotation import detect_in_rotated_tile, is_page_sideways, measure_vertical_text
from .tiling import TileLevel, plan_detection_levels

_TileReader = Callable[[TileLevel, Rectangle], UInt8Array]
_TileDetector = Callable[[UInt8Array], TextLines]


class TextDetector(Protocol):
    """Constructed from a `StateDict`, which it validates with `model_io.require_array`."""

    def get_working_scale(self, width: int, height: int) -> float:
        """Return the largest scale at which to process an image of this size."""

    def detect(self, tile: UInt8Array, options: Options, trace: Trace) -> TextLines:
        """Detect lines of any score in an opaque RGBA tile. The caller applies `sensitivity`."""


def detect_lines(
    source: PixelSource, detector: TextDetector, options: Options, trace: Trace
) -> TextLines:
    """Detect the lines that score at least 1 - `options.sensitivity`, in image coordinates."""
    levels = plan_detection_levels(source.width, source.height, options, detector.get_working_scale)
    detect_tile = partial(detector.detect, options=options, trace=trace)
    lines = _detect_in_levels(source, levels, detect_tile, trace)
    if is_page_sideways(lines):
        # With a trace of their own, as the recorded stages are in image coordinates.
        detect_tile = partial(detector.detect, options=options, trace=Trace())
        with trace.time_stage("inspection"):
            rotated_lines = [
                _detect_in_levels(
                    source, levels, partial(detect_in_rotated_tile, detect_tile, turns), Trace()
                )
                for turns in (1, -1)
            ]
        lines = max(lines, *rotated_lines, key=measure_vertical_text)
    return lines.select(round_scores(lines.scores) >= compute_min_score(options.sensitivity))


def _detect_in_levels(
    source: PixelSource, levels: list[TileLevel], detect_tile: _TileDetector, trace: Trace
) -> TextLines:
    read_tile = _create_tile_reader(source, levels)
    lines_per_level = [_detect_in_level(read_tile, level, detect_tile, trace) for level in levels]
    return lines_per_level[0] if len(levels) == 1 else _merge_levels(lines_per_level, levels)


def _merge_levels(lines_per_level: list[TextLines], levels: list[TileLevel]) -> TextLines:
    filtered_lines = []
    for lines, level in zip(lines_per_level, levels, strict=True):
        heights = lines.boxes.heights
        is_in_range = (heights >= level.min_line_height) & (heights <= level.max_line_height)
        filtered_lines.append(lines.select(is_in_range))
    lines = TextLines.concatenate(filtered_lines)
    return lines.select(suppress_overlapping_lines(lines))


def _create_tile_reader(source: PixelSource, levels: list[TileLevel]) -> _TileReader:
    """Return a function that reads a tile's pixels. It must be called in the order of `levels`."""
    *finer_levels, coarsest_level = levels
    downsampled_level = None
    if finer_levels and len(coarsest_level.tiles) == 1:
        downsampled_level = DownsampledLevel(finer_levels[-1], coarsest_level)

    def read_tile(level: TileLevel, tile: Rectangle) -> UInt8Array:
        if downsampled_level and level is coarsest_level:
            return downsampled_level.pixels
        pixels = source.read(tile, level.scale)
        if downsampled_level and level is finer_levels[-1]:
            downsampled_level.add_tile(tile, pixels)
        return pixels

    return read_tile


def _detect_in_level(
    read_tile: _TileReader, level: TileLevel, detect_tile: _TileDetector, trace: Trace
) -> TextLines:
    lines_per_tile = []
    for tile in level.tiles:
        with trace.time_stage("pixels"):
            pixels = read_tile(level, tile)
        trace.set_tile_transform(tile.x, tile.y, level.scale)
        tile_lines = detect_tile(pixels)
        lines_per_tile.append(tile_lines.to_image_coordinates(tile.x, tile.y, level.scale))
    if len(lines_per_tile) == 1:
        return lines_per_tile[0]
    return stitch_tile_lines(
        [
            lines.select(level.get_ownership_mask(tile, lines.boxes.get_oriented_bounds()))
            for lines, tile in zip(lines_per_tile, level.tiles, strict=True)
        ]
    )
