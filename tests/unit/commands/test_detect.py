"""`glyphspot detect`, through its command-line interface."""

import base64
import json
import os
import pty
import re
import resource
import subprocess
import sys
import termios
from dataclasses import fields
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

import glyphspot
from glyphspot import exports, redaction
from glyphspot.core.options import METHODS
from glyphspot_server.cli import main
from tests.e2e.api_fixtures import assert_same_lines, encode_image
from tests.support.command import (  # noqa: F401
    in_empty_directory,
    list_files,
    run_detect,
    run_expecting_error,
    run_with_resource_limit,
    write_files,
)
from tests.support.files import (
    SIGN_IMAGE,
    decode_image,
    encode_multipage,
    encode_with_orientation,
    make_blank_png,
    make_invalid_files,
    make_valid_files,
)
from tests.support.servers import ENVIRONMENT, GLYPHSPOT_COMMAND
from tests.support.synthetic_images import BACKGROUND_COLOR, draw_text, make_line, make_result

SIGN_PNG = encode_image(SIGN_IMAGE)


pytestmark = pytest.mark.usefixtures("in_empty_directory")


def test_directory_of_valid_and_invalid_files_is_fully_processed():
    valid_files, invalid_files = make_valid_files(), make_invalid_files()
    write_files(valid_files | {name: content for name, (content, _) in invalid_files.items()})
    expected = glyphspot.detect(SIGN_IMAGE)

    *rows, missing_row = run_detect(".", "missing.png", expected_exit_code=1)

    assert [row["image"] for row in rows] == sorted([*valid_files, *invalid_files])
    for row in rows:
        if row["image"] in valid_files:
            assert_same_lines(row, expected, tolerance=8)
        else:
            assert row.keys() == {"image", "error"}
            assert invalid_files[row["image"]][1] in row["error"]
    assert "No such file" in missing_row["error"]


@pytest.mark.timeout(120)
def test_errors_are_reported_under_memory_limit():
    side = (14_000).to_bytes(2)
    jpeg = encode_image(SIGN_IMAGE, "JPEG").replace(
        (400).to_bytes(2) + (640).to_bytes(2), side + side, 1
    )
    write_files({"a.png": make_blank_png(40_000, 40_000), "b.jpg": jpeg, "c.png": SIGN_PNG})

    process = run_with_resource_limit(resource.RLIMIT_AS, 600 * 2**20, "detect", ".")

    oversized_row, out_of_memory_row, small_row = map(json.loads, process.stdout.splitlines())
    assert "200 megapixels" in oversized_row["error"]
    assert "not enough memory" in out_of_memory_row["error"]
    assert small_row["lines"]
    assert process.returncode == 1


def test_progress_bar_appears_only_on_terminal():
    write_files({"a.png": SIGN_PNG, "b.png": SIGN_PNG})
    command = [*GLYPHSPOT_COMMAND, "detect", "."]
    master_fd, slave_fd = pty.openpty()
    termios.tcsetwinsize(slave_fd, (24, 80))
    with open(master_fd, "rb", buffering=0) as terminal_output, open(slave_fd, "wb") as stderr:  # noqa: PTH123
        subprocess.run(command, env=ENVIRONMENT, stdout=subprocess.PIPE, stderr=stderr, check=True)
        os.set_blocking(master_fd, False)
        assert b"0/2" in terminal_output.read()
    assert subprocess.run(command, env=ENVIRONMENT, capture_output=True, check=True).stderr == b""


def test_options_match_python_api():
    parameter_names = {parameter.name for parameter in main.commands["detect"].params}
    assert parameter_names >= {option.name for option in fields(glyphspot.Options)}
    write_files({"a.png": SIGN_PNG})
    options = {"method": METHODS[-1], "rectangle": [0, 150, 640, 120], "max_side": 500}
    expected = glyphspot.detect(SIGN_IMAGE, mask=True, **options)

    flags = f"--method={METHODS[-1]} --rectangle=0,150,640,120 --max-side=500 --mask --stages"
    [row] = run_detect("a.png", *flags.split())

    assert_same_lines(row, expected, tolerance=0)
    assert row["stages"][-1]["count"] == len(row["lines"])
    mask = decode_image(base64.b64decode(row["mask"].removeprefix("data:image/png;base64,")))
    np.testing.assert_array_equal(mask, expected["mask"])


