"""Segmenting the text strokes in detected lines. It needs only outlines, so any detector works."""

from collections.abc import Callable, Sequence

import numpy as np

from ..arrays import FloatArray, UInt8Array
from ..geometry.curves import outlines_to_boxes
from ..geometry.transforms import Rectangle
from .foreground import fit_foreground_model
from .rasterize import rasterize_outlines
from .row_chunks import split_into_row_chunks
from .source import PixelSource


def create_mask_renderer(
    source: PixelSource, outlines: Sequence[FloatArray]
) -> Callable[[Rectangle], UInt8Array]:
    """Return a function that renders one chunk of the mask: (rows, width), 255 on strokes."""
    boxes = outlines_to_boxes(outlines)
    foreground_models = [
        fit_foreground_model(source, boxes[[i]]) if height else None
        for i, height in enumerate(boxes.heights)
    ]

    def render_chunk(chunk: Rectangle) -> UInt8Array:
        mask = np.zeros((chunk.height, chunk.width), np.uint8)
        for i, patch in rasterize_outlines(outlines, chunk):
            if model := foreground_models[i]:
                rows, columns = patch.window
                origin = (chunk.x + columns.start, chunk.y + rows.start)
                pixels = source.read(Rectangle(*origin, len(patch.x), len(patch.y)))
                along, _ = boxes[i].image_to_local(patch.x, patch.y)
                is_inside = patch.signed_distance >= 0
                is_stroke = model.estimate_alpha(pixels[is_inside], along[is_inside]) > 0.5
                mask[patch.window][is_inside] |= is_stroke * np.uint8(255)
        return mask

    return render_chunk


def compute_stroke_mask(source: PixelSource, outlines: Sequence[FloatArray]) -> UInt8Array:
    """Compute the (height, width) mask that is 255 on the strokes inside `outlines`."""
    render_chunk = create_mask_renderer(source, outlines)
    mask = np.empty((source.height, source.width), np.uint8)
    for chunk in split_into_row_chunks(source.width, source.height):
        mask[chunk.y : chunk.y + chunk.height] = render_chunk(chunk)
    return mask
