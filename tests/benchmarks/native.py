"""Single-thread CPU time from file to text in Python, compared with PP-OCRv6 tiny.

python -m tests.benchmarks.native DIRECTORY...
"""

import subprocess
import sys

import click
import numpy as np

from glyphspot.platforms.pillow import find_images
from glyphspot_server.commands.options import EXISTING_DIRECTORY
from tests.benchmarks.baseline_accuracy import create_baseline_environment

BASELINE_SCRIPT = """
from faster_paddle import OcrEngine
engine = OcrEngine(model_size="tiny", threads=1)
def recognize_file(path):
    with open(path, "rb") as file:
        engine.ocr(file.read())
"""
GLYPHSPOT_SCRIPT = """
import glyphspot
def recognize_file(path):
    glyphspot.detect(path, read="auto")
"""
TIMING_LOOP_SCRIPT = """
import sys, time
for line in sys.stdin:
    start = time.process_time()
    recognize_file(line.rstrip())
    print(1000 * (time.process_time() - start), flush=True)
"""


def start_timing_process(python, code):
    pipe = subprocess.PIPE
    command = [python, "-c", code + TIMING_LOOP_SCRIPT]
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True)


def measure_cpu_ms(process, path):
    print(path, file=process.stdin, flush=True)
    return float(process.stdout.readline())


@click.command()
@click.argument("directories", nargs=-1, required=True, type=EXISTING_DIRECTORY)
def main(directories):
    python = create_baseline_environment("v6-tiny", ["faster-paddle==1.0.4"])
    with (
        start_timing_process(python, BASELINE_SCRIPT) as baseline_process,
        start_timing_process(sys.executable, GLYPHSPOT_SCRIPT) as glyphspot_process,
    ):
        for directory in directories:
            paths = find_images(directory)
            # Interleaved, so that background load affects both. The first call loads the models.
            times = [
                [measure_cpu_ms(process, path) for process in (baseline_process, glyphspot_process)]
                for path in [paths[0], *paths]
            ]
            baseline_ms, glyphspot_ms = np.mean(times[1:], axis=0)
            print(
                f"{directory}: baseline {baseline_ms:.0f} ms, glyphspot {glyphspot_ms:.1f} ms, "
                f"{baseline_ms / glyphspot_ms:.1f}x"
            )


if __name__ == "__main__":
    main()
