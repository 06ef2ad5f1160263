"""The bundled Latin recognizer, on synthetic text."""

import numpy as np
import pytest
from PIL import Image, ImageFont
from rapidfuzz.distance import Levenshtein

import glyphspot
from glyphspot import ModelError, OptionError, model_io
from glyphspot.core.languages import LANGUAGE_TO_SCRIPT
from glyphspot.image import crops
from glyphspot.pipeline import recognize_text
from glyphspot.platforms.pillow import open_image
from glyphspot.recognition import load_recognizer
from tests.support.synthetic_images import (
    BACKGROUND_COLOR,
    TEXT_COLOR,
    compute_union_polygon,
    draw_curved_text,
    draw_table,
    draw_text,
    load_font,
    make_line,
    make_result,
)


def draw_sign(text, size=32, family="DejaVuSans.ttf", **options):
    image = Image.new(
        "RGB",
        (900, 600),
        TEXT_COLOR if options.get("color") == BACKGROUND_COLOR else BACKGROUND_COLOR,
    )
    font = ImageFont.truetype(family, size)
    return image, draw_text(image, text, (450, 300), size, font=font, **options)


def recognize_image(image, lines=None):
    if lines is None:
        return glyphspot.detect(image, read="auto")["lines"]
    return recognize_text(open_image(image), make_result(image, lines))["lines"]


@pytest.mark.parametrize(
    ("text", "max_edit_distance"),
    [
        ("4111 1111 1111 1111", 0),
        ("SN: 7XK9-00031-ZZ77", 0),
        ("€1,000.00 or £888", 0),
        ("j.doe+42@example.org", 0),
        ("¿Dónde está el niño?", 0),
        ("Tiếng Việt rất đẹp", 0),
        ("Größe, Übung und Äpfel", 1),
        ("Łódź i Gdańsk: żółć", 1),
        ("İstanbul’da çığ düştü", 2),
        ("if (x[i] <= 10) { y = -1; }", 5),
    ],
)
@pytest.mark.parametrize("size", [15, 40])
def test_text_is_recognized_verbatim(text, max_edit_distance, size):
    (line,) = recognize_image(draw_sign(text, size)[0])
    assert Levenshtein.distance(line["text"], text) <= max_edit_distance
    assert [word["text"] for word in line["words"]] == line["text"].split()
    assert line["direction"] == "ltr"


@pytest.mark.parametrize("angle", [0, 35, 90, -90, 150, 180])
@pytest.mark.parametrize("color", [TEXT_COLOR, BACKGROUND_COLOR])
def test_line_is_recognized_at_any_angle(angle, color):
    image, expected = draw_sign("Harbour Road 25", angle=angle, color=color)
    (line,) = recognize_image(image)
    assert Levenshtein.distance(line["text"], "Harbour Road 25") <= 1
    assert np.cos(np.radians(line["angle"] - angle)) > 0.99
    np.testing.assert_allclose(line["quad"], expected["quad"], atol=6)
    np.testing.assert_allclose(line["words"][0]["quad"][0], expected["quad"][0], atol=6)


@pytest.mark.parametrize("rotation", [0, 180])
def test_rotation_ambiguous_digits_take_orientation_of_neighbors(rotation):
    rows = [["Total", "1111"], ["Change", "96"], ["Receipt", "806"], ["Thanks", "6"]]
    lines = recognize_image(draw_table(rows, 18)[0].rotate(rotation))
    assert [line["text"] for line in lines] == [cell for row in rows for cell in row]


def test_single_letter_case_is_inferred_from_height():
    rows = [["A", "x", "F"], ["B", "X", "M"], ["Y", "x", "N"]]
    assert [line["text"] for line in recognize_image(draw_table(rows, 20)[0])] == [*"AxFBXMYxN"]


def test_upside_down_line_without_word_boxes_is_recognized():
    image, _ = draw_sign("Harbour Road", angle=180)
    line = draw_sign("Harbour Road")[1]
    del line["words"]
    (recognized_line,) = recognize_image(image, [line])
    assert [word["text"] for word in recognized_line["words"]] == ["Harbour", "Road"]


def test_light_text_on_tight_dark_background_is_recognized():
    image = Image.new("RGB", (500, 200), BACKGROUND_COLOR)
    image.paste(TEXT_COLOR, (130, 76, 370, 124))
    draw_text(image, "HARBOUR", (250, 100), color=BACKGROUND_COLOR)
    assert "HARBOUR" in recognize_image(image, [make_line(250, 100, 240, 52)])[0]["text"]


