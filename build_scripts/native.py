"""Build the C for CPython: `python -m build_scripts.native`."""

import os
import shlex
import subprocess

from build_scripts.paths import C_SOURCES, NATIVE_LIBRARY
from build_scripts.prerequisites import get_compiler_command

# WebAssembly has no fused multiply-add, so contraction would make the builds' results differ.
# There is no -march: virtual machines often offer no more than SSE2, which is all simd.h needs.
COMPILER_FLAGS = ["-std=gnu11", "-O3", "-ffp-contract=off", "-fno-math-errno", "-fPIC"]
WARNING_FLAGS = ["-Wall", "-Wextra", "-Wshadow", "-Wvla", "-Wstrict-prototypes", "-Werror"]


def list_c_sources() -> list[str]:
    return sorted(path.relative_to(C_SOURCES).as_posix() for path in C_SOURCES.rglob("*.c"))


def build_native(*, strict: bool) -> None:
    """Compile the library. Installs are not `strict`: a newer compiler may add warnings."""
    # cibuildwheel selects the target on macOS with ARCHFLAGS.
    compiler = [*get_compiler_command(), *shlex.split(os.environ.get("ARCHFLAGS", ""))]
    flags = [*COMPILER_FLAGS, *(WARNING_FLAGS if strict else [])]
    command = [*compiler, *flags, "-shared", *list_c_sources(), "-lm", "-o", str(NATIVE_LIBRARY)]
    subprocess.run(command, cwd=C_SOURCES, check=True)


if __name__ == "__main__":
    build_native(strict=True)
