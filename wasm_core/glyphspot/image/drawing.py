"""Drawing antialiased polygon outlines on an image."""

from collections.abc import Sequence

import numpy as np

from ..arrays import FloatArray, UInt8Array
from ..geometry.transforms import Rectangle
from .rasterize import rasterize_outlines
from .row_chunks import ChunkedImage
from .source import PixelSource


def draw_outlines(
    source: PixelSource, outlines: Sequence[FloatArray], colors: UInt8Array
) -> ChunkedImage:
    """Return the image with outline i drawn in `colors[i]`, of (n, 3) RGB."""
    half_width = max(1.0, (source.width * source.height) ** 0.5 / 700)
    radius = half_width + 1

    def render_chunk(chunk: Rectangle) -> UInt8Array:
        pixels = source.read(chunk).copy()
        for i, patch in rasterize_outlines(outlines, chunk, radius + half_width):
            # The stroke lies outside the polygon, so that it does not cover small text.
            stroke_distance = np.abs(patch.signed_distance + half_width)
            stroke_mask = stroke_distance < radius
            distance = stroke_distance[stroke_mask][:, None]
            rgb = pixels[patch.window][..., :3]
            # A dark border keeps the stroke visible on a background of the same color.
            background = rgb[stroke_mask] * (1 - 0.6 * np.minimum(radius - distance, 1))
            alpha = np.clip(half_width + 0.5 - distance, 0, 1)
            rgb[stroke_mask] = background + (colors[i] - background) * alpha
        return pixels

    return ChunkedImage(source.width, source.height, render_chunk)
