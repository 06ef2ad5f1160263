"""A line keeps its id while it shows the same text, and gets a new one when its pixels change."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter

from glyphspot.image.source import ArraySource
from glyphspot.video import StreamState
from tests.support.synthetic_images import BACKGROUND_COLOR, draw_text, load_font, make_line

FRAME_SIZE, CENTER = (640, 240), (320, 120)
TEXT = "Total 4,230 EUR"


def draw_frame(text=TEXT, center=CENTER, background=BACKGROUND_COLOR, **options):
    image = Image.new("RGB", FRAME_SIZE, background)
    return image, [draw_text(image, text, center, **{"size": 32} | options)]


def track_ids(frames):
    stream = StreamState(FRAME_SIZE)
    sources = ((ArraySource(np.asarray(image.convert("RGBA"))), lines) for image, lines in frames)
    return [[line["id"] for line in stream.track_lines(*frame)] for frame in sources]


@pytest.mark.parametrize("size", [14, 32])
@pytest.mark.parametrize(
    "text", ["Total 1,750 EUR", "Total 4,280 EUR", "Total 4,230 EURO", "Costs fell in April"]
)
def test_changed_text_gets_new_id_in_its_first_frame(text, size):
    frames = [draw_frame(size=size)] * 2 + [draw_frame(text, size=size)] * 2

    assert track_ids(frames) == [[1], [1], [2], [2]]


def test_change_is_noticed_in_colors_of_equal_luma():
    colors = {"color": (255, 0, 0), "background": (0, 130, 0)}

    assert track_ids([draw_frame(**colors), draw_frame("Total 4,280 EUR", **colors)]) == [[1], [2]]


def test_other_lines_keep_their_ids():
    frames = [draw_frame(text) for text in (TEXT, "Total 1,750 EUR")]
    for image, lines in frames:
        lines.append(draw_text(image, "Quarterly report", (300, 40), 32))

    assert track_ids(frames) == [[1, 2], [3, 2]]


def test_slow_crossfade_is_noticed():
    (first_image, lines), (second_image, _) = draw_frame(), draw_frame("Total 1,750 EUR")
    images = [Image.blend(first_image, second_image, step / 40) for step in range(41)]

    ids = track_ids((image, lines) for image in images)

    assert ids[0] != ids[-1]


def test_missed_line_is_retained_only_while_it_is_visible():
    image, _ = frame = draw_frame()
    blank_image = Image.new("RGB", FRAME_SIZE, BACKGROUND_COLOR)

    assert track_ids([frame] * 5 + [(image, []), frame, (blank_image, [])])[-3:] == [[1], [1], []]


def test_shaking_camera_keeps_id_until_text_changes():
    rng = np.random.default_rng(0)

    def film_frame(text):
        (dx, dy), angle = rng.normal(0, 4, 2), rng.normal(0, 0.4)
        image, [line] = draw_frame(text, (CENTER[0] + int(dx), CENTER[1] + int(dy)), angle=angle)
        image = image.filter(ImageFilter.GaussianBlur(rng.uniform(0.5, 1.3)))
        pixels = np.asarray(ImageEnhance.Brightness(image).enhance(rng.uniform(0.7, 1)))
        noisy_pixels = (pixels + rng.normal(0, 4, pixels.shape)).clip(0, 255).astype(np.uint8)
        jittered_quad = line["quad"] + rng.normal(0, (2.5, 0.7))
        return Image.fromarray(noisy_pixels), [line | {"quad": jittered_quad.tolist()}]

    frames = map(film_frame, [TEXT] * 20 + ["Total 4,280 EUR"] * 5)

    assert track_ids(frames) == [[1]] * 20 + [[2]] * 5


def test_outlined_subtitle_keeps_id_over_moving_background():
    texture = np.random.default_rng(0).integers(0, 170, (12, 48, 3), np.uint8)
    scene = Image.fromarray(texture).resize((960, FRAME_SIZE[1]), Image.Resampling.BICUBIC)
    style = {"font": load_font("Noto Sans:bold", 32), "stroke_width": 2, "stroke_fill": "black"}

    def draw_subtitle(index, text):
        image = scene.crop((15 * index, 0, 15 * index + FRAME_SIZE[0], FRAME_SIZE[1]))
        ImageDraw.Draw(image).text(CENTER, text, "white", anchor="mm", **style)
        return image, [make_line(*CENTER, 270, 36)]

    frames = map(draw_subtitle, range(15), [TEXT] * 12 + ["Total 4,280 EUR"] * 3, strict=True)

    assert track_ids(frames) == [[1]] * 12 + [[2]] * 3


@pytest.mark.parametrize(("x", "length", "height"), [(0, 80, 20), (320, 0, 0), (320, 640, 1)])
def test_degenerate_or_clipped_line_is_tracked(x, length, height):
    lines = [make_line(x, 120, length, height)]
    frames = [(draw_frame(text)[0], lines) for text in (TEXT, "Other words")]

    assert all(len(ids) >= 1 for ids in track_ids(frames))
