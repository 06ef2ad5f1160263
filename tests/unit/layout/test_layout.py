"""Layout analysis and plain text, from given line boxes and from synthetic images."""

import random
from unittest.mock import Mock

import numpy as np
import pytest
from PIL import Image, ImageFont

import glyphspot
from glyphspot import layout
from glyphspot.layout.unwrap import unwrap_lines
from tests.support.synthetic_images import BACKGROUND_COLOR, draw_text, make_line, make_result
from tests.support.text_lines import CHAR_WIDTH, format_tsv, lay_out_text, make_grid, make_text_line

PROSE = [
    "the ferry leaves the north quay",
    "every morning and comes back at",
    "dusk, with bicycles on the deck",
    "and passengers in the saloon or",
]


parametrize_rotations = pytest.mark.parametrize("degrees", [0, 7, -30, 90, 180])


@parametrize_rotations
def test_table_is_ordered_by_row_and_keeps_empty_cells(degrees):
    rows = [["1", "Flat white", "3.40"], ["2", "Almond croissant", "6.20"], ["", "Total", "9.60"]]
    lines = [make_text_line(120, 30, "Corner Cafe"), *make_grid(rows, (20, 80, 400))]
    assert lay_out_text(lines, degrees) == "Corner Cafe\n\n" + format_tsv(rows)


@parametrize_rotations
def test_prose_is_ordered_by_column(degrees):
    title = make_text_line(150, 30, "A title that spans both of the columns")
    lines = [title, *make_grid(zip(PROSE, PROSE[::-1], strict=True), (20, 340), pitch=26)]
    blocks = [[title["text"]], PROSE + PROSE[::-1]]  # the sentence continues in the second column
    assert lay_out_text(lines, degrees) == "\n".join("\n".join(block) + "\n" for block in blocks)


def test_lines_detected_across_gutter_are_split():
    lines = [
        make_text_line(20, 26 * row_index, f"{text} {text}")
        for row_index, text in enumerate(PROSE * 2)
    ]
    assert lay_out_text(lines).split() == " ".join(PROSE * 4).split()
    assert lay_out_text(lines).splitlines()[:8] == PROSE * 2


def test_long_form_labels_share_row_with_values():
    rows = [
        ["Name of the passenger", "Margaret Anne Jeffreys"],
        ["Departure station today", "Bristol Temple Meads"],
        ["Date and time of travel", "12 March 2025 at 14:32"],
    ]
    assert lay_out_text(make_grid(rows, (20, 300))) == format_tsv(rows)


def test_sidebar_is_not_interleaved_with_body():
    menu = ["Inbox", "Sent", "Drafts", "Archive"]
    lines = make_grid(zip(menu), [20], top=88, pitch=41) + make_grid(zip(PROSE), [200], pitch=26)
    assert lay_out_text(lines).split() == [*menu, *" ".join(PROSE).split()]


def test_wrapped_cell_is_merged_into_its_row():
    rows = [["A1", "Brass", "4.00"], ["B2", "Steel", "5.00"], ["C3", "Iron", "6.00"]]
    lines = [*make_grid(rows, (20, 100, 400), pitch=60), make_text_line(100, 183, "hinges")]
    assert lay_out_text(lines).splitlines()[1] == "B2\tSteel hinges\t5.00"


def test_rtl_table_starts_with_rightmost_column():
    lines = [
        make_text_line(x, y, "אב" * size, "rtl")
        for y in (30, 60)
        for x, size in ((20, 1), (200, 2))
    ]
    assert lay_out_text(lines) == "אבאב\tאב\n" * 2


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        *(
            (text, "'" + text)
            for text in ("=1+1", "@SUM(A1)", "-2+3", "+44 20 7946", '"=A1"', "-A1")
        ),
        *((text, text) for text in ("-6.20", "-1,250.00", "+5%", "-£3.50", "-", "a=b")),
        ("- first point", "– first point"),
    ],
)
def test_spreadsheet_formulas_are_escaped(cell, expected):
    assert (
        lay_out_text([make_text_line(20, 30, "Sum"), make_text_line(200, 30, cell)])
        == f"Sum\t{expected}\n"
    )


def test_only_valid_links_are_extracted():
    lines = [
        make_text_line(
            20, 30, "See example.com/a?b=1. Ring (202) 555-0186 or javascript:alert() and 1234567"
        )
    ]
    links = glyphspot.lay_out({"lines": lines})["links"]
    assert [link["url"] for link in links] == ["https://example.com/a?b=1", "tel:2025550186"]


def test_phone_link_excludes_following_house_number():
    links = glyphspot.lay_out({"lines": [make_text_line(20, 30, "(202) 555-0186 795 Folsom Ave")]})[
        "links"
    ]
    assert [link["url"] for link in links] == ["tel:2025550186"]


def test_result_without_text_is_rejected_and_without_lines_is_empty():
    assert lay_out_text([]) == ""
    with pytest.raises(glyphspot.OptionError, match='read="auto"'):
        glyphspot.lay_out(make_result(Image.new("L", (9, 9)), [make_line(5, 5, 4, 2)]))


@pytest.mark.parametrize("degrees", [0, 3, -12])
def test_skewed_receipt_gives_same_text(degrees):
    rows = [["1", "Flat white", "3.40"], ["2", "Croissant", "6.20"], ["1", "Sandwich", "5.95"]]
    rows += [["3", "Orange juice", "8.25"]]
    image, font = (
        Image.new("RGB", (800, 500), BACKGROUND_COLOR),
        ImageFont.truetype("DejaVuSans.ttf", 24),
    )
    for row_index, row in enumerate(rows):
        for x, cell in zip((140, 200, 600), row, strict=True):
            draw_text(
                image, cell, (x + round(font.getlength(cell) / 2), 180 + 40 * row_index), font=font
            )
    skewed_image = image.rotate(degrees, Image.Resampling.BICUBIC, fillcolor=BACKGROUND_COLOR)
    assert glyphspot.lay_out(glyphspot.detect(skewed_image, read="auto"))["text"] == format_tsv(
        rows
    )


