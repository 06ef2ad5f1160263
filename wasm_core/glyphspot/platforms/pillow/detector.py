"""Runs the pipeline on decoded pages, for both the Python API and the command."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

from ...core.options import ALL, REDACTION_SENSITIVITY, Options
from ...core.result import Result
from ...model_io import DEFAULT_MODEL_DIRECTORY
from ...pipeline import run_pipeline
from .inputs import ImageInput, open_file
from .page import Page


@dataclass(frozen=True)
class Detector:
    """`options` are for a page's lines, and `redaction_options` for what a redacted copy covers.

    By default the latter are more sensitive, which would add false lines to any other output.
    """

    options: Options
    redaction_options: Options
    model_directory: Path
    omits_covered_text: bool

    @staticmethod
    def from_arguments(
        option_values: Mapping[str, Any], models: str | PathLike[str] | None
    ) -> Detector:
        options, directory = Options.parse(option_values), resolve_model_directory(models)
        sensitivity = option_values.get("sensitivity")
        if options.is_redaction and sensitivity is not None:
            return Detector(options, options, directory, omits_covered_text=True)
        redaction_options = replace(
            options,
            hide=options.hide if options.is_redaction else ALL,
            sensitivity=REDACTION_SENSITIVITY if sensitivity is None else sensitivity,
            read=options.read if options.is_selective_redaction else None,
            rectangle=None,
            mask=False,
            stages=False,
        )
        line_options = Options.parse({**option_values, "hide": None, "hide_text": None})
        return Detector(line_options, redaction_options, directory, options.is_redaction)

    def detect_page(self, page: Page, *, needs_covers: bool = False) -> tuple[Result, Result]:
        """Return the result to output, and the result from which to make a redacted copy.

        With `hide` or `hide_text`, the first has the `covers` too, and no text from under them.
        """
        result = redaction_result = detect_page(page, self.options, self.model_directory)
        if (needs_covers or self.omits_covered_text) and self.redaction_options != self.options:
            redaction_result = detect_page(page, self.redaction_options, self.model_directory)
        if not self.omits_covered_text:
            return result, redaction_result
        from ...redaction import remove_covered_text

        covers, kinds = redaction_result["covers"], redaction_result["cover_kinds"]
        covered_result: Result = {**result, "covers": covers, "cover_kinds": kinds}
        return remove_covered_text(covered_result), redaction_result


def resolve_model_directory(models: str | PathLike[str] | None) -> Path:
    return Path(models).resolve() if models else DEFAULT_MODEL_DIRECTORY


def detect_page(page: Page, options: Options, model_directory: Path) -> Result:
    return page.add_page_fields(run_pipeline(page, options, model_directory))


def iterate_pages(image: ImageInput, selected_page: int | None) -> Iterator[Page]:
    """Open `image` once, and decode its pages in order: all of them, or only `selected_page`."""
    with open_file(image) as file:
        if selected_page or file.page_count == 1:
            yield file.load_page(selected_page)
        else:
            yield from map(file.load_page, range(1, file.page_count + 1))


def describe_unread_lines(result: Result) -> list[str]:
    """Return a message for each reason why text is missing from a recognized `result`."""
    reasons = [line["unread"] for line in result["lines"] if "unread" in line]
    return [
        f"{reasons.count(reason)} of {len(result['lines'])} lines could not be recognized: {reason}"
        for reason in dict.fromkeys(reasons)
    ]
