"""Synthetic inkjet date and lot codes on packaging: dot-matrix text on foil or cardboard."""

import json
import random
import string
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

WIDTH, HEIGHT = 640, 480
CODE_TEMPLATES = [
    "EXP ##/####",
    "BEST BEFORE ##.##.##",
    "LOT @#####",
    "MFG ##@@## ##:##",
    "USE BY ## @@@",
    "@@### @####@",
    "BATCH ####-@@",
    "L### ##:## @#",
]


@cache
def get_dot_positions(character):
    """Return the (n, 2) x, y positions of a character's dots in Pillow's bitmap font."""
    cell = Image.new("1", (8, 12))
    ImageDraw.Draw(cell).text((1, 0), character, 1, ImageFont.load_default_imagefont())
    return np.argwhere(np.asarray(cell))[:, ::-1].astype(float)


def generate_code(rng):
    choices = {"#": string.digits, "@": string.ascii_uppercase}
    return "".join(
        rng.choice(choices.get(character, character)) for character in rng.choice(CODE_TEMPLATES)
    )


def render_background(rng, numpy_rng):
    """Return a tinted (HEIGHT, WIDTH, 3) background with creases or brush marks and a highlight."""
    grid_shape = rng.choice(((6, 8), (24, 32), (160, 4)))
    shading = cv2.resize(
        numpy_rng.normal(0, 14, grid_shape), (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC
    )
    highlight = np.exp(-(((np.arange(WIDTH) - rng.uniform(0, WIDTH)) / rng.uniform(30, 120)) ** 2))
    return (
        (shading + 40 * highlight)[..., None]
        + rng.uniform(120, 200)
        + numpy_rng.uniform(-25, 25, 3)
    )


def generate_sample(seed):
    rng, numpy_rng = random.Random(seed), np.random.default_rng(seed)
    pitch, slant, angle = rng.uniform(3, 4.4), rng.uniform(-0.25, 0.25), rng.uniform(-0.2, 0.2)
    radius, stretch = pitch * rng.uniform(0.2, 0.3), rng.uniform(0.9, 1.15)
    cos, sin = np.cos(angle), np.sin(angle)
    transform = pitch * np.array([[stretch, 0], [0, 1.25]]) @ [[cos, sin], [-sin, cos]]
    origin = np.array([WIDTH / 2 + rng.uniform(-20, 20), HEIGHT / 2 + rng.uniform(-90, 30)])
    ink_mask, boxes = np.zeros((HEIGHT, WIDTH), np.uint8), []
    for row in range(rng.randint(2, 4)):
        text = generate_code(rng)
        column = -3 * len(text)
        for word in text.split():
            dots = np.concatenate(
                [
                    np.add(get_dot_positions(character), (column + 6.5 * index, 0))
                    for index, character in enumerate(word)
                ]
            )
            dots += dots[:, 1:] * (slant, 0) + (0, 11 * row - 16)
            column += 6.5 * len(word) + 5
            (left, top), (right, bottom) = dots.min(axis=0) - 0.8, dots.max(axis=0) + 0.8
            quad = np.array([[left, top], [right, top], [right, bottom], [left, bottom]])
            boxes.append({"quad": (quad @ transform + origin).round(1).tolist(), "text": word})
            printed_dots = dots[numpy_rng.random(len(dots)) > 0.03]  # 3% nozzle dropout
            for position in (
                printed_dots + numpy_rng.normal(0, 0.08, printed_dots.shape)
            ) @ transform + origin:
                center = (16 * position).astype(int).tolist()
                cv2.circle(ink_mask, center, round(16 * radius), 255, -1, cv2.LINE_AA, 4)
    pixels = render_background(rng, numpy_rng) * (
        1 - rng.uniform(0.45, 0.85) * ink_mask[..., None] / 255
    )
    pixels = cv2.GaussianBlur(pixels, (0, 0), rng.uniform(0.4, 0.9))
    pixels += numpy_rng.normal(0, 4, pixels.shape)
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8)), boxes


def write_codes(directory: Path, seeds):
    """Write one image per seed, and their labels.jsonl, to `directory`."""
    directory.mkdir(parents=True, exist_ok=True)
    rows = []
    for seed in seeds:
        image, boxes = generate_sample(seed)
        image.save(directory / f"{seed}.jpg", quality=85)
        rows.append(json.dumps({"image": f"{seed}.jpg", "boxes": boxes}) + "\n")
    (directory / "labels.jsonl").write_text("".join(rows))
    return directory
