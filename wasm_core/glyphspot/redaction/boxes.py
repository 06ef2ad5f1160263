"""Redaction boxes, filled with solid black because blur and pixelation can be reversed."""

from collections.abc import Sequence

import numpy as np

from ..arrays import FloatArray, UInt8Array
from ..core.result import Quad, Result, get_outlines
from ..geometry.boxes import quads_to_boxes
from ..geometry.shapes import TextBoxes
from ..geometry.transforms import Rectangle, rotate_points
from ..image.rasterize import rasterize_outlines
from ..image.source import PixelSource

# Cover kinds other than PII: any text, a match of `hide_text`, and text that could be anything.
LINE_KIND, PHRASE_KIND, LOW_CONFIDENCE_KIND = "line", "text", "unsure"

# In line heights, added to the margin that a quad already has: enough for a descender at the end
# of a slightly rotated quad. Larger margins cover little more text and much more background.
_END_MARGIN = 0.06
_SIDE_MARGIN = 0.035
# Extra margins per pixel of height above _LARGE_TEXT_HEIGHT. Large lettering has swashes and
# perspective that a box fits less well.
_LARGE_TEXT_HEIGHT, _LARGE_TEXT_END_MARGIN, _LARGE_TEXT_SIDE_MARGIN = 64, 0.3, 0.15
_MIN_MARGIN = 0.5  # pixels
_BLACK = (0, 0, 0, 255)


def compute_redaction_boxes(result: Result) -> list[Quad]:
    """A padded quad for each line, each segment of a curved line, and each of `suspects`.

    The quads may extend past the image's edge.
    """
    fallback_outlines = map(np.array, result.get("suspects", ()))
    return outlines_to_redaction_boxes([*get_outlines(result["lines"]), *fallback_outlines])


def outlines_to_redaction_boxes(outlines: Sequence[FloatArray]) -> list[Quad]:
    """A padded rectangle for each segment of the (k, 2) `outlines`."""
    segments = [quad for outline in outlines for quad in _split_into_quads(outline)]
    quads = np.array(segments, np.float64).reshape(-1, 4, 2)
    boxes = quads_to_boxes(quads)
    angles, heights = boxes.angles, boxes.heights
    # A quad clipped to the image is not a rectangle, so use the extent of its corners.
    along, across = rotate_points(quads[..., 0], quads[..., 1], -angles[:, None])
    x, y = rotate_points(_compute_midranges(along), _compute_midranges(across), angles)
    excess_heights = np.maximum(heights - _LARGE_TEXT_HEIGHT, 0)
    end_margins = _END_MARGIN * heights + _LARGE_TEXT_END_MARGIN * excess_heights
    side_margins = _SIDE_MARGIN * heights + _LARGE_TEXT_SIDE_MARGIN * excess_heights
    lengths = np.ptp(along, axis=1) + 2 * np.maximum(end_margins, _MIN_MARGIN)
    heights = np.ptp(across, axis=1) + 2 * np.maximum(side_margins, _MIN_MARGIN)
    padded_boxes = TextBoxes.from_columns(x, y, lengths, heights, angles)
    redaction_boxes: list[Quad] = padded_boxes.to_quads().round(1).tolist()
    return redaction_boxes


def _split_into_quads(outline: FloatArray) -> list[FloatArray]:
    return [outline[[i, i + 1, -i - 2, -i - 1]] for i in range(len(outline) // 2 - 1)]


def _compute_midranges(values: FloatArray) -> FloatArray:
    midranges: FloatArray = (values.min(axis=1) + values.max(axis=1)) / 2
    return midranges


def redact_source(source: PixelSource, result: Result) -> PixelSource:
    """The image with the result's `covers` filled in black, or `source` if it has no such field."""
    return _RedactedSource(source, result["covers"]) if "covers" in result else source


class _RedactedSource(PixelSource):
    """Alpha is flattened too: the colors of transparent pixels could hold unreviewed content."""

    def __init__(self, source: PixelSource, covers: Sequence[Quad]) -> None:
        super().__init__(source.width, source.height)
        self.page_number, self.page_count = source.page_number, source.page_count
        self._source, self._outlines = source, [*np.array(covers, np.float64).reshape(-1, 4, 2)]

    def crop(self, rectangle: Rectangle) -> UInt8Array:
        pixels = self._source.read(rectangle).copy()
        for _, patch in rasterize_outlines(self._outlines, rectangle):
            pixels[patch.window][patch.signed_distance >= 0] = _BLACK
        return pixels
