"""Helpers that run the command in a temporary directory."""

import json
import resource
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner

from glyphspot_server.cli import main
from tests.support.servers import ENVIRONMENT, GLYPHSPOT_COMMAND


@pytest.fixture
def in_empty_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_files(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content)


def list_files(directory):
    return sorted(path.relative_to(directory).as_posix() for path in Path(directory).rglob("*.*"))


def invoke_command(*arguments, expected_exit_code=0, stdin=None):
    result = CliRunner().invoke(main, arguments, input=stdin, catch_exceptions=False)
    assert result.exit_code == expected_exit_code, result.output
    return result


def run_detect(*arguments, expected_exit_code=0, stdin=None):
    result = invoke_command(
        "detect", *arguments, expected_exit_code=expected_exit_code, stdin=stdin
    )
    return [json.loads(line) for line in result.stdout.splitlines()]


def run_expecting_error(*arguments):
    result = CliRunner().invoke(main, ["detect", *arguments], catch_exceptions=False)
    assert (result.exit_code > 0, result.stdout) == (True, "")
    return result.stderr


def run_with_resource_limit(resource_type, limit, *arguments):
    return subprocess.run(
        [*GLYPHSPOT_COMMAND, *arguments],
        env=ENVIRONMENT | {"OPENBLAS_NUM_THREADS": "1"},
        preexec_fn=lambda: resource.setrlimit(resource_type, (limit, limit)),
        capture_output=True,
    )
