"""Installs from a wheel and from git, each into a new venv and run from an unrelated directory."""

import json
import os
import platform
import shutil
import subprocess
import sys
import venv

import pytest

import glyphspot
from build_scripts.paths import ROOT
from tests.e2e.api_fixtures import (
    assert_same_lines,
    draw_sign,
    encode_base64,
    encode_image,
    start_detector,
)
from tests.support.servers import run_glyphspot_server

ARM_PYTHON = ROOT / "build" / "arm-python" / "bin" / "python"  # check.sh installs it
PYTHON_SCRIPT = (
    "import glyphspot, json; print(json.dumps(glyphspot.detect('sign.png', read='auto')))"
)
BROWSER_SCRIPT = "(file) => detector.detect(base64ToFile(file), { read: 'auto' })"


@pytest.fixture(scope="module")
def run_command(tmp_path_factory):
    """Run a command where Emscripten fails and the checkout cannot be imported."""
    directory = tmp_path_factory.mktemp("no-emscripten")
    (directory / "emcc").symlink_to(shutil.which("false"))
    environment = os.environ | {
        "PATH": f"{directory}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": "",
    }
    return lambda *command: subprocess.run(command, env=environment, cwd=directory, check=True)


@pytest.fixture(scope="module")
def wheel_directory(run_command, tmp_path_factory):
    directory = tmp_path_factory.mktemp("dist")
    run_command(
        "env", f"PYTHONPATH={ROOT}", sys.executable, "-m", "build_scripts.wheels", directory
    )
    return directory


@pytest.mark.parametrize("install_method", ["wheel", "git"])
def test_installed_package_serves_detects_and_recognizes(
    request, run_command, page, tmp_path, install_method
):
    if install_method == "wheel":
        (package,) = request.getfixturevalue("wheel_directory").glob(f"*_{platform.machine()}.whl")
    else:
        package = f"git+{ROOT.as_uri()}"
    venv.create(tmp_path / "venv", symlinks=True)
    bin_directory = tmp_path / "venv" / "bin"
    pip = [sys.executable, "-m", "pip", "--python", bin_directory / "python"]
    run_command(*pip, "install", "--quiet", "--no-compile", package)

    # The commands below have neither Node nor a compiler on PATH.
    process_options = {"env": {"PATH": str(bin_directory)}, "cwd": tmp_path}
    draw_sign().save(tmp_path / "sign.png")
    expected = glyphspot.detect(draw_sign(), read="auto")

    def get_output(program, *arguments):
        return subprocess.check_output(
            [bin_directory / program, *arguments], text=True, **process_options
        )

    cli_result = json.loads(get_output("glyphspot", "detect", "sign.png", "--read", "auto"))
    python_result = json.loads(get_output("python", "-c", PYTHON_SCRIPT))
    with run_glyphspot_server(command=[bin_directory / "glyphspot"], **process_options) as (url, _):
        start_detector(page, url)
        browser_result = page.evaluate(BROWSER_SCRIPT, encode_base64(encode_image(draw_sign())))

    for result in (cli_result, python_result, browser_result):
        assert_same_lines(result, expected)
        assert [line["text"] for line in result["lines"]] == ["Harbour Road", "Museum 250"]
    version = json.loads((ROOT / "package.json").read_bytes())["version"]
    assert get_output("glyphspot", "--version").split()[-1] == version


@pytest.mark.skipif(
    not ARM_PYTHON.exists() and not os.environ.get("CI"), reason=f"needs {ARM_PYTHON}"
)
def test_arm_wheel_reads_text_under_qemu(run_command, wheel_directory, tmp_path):
    (wheel,) = wheel_directory.glob("*-py3-none-manylinux*_aarch64.whl")
    platforms = [f"--platform=manylinux{policy}_aarch64" for policy in ("_2_28", "_2_26", "2014")]
    options = ["--quiet", "--no-compile", "--only-binary=:all:", f"--target={tmp_path}", *platforms]
    run_command(sys.executable, "-m", "pip", "install", *options, wheel)

    emulator = [shutil.which("qemu-aarch64"), "-L", "/usr/aarch64-linux-gnu"]
    output = subprocess.check_output(
        [*emulator, ARM_PYTHON, "-m", "glyphspot_server", "read", "-"],
        input=encode_image(draw_sign()),
        cwd=tmp_path,
        env={},
    )

    assert output.decode() == glyphspot.read_text(draw_sign())
    assert output.split() == [b"Harbour", b"Road", b"Museum", b"250"]