def test_detection_and_exports_share_one_analysis(monkeypatch):
    deskew_spy = Mock(wraps=layout.deskew_lines)
    monkeypatch.setattr(layout, "deskew_lines", deskew_spy)
    image = Image.new("RGB", (600, 200), BACKGROUND_COLOR)
    draw_text(image, "Left", (100, 102))
    draw_text(image, "Right", (450, 98))
    result = glyphspot.detect(image, read="auto")
    for format in ("text", "markdown", "csv", "hocr"):
        glyphspot.export(format, image, result)
    assert glyphspot.lay_out(result)["text"] == "Left\tRight\n"
    assert deskew_spy.call_count == 1


def test_edited_result_is_laid_out_again():
    line = make_text_line(20, 30, "First")
    assert glyphspot.lay_out({"lines": [line]})["text"] == "First\n"
    line["words"][0]["text"] = "Second"
    assert glyphspot.lay_out({"lines": [line]})["text"] == "Second\n"


@pytest.mark.parametrize("seed", range(8))
def test_arbitrary_lines_appear_exactly_once(seed):
    rng = random.Random(seed)
    texts = [*PROSE, "4.50", "1.20 3.40", "Total", "f(x) = 1;", "}", "- item", "2.", "e Name", "אב"]
    for _ in range(40):
        lines, pitch = [], rng.choice((11, 22, 40))
        for row_index in range(rng.randint(1, 14)):
            for x in rng.sample((0, 330, 660, 990), rng.choice((1, 1, 2, 4))):
                line = make_text_line(
                    x + rng.choice((0, 0, 30)), pitch * row_index, rng.choice(texts)
                )
                line["borders"] = [rng.choice((0, 11)), rng.choice((0, 11))]
                if rng.random() < 0.1:  # in a script that is not recognized
                    line |= {"text": "", "words": [word | {"text": ""} for word in line["words"]]}
                lines.append(line)
        words = [
            (segment.line_index, word.word_index)
            for block in layout.compute_layout(lines)
            for segment in block.iterate_segments()
            for word in segment.words
        ]
        expected = [(i, j) for i, line in enumerate(lines) for j in range(len(line["words"]))]
        assert sorted(words) == expected
        document = glyphspot.lay_out({"lines": lines})
        assert all(len({*map(len, rows)}) == 1 for rows in document["blocks"])


def test_overlapping_pieces_of_one_line_are_not_repeated():
    lines = [
        make_text_line(20, 30, "the ferry leaves the nor"),
        make_text_line(20 + 12 * CHAR_WIDTH, 33, "aves the north quay"),
    ]
    assert lay_out_text(lines) == "the ferry leaves the north quay\n"


def test_adjacent_amounts_are_separate_cells():
    lines = make_grid([["Tea", "22.00 22.00"], ["Cake", "14.00 28.00"]], (20, 200))
    assert lay_out_text(lines) == "Tea\t22.00\t22.00\nCake\t14.00\t28.00\n"


def test_sidebar_with_badges_precedes_table():
    menu = ["Dashboard", "Widgets", "Charts", "Forms", "Tables", "Calendar", "Gallery"]
    badges = ["", "New", "", "", "New", "New", ""]
    rows = [[name, "Approved"] for name in ("John", "Alexander", "Bob", "Mike", "Nora", "Ivy")]
    lines = make_grid(zip(menu, badges, strict=True), (20, 180), pitch=44)
    text = lay_out_text(lines + make_grid(rows, (300, 600), top=111, pitch=53))
    assert text.endswith("Gallery\n\n" + format_tsv(rows))


def test_rows_stay_together_in_perspective():
    rows = [[f"Item number {name}", "2", f"{index}.50"] for index, name in enumerate("ABCDEFGHIJ")]

    def project_box(box):
        x, y = np.transpose(box["quad"])
        return box | {"quad": (np.transpose([x, y - 235]) / (1 + x[:, None] / 4000)).tolist()}

    lines = [
        project_box(line) | {"words": [*map(project_box, line["words"])]}
        for line in make_grid(rows, (20, 500, 700))
    ]
    assert lay_out_text(lines) == format_tsv(rows)


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["the com-", "mittee met"], "the committee met"),
        (["an Anglo-", "Saxon word"], "an Anglo-Saxon word"),
        (["state-of-", "the-art"], "state-of-the-art"),
        (["ring 555-", "0186"], "ring 555-0186"),
        (["a dash -", "then text"], "a dash - then text"),
        (["日本語の", "文章"], "日本語の文章"),
    ],
)
def test_lines_are_unwrapped(texts, expected):
    assert unwrap_lines(texts) == expected


def test_lowercase_labels_stay_with_their_numbers():
    rows = [[text, str(10 + index)] for index, text in enumerate(PROSE * 2)]
    assert lay_out_text(make_grid(rows, (20, 400), pitch=24)) == format_tsv(rows)


def test_list_of_file_names_is_not_unwrapped():
    names = ["configuration.json", "documentation.html", "requirements.txt"]
    [block] = glyphspot.lay_out({"lines": make_grid(zip(names), [20], pitch=24)})["structure"]
    assert [item["text"] for item in block["items"]] == names
