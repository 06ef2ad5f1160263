"""PDF input, redacted PDF output, and the export formats that need recognition."""

import json
import os
import random
import resource
import tracemalloc
from pathlib import Path

import pypdfium2
import pytest
from PIL import Image

import glyphspot
from tests.support.command import (  # noqa: F401
    in_empty_directory,
    list_files,
    run_detect,
    run_with_resource_limit,
    write_files,
)
from tests.support.pdfs import SECRET, make_pdf, render_pdf_pages
from tests.support.synthetic_images import make_result

pytestmark = pytest.mark.usefixtures("in_empty_directory")

PAGE_TEXTS = [["Dear Maren"], [], ["Write to ana@example.org", "before noon"]]
ALL_WORDS = [word for page in PAGE_TEXTS for line in page for word in line.split()]


def extract_pdf_texts(content):
    pages = pypdfium2.PdfDocument(content)
    return [" ".join(page.get_textpage().get_text_range().split()) for page in pages]


def recognize_pdf_texts(content):
    results = (glyphspot.detect(page, read="auto") for page in render_pdf_pages(content))
    return [" ".join(glyphspot.lay_out(result)["text"].split()) for result in results]


@pytest.mark.parametrize("prefix", [b"", b"\xef\xbb\xbf\r\n"])
def test_pdf_in_directory_yields_row_per_page(prefix):
    write_files({"in/a.PDF": prefix + make_pdf(PAGE_TEXTS)})

    rows = run_detect("in", "--save", "text", "--out", "out")

    assert [(row["page"], row["width"], row["height"]) for row in rows] == [
        (page, 1000, 600) for page in (1, 2, 3)
    ]
    assert list_files("out") == ["a.text.txt"]
    assert Path("out/a.text.txt").read_text().split() == ALL_WORDS


def test_redacted_pdf_contains_only_what_is_visible():
    write_files({"a.pdf": make_pdf(PAGE_TEXTS)})

    rows = run_detect("a.pdf", "--save=hidden", "--hide=private", "--hide-text=Maren", "--out=out")

    assert [row["saved"] for row in rows] == [[], [], ["out/a.hidden.pdf"]]
    content = Path("out/a.hidden.pdf").read_bytes()
    redacted_pdf = pypdfium2.PdfDocument(content)
    assert pypdfium2.raw.FPDF_DocumentHasValidCrossReferenceTable(redacted_pdf)
    assert (SECRET.encode() in content, redacted_pdf.count_attachments()) == (False, 0)
    assert redacted_pdf.get_metadata_dict(skip_empty=True) == {}
    for page in redacted_pdf:
        assert page.get_size() == (360, 216)
        assert pypdfium2.raw.FPDFPage_GetAnnotCount(page) == 0
    assert recognize_pdf_texts(content) == ["Dear", "", "Write to before noon"]
    assert extract_pdf_texts(content) == ["Dear", "", "Write to before noon"]


def test_python_export_matches_command_and_names_single_page():
    write_files({"a.pdf": make_pdf(PAGE_TEXTS)})
    run_detect("a.pdf", "--save=hidden", "--out=out")
    run_detect("a.pdf", "--save=hidden", "--out=out", "--page=3")
    results = [glyphspot.detect("a.pdf", page=page, hide="all") for page in (1, 2, 3)]

    files = glyphspot.export("hidden", "a.pdf", results)
    files |= glyphspot.export("hidden", "a.pdf", results[2])

    assert files == {name: Path("out", name).read_bytes() for name in list_files("out")}
    assert [*map(recognize_pdf_texts, files.values())] == [["", "", ""], [""]]


def test_pdf_with_failed_page_is_not_exported():
    write_files({"a.pdf": make_pdf(PAGE_TEXTS).replace(b"7 0 R 9 0 R]", b"7 0 R      ]")})
    rows = run_detect("a.pdf", "--save=hidden", "--out=out", expected_exit_code=1)
    assert (["error" in row for row in rows], list_files("out")) == ([False, False, True], [])


