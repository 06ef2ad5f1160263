"""Which recognizers an image loads, and whose reading a line gets."""

import pytest
from PIL import Image

import glyphspot
from glyphspot import model_io
from glyphspot.pipeline import recognize_text
from glyphspot.platforms.pillow import open_image
from glyphspot.recognition import cascade
from tests.support.synthetic_images import BACKGROUND_COLOR, draw_text, load_font, make_result

SANS_FONT, CJK_FONT = "DejaVu Sans", "Noto Sans CJK SC"
ENGLISH_LINES = [("Open the settings to change your account", SANS_FONT)] * 8


@pytest.fixture
def loaded_names(monkeypatch):
    names, load_recognizer = set(), cascade.load_recognizer

    def record_load(directory, name):
        names.add(name)
        return load_recognizer(directory, name)

    monkeypatch.setattr(cascade, "load_recognizer", record_load)
    return names


def recognize_lines(lines, model_directory=model_io.DEFAULT_MODEL_DIRECTORY):
    image = Image.new("RGB", (800, 50 * len(lines) + 50), BACKGROUND_COLOR)
    boxes = [
        draw_text(image, text, (400, 50 + 50 * index), font=load_font(family, 28))
        for index, (text, family) in enumerate(lines)
    ]
    result = recognize_text(open_image(image), make_result(image, boxes), "auto", model_directory)
    return [line["text"] for line in result["lines"]]


@pytest.mark.parametrize(
    "line",
    [
        ("출구", CJK_FONT),
        ("出口", CJK_FONT),
        ("مخرج", SANS_FONT),
        ("निकास", "Lohit Devanagari"),
        ("Выход", SANS_FONT),
    ],
)
@pytest.mark.parametrize("context", [[], ENGLISH_LINES], ids=["alone", "among English"])
def test_lone_word_is_read_in_its_script(line, context):
    assert recognize_lines([*context, line])[-1] == line[0]


@pytest.mark.parametrize("icon", [*"☰⚙✉⌂▦", "<<"])
def test_icon_in_an_english_image_loads_no_other_recognizer(icon, loaded_names):
    texts = recognize_lines([*ENGLISH_LINES, (icon, SANS_FONT)])
    assert (loaded_names, max("".join(texts)) < "\u0370") == ({"latin"}, True)


def test_multilingual_model_takes_uncertain_lines_in_place_of_routing(tmp_path, loaded_names):
    han_weights = model_io.load_state_dict("han", model_io.DEFAULT_MODEL_DIRECTORY)
    model_io.save_state_dict("multilingual", tmp_path, han_weights)
    assert recognize_lines([("北京饭店", CJK_FONT)], tmp_path) == ["北京饭店"]
    assert loaded_names == {"latin", "multilingual"}


def test_lexicon_option_turns_rescoring_off(monkeypatch):
    calls = []
    monkeypatch.setattr(
        "glyphspot.recognition.predictor.rescore_words", lambda words, _: calls.append(1) or words
    )
    image = Image.new("RGB", (400, 100), BACKGROUND_COLOR)
    draw_text(image, "Harbour Road", (200, 50))
    glyphspot.detect(image, read="auto", lexicon=False)
    assert not calls
    glyphspot.detect(image, read="auto")
    assert calls
