"""The image exports: box overlay, stroke mask, redacted image and line crops."""

import numpy as np

from ..core.result import Result, get_outlines, get_text_boxes
from ..image.crops import extract_rectified_crop
from ..image.drawing import draw_outlines
from ..image.row_chunks import ChunkedImage, gray_to_rgba
from ..image.source import PixelSource
from ..image.stroke_mask import create_mask_renderer
from ..pipeline import add_covers
from ..redaction import redact_source

_BOX_COLOR = np.array([0, 230, 118], np.uint8)
_CROP_PADDING = (0.25, 0.15)  # in line heights: at each end, and above and below
_CROP_HEIGHT_RANGE = (48, 256)  # OCR engines fail on smaller text and gain nothing from larger


def render_boxes(source: PixelSource, result: Result) -> ChunkedImage:
    outlines = get_outlines(result["lines"])
    return draw_outlines(source, outlines, np.tile(_BOX_COLOR, (len(outlines), 1)))


def render_mask(source: PixelSource, result: Result) -> ChunkedImage:
    render_chunk = create_mask_renderer(source, get_outlines(result["lines"]))
    return ChunkedImage(
        source.width, source.height, lambda region: gray_to_rgba(render_chunk(region)), is_gray=True
    )


def render_redacted(source: PixelSource, result: Result) -> ChunkedImage:
    """Fills exactly `result["covers"]`, set by a reviewer or by `hide`, or else all text."""
    redacted_source = redact_source(source, add_covers(source, result))
    return ChunkedImage(source.width, source.height, redacted_source.crop)


def render_crops(source: PixelSource, result: Result) -> list[ChunkedImage]:
    boxes = get_text_boxes(result["lines"]).pad_relative(*_CROP_PADDING)
    crop_heights = np.clip(boxes.heights.round(), *_CROP_HEIGHT_RANGE).astype(int).tolist()
    return [
        ChunkedImage.from_array(extract_rectified_crop(source, boxes[[index]], crop_height))
        for index, crop_height in enumerate(crop_heights)
    ]
