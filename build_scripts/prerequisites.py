"""Checks for the programs that a source build runs: `python -m build_scripts.prerequisites`.

It runs before anything is installed, on whichever Python is there.
"""

from __future__ import annotations

import json
import os
import platform
import shlex
import shutil
import subprocess
import sys

from build_scripts.paths import ROOT

_COMPILER_INSTALL_COMMAND = (
    "xcode-select --install" if sys.platform == "darwin" else "sudo apt install build-essential"
)


def get_compiler_command() -> list[str]:
    return shlex.split(os.environ.get("CC") or "cc")


def check_prerequisites() -> None:
    """Exit with one sentence that names each missing program and how to install it."""
    if problems := [*filter(None, (_check_python(), _check_compiler(), _check_node()))]:
        sys.exit(f"Building glyphspot from source needs {' and '.join(problems)}.")


def _check_python() -> str | None:
    min_version = (ROOT / ".python-version").read_text().strip()
    if sys.version_info < tuple(map(int, min_version.split("."))):
        cause = f"python3 is {platform.python_version()}"
        return f"Python {min_version} ({cause}: see https://www.python.org/downloads)"
    return None


def _check_compiler() -> str | None:
    compiler = get_compiler_command()
    if _get_version(compiler) is None:
        return f"a C compiler ({compiler[0]} does not run: try `{_COMPILER_INSTALL_COMMAND}`)"
    return None


def _check_node() -> str | None:
    requirement = json.loads((ROOT / "package.json").read_bytes())["engines"]["node"]
    min_major_version = int(requirement.removeprefix(">="))
    version = _get_version(["node"])
    if version is None:
        cause = "node does not run"
    elif int(version.removeprefix("v").partition(".")[0]) < min_major_version:
        cause = f"node is {version}"
    elif not shutil.which("npm"):
        cause = "npm is not on PATH"
    else:
        return None
    return f"Node.js {min_major_version} with npm ({cause}: see https://nodejs.org/en/download)"


def _get_version(command: list[str]) -> str | None:
    """Return None if `command` fails, as macOS's `cc` does without the developer tools."""
    try:
        process = subprocess.run([*command, "--version"], capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return None
    return process.stdout.decode().strip()


if __name__ == "__main__":
    check_prerequisites()
