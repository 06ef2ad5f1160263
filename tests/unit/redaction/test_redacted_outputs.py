"""The redacted copy is what was reviewed, and no other output holds what it covers."""

import csv
import io
import json

import numpy as np
import pytest
from PIL import Image

import glyphspot
from glyphspot import OptionError, exports
from glyphspot.platforms.pillow import Page
from glyphspot.redaction import remove_covered_text
from glyphspot.redaction.pii import select_redaction_boxes
from tests.support.synthetic_images import BACKGROUND_COLOR, draw_text, make_line
from tests.support.text_results import make_text_result


def draw_letter(email="ana@example.org"):
    image = Image.new("RGB", (640, 240), BACKGROUND_COLOR)
    draw_text(image, "Invoice for March", (320, 60), 30)
    draw_text(image, f"Write to {email} today", (320, 170), 30)
    return image


def export_pixels(format, image, result):
    files = glyphspot.export(format, image, result).values()
    return [np.asarray(Image.open(io.BytesIO(content)).convert("RGB")) for content in files]


def compute_black_mask(image, result):
    return ~export_pixels("hidden", image, result)[0].any(axis=2)


LETTER = draw_letter()


@pytest.fixture(scope="module")
def redacted_result():
    return glyphspot.detect(LETTER, hide="email", mask=True, stages=True)


@pytest.mark.parametrize(
    "options",
    [{}, {"sensitivity": 0}, {"rectangle": [0, 0, 640, 110]}, {"max_side": 32}],
    ids=str,
)
def test_result_without_covers_is_redacted_like_hide_all(options):
    expected_mask = compute_black_mask(LETTER, glyphspot.detect(LETTER, hide="all"))
    assert expected_mask[np.asarray(LETTER)[..., 0] < 150].all()
    assert compute_black_mask(LETTER, glyphspot.detect(LETTER, **options))[expected_mask].all()


@pytest.mark.parametrize("hide", ["all", "email"])
def test_rectangle_limits_lines_but_not_covers(hide):
    result = glyphspot.detect(LETTER, hide=hide, rectangle=[0, 0, 640, 110])
    assert len(result["lines"]) == 1
    assert result["covers"] == glyphspot.detect(LETTER, hide=hide)["covers"] != []


@pytest.mark.parametrize("page_fields", [{}, {"page": 2, "pages": 2}])
def test_result_of_another_page_is_rejected(page_fields):
    result = glyphspot.detect(LETTER) | page_fields
    with pytest.raises(OptionError, match="the image is page 1 of 2"):
        exports.export_result("hidden", Page(LETTER.copy(), 1, 2), result, "a.tif")


def test_background_is_the_color_behind_the_copy():
    image = Image.new("RGBA", (400, 120))
    draw_text(image, "White text", (200, 60), color=(255, 255, 255, 255))
    result = glyphspot.detect(image, hide="email")
    assert (
        result["background"]
        == "#" + export_pixels("hidden", image, result)[0][0, 0].tobytes().hex()
    )
    assert result["background"] != "#ffffff"
    assert "background" not in glyphspot.detect(LETTER)


def test_gaps_of_covered_words_do_not_become_columns():
    rows = [
        "Notices go to Maren Oakhollow at the office, and",
        "then a copy to Tobias Winterbourne by post, so",
        "that we can ask Priyanka Raghunathan for more.",
    ]
    result = make_text_result("\n".join(rows))
    result["covers"] = select_redaction_boxes(result, glyphspot.Options(hide="name"))
    assert glyphspot.lay_out(remove_covered_text(result))["text"] == (
        "Notices go to at the office, and\nthen a copy to by post, so\nthat we can ask for more.\n"
    )


def test_only_covered_words_are_removed(redacted_result):
    result = remove_covered_text(redacted_result)
    assert [line["text"] for line in result["lines"]] == ["Invoice for March", "Write to today"]
    assert "stages" not in result
    assert redacted_result["mask"][160:180, 260:420].any()
    assert not result["mask"][160:180, 260:420].any()
    assert remove_covered_text(result)["lines"] == result["lines"]
    assert "ana@example.org" in redacted_result["lines"][1]["text"]


@pytest.mark.parametrize(
    ("word_fields", "expected"), [({"places": [0.125, 0.375, 0.625, 0.875]}, "ab"), ({}, "")]
)
def test_partly_covered_word_keeps_only_characters_of_known_position(word_fields, expected):
    line = make_line(100, 50, 80, 20) | {"text": "abcd"}
    line["words"][0] |= {"text": "abcd", **word_fields}
    result = {"lines": [line], "covers": [make_line(125, 50, 50, 24)["quad"]]}
    assert remove_covered_text(result)["lines"][0]["text"] == expected


@pytest.mark.parametrize(
    "format", ["json", "text", "markdown", "hocr", "icdar", "coco", "label-studio"]
)
def test_text_formats_omit_covered_text(redacted_result, format):
    [content] = glyphspot.export(format, LETTER, redacted_result).values()
    assert b"today" in content
    assert b"example" not in content


@pytest.mark.parametrize("format", ["boxes", "mask", "crops"])
def test_image_formats_do_not_depend_on_covered_pixels(redacted_result, format):
    altered = np.array(LETTER)
    altered[compute_black_mask(LETTER, redacted_result)] ^= 255
    np.testing.assert_equal(
        export_pixels(format, altered, redacted_result),
        export_pixels(format, LETTER, redacted_result),
    )


def test_log_has_page_kind_and_box_of_each_cover(redacted_result):
    files = glyphspot.export("redaction-log", LETTER, redacted_result, "a.png")
    [row] = csv.DictReader(io.StringIO(files["a.redactions.csv"].decode()))
    left, top, right, bottom = Image.fromarray(
        compute_black_mask(LETTER, redacted_result)
    ).getbbox()
    assert (row.pop("page"), row.pop("kind")) == ("1", "email")
    assert [*map(int, row.values())] == pytest.approx(
        [left, top, right - left, bottom - top], abs=2
    )


@pytest.mark.parametrize("cover_kinds", [[], ["ana@example.org"]])
def test_cover_of_unknown_kind_is_logged_as_manual(redacted_result, cover_kinds):
    result = redacted_result | {"cover_kinds": cover_kinds}
    [content] = glyphspot.export("redaction-log", LETTER, result).values()
    assert content.splitlines()[1].startswith(b"1,manual,")


def test_saved_json_reproduces_the_copy(redacted_result):
    [content] = glyphspot.export("json", LETTER, redacted_result).values()
    np.testing.assert_array_equal(
        compute_black_mask(LETTER, json.loads(content)), compute_black_mask(LETTER, redacted_result)
    )