def test_recognized_text_is_printed_and_exported():
    image = Image.new("RGB", (400, 200), BACKGROUND_COLOR)
    draw_text(image, "Gate 42", (200, 100))
    write_files({"a.png": encode_image(image)})

    [row] = run_detect("a.png", "--read=auto", "--save=icdar", "--out=out")

    assert [line["text"] for line in row["lines"]] == ["Gate 42"]
    assert [row.split(",")[8] for row in Path("out/a.txt").read_text().split()] == ["Gate", "42"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("a.png --sensitivity=50", "--sensitivity"),
        ("a.png --rectangle=1,2,3", "rectangle must be"),
        ("a.png --rectangle=left", "comma-separated numbers"),
        ("a.png --read=klingon", "read must be"),
        ("a.png --save=mask", "--save and --out"),
        ("a.png --save=text --out=-", "use glyphspot read"),
        ("a.png --save=text --out=a.png/texts", "Cannot write to a.png/texts: Not a directory"),
        ("a.png --keep-text=12345", "--keep-text requires --hide"),
        ("a.png --keep-text=12345 --hide=all", "--keep-text requires --hide"),
        ("- -", "only once"),
        ("a.png --models=models", f"{METHODS[0]}.npz is damaged"),
        ("models", "contains no images"),
        ("a.png --save=coco --out=.", "a.coco.json exists"),
    ],
)
def test_invalid_arguments_fail_before_any_image(arguments, message):
    write_files({"a.png": SIGN_PNG, "a.coco.json": b"", f"models/{METHODS[0]}.npz": b"junk"})
    assert message in run_expecting_error(*arguments.split())


def test_exports_apply_exif_orientation():
    write_files({"sign.jpg": encode_with_orientation(6)})
    [row] = run_detect("sign.jpg", "--out=out", *(f"--save={name}" for name in exports.FORMATS))

    crops = [f"line-{index + 1:03}.png" for index in range(len(row["lines"]))]
    full_image_suffixes = ["boxes.png", "hidden.png", "mask.png"]
    suffixes = [
        *full_image_suffixes,
        *crops,
        "coco.json",
        "csv",
        "hocr",
        "md",
        "label-studio.json",
        "lines.json",
        "ocr.pdf",
        "redactions.csv",
        "text.txt",
        "txt",
    ]
    assert list_files("out") == sorted(f"sign.{suffix}" for suffix in suffixes)
    for suffix in full_image_suffixes:
        image = decode_image(Path(f"out/sign.{suffix}").read_bytes())
        assert (image.size, image.info) == (SIGN_IMAGE.size, {})


@pytest.fixture
def stub_pipeline(monkeypatch):
    """Stub a pipeline that adds a low-score line and a fallback box at redaction sensitivity."""

    def run_pipeline(source, options, model_directory):
        result = make_result(SIGN_IMAGE, [make_line(320, 60, 200, 40)])
        if options.sensitivity >= redaction.SENSITIVITY:
            result["lines"].append(make_line(320, 200, 200, 40, score=0.1))
            result["suspects"] = [make_line(320, 340, 200, 40)["quad"]]
        if options.is_redaction:
            quads = [line["quad"] for line in result["lines"]] + result.get("suspects", [])
            result |= {"covers": quads, "cover_kinds": ["line"] * len(quads)}
        return result

    monkeypatch.setattr("glyphspot.platforms.pillow.detector.run_pipeline", run_pipeline)


@pytest.mark.usefixtures("stub_pipeline")
@pytest.mark.parametrize(("arguments", "is_redacted"), [([], True), (["--sensitivity=0.5"], False)])
def test_redaction_raises_sensitivity_unless_specified(arguments, is_redacted):
    write_files({"a.png": SIGN_PNG})
    run_detect("a.png", "--save=hidden", "--out=out", *arguments)
    redacted_pixels = np.asarray(decode_image(Path("out/a.hidden.png").read_bytes()))
    low_score_pixels, fallback_pixels = (
        redacted_pixels[185:215, 225:415],
        redacted_pixels[325:355, 225:415],
    )
    assert [(low_score_pixels == 0).all(), (fallback_pixels == 0).all()] == [
        is_redacted,
        is_redacted,
    ]


@pytest.mark.usefixtures("stub_pipeline")
def test_redaction_changes_neither_row_nor_other_exports():
    write_files({"a.png": SIGN_PNG})
    other_formats = [
        f"--save={format}"
        for format in exports.FORMATS
        if format not in ("hidden", *exports.TEXT_FORMATS)
    ]
    [plain_row] = run_detect("a.png", "--out=plain", *other_formats)
    [redacted_row] = run_detect("a.png", "--out=redacted", "--save=hidden", *other_formats)

    assert redacted_row | {"saved": None} == plain_row | {"saved": None}
    assert list_files("redacted") == sorted([*list_files("plain"), "a.hidden.png"])
    for name in list_files("plain"):
        assert Path("redacted", name).read_bytes() == Path("plain", name).read_bytes()


def test_standard_input_is_named_stdin_among_other_inputs():
    write_files({"-": SIGN_PNG, "stdin.png": SIGN_PNG})
    rows = run_detect("./-", "-", "stdin.png", "--save=icdar", "--out=out", stdin=SIGN_PNG)
    assert rows[1]["image"] == "-"
    assert rows[0]["lines"] == rows[1]["lines"] == rows[2]["lines"] != []
    assert [row["saved"] for row in rows] == [
        ["out/-.txt"],
        ["out/stdin.txt"],
        ["out/stdin.png.txt"],
    ]


