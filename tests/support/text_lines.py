"""Recognized lines at given positions, for testing layout without pixels."""

import numpy as np

import glyphspot
from tests.support.synthetic_images import make_line

LINE_HEIGHT, CHAR_WIDTH = 20, 9


def make_text_line(x, y, text, direction="ltr"):
    """A recognized line with its left end at `x` and its center at `y`."""

    def make_box(start, box_text):
        length = CHAR_WIDTH * len(box_text)
        return make_line(start + length / 2, y, length, LINE_HEIGHT) | {
            "text": box_text,
            "confidence": 1,
        }

    starts = np.cumsum([0, *(len(word) + 1 for word in text.split(" "))]) * CHAR_WIDTH + x
    words = [make_box(*pair) for pair in zip(starts, text.split(" "), strict=False) if pair[1]]
    return make_box(x, text) | {"words": words, "direction": direction}


def make_grid(rows, starts, top=100, pitch=30):
    return [
        make_text_line(x, top + pitch * row_index, cell)
        for row_index, row in enumerate(rows)
        for x, cell in zip(starts, row, strict=True)
        if cell
    ]


def lay_out_text(lines, degrees=0):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))

    def rotate_box(box):
        return box | {"quad": (np.array(box["quad"]) @ [[cos, sin], [-sin, cos]]).tolist()}

    lines = [rotate_box(line) | {"words": [*map(rotate_box, line["words"])]} for line in lines]
    shuffled = [lines[index] for index in np.random.default_rng(0).permutation(len(lines))]
    return glyphspot.lay_out({"lines": shuffled})["text"]


def format_tsv(rows):
    return "".join("\t".join(row).rstrip() + "\n" for row in rows)
