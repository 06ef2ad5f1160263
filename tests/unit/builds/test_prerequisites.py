"""A source build names a missing program in one sentence, before it builds anything."""

import os
import subprocess
import sys

import pytest

from build_scripts.paths import NATIVE_LIBRARY, ROOT
from build_scripts.prerequisites import check_prerequisites

PROGRAMS = {"cc": "echo gcc 12", "node": "echo v26.1.0", "npm": "echo 12"}


@pytest.fixture
def install_programs(tmp_path, monkeypatch):
    """A function that puts only the given shell scripts on PATH. None omits a program."""

    def install(scripts):
        for name, script in scripts.items():
            if script:
                (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
                (tmp_path / name).chmod(0o755)

    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("CC", raising=False)
    return install


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"cc": None}, r"needs a C compiler \(cc does not run: try `.*`\)\.$"),
        ({"cc": "exit 1"}, "needs a C compiler"),
        ({"node": None}, r"needs Node.js 26 with npm \(node does not run: see https"),
        ({"node": "echo v18.19.0"}, "node is v18.19.0"),
        ({"npm": None}, "npm is not on PATH"),
    ],
)
def test_missing_program_is_named(install_programs, changes, message):
    install_programs(PROGRAMS | changes)
    with pytest.raises(SystemExit, match=message):
        check_prerequisites()
    install_programs(PROGRAMS)
    check_prerequisites()


def test_wheel_build_stops_before_compiling(tmp_path):
    modification_time = NATIVE_LIBRARY.stat().st_mtime_ns
    command = [sys.executable, "-m", "hatchling", "build", "--target=wheel", "-d", tmp_path]
    environment = os.environ | {"PATH": str(tmp_path), "CC": ""}

    process = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)

    assert process.returncode == 1
    (message,) = process.stderr.splitlines()
    assert "a C compiler" in message
    assert "Node.js" in message
    assert NATIVE_LIBRARY.stat().st_mtime_ns == modification_time