def test_no_lexicon_flag_reaches_pipeline(monkeypatch):
    def run_pipeline(source, options, model_directory):
        return make_result(SIGN_IMAGE, []) | {"lexicon": options.lexicon}

    monkeypatch.setattr("glyphspot.platforms.pillow.detector.run_pipeline", run_pipeline)
    rows = [run_detect("-", *flags, stdin=SIGN_PNG)[0] for flags in ([], ["--no-lexicon"])]
    assert [row["lexicon"] for row in rows] == [True, False]


def test_detection_of_one_image_imports_only_what_it_needs():
    write_files({"a.png": SIGN_PNG})
    command = [sys.executable, "-X", "importtime", *GLYPHSPOT_COMMAND[1:], "detect", "a.png"]
    log = subprocess.run(
        command, env=ENVIRONMENT, capture_output=True, text=True, check=True
    ).stderr
    imported_modules = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    libraries = {"filetype", "multiprocessing", "pillow_heif", "pypdf", "pypdfium2", "tqdm"}
    libraries |= {"random", "tempfile"}
    submodules = {
        "PIL.ImageCms",
        "PIL.TiffImagePlugin",
        "glyphspot.layout",
        "glyphspot.recognition",
    }
    assert "PIL.PngImagePlugin" in imported_modules
    assert imported_modules & (libraries | submodules) == set()


def test_images_with_same_stem_get_distinct_exports():
    names = ["x/a.jpg", "x/a.jpg.png", "x/a.png", "x/b.png", "y/a.png"]
    write_files({f"in/{name}": SIGN_PNG for name in names})

    run_detect("in/x", "in/y/a.png", "--save=icdar", "--save=coco", "--out=out")

    texts = ["x/a.jpg.txt", "x/a.jpg_.txt", "x/a.png.txt", "x/b.txt", "y/a.txt"]
    assert list_files("out") == ["pictures.coco.json", *texts]
    coco = json.loads(Path("out/pictures.coco.json").read_bytes())
    assert [image["file_name"] for image in coco["images"]] == names


def test_each_page_gets_row_and_files():
    blank_page = Image.new("RGB", (300, 200), "white")
    write_files(
        {
            "in/scan.tif": encode_multipage([blank_page, SIGN_IMAGE], "TIFF"),
            "in/scan.page-001.png": SIGN_PNG,
        }
    )

    single_page_row, first, second = run_detect("in", "--save=hidden", "--save=coco", "--out=out")

    assert "page" not in single_page_row
    assert (first["page"], first["pages"], first["lines"]) == (1, 2, [])
    assert (second["page"], second["lines"]) == (2, single_page_row["lines"])
    stems = ["scan.page-001", "scan.page-001.png", "scan.page-002"]
    assert list_files("out") == ["pictures.coco.json", *(f"{stem}.hidden.png" for stem in stems)]
    coco = json.loads(Path("out/pictures.coco.json").read_bytes())
    pages = [(image.get("page"), image["width"]) for image in coco["images"]]
    assert pages == [(None, 640), (1, 300), (2, 640)]
    assert [row["page"] for row in run_detect("in/scan.tif", "--page=2")] == [2]
    assert "at most 2" in run_detect("in/scan.tif", "--page=3", expected_exit_code=1)[0]["error"]


@pytest.mark.parametrize("format", ["TIFF", "GIF", "PNG"])
def test_truncated_page_is_reported_by_number(format):
    write_files(
        {"truncated": encode_multipage([SIGN_IMAGE, SIGN_IMAGE.rotate(180)], format)[:-2000]}
    )
    intact_row, truncated_row = run_detect("truncated", expected_exit_code=1)
    assert intact_row["lines"]
    assert (
        truncated_row["page"],
        truncated_row["pages"],
        "truncated" in truncated_row["error"],
    ) == (2, 2, True)


def test_skipped_paths_are_reported():
    unsupported_paths = ["in/clip.MP4", "in/deep/letter.doc", "in/logo.svg", "in/no extension"]
    ignored_paths = ["in/._a.png", "in/.DS_Store", "in/.git/index", "in/Thumbs.db", "in/a.txt"]
    write_files(
        dict.fromkeys(["in/a.png", "elsewhere/b.png", *unsupported_paths, *ignored_paths], SIGN_PNG)
    )
    Path("in/linked").symlink_to("../elsewhere")
    Path("in/broken.png").symlink_to("gone.png")

    invocation = CliRunner().invoke(main, ["detect", "in"])

    assert (invocation.exit_code, json.loads(invocation.stdout)["image"]) == (0, "in/a.png")
    reported_paths = re.findall("Skipped (.*?): ", invocation.stderr)
    assert reported_paths == sorted([*unsupported_paths, "in/linked", "in/broken.png"])


@pytest.mark.parametrize(
    ("format", "settings"),
    [("JPEG", {"progressive": True, "subsampling": 0}), ("WEBP", {"lossless": True, "method": 0})],
)
def test_decoder_out_of_memory_is_not_reported_as_damage(format, settings):
    write_files({"large": encode_image(Image.new("RGB", (8000, 8000)), format, **settings)})
    process = run_with_resource_limit(resource.RLIMIT_AS, 600 * 2**20, "detect", "large")
    assert "not enough memory" in json.loads(process.stdout)["error"]
