"""Recognized results with known text and geometry, for tests of the PDF writer."""

from itertools import cycle

import numpy as np

from glyphspot.recognition.scripts import bidi

CHARACTER_WIDTH, SPACE_WIDTH, LINE_HEIGHT = 15, 10, 30


def make_text_line(text, x=60, y=60, angle=0, widths=(CHARACTER_WIDTH,)):
    """A line whose top left corner is at (x, y). Its words cycle through character `widths`."""
    cos, sin = np.cos(np.radians(angle)), np.sin(np.radians(angle))

    def make_quad(start, end):
        corners = (start, 0), (end, 0), (end, LINE_HEIGHT), (start, LINE_HEIGHT)
        return [[x + u * cos - v * sin, y + u * sin + v * cos] for u, v in corners]

    words, start = [], 0
    for word, width in zip(text.split(), cycle(widths)):
        end = start + width * len(word)
        places = [(index + 0.5) / len(word) for index in range(len(word))]
        words.append(
            {"quad": make_quad(start, end), "text": word, "confidence": 0.99, "places": places}
        )
        start = end + SPACE_WIDTH
    return {
        "quad": make_quad(0, end),
        "angle": angle,
        "score": 0.9,
        "text": text,
        "direction": "rtl" if bidi.is_right_to_left(text) else "ltr",
        "words": words,
    }


def make_text_result(size, *lines, **fields):
    return {"width": size[0], "height": size[1], "lines": [*lines], **fields}
