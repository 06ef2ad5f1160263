"""The text of a PDF as the three common engines extract it: PDFium, pdf.js and Poppler."""

import json
import re
import subprocess
from pathlib import Path

import pypdfium2

_DIRECTION_MARK = re.compile("[\u202a-\u202c]")  # Poppler wraps right-to-left runs in these


def _run_reader(command, content):
    process = subprocess.run(command, input=content, capture_output=True, check=True)
    assert process.stderr == b""  # where Poppler reports each fault that it repairs
    return process.stdout.decode()


def extract_with_pdfium(content):
    return [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(content)]


def extract_pdfjs_items(content):
    """Return each page's items, with `text` and their `origin` in pixels at 200 per inch."""
    return json.loads(_run_reader(["node", Path(__file__).with_name("pdf_text.js")], content))


def extract_with_pdfjs(content):
    return ["".join(item["text"] for item in items) for items in extract_pdfjs_items(content)]


def extract_with_poppler(content):
    text = _run_reader(["pdftotext", "-", "-"], content)
    return _DIRECTION_MARK.sub("", text).split("\f")[:-1]


def extract_poppler_boxes(content):
    """Return {word: (left, top, right, bottom)} in pixels at 200 per inch."""
    html = _run_reader(["pdftotext", "-bbox", "-cropbox", "-r", "200", "-", "-"], content)
    words = re.findall(r'<word xMin="(.*?)" yMin="(.*?)" xMax="(.*?)" yMax="(.*?)">(.*?)<', html)
    return {text: tuple(map(float, box)) for *box, text in words}


def run_pdfinfo(content):
    return _run_reader(["pdfinfo", "-"], content)


def render_with_poppler(content):
    command = ["pdftoppm", "-r", "200", "-singlefile", "-png"]
    return subprocess.run(command, input=content, capture_output=True, check=True).stdout


EXTRACTORS = {
    "pdfium": extract_with_pdfium,
    "pdf.js": extract_with_pdfjs,
    "poppler": extract_with_poppler,
}
