"""With --hide or --hide-text, no output of `glyphspot detect` holds what was covered."""

import csv
import json
from pathlib import Path

import numpy as np
import pypdfium2
import pytest
from PIL import Image

import glyphspot
from glyphspot import exports
from tests.support.command import in_empty_directory, list_files, run_detect  # noqa: F401
from tests.support.synthetic_images import BACKGROUND_COLOR, draw_text

LINES = ["Write to maren@example.org", "Contract 4471 2290 18", "Ask for Oakhollow today"]


@pytest.fixture(autouse=True)
def letter(in_empty_directory):  # noqa: F811
    image = Image.new("RGB", (700, 360), BACKGROUND_COLOR)
    for index, text in enumerate(LINES):
        draw_text(image, text, (350, 80 + 100 * index), size=32)
    image.save("a.png")


def extract_text(path):
    """Return a text file's content, or the text that is visible or embedded in an image or PDF."""
    if path.suffix not in (".png", ".pdf"):
        return path.read_text()
    pages = pypdfium2.PdfDocument(path) if path.suffix == ".pdf" else []
    return glyphspot.read_text(path) + "".join(
        page.get_textpage().get_text_range() for page in pages
    )


def test_row_and_every_saved_file_omit_covered_text():
    save_options = (f"--save={format}" for format in exports.FORMATS)
    [row] = run_detect("a.png", "--hide=email", "--hide-text=Oakhollow", *save_options, "--out=out")

    texts = {name: extract_text(Path("out", name)) for name in list_files("out")}
    texts["row"] = json.dumps(row)
    secrets = "maren", "example", "hollow"
    assert [name for name, text in texts.items() if any(map(text.__contains__, secrets))] == []
    for name in ("row", "a.text.txt", "a.md", "a.hocr", "a.ocr.pdf", "a.hidden.png", "a.mask.png"):
        assert "Contract" in texts[name]


def test_row_has_same_covers_as_python_and_log():
    expected = glyphspot.detect("a.png", hide="email")
    [row] = run_detect("a.png", "--hide=email")
    run_detect("a.png", "--hide=email", "--save=redaction-log", "--out=out")

    assert (row["covers"], row["cover_kinds"]) == (expected["covers"], ["email"])
    log = Path("out/a.redactions.csv").read_text()
    assert [(cover["page"], cover["kind"]) for cover in csv.DictReader(log.splitlines())] == [
        ("1", "email")
    ]


def test_keep_text_exempts_a_number():
    def read_lines(*arguments):
        [row] = run_detect("a.png", "--hide=private", "--read=auto", *arguments)
        return [line["text"] for line in row["lines"]]

    assert LINES[1] not in read_lines()
    assert read_lines("--keep-text=4471 2290 18")[:2] == ["Write to", LINES[1]]


@pytest.mark.parametrize("arguments", [[], ["--hide=all"], ["--hide=all", "--sensitivity=0.9"]])
def test_rectangle_limits_row_but_not_redacted_copy(arguments):
    [row] = run_detect("a.png", "--rectangle=0,0,700,130", "--save=hidden", "--out=out", *arguments)
    assert len(row["lines"]) == 1
    original, copy = (np.asarray(Image.open(path)) for path in ("a.png", "out/a.hidden.png"))
    assert not copy[(original != BACKGROUND_COLOR).any(axis=2)].any()
