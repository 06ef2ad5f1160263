"""Turns the PATH arguments of `detect` and `read` into input files."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click

from glyphspot.platforms.pillow import scan_directory

from .console import print_skipped_paths
from .output_names import InputFile, assign_output_stems

STDIN_ARGUMENT = "-"
_STDIN_NAME = "stdin"

# Strings, since Path would normalize the file "./-" to "-".
paths_argument = click.argument(
    "paths", nargs=-1, required=True, type=click.Path(readable=False, allow_dash=True)
)


def list_input_files(
    arguments: Sequence[str], output_directory: Path | None = None
) -> list[InputFile]:
    """Expand directories, without `output_directory`, and read standard input for "-"."""
    if arguments.count(STDIN_ARGUMENT) > 1:
        raise click.UsageError("Standard input (-) can be read only once.")
    paths = [Path(argument) for argument in arguments if argument != STDIN_ARGUMENT]
    image_paths: list[Path] = []
    stdin_index = None
    for argument in arguments:
        if argument == STDIN_ARGUMENT:
            stdin_index = len(image_paths)
        else:
            image_paths += _list_images(Path(argument), output_directory)
    if stdin_index is None:
        return assign_output_stems(image_paths, paths)
    # It is named like a file next to the first input, so that it gets a unique stem.
    stdin_path = (image_paths[0].parent if image_paths else Path()) / _STDIN_NAME
    image_paths.insert(stdin_index, stdin_path)
    files = assign_output_stems(image_paths, paths or [Path()])
    files[stdin_index] = replace(
        files[stdin_index], path=Path(STDIN_ARGUMENT), content=_read_stdin()
    )
    return files


def is_batch(arguments: Sequence[str]) -> bool:
    """A directory is a batch even with one image, so that the output's columns do not vary."""
    return len(arguments) > 1 or (arguments[0] != STDIN_ARGUMENT and Path(arguments[0]).is_dir())


def _list_images(path: Path, output_directory: Path | None) -> list[Path]:
    if not path.is_dir():
        return [path]
    scan = scan_directory(path, output_directory=output_directory)
    print_skipped_paths(scan.skipped)
    if not scan.images:
        raise click.UsageError(f"{click.format_filename(path)!r} contains no images.")
    return scan.images


def _read_stdin() -> bytes:
    if not sys.stdin or sys.stdin.isatty():
        raise click.UsageError("- reads an image from standard input. Pipe or redirect one to it.")
    return sys.stdin.buffer.read()