def test_pdf_pages_run_in_parallel_and_keep_order(monkeypatch):
    def run_pipeline(source, options, model_directory):
        return make_result(Image.new("1", (source.width, source.height)), []) | {
            "covers": [],
            "process": os.getpid(),
        }

    monkeypatch.setattr("glyphspot.platforms.pillow.detector.run_pipeline", run_pipeline)
    write_files({"a.pdf": make_pdf([[f"Page {n}"] for n in range(35)], size=(200, 100))})

    rows = run_detect("a.pdf", "--save=hidden", "--out=out", "--jobs=2")

    assert [row["page"] for row in rows] == [*range(1, 36)]
    assert len({row["process"] for row in rows}) == 2
    assert len(pypdfium2.PdfDocument("out/a.hidden.pdf")) == 35


def test_memory_does_not_grow_with_page_count():
    def measure_peak_memory(page_count):
        write_files({"a.pdf": make_pdf([["Dear Maren"]] * page_count, size=(200, 100))})
        tracemalloc.start()
        run_detect("a.pdf", "--save=hidden", "--out=out", "--overwrite", "--jobs=1")
        peak_bytes = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak_bytes

    assert measure_peak_memory(2) + 5 * 2**20 > measure_peak_memory(40)


def test_huge_page_is_rendered_within_pixel_limit():
    write_files({"a.pdf": make_pdf([[]], size=(14400, 14400))})
    assert run_detect("a.pdf", "--max-side=64")[0]["width"] == 4000


@pytest.mark.parametrize("job_count", [1, 2])
def test_document_formats_give_one_file_equal_to_python_export(job_count):
    content = make_pdf(PAGE_TEXTS)
    formats = ["text", "markdown", "csv", "hocr", "pdf"]
    save_options = (f"--save={format}" for format in formats)

    run_detect("-", *save_options, "--out=out", f"--jobs={job_count}", stdin=content)

    results, files = [*glyphspot.detect_pages(content, read="auto")], {}
    for format in formats:
        files |= glyphspot.export(format, content, results, "stdin")
    assert [*files] == [
        f"stdin.{suffix}" for suffix in ("text.txt", "md", "csv", "hocr", "ocr.pdf")
    ]
    assert files == {name: Path("out", name).read_bytes() for name in list_files("out")}
    assert " ".join(extract_pdf_texts(files["stdin.ocr.pdf"])).split() == ALL_WORDS


@pytest.mark.parametrize("job_count", [1, 2])
def test_existing_document_is_reported_before_first_page(job_count):
    write_files({"a.pdf": make_pdf(PAGE_TEXTS), "b.pdf": make_pdf([[]]), "out/a.hidden.pdf": b""})
    arguments = "a.pdf", "b.pdf", "--save=hidden", "--out=out", f"--jobs={job_count}"

    error_row, other_row = run_detect(*arguments, expected_exit_code=1)

    assert error_row.keys() == {"image", "error"}
    assert "out/a.hidden.pdf exists" in error_row["error"]
    assert other_row["saved"] == ["out/b.hidden.pdf"]


def test_file_with_existing_document_stays_in_collection():
    write_files({"a.pdf": make_pdf([[], []]), "out/a.md": b"mine"})
    [row] = run_detect("a.pdf", "--save=markdown", "--save=coco", "--out=out", expected_exit_code=1)
    assert "a.md exists" in row["error"]
    assert len(json.loads(Path("out/a.coco.json").read_bytes())["images"]) == 2


def test_document_with_too_long_name_is_reported_before_first_page():
    write_files({"a" * 250 + ".pdf": make_pdf(PAGE_TEXTS)})
    [row] = run_detect(".", "--save=hidden", "--out=out", expected_exit_code=1)
    assert "File name too long" in row["error"]


def test_full_disk_fails_one_pdf_and_batch_continues():
    noise = Image.frombytes("RGB", (600, 600), random.Random(0).randbytes(3 * 600 * 600))
    noise.save("a.pdf", save_all=True, append_images=[noise.copy()], resolution=200)
    write_files({"b.pdf": make_pdf([[]], size=(50, 50))})
    arguments = "detect", ".", "--save=hidden", "--hide-text=Maren", "--out=out"

    process = run_with_resource_limit(resource.RLIMIT_FSIZE, 20_000, *arguments)

    errors = [json.loads(row).get("error") for row in process.stdout.splitlines()]
    assert errors == [None, "Cannot write out/a.hidden.pdf: File too large.", None]
    assert (process.returncode, b"Traceback" in process.stderr) == (1, False)
    assert [path.name for path in Path("out").iterdir()] == ["b.hidden.pdf"]
