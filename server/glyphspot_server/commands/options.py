"""The commands' detection options, generated from `glyphspot.Options`."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import Field, fields
from pathlib import Path
from typing import Any

import click

from glyphspot import GlyphspotError, OptionError, Options
from glyphspot.methods import load_method
from glyphspot.platforms.pillow.detector import Detector
lazy from glyphspot.recognition import load_recognizer


class _OutputDirectory(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if value == "-":
            message = "- is not a directory. To print text on standard output, use glyphspot read."
            self.fail(message, param, ctx)
        return super().convert(value, param, ctx)


EXISTING_DIRECTORY = click.Path(exists=True, file_okay=False, path_type=Path)
OUTPUT_DIRECTORY = _OutputDirectory(file_okay=False, path_type=Path)

page_option = click.option(
    "--page",
    type=click.IntRange(min=1),
    metavar="N",
    help="Process only this page or frame of each file.  [default: all]",
)


def create_detector(option_values: Mapping[str, Any], model_directory: Path | None) -> Detector:
    """Validate the options and the model files once, before any image is opened."""
    source = click.get_current_context().get_parameter_source("sensitivity")
    if source is click.ParameterSource.DEFAULT:  # redaction has another default
        option_values = {**option_values, "sensitivity": None}
    with handle_user_errors():
        detector = Detector.from_arguments(option_values, model_directory)
        options, redaction_options = detector.options, detector.redaction_options
        hides_private_data = redaction_options.hide and redaction_options.is_selective_redaction
        if options.keep_text and not hides_private_data:
            raise OptionError("--keep-text requires --hide, with private or with kinds of data.")
        load_method(options.method, detector.model_directory)
        if options.read or redaction_options.is_selective_redaction:
            load_recognizer(detector.model_directory)
    return detector


@contextmanager
def handle_user_errors() -> Iterator[None]:
    """Convert a `GlyphspotError` to Click's message and exit code, instead of a traceback."""
    try:
        yield
    except OptionError as error:
        raise click.UsageError(str(error)) from error
    except GlyphspotError as error:
        raise click.ClickException(str(error)) from error


def add_detection_options(
    *, exclude: tuple[str, ...] = ()
) -> Callable[[click.Command], click.Command]:
    """Add an option for each field of `Options` that is not in `exclude`, --models and --jobs."""

    def decorate(command: click.Command) -> click.Command:
        command.params += [
            _build_option(field) for field in fields(Options) if field.name not in exclude
        ]
        command.params += [
            click.Option(
                ["--models", "model_directory"],
                type=EXISTING_DIRECTORY,
                help="A directory of custom model files.",
            ),
            click.Option(
                ["--jobs", "-j", "job_count"],
                type=click.IntRange(min=1),
                help="The number of files to process in parallel.  [default: one per core]",
            ),
        ]
        return command

    return decorate


def _build_option(field: Field[Any]) -> click.Option:
    metadata = field.metadata
    flag = "--" + field.name.replace("_", "-")
    settings: dict[str, Any]
    if "choices" in metadata:
        settings = {"type": click.Choice(metadata["choices"])}
    elif "tokens" in metadata:
        settings = {"metavar": f"{metadata['tokens'][0]}|A{metadata['separator']}B"}
    elif "range" in metadata:
        range_type = click.IntRange if metadata["type"] is int else click.FloatRange
        settings = {"type": range_type(*metadata["range"]), "metavar": "N"}
    elif metadata["type"] is list:
        settings = {"multiple": True, "metavar": "TEXT"}
    elif metadata["type"] is bool:
        settings = {"is_flag": True}
        flag += f"/--no-{flag[2:]}" if field.default else ""
    else:
        settings = {"type": _parse_number_list, "metavar": "X,Y,W,H"}
    return click.Option([flag], default=field.default, help=metadata["help"], **settings)


def _parse_number_list(text: str) -> list[float]:
    try:
        return [float(token) for token in text.split(",")]
    except ValueError:
        raise ValueError(f"expected comma-separated numbers, got {text!r}.") from None
