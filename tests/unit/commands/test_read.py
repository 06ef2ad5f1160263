"""`glyphspot read`, and the formats of `detect --save` that join several inputs."""

import csv
import os
import subprocess
from pathlib import Path

import pytest
from PIL import Image

import glyphspot
from glyphspot import pipeline
from glyphspot.recognition.predictor import mark_unread
from tests.e2e.api_fixtures import draw_sign, encode_image
from tests.support.command import (  # noqa: F401
    in_empty_directory,
    invoke_command,
    list_files,
    run_detect,
    write_files,
)
from tests.support.pdfs import make_pdf
from tests.support.servers import ENVIRONMENT, GLYPHSPOT_COMMAND
from tests.support.synthetic_images import BACKGROUND_COLOR, draw_table, draw_text, load_font

pytestmark = pytest.mark.usefixtures("in_empty_directory")

SIGN_PNG = encode_image(draw_sign())
SIGN_WORDS = ["Harbour", "Road", "Museum", "250"]
PDF = make_pdf([["First page"], [], ["Write to ana@example.org today"]])
TABLE = [["Item", "Count", "Price"], ["Bread", "25", "3.50"], ["Butter", "40", "2.80"]]


def test_output_is_only_the_text():
    write_files({"a.png": SIGN_PNG})
    invocation = invoke_command("read", "a.png")
    assert (invocation.stdout.split(), invocation.stderr) == (SIGN_WORDS, "")
    assert invocation.stdout == glyphspot.read_text("a.png")


@pytest.mark.parametrize("path", ["-", "/dev/stdin"])
def test_pdf_is_read_from_pipe(path):
    output = subprocess.check_output([*GLYPHSPOT_COMMAND, "read", path], input=PDF, env=ENVIRONMENT)
    assert output == b"First page\n\nWrite to ana@example.org today\n"


def test_options_select_page_and_omit_private_data():
    invocation = invoke_command("read", "-", "--page=3", "--hide=email", stdin=PDF)
    assert invocation.stdout.split() == ["Write", "to", "today"]
    assert invocation.stdout == glyphspot.read_text(PDF, page=3, hide="email")


def test_failed_input_is_reported_and_others_are_printed():
    write_files({"a.png": b"junk", "b.png": SIGN_PNG})
    invocation = invoke_command("read", ".", "-", stdin=b"", expected_exit_code=1)
    assert invocation.stdout.split() == SIGN_WORDS
    first_error, second_error = invocation.stderr.splitlines()
    assert first_error.startswith("Error: a.png: The file is not an image")
    assert second_error.startswith("Error: -: The file is empty")


@pytest.mark.parametrize("format", ["markdown", "csv", "hocr"])
def test_format_equals_saved_file(format):
    write_files({"a.png": encode_image(draw_table(TABLE, size=20)[0])})
    [row] = run_detect("a.png", f"--save={format}", "--out=out")
    output = invoke_command("read", "a.png", f"--format={format}").stdout_bytes
    assert b"Butter" in output
    assert [output] == [Path(path).read_bytes() for path in row["saved"]]


def test_csv_of_batch_is_one_file_with_file_and_page():
    write_files(
        dict.fromkeys(["in/a.png", "in/b.png"], encode_image(draw_table(TABLE, size=20)[0]))
    )
    run_detect("in", "--save=csv", "--out=out")
    output = invoke_command("read", "in", "--format=csv").stdout_bytes

    assert [Path("out", name).read_bytes() for name in list_files("out")] == [output]
    header, *rows = csv.reader(output.decode().splitlines())
    assert header[:2] == ["file", "page"]
    assert rows == [[name, "1", *row] for name in ("a.png", "b.png") for row in TABLE]


def test_output_is_utf_8_for_any_locale_and_file_name():
    image = Image.new("RGB", (400, 200), BACKGROUND_COLOR)
    draw_text(image, "Café Noël", (200, 100), font=load_font("DejaVu Sans", 48))
    write_files({os.fsdecode(b"\xff.png"): encode_image(image)})
    environment = ENVIRONMENT | {"PYTHONIOENCODING": "ascii"}
    command = [*GLYPHSPOT_COMMAND, "read", ".", "--format=hocr"]
    assert "Café" in subprocess.check_output(command, env=environment).decode()


def test_unread_line_is_reported(monkeypatch):
    def run_pipeline(*arguments):
        result = pipeline.run_pipeline(*arguments)
        result["lines"][0] = mark_unread(result["lines"][0], "it is too long")
        return result

    monkeypatch.setattr("glyphspot.platforms.pillow.detector.run_pipeline", run_pipeline)
    message = "1 of 2 lines could not be recognized: it is too long"

    assert message in invoke_command("read", "-", stdin=SIGN_PNG).stderr
    assert message in invoke_command("detect", "-", "--save=text", "--out=.", stdin=SIGN_PNG).stderr
    with pytest.warns(UserWarning, match=message):
        glyphspot.read_text(SIGN_PNG)
