import re
import subprocess

from build_scripts.paths import C_SOURCES
from tests.fuzz.fuzzer import build_fuzzer

RUN_COUNT = 10_000


def test_seeded_run_covers_every_function_without_sanitizer_errors(tmp_path):
    # libFuzzer would count the memory of the parent pytest process against its RSS limit.
    options = ["-seed=1", f"-runs={RUN_COUNT}", "-print_coverage=1", "-rss_limit_mb=0"]
    command = [build_fuzzer(tmp_path), *options]
    process = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)

    assert process.returncode == 0, process.stderr[-4000:]
    public_functions = set(re.findall(r"\b(gs_\w+)\(", (C_SOURCES / "glyphspot.h").read_text()))
    assert (
        public_functions - set(re.findall(r"^COVERED_FUNC:.* (gs_\w+) ", process.stderr, re.M))
        == set()
    )
