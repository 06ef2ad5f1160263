"""Recognized results built from plain text, as if it were set in a monospaced font."""

import re

from tests.support.synthetic_images import make_line

CHARACTER_WIDTH, LINE_HEIGHT, LINE_PITCH = 10, 20, 28


def make_text_result(text, confidence=1.0):
    """Each run of words with single spaces is one line. Wider gaps separate cells."""

    def make_box(match, row_index, offset=0):
        start, end = (CHARACTER_WIDTH * (offset + index) for index in match.span())
        box = make_line(
            20 + (start + end) / 2, 30 + LINE_PITCH * row_index, end - start, LINE_HEIGHT
        )
        return box | {"text": match[0], "confidence": confidence}

    lines = []
    for row_index, row in enumerate(text.split("\n")):
        for cell in re.finditer(r"\S+(?: \S+)*", row):
            words = [
                make_box(word, row_index, cell.start()) for word in re.finditer(r"\S+", cell[0])
            ]
            for word in words:
                length = len(word["text"])
                word["places"] = [(index + 0.5) / length for index in range(length)]
                del word["words"], word["angle"]
            lines.append(make_box(cell, row_index) | {"words": words})
    return {"width": 2000, "height": 2000, "method": "strokes", "lines": lines, "timings_ms": {}}
