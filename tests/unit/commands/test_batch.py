"""Batches whose worker processes crash or receive signals."""

import json
import os
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from glyphspot_server.commands import workers
from glyphspot_server.commands.batch import Failure, run_batch
from tests.e2e.api_fixtures import encode_image
from tests.support.command import in_empty_directory, list_files, write_files  # noqa: F401
from tests.support.files import SIGN_IMAGE
from tests.support.servers import ENVIRONMENT, GLYPHSPOT_COMMAND

pytestmark = [pytest.mark.usefixtures("in_empty_directory"), pytest.mark.timeout(120)]


def collect_outputs(process_item, items):
    return [output for _, output in run_batch(process_item, items, job_count=2)]


def crash_on_item_three(index):
    yield os._exit(1) if index == 3 else index


def test_worker_crash_fails_only_its_item():
    outputs = collect_outputs(crash_on_item_three, range(7))
    assert isinstance(outputs.pop(3), Failure)
    assert outputs == [0, 1, 2, 4, 5, 6]


def crash_once_between_pages(name):
    yield f"{name}1"
    if name == "b" and not Path("died").exists():
        Path("died").touch()
        os._exit(1)
    yield f"{name}2"


def test_retry_after_transient_crash_yields_each_output_once():
    assert collect_outputs(crash_once_between_pages, "abc") == ["a1", "a2", "b1", "b2", "c1", "c2"]


def delay_first_item(index):
    Path(f"{index}.started").touch()
    if index == 0:
        time.sleep(1)
    yield len(list_files(".")), bytes(2**20)


def test_buffered_outputs_are_bounded_behind_slow_item(monkeypatch):
    monkeypatch.setattr(workers, "_MAX_BUFFERED_BYTES", 2 * 2**20)
    outputs = collect_outputs(delay_first_item, range(30))
    assert len(outputs) == 30
    assert outputs[0][0] <= 4


@contextmanager
def start_batch(*arguments):
    """Start `detect` in its own process group. Yield the process and its first output row."""
    command = [*GLYPHSPOT_COMMAND, "detect", "in", "--jobs=2", *arguments]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen(command, env=ENVIRONMENT, start_new_session=True, **pipes) as process:
        try:
            yield process, process.stdout.readline()
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def create_image_and_blocking_inputs():
    write_files({"in/a.png": encode_image(SIGN_IMAGE)})
    os.mkfifo("fifo")
    return "fifo", "fifo"


def read_coco_names(path):
    return [image["file_name"] for image in json.loads(Path(path).read_bytes())["images"]]


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM])
def test_interrupted_batch_keeps_reported_files_and_saves_collection(signal_number):
    arguments = *create_image_and_blocking_inputs(), "--save=boxes", "--save=coco", "--out=out"
    with start_batch(*arguments) as (process, row):
        for _ in range(2):
            os.killpg(process.pid, signal_number)
        process.communicate(timeout=30)  # Its pipes stay open for as long as any worker lives.
    assert process.returncode != 0
    saved_paths = [*json.loads(row)["saved"], "out/pictures.coco.json"]
    assert [f"out/{name}" for name in list_files("out")] == saved_paths
    assert read_coco_names("out/pictures.coco.json") == ["in/a.png"]


def test_interrupted_batch_does_not_replace_complete_collection():
    write_files({"out/pictures.coco.json": b"complete"})
    arguments = *create_image_and_blocking_inputs(), "--save=coco", "--out=out", "--overwrite"
    with start_batch(*arguments) as (process, _):
        process.send_signal(signal.SIGINT)
        _, stderr = process.communicate(timeout=30)
    assert b"out/pictures.partial.coco.json" in stderr
    assert read_coco_names("out/pictures.partial.coco.json") == ["in/a.png"]
    assert Path("out/pictures.coco.json").read_bytes() == b"complete"


@pytest.mark.parametrize("signal_number", [signal.SIGTERM, signal.SIGKILL])
def test_workers_exit_with_parent(signal_number):
    with start_batch(*create_image_and_blocking_inputs()) as (process, _):
        process.send_signal(signal_number)
        assert process.communicate(timeout=30) == (b"", b"")


@pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="finds the workers in /proc")
def test_killed_worker_loses_no_image():
    names = [f"{index:02}.png" for index in range(24)]
    write_files({f"in/{name}": encode_image(SIGN_IMAGE) for name in names})
    with start_batch("--save=boxes", "--save=coco", "--out=out") as (process, _):
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text()
        os.kill(int(children.split()[-1]), signal.SIGKILL)
        process.communicate(timeout=90)
    assert process.returncode == 0
    assert read_coco_names("out/pictures.coco.json") == names
    assert len(list_files("out")) == len(names) + 1
