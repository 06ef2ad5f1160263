"""Runs glyphspot's side of the shell and Python tables in docs/using/migrating.md."""

import shlex
from pathlib import Path

import pypdfium2
import pytest

import glyphspot
from tests.support.command import in_empty_directory, invoke_command  # noqa: F401
from tests.support.docs import list_migration_examples
from tests.support.files import SIGN_IMAGE

pytestmark = pytest.mark.usefixtures("in_empty_directory")


def extract_pdf_text(pdf):
    return pypdfium2.PdfDocument(pdf)[0].get_textpage().get_text_range()


@pytest.mark.parametrize("command", list_migration_examples("Tesseract", "OCRmyPDF"))
def test_command_gives_the_text(command):
    Path("scans").mkdir()
    for name in ("scan.png", "scan.pdf", "scans/scan.pdf"):
        SIGN_IMAGE.copy().save(name, resolution=200)
    command, _, stdin_name = command.partition(" < ")
    stdin = Path(stdin_name).read_bytes() if stdin_name else None

    invocation = invoke_command(*shlex.split(command)[1:], stdin=stdin)

    assert "Harbour" in invocation.stdout
    if "--save pdf" in command:
        (path,) = Path().glob("*/scan.ocr.pdf")
        assert "Harbour" in extract_pdf_text(path)


@pytest.mark.parametrize("expression", list_migration_examples("pytesseract"))
def test_python_call_gives_the_text(expression):
    value = eval(expression, {"glyphspot": glyphspot, "image": SIGN_IMAGE})
    text = extract_pdf_text(value["picture.ocr.pdf"]) if '"pdf"' in expression else str(value)
    assert "Harbour" in text
