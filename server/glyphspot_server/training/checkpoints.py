"""A run's checkpoint directory, and copying its model files to the output directory."""

import fcntl
import hashlib
import logging
import shutil
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

import glyphspot
from glyphspot.core.options import METHODS
from glyphspot.model_io import DEFAULT_MODEL_DIRECTORY, get_model_path

from ..files import write_files_atomically
from .config import RunConfig
from .datasets import Example
from .errors import TrainingError

_PACKAGE_DIRECTORIES = (Path(glyphspot.__file__).parent, Path(__file__).parents[1])
_DEFAULT_WORK_NAME = "checkpoints"

_log = logging.getLogger(__name__)


def check_outside_installation(directory: Path) -> None:
    if any(directory.resolve().is_relative_to(root.resolve()) for root in _PACKAGE_DIRECTORIES):
        raise TrainingError(
            f"{directory} is inside glyphspot's installation. Choose another directory."
        )


def check_no_overwrite(output_directory: Path, model_names: Collection[str]) -> None:
    for path in (get_model_path(name, output_directory) for name in model_names):
        if path.exists():
            raise TrainingError(f"{path} exists. Pass --overwrite or a different --out.")


def compute_run_id(examples: Sequence[Example], data_directory: Path, config: RunConfig) -> str:
    """Hash all that a checkpoint depends on, so that a run never resumes from another's."""
    # `job_count` changes the effective batch size only when training from scratch.
    hashed_config = replace(
        config, start_directory=None, job_count=config.job_count * config.from_scratch
    )
    digest = hashlib.sha256(
        f"{version('glyphspot')} {hashed_config} {bool(config.start_directory)}".encode()
    )
    for example in examples:
        annotation = example.annotation
        outlines = [outline.tolist() for outline in annotation.outlines]
        labels = outlines, annotation.texts, annotation.ignored.tolist(), example.protocol.level
        digest.update(repr((example.dataset, example.held_out, annotation.page, labels)).encode())
    paths = [
        *dict.fromkeys(example.path for example in examples),
        *sorted(data_directory.glob("*-crops/*-train.*")),
    ]
    if config.start_directory or not config.from_scratch:
        paths += config.list_start_paths()
    for path in paths:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:16]


@contextmanager
def open_run_directory(
    run_id: str, output_directory: Path, work_directory: Path | None
) -> Iterator[Path]:
    """Lock and yield the run's directory. It is deleted on success, unless in `work_directory`."""
    parent = work_directory or output_directory / _DEFAULT_WORK_NAME
    directory = parent / run_id
    if directory.exists():
        _log.info("Resuming from %s.", directory)
    elif any(parent.glob("*/lock")):
        _log.info("Not resuming: the checkpoints in %s have different data or options.", parent)
    directory.mkdir(parents=True, exist_ok=True)
    with (directory / "lock").open("w") as lock_file:
        try:
            fcntl.lockf(lock_file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError, PermissionError:
            raise TrainingError(
                f"An identical run is already in progress in {directory}."
            ) from None
        yield directory
    if not work_directory:
        shutil.rmtree(directory)
        with suppress(OSError):  # it may hold another run's checkpoints
            parent.rmdir()


def publish_models(
    model_directory: Path, model_names: Collection[str], output_directory: Path, config: RunConfig
) -> None:
    """Copy the trained models and, after fine-tuning, the start models that the output lacks."""
    source_paths = {name: get_model_path(name, model_directory) for name in model_names}
    for start_path in () if config.from_scratch else config.list_start_paths():
        name = start_path.stem
        is_inherited = name in METHODS or start_path.parent != DEFAULT_MODEL_DIRECTORY
        if is_inherited and not get_model_path(name, output_directory).exists():
            source_paths.setdefault(name, start_path)
    write_files_atomically(
        {
            get_model_path(name, output_directory): path.read_bytes()
            for name, path in source_paths.items()
        }
    )