@pytest.mark.parametrize(
    ("text", "family", "width"),
    [
        ("HOTEL", "Noto Sans:bold", 44),
        ("北京饭店", "Noto Sans CJK SC", 60),
    ],
)
def test_vertically_stacked_letters_are_recognized(text, family, width):
    image = Image.new("RGB", (200, 500), BACKGROUND_COLOR)
    for i, letter in enumerate(text):
        draw_text(image, letter, (100, 100 + 62 * i), font=load_font(family, 56))
    stack_line = make_line(100, 100 + 31 * (len(text) - 1), 62 * len(text), width, angle=90)
    assert recognize_image(image, [stack_line])[0]["text"] == text


def test_curved_line_is_recognized():
    image = Image.new("RGB", (640, 480), BACKGROUND_COLOR)
    draw_curved_text(image, "HARBOUR MUSEUM", (320, 200), 170)
    assert [line["text"] for line in recognize_image(image)] == ["HARBOUR MUSEUM"]


@pytest.mark.parametrize("detected_word_count", [0, 1, 7])
def test_word_boxes_align_with_recognized_words(detected_word_count):
    image = Image.new("RGB", (640, 100), BACKGROUND_COLOR)
    expected_words = [
        draw_text(image, text, (x, 50), 40) for text, x in (("HARBOUR", 200), ("ROAD", 365))
    ]
    line = make_line(263, 50, 316, 38)
    pitch = 316 / max(detected_word_count, 1)
    line["words"] = [
        make_line(105 + pitch * (i + 0.5), 50, pitch - 1, 38) for i in range(detected_word_count)
    ]
    (line,) = recognize_image(image, [line])
    assert [word["text"] for word in line["words"]] == ["HARBOUR", "ROAD"]
    for word, expected in zip(line["words"], expected_words, strict=True):
        actual_polygon, expected_polygon = (
            compute_union_polygon([word]),
            compute_union_polygon([expected]),
        )
        assert (actual_polygon & expected_polygon).area > 0.7 * (
            actual_polygon | expected_polygon
        ).area


@pytest.mark.parametrize(
    "line", [make_line(50, 50, 0, 0), make_line(0, 0, 9000, 2), make_line(450, 80, 200, 30)]
)
def test_blank_line_is_kept_with_empty_text(line):
    (recognized_line,) = recognize_image(draw_sign("Harbour")[0], [line])
    assert (recognized_line["text"], recognized_line["confidence"]) == ("", 0)
    assert (recognized_line["quad"], len(recognized_line["words"])) == (line["quad"], 1)


def test_line_past_the_length_limit_is_reported_as_unread():
    (line,) = recognize_image(draw_sign("Harbour")[0], [make_line(0, 0, 9000, 2)])
    assert "2000 times as long" in line["unread"]


def test_large_image_is_cropped_in_several_regions(monkeypatch):
    image, line = draw_sign("Harbour Road 25", 24, angle=30)
    corner_line = draw_text(image, "Museum", (100, 40), 24)
    monkeypatch.setattr(crops, "_MAX_READ_PIXELS", 4000)
    texts = [line["text"] for line in recognize_image(image, [corner_line, line])]
    assert sorted(texts) == ["Harbour Road 25", "Museum"]


@pytest.mark.parametrize("languages", ["", "eng+", "klingon", "eng,uig", ["eng"]])
def test_unknown_language_is_rejected(languages):
    with pytest.raises(OptionError, match="auto, eng"):
        glyphspot.detect(np.zeros((9, 9), np.uint8), read=languages)


@pytest.mark.parametrize("alphabet", [np.arange(8), np.full(184, -1), np.ones(184)])
def test_invalid_alphabet_is_rejected(alphabet, tmp_path):
    state_dict = {
        **model_io.load_state_dict("latin", model_io.DEFAULT_MODEL_DIRECTORY),
        "alphabet": alphabet,
    }
    model_io.save_state_dict("latin", tmp_path, state_dict)
    with pytest.raises(ModelError, match=r"latin\.npz .*alphabet"):
        load_recognizer(tmp_path)


@pytest.mark.parametrize("script", sorted({*LANGUAGE_TO_SCRIPT.values()}))
def test_model_file_is_within_size_limit(script):
    size = model_io.get_model_path(script, model_io.DEFAULT_MODEL_DIRECTORY).stat().st_size
    assert size < (1_500_000 if script == "latin" else 3_000_000)


def test_character_positions_match_glyph_centers():
    image = Image.new("RGB", (640, 100), BACKGROUND_COLOR)
    text, font = "littlemammoth", ImageFont.truetype("DejaVuSans.ttf", 40)
    draw_text(image, text, (320, 50), font=font)
    [[word]] = [line["words"] for line in recognize_image(image)]
    edges = np.array([font.getlength(text[:count]) for count in range(len(text) + 1)])
    assert word["places"] == pytest.approx((edges[:-1] + edges[1:]) / 2 / edges[-1], abs=0.05)
