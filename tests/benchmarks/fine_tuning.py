"""Accuracy gain, cost and forgetting of `glyphspot train` on 100 images of inkjet codes.

python -m tests.benchmarks.fine_tuning OUTPUT_DIRECTORY [LABELED_DIRECTORY...]
"""

import json
import re
import resource
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import click

from glyphspot.model_io import DEFAULT_MODEL_DIRECTORY
from glyphspot_server.commands.options import EXISTING_DIRECTORY, OUTPUT_DIRECTORY
from tests.benchmarks.dot_codes import write_codes
from tests.benchmarks.timing import time_command_ms
from tests.support.servers import ENVIRONMENT, GLYPHSPOT_COMMAND

TRAIN_SEEDS, TEST_SEEDS = range(100), range(1000, 1100)


def measure_memory_kb(pid):
    """Return the PSS of a process tree. Linux's PSS counts a shared page only once."""
    with suppress(OSError, TypeError):  # the process has just exited
        pss_kb = int(re.search(r"Pss: +(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text())[1])
        child_lists = Path(f"/proc/{pid}/task").glob("*/children")
        return pss_kb + sum(
            measure_memory_kb(child)
            for child_list in child_lists
            for child in child_list.read_text().split()
        )
    return 0


def measure_command_cost(*arguments):
    memory_samples_kb = [0]

    def sample_memory(child_process):
        while child_process.poll() is None:
            memory_samples_kb.append(measure_memory_kb(child_process.pid))
            time.sleep(1)

    wall_ms = time_command_ms(*arguments, monitor=sample_memory)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return {
        "wall_s": round(wall_ms / 1000),
        "processor_s": round(usage.ru_utime + usage.ru_stime),
        "memory_gb": round(max(memory_samples_kb) * 1024 / 1e9, 2),
    }


def evaluate_models(directory, model_directory):
    command = [*GLYPHSPOT_COMMAND, "eval", directory, "--read=auto", "--models", model_directory]
    report = json.loads(subprocess.check_output(command, env=ENVIRONMENT))
    return {"f": report["f"], "iou": report["iou"]["f"], "words_read": report.get("words_read")}


@click.command(help=__doc__)
@click.argument("directory", type=OUTPUT_DIRECTORY)
@click.argument("other_datasets", type=EXISTING_DIRECTORY, nargs=-1)
def main(directory, other_datasets):
    train_directory = write_codes(directory / "train", TRAIN_SEEDS)
    test_directory = write_codes(directory / "test", TEST_SEEDS)
    cost = measure_command_cost("train", train_directory, "--out", directory / "models")
    click.echo(json.dumps(cost))
    for dataset in (test_directory, *other_datasets):
        for name, model_directory in (
            ("before", DEFAULT_MODEL_DIRECTORY),
            ("after", directory / "models"),
        ):
            click.echo(f"{dataset} {name}: {json.dumps(evaluate_models(dataset, model_directory))}")


if __name__ == "__main__":
    main()
