"""Marks the words that no blank space separates, so that a cover can grow to a whole link or token.

An underline hides the underscores of an address, which is then recognized as several words.
"""

import re
from itertools import pairwise

import numpy as np

from ..core.result import Line, Result, get_outlines, get_text_boxes
from ..image.crops import extract_rectified_crop, get_pixel_center_offsets
from ..image.source import PixelSource

# Only a line that may hold an address or a token is worth the crop.
_TOKEN_HINT = re.compile(r"[@©®]|(?<!\S)(?=\S*\d)(?=\S*[A-Za-z])\S{12}")
_CROP_HEIGHT = 40
_MIN_FOREGROUND_CONTRAST = 0.3  # of the line's highest contrast
# In line heights.
_END_PADDING, _SIDE_PADDING = 0.6, 0.1
_SEARCH_RADIUS = 0.35  # around the midpoint between two words' boxes
_MIN_SPACE_WIDTH = 0.11  # an underline leaves a narrower gap beside a descender


def mark_joined_words(source: PixelSource, result: Result) -> Result:
    """A copy of `result` in which such a word has `joined`, if its line may hold a token."""
    lines = [
        _mark_line(source, line)
        if len(line["words"]) > 1 and _TOKEN_HINT.search(line.get("text", ""))
        else line
        for line in result["lines"]
    ]
    return {**result, "lines": lines}


def _mark_line(source: PixelSource, line: Line) -> Line:
    box = get_text_boxes([line])
    padded_box, height = box.pad_relative(_END_PADDING, _SIDE_PADDING), float(box.heights[0])
    crop = extract_rectified_crop(source, padded_box, _CROP_HEIGHT)[..., :3].astype(np.int16)
    contrast = np.abs(crop - np.median(crop.reshape(-1, 3), axis=0)).max(axis=2)
    foreground_mask = contrast > _MIN_FOREGROUND_CONTRAST * contrast.max()
    # A table's border passes both ends of the line, unlike an underline.
    is_border = foreground_mask[:, 0] & foreground_mask[:, -1]
    is_blank = ~foreground_mask[~is_border].any(axis=0)
    along = get_pixel_center_offsets(len(is_blank), padded_box.lengths[0])
    column_width = padded_box.lengths[0] / len(is_blank)
    extents = [np.sort(box.image_to_local(*quad.T)[0]) for quad in get_outlines(line["words"])]
    marked = line.copy()
    marked["words"] = words = [word.copy() for word in line["words"]]
    for word, pair in zip(words[1:], pairwise(extents), strict=True):
        first, second = sorted(pair, key=lambda extent: extent[0])
        gap, midpoint = max(second[0] - first[-1], 0), (first[-1] + second[0]) / 2
        window = is_blank[np.abs(along - midpoint) < _SEARCH_RADIUS * height + gap / 2]
        edges = np.flatnonzero(np.diff(window, prepend=False, append=False))
        if (edges[1::2] - edges[::2]).max(initial=0) * column_width < _MIN_SPACE_WIDTH * height:
            word["joined"] = True
    return marked
