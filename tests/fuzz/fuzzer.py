"""Fuzz all of glyphspot.h under ASan and UBSan.

python -m tests.fuzz.fuzzer [LIBFUZZER OPTIONS], such as -max_total_time=1800
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from build_scripts.native import WARNING_FLAGS
from build_scripts.paths import C_SOURCES, ROOT

HARNESS_DIRECTORY = Path(__file__).parent
ARTIFACT_DIRECTORY = ROOT / "build" / "fuzz"
SANITIZER_FLAGS = ["-fsanitize=fuzzer,address,undefined", "-fno-sanitize-recover=all"]


def build_fuzzer(directory):
    sources = [*C_SOURCES.rglob("*.c"), *HARNESS_DIRECTORY.glob("*.c")]
    # Tracing comparisons costs most of the time, and images have no magic values to discover.
    flags = [
        "-std=gnu11",
        "-O1",
        "-g",
        *WARNING_FLAGS,
        *SANITIZER_FLAGS,
        "-fno-sanitize-coverage=trace-cmp",
    ]
    subprocess.run(
        ["clang", *flags, "-I", C_SOURCES, *sources, "-o", directory / "fuzz"], check=True
    )
    return directory / "fuzz"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as build_directory:
        ARTIFACT_DIRECTORY.mkdir(parents=True, exist_ok=True)
        options = ["-print_final_stats=1", f"-artifact_prefix={ARTIFACT_DIRECTORY}/", *sys.argv[1:]]
        command = [build_fuzzer(Path(build_directory)), *options]
        sys.exit(subprocess.run(command, check=False).returncode)
