"""What PDFium reports about a page besides its pixels: its physical size and its own text."""

from collections.abc import Sequence
from typing import TypedDict

import numpy as np

from ..arrays import IndexArray
from ..geometry.shapes import TextBoxes

PIXELS_PER_INCH = 200  # the resolution at which PDF pages are rendered
POINTS_PER_INCH = 72

# (text, left, top, right, bottom, painted_fraction). The box is in pixels. `painted_fraction` is
# the part of the box that changes when the page is rendered without text: about 0 for a character
# that is invisible, clipped, covered, in a hidden layer or of the background's color.
PdfCharacter = tuple[str, int, int, int, int, float]


class PdfPage(TypedDict):
    """`size` is (width, height) in points, as displayed. `characters` excludes whitespace."""

    size: Sequence[float]
    characters: Sequence[PdfCharacter]


def find_characters_in_boxes(
    characters: Sequence[PdfCharacter], boxes: TextBoxes
) -> list[IndexArray]:
    """For each of `boxes`, the ascending indices of the `characters` whose centers it contains."""
    corners = np.array([character[1:5] for character in characters], np.float64).reshape(-1, 2, 2)
    x, y = corners.mean(axis=1).T
    order = np.argsort(y)
    corner_ys = boxes.to_quads()[..., 1]
    starts, ends = np.searchsorted(y[order], (corner_ys.min(axis=1), corner_ys.max(axis=1)))
    indices_by_box = []
    for box_index, (start, end) in enumerate(zip(starts, ends, strict=True)):
        box, candidates = boxes[[box_index]], order[start:end]
        along, across = box.image_to_local(x[candidates], y[candidates])
        is_inside = (2 * np.abs(along) <= box.lengths) & (2 * np.abs(across) <= box.heights)
        indices_by_box.append(np.sort(candidates[is_inside]))
    return indices_by_box
