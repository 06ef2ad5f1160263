"""Saving exports never loses an existing file, and never leaves a partial or stale one."""

import json
import resource
import subprocess
from pathlib import Path

import pytest
from PIL import Image

from tests.e2e.api_fixtures import encode_image
from tests.support.command import (  # noqa: F401
    in_empty_directory,
    list_files,
    run_detect,
    run_with_resource_limit,
    write_files,
)
from tests.support.files import SIGN_IMAGE
from tests.support.servers import ENVIRONMENT, GLYPHSPOT_COMMAND

pytestmark = pytest.mark.usefixtures("in_empty_directory")
SIGN_PNG = encode_image(SIGN_IMAGE)


def test_existing_file_is_replaced_only_with_overwrite():
    write_files({"in/a.png": SIGN_PNG, "in/out/a.txt": b"corrected by hand"})
    arguments = ["in", "--save=icdar", "--save=boxes", "--out=in/out"]

    [row] = run_detect(*arguments, expected_exit_code=1)
    assert "--overwrite" in row["error"]
    assert Path("in/out/a.txt").read_bytes() == b"corrected by hand"

    [row] = run_detect(*arguments, "--overwrite")  # one row: the first run's image is not an input
    assert Path("in/out/a.txt").read_text().count("\n") >= len(row["lines"]) > 0


@pytest.mark.parametrize("output_directory", ["in", "link"])
def test_input_is_never_replaced(output_directory):
    write_files({"in/a.png": SIGN_PNG, "in/a.hidden.png": SIGN_PNG})
    Path("link").symlink_to("in")

    _, row = run_detect(
        "in", "--save=hidden", f"--out={output_directory}", "--overwrite", expected_exit_code=1
    )

    assert "one of the inputs" in row["error"]
    assert Path("in/a.hidden.png").read_bytes() == SIGN_PNG


@pytest.mark.parametrize("existing_files", [{}, {"a.boxes.png": b"good", "a.txt": b"good too"}])
def test_failed_write_leaves_directory_unchanged(existing_files):
    write_files(
        {"a.png": SIGN_PNG} | {f"out/{name}": content for name, content in existing_files.items()}
    )
    arguments = ["a.png", "--save=icdar", "--save=boxes", "--save=mask", "--out=out"]
    arguments += ["--overwrite"] * bool(existing_files)

    process = run_with_resource_limit(resource.RLIMIT_FSIZE, 4096, "detect", *arguments)

    assert json.loads(process.stdout)["error"] == "Cannot write out/a.boxes.png: File too large."
    assert {path.name: path.read_bytes() for path in Path("out").iterdir()} == existing_files
    assert len(run_detect(*arguments)[0]["saved"]) == 3


def test_one_conflicting_file_prevents_all_writes_for_image():
    write_files({"a.png": SIGN_PNG, "out/a.mask.png": b"mine"})
    run_detect("a.png", "--save=boxes", "--save=mask", "--out=out", expected_exit_code=1)
    assert list_files("out") == ["a.mask.png"]


def test_rerun_collection_includes_previously_saved_images():
    write_files({"in/a.png": SIGN_PNG, "in/b.png": SIGN_PNG, "out/a.txt": b"from the first try"})
    run_detect("in", "--save=icdar", "--save=coco", "--out=out", expected_exit_code=1)
    coco = json.loads(Path("out/pictures.coco.json").read_bytes())
    assert [image["file_name"] for image in coco["images"]] == ["a.png", "b.png"]


def test_fully_failed_batch_keeps_existing_collection():
    write_files({"out/gone.coco.json": b"good"})
    run_detect("gone.png", "--save=coco", "--out=out", "--overwrite", expected_exit_code=1)
    assert Path("out/gone.coco.json").read_bytes() == b"good"


def test_saving_crops_removes_stale_crops():
    unrelated_files = ["x/a.line-001.txt", "x/a.page-002.line-001.png", "x/ab.line-050.png"]
    write_files(
        {"in/x/a.png": SIGN_PNG}
        | {f"out/{name}": SIGN_PNG for name in [*unrelated_files, "x/a.line-050.png"]}
    )
    arguments = ["in", "--save=crops", "--out=out"]

    assert "a.line-050.png exists" in run_detect(*arguments, expected_exit_code=1)[0]["error"]
    [row] = run_detect(*arguments, "--overwrite")

    crops = [f"x/a.line-{index + 1:03}.png" for index in range(len(row["lines"]))]
    assert list_files("out") == sorted(crops + unrelated_files)


def test_input_named_like_crop_is_not_removed():
    blank_png = encode_image(Image.new("L", (64, 64)))
    write_files({"a.png": blank_png, "a.line-001.png": blank_png})
    run_detect(".", "--save=crops", "--out=.", "--overwrite")
    assert list_files(".") == ["a.line-001.png", "a.png"]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="only Linux has /dev/full")
@pytest.mark.parametrize("command", ["detect", "eval"])
def test_full_stdout_reports_error_message(command):
    write_files({"a.png": SIGN_PNG, "a.txt": b"", "b.png": SIGN_PNG})
    with Path("/dev/full").open("w") as full_device:
        process = subprocess.run(
            [*GLYPHSPOT_COMMAND, command, "."],
            env=ENVIRONMENT,
            stdout=full_device,
            stderr=subprocess.PIPE,
        )
    assert process.stderr == b"Error: Cannot write the output: No space left on device.\n"
    assert process.returncode == 1
