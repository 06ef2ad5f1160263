"""`glyphspot detect`: prints a JSON Lines row per page, and optionally writes exports."""

import json
from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import click

from glyphspot import exports
from glyphspot.core.languages import AUTO
from glyphspot.core.options import REDACTION_SENSITIVITY

from .console import print_line, print_warning
from .detect_job import DetectJob
from .inputs import is_batch, list_input_files, paths_argument
from .options import (
    OUTPUT_DIRECTORY,
    add_detection_options,
    create_detector,
    handle_user_errors,
    page_option,
)
from .output_names import InputFile
from .page_output import PageOutput
lazy from .batch_saver import save_batch
lazy from .file_exporter import ExportPlan
lazy from .output_writer import OutputWriter


@add_detection_options(exclude=("page",))
@click.command("detect")
@paths_argument
@click.option(
    "--save",
    "formats",
    multiple=True,
    type=click.Choice(exports.FORMATS),
    help="Also save this export format; may be repeated. For what is redacted, the sensitivity "
    f"defaults to {REDACTION_SENSITIVITY}.",
)
@click.option("--out", "output_directory", type=OUTPUT_DIRECTORY, help="The output directory.")
@click.option("--overwrite", is_flag=True, help="Replace existing files, but never an input.")
@page_option
def detect_command(
    paths: Sequence[str],
    formats: Sequence[str],
    output_directory: Path | None,
    overwrite: bool,
    page: int | None,
    model_directory: Path | None,
    job_count: int | None,
    **options: Any,
) -> None:
    """Print the text lines in images, PDFs or directories as JSON Lines.

    The path - is standard input. With --hide or --hide-text, the rows and all saved files omit
    the text that is redacted.
    """
    if bool(formats) != bool(output_directory) or (overwrite and not output_directory):
        raise click.UsageError("--save and --out require each other, and --overwrite needs both.")
    if set(formats) & set(exports.TEXT_FORMATS):
        options["read"] = options["read"] or AUTO
    detector = create_detector(options, model_directory)
    input_files = list_input_files(paths, output_directory)
    plan = None
    if output_directory:
        input_paths = [file.path for file in input_files]
        writer = OutputWriter(output_directory, input_paths, overwrite=overwrite)
        plan = ExportPlan.from_formats(formats, writer, is_batch=is_batch(paths))

    outputs = DetectJob(detector, page, plan).run(input_files, job_count)
    with handle_user_errors(), closing(outputs):
        if plan:
            collection_stem = input_files[0].output_stem if len(input_files) == 1 else "pictures"
            with save_batch(plan, collection_stem) as save_page:
                errors = _print_rows((file, save_page(file, output)) for file, output in outputs)
        else:
            errors = _print_rows(outputs)
    if "hidden" in formats or (plan and detector.omits_covered_text):
        print_warning("Review each redacted file before you share it: text can be missed.")
    if any(errors):
        raise click.ClickException(
            f'{sum(errors)} of {len(errors)} failed: see each row\'s "error".'
        )


def _print_rows(outputs: Iterable[tuple[InputFile, PageOutput]]) -> list[bool]:
    """Return for each row whether it has an error."""
    errors = []
    for input_file, output in outputs:
        if output.is_reported:
            print_line(json.dumps(output.to_row(input_file.path)))
            output.warn_of_unread_lines(input_file.path)
            errors.append(output.error is not None)
    return errors
