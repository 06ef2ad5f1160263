"""Layout of drawn pages, through detection, recognition and the pixel measurements."""

import textwrap

import numpy as np
import pytest
from PIL import Image, ImageDraw

import glyphspot
from tests.support.synthetic_images import load_font

SENTENCES = (
    "The committee met on the first of the month to review the state of the roads and bridges in "
    "the northern district. It heard from the surveyor that the winter had been hard on the older "
    "culverts and that three would need to be rebuilt before the autumn rains."
)


def create_page(width, height):
    image = Image.new("L", (width, height), 255)
    return image, ImageDraw.Draw(image)


def draw_monospaced_page(text):
    lines, font = text.splitlines(), load_font("DejaVu Sans Mono", 20)
    image, draw = create_page(12 * max(map(len, lines)) + 60, 26 * len(lines) + 60)
    for index, line in enumerate(lines):
        draw.text((30, 30 + 26 * index), line, 0, font)
    return image


def lay_out_image(image):
    return glyphspot.lay_out(glyphspot.detect(image, read="auto"))


def get_tables(document):
    return [
        [[cell["text"] for cell in row] for row in rows]
        for rows, structure in zip(document["blocks"], document["structure"], strict=True)
        if structure["kind"] == "table"
    ]


def get_items(document):
    return [
        (block["kind"], block["level"], [item["text"] for item in block["items"]])
        for block in document["structure"]
    ]


@pytest.mark.parametrize(
    ("item_template", "name_template"),
    [("{name}\n{amounts:>30}", "{name}"), ("{code}{amounts:>25}\n{name}", "{code} {name}")],
    ids=["name above", "name below"],
)
def test_two_line_receipt_item_is_one_row(item_template, name_template):
    items = [
        {"code": "24567", "name": "Green tea", "amounts": "2    2.25    4.50"},
        {"code": "35678", "name": "Cheese scone", "amounts": "3    2.85    8.55"},
        {"code": "46789", "name": "Water", "amounts": "4    2.45    9.80"},
    ]
    totals = [["Total", "22.85"], ["Cash", "25.00"], ["Change", "2.15"]]
    lines = ["Name       Qty   Price  Amount", "", *map(item_template.format_map, items), ""]
    lines += [f"{label:20}{amount:>10}" for label, amount in totals]
    assert get_tables(lay_out_image(draw_monospaced_page("\n".join(lines)))) == [
        [
            ["Name", "Qty", "Price", "Amount"],
            *([name_template.format_map(item), *item["amounts"].split()] for item in items),
            *([label, "", "", amount] for label, amount in totals),
        ]
    ]


@pytest.mark.parametrize("is_centered", [False, True])
@pytest.mark.parametrize("style", ["ruled", "shaded", "padded"])
def test_wrapped_cells_form_one_row(style, is_centered):
    """Only borders separate the rows of the ruled and shaded tables: the wraps have capitals."""
    rows = [
        ["Course", "Meeting\nRoom", "Fee"],
        ["Pottery\nWheel", "North Tower", "85.00"],
        ["Bread", "Dairy\nUpper Floor", "60.00"],
        ["Maps", "Garden", "45.00"],
        ["Boat\nRepair", "Yard\nRear Gate", "70.00"],
    ]
    (image, draw), font, top = create_page(620, 380), load_font("Liberation Sans", 20), 20
    padding = 10 if style == "padded" else 1
    for row_index, row in enumerate(rows):
        line_count = 1 + any("\n" in cell for cell in row)
        bottom = top + 28 * line_count + 2 * padding
        if style == "ruled":
            draw.rectangle((20, top, 600, bottom), outline=150)
        elif style == "shaded" and row_index % 2:
            draw.rectangle((20, top, 600, bottom), fill=235)
        for x, cell in zip((40, 240, 480), row, strict=True):
            lines = cell.split("\n")
            y = top + padding + 14 + 14 * (line_count - len(lines)) * is_centered
            for line_index, line in enumerate(lines):
                draw.text((x, y + 28 * line_index), line, 0, font, anchor="lm")
        top = bottom
    expected = [[cell.replace("\n", " ") for cell in row] for row in rows]
    assert get_tables(lay_out_image(image)) == [expected]


def test_code_keeps_indentation_and_blank_lines():
    code = textwrap.dedent("""\
        def restock(boxes, target):
            orders = []

            for box in boxes:
                if box.count < target:
                    orders.append(box.name)
                else:
                    box.mark()
            return orders
        """)
    document = lay_out_image(draw_monospaced_page(code))

    def get_indents(text):
        return [len(line) - len(line.lstrip()) if line else None for line in text.splitlines()]

    assert [block["kind"] for block in document["structure"]] == ["code"]
    assert get_indents(document["text"]) == get_indents(code)


def test_justified_columns_with_narrow_gutter_give_whole_paragraphs():
    (image, draw), font = create_page(1060, 330), load_font("Liberation Serif", 24)
    paragraph = textwrap.wrap(SENTENCES, 50, initial_indent="  ")
    for index, line in enumerate(paragraph * 3):
        column, row = divmod(index, 9)
        indent, words = 28 * line.startswith(" "), line.split()
        lengths = [*map(font.getlength, words)]
        is_last = line == paragraph[-1]
        space = 6 if is_last else (490 - indent - sum(lengths)) / (len(words) - 1)
        starts = (
            28
            + 514 * column
            + indent
            + np.cumsum([0, *lengths])
            + space * np.arange(len(words) + 1)
        )
        for x, word in zip(starts, words, strict=False):
            draw.text((x, 30 + 29 * row), word, 0, font)
    items = get_items(lay_out_image(image))
    assert [(kind, len(texts)) for kind, _, texts in items] == [("paragraph", 1)] * 3
    assert all(text.startswith("The committee") and text.endswith("rains.") for *_, [text] in items)


def test_headings_by_size_and_weight_and_list_by_bullets():
    image, draw = create_page(760, 470)
    regular, bold = load_font("Liberation Sans", 20), load_font("Liberation Sans:bold", 20)
    draw.text((30, 20), "Annual report", 0, load_font("Liberation Sans:bold", 38))
    draw.multiline_text((30, 90), textwrap.fill(SENTENCES, 72), 0, regular, spacing=8)
    draw.text((30, 230), "Next steps", 0, bold)
    steps = ["Repair the bridge", "Count the money", "Pay the workers"]
    for index, step in enumerate(steps):
        draw.ellipse((42, 283 + 28 * index, 48, 289 + 28 * index), 0)
        draw.text((62, 274 + 28 * index), step, 0, regular)
    title, paragraph, heading, bullets = get_items(lay_out_image(image))
    assert (title, heading) == (("heading", 1, ["Annual report"]), ("heading", 3, ["Next steps"]))
    assert (paragraph[0], len(paragraph[2])) == ("paragraph", 1)
    assert bullets == ("list", 0, steps)
