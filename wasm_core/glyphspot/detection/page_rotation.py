"""Detection on a sideways page.

Short tokens are about square, and close print is ambiguous, so the detector takes much of a
sideways page for horizontal text. Where most long lines are vertical, it runs on rotated tiles too.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..arrays import BoolArray, UInt8Array
from ..geometry.lines import TextLines
from ..geometry.shapes import TextBoxes

_MIN_LINE_SCORE, _MIN_ASPECT_RATIO = 0.8, 2  # of a line whose direction is reliable
_MIN_LINE_COUNT = 8
_MIN_VERTICAL_SINE = 0.94  # 70 degrees


def is_page_sideways(lines: TextLines) -> bool:
    boxes = lines.boxes
    is_reliable = (lines.scores >= _MIN_LINE_SCORE) & (
        boxes.lengths >= _MIN_ASPECT_RATIO * boxes.heights
    )
    vertical_count = np.count_nonzero(is_reliable & _is_vertical(boxes))
    return bool(vertical_count >= max(_MIN_LINE_COUNT, np.count_nonzero(is_reliable) / 2))


def measure_vertical_text(lines: TextLines) -> float:
    """The length of the vertical lines, weighted by the log-odds of their scores."""
    log_odds = np.log(lines.scores + 1e-3) - np.log(1.001 - lines.scores)
    return float((np.maximum(log_odds, 0) * lines.boxes.lengths) @ _is_vertical(lines.boxes))


def detect_in_rotated_tile(
    detect: Callable[[UInt8Array], TextLines], quarter_turns: int, tile: UInt8Array
) -> TextLines:
    """`quarter_turns` is 1 for counterclockwise, or -1. The lines are in `tile`'s coordinates."""
    height, width = tile.shape[:2]
    pixels = np.ascontiguousarray(np.rot90(tile.view(np.uint32), quarter_turns))
    lines = detect(pixels.view(np.uint8))

    def unrotate(boxes: TextBoxes) -> TextBoxes:
        angles = (boxes.angles + quarter_turns * np.pi / 2 + np.pi) % (2 * np.pi) - np.pi
        x, y = (width - boxes.y, boxes.x) if quarter_turns > 0 else (boxes.y, height - boxes.x)
        return boxes.replace(x=x, y=y, angles=angles)

    return replace(lines, boxes=unrotate(lines.boxes), word_boxes=unrotate(lines.word_boxes))


def _is_vertical(boxes: TextBoxes) -> BoolArray:
    return np.asarray(np.abs(np.sin(boxes.angles)) >= _MIN_VERTICAL_SINE)
