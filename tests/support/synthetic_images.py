"""Images with text at known positions, and detection results built from those positions."""

import functools
import subprocess

import numpy as np
import shapely
from PIL import Image, ImageDraw, ImageFont

from glyphspot.geometry.shapes import TextBoxes

TEXT_COLOR, BACKGROUND_COLOR = (20, 30, 70), (245, 240, 225)


@functools.cache
def load_font(family, size):
    path = subprocess.check_output(["fc-match", "--format=%{file}", family], text=True)
    return ImageFont.truetype(path, size)


def make_boxes(*rows):
    """Build TextBoxes from rows of (x, y, length, height[, angle[, curvature]])."""
    return TextBoxes.from_columns(*np.array(rows, float).T) if rows else TextBoxes.empty()


def draw_text(image, text, center, size=48, angle=0, color=TEXT_COLOR, font=None):
    """Draw `text` rotated clockwise by `angle` degrees. Returns its line, as a single word."""
    font = font or ImageFont.load_default(size)
    left, top, right, bottom = font.getbbox(text)
    margin = size // 10
    glyphs = Image.new("L", (right - left + 2 * margin, bottom - top + 2 * margin))
    ImageDraw.Draw(glyphs).text((margin - left, margin - top), text, 255, font)
    rotated = glyphs.rotate(-angle, Image.Resampling.BICUBIC, expand=True)
    x, y = center[0] - rotated.width // 2, center[1] - rotated.height // 2
    image.paste(color, (x, y), rotated)
    return make_line(x + rotated.width / 2, y + rotated.height / 2, *glyphs.size, angle)


def draw_curved_text(image, text, center, radius, size=40, color=TEXT_COLOR):
    """Draw capitals on an arc: convex upwards, or downwards if `radius` < 0. Returns its box."""
    font = ImageFont.load_default(size)
    edges = np.cumsum([0, *(font.getlength(character) for character in text)])
    box = make_boxes([*center, edges[-1], 0.9 * size, 0, 1 / radius])
    offsets = (edges[:-1] + edges[1:] - edges[-1]) / 2
    centers = box.local_to_image(offsets, 0 * offsets)
    for character, along, x, y in zip(text, offsets, *centers, strict=True):
        if character != " ":
            angle = np.degrees(along / radius)
            draw_text(image, character, (round(x), round(y)), size, angle, color)
    return box


def draw_table(rows, size=14, borders=True, color=TEXT_COLOR, background=BACKGROUND_COLOR):
    """Return an image of a table with centered cells, and each cell's line."""
    width, height = size * (2 + max(len(cell) for row in rows for cell in row)), 2 * size
    image = Image.new("RGB", (width * len(rows[0]) + 40, height * len(rows) + 40), background)
    cells = []
    for row_index, row in enumerate(rows):
        for column_index, cell in enumerate(row):
            left, top = 20 + column_index * width, 20 + row_index * height
            if borders:
                ImageDraw.Draw(image).rectangle(
                    (left, top, left + width, top + height), None, "grey"
                )
            cells.append(draw_text(image, cell, (left + width // 2, top + size), size, color=color))
    return image, cells


def make_line(x, y, length, height, angle=0, score=0.95):
    quad = make_boxes([x, y, length, height, np.radians(angle)]).to_quads()[0].round(1).tolist()
    return {"quad": quad, "angle": angle, "score": score, "words": [{"quad": quad, "score": score}]}


def make_result(image, lines):
    width, height = image.size
    return {"width": width, "height": height, "method": "strokes", "lines": lines, "timings_ms": {}}


def compute_union_polygon(lines):
    return shapely.union_all([shapely.MultiPoint(line["quad"]).convex_hull for line in lines])


def find_missed_lines(expected_lines, result):
    """Return the quads of `expected_lines` under 60% covered by detections of similar size."""
    detected = np.array([compute_union_polygon([line]) for line in result["lines"]], dtype=object)
    missed_quads = []
    for line in expected_lines:
        expected = compute_union_polygon([line])
        intersections = shapely.area(shapely.intersection(detected, expected))
        if intersections[intersections > 0.3 * shapely.area(detected)].sum() < 0.6 * expected.area:
            missed_quads.append(line["quad"])
    return missed_quads
