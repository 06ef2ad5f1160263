"""`glyphspot read`: prints the recognized text, and nothing else."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import click

from glyphspot import exports
from glyphspot.core.languages import AUTO
from glyphspot.exports.annotations import NamedResult

from .console import print_text, print_warning
from .detect_job import DetectJob
from .inputs import is_batch, list_input_files, paths_argument
from .options import add_detection_options, create_detector, handle_user_errors, page_option
from .output_names import InputFile
from .page_output import PageOutput

_FORMATS = [name for name, format in exports.DOCUMENT_FORMATS.items() if format.needs_text]


@add_detection_options(exclude=("page", "read", "mask", "stages"))
@click.command("read")
@paths_argument
@click.option("--format", type=click.Choice(_FORMATS), default="text", help="The output format.")
@click.option(
    "--read",
    metavar=f"{AUTO}|A+B",
    default=AUTO,
    help="Recognize any script, or only these languages, such as eng+uig.",
)
@page_option
def read_command(
    paths: Sequence[str],
    format: str,
    page: int | None,
    model_directory: Path | None,
    job_count: int | None,
    **options: Any,
) -> None:
    """Print the text of images, PDFs or directories, in reading order.

    The path - is standard input. With --hide or --hide-text, the text omits what they select.
    """
    detector = create_detector(options, model_directory)
    outputs = DetectJob(detector, page).run(list_input_files(paths), job_count)
    errors: list[str] = []
    with handle_user_errors(), closing(outputs):
        pages = _iterate_results(outputs, errors)
        if format in exports.COLLECTION_FORMATS and is_batch(paths):
            print_text(exports.COLLECTION_FORMATS[format]([*pages]))
        else:
            for chunk in exports.DOCUMENT_FORMATS[format].serialize(pages):
                print_text(chunk)
    if errors:
        raise click.exceptions.Exit(1)


def _iterate_results(
    outputs: Iterable[tuple[InputFile, PageOutput]], errors: list[str]
) -> Iterator[NamedResult]:
    """Yield the recognized pages. Print each failure, and append it to `errors`."""
    for input_file, output in outputs:
        if output.error:
            errors.append(output.error)
            print_warning(f"Error: {output.format_location(input_file.path)}: {output.error}")
        if output.result:
            output.warn_of_unread_lines(input_file.path)
            yield input_file.relative_name, output.result
