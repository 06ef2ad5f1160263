"""Compares the NEON build, run under QEMU, with the native build."""

import subprocess

from build_scripts.native import COMPILER_FLAGS, WARNING_FLAGS
from build_scripts.paths import C_SOURCES
from tests.fuzz.fuzzer import HARNESS_DIRECTORY

RUN_COUNT = 3000


def compute_digests(directory, compiler, *emulator):
    program, sources = (
        directory / compiler,
        [*C_SOURCES.rglob("*.c"), *HARNESS_DIRECTORY.glob("*.c")],
    )
    flags = [
        *COMPILER_FLAGS,
        *WARNING_FLAGS,
        "-Wno-attributes",
        "-DDIGESTS",
        "-static",
        "-I",
        C_SOURCES,
    ]
    subprocess.run([compiler, *flags, *sources, "-lm", "-o", program], check=True)
    return subprocess.check_output([*emulator, program, str(RUN_COUNT)], text=True).split()


def test_kernel_outputs_are_identical_on_arm(tmp_path):
    native_digests = compute_digests(tmp_path, "cc")

    assert len(set(native_digests)) > 0.9 * RUN_COUNT
    assert compute_digests(tmp_path, "aarch64-linux-gnu-gcc", "qemu-aarch64") == native_digests
