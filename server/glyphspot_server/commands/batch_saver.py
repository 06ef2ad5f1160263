"""Writes the files of `detect --save`: each page's as it arrives, and the collections last."""

import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace

from glyphspot import exports
from glyphspot.exports.annotations import NamedResult
from glyphspot.platforms.pillow import encode_files

from ..files import SaveError
from .console import print_warning
from .file_exporter import ExportPlan
from .output_names import InputFile
from .page_output import PageOutput

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


@contextmanager
def save_batch(
    plan: ExportPlan, collection_stem: str
) -> Iterator[Callable[[InputFile, PageOutput], PageOutput]]:
    """Yield a function that saves a page, and returns its output with the paths or the error.

    The collections are checked on entry. They are written on exit, even of an interrupted batch.
    """
    plan.writer.prepare_directory()
    collection_names = [*_encode_collections(plan, [], collection_stem)]
    for name in collection_names:
        plan.writer.check_writable(name)
    results: list[NamedResult] = []

    def save_page(input_file: InputFile, output: PageOutput) -> PageOutput:
        if output.result and plan.collection_formats:
            results.append((input_file.relative_name, output.result))
        has_files = output.result and output.is_reported and not output.error and plan.file_formats
        return _write_page(plan, input_file, output) if has_files else output

    with _interrupt_only_once() if plan.collection_formats else nullcontext():
        try:
            yield save_page
        except BaseException:
            if results:
                # An incomplete collection must not replace a complete one.
                suffix = ".partial" if any(map(plan.writer.has_file, collection_names)) else ""
                files = _encode_collections(plan, results, collection_stem + suffix)
                for path in plan.writer.write_files(files):
                    print_warning(f"Stopped early. Saved the finished pages to {path}.")
            raise
        if results:  # a batch with no successes must not empty a previous run's file
            plan.writer.write_files(_encode_collections(plan, results, collection_stem))


def _write_page(plan: ExportPlan, input_file: InputFile, output: PageOutput) -> PageOutput:
    stem = exports.build_page_stem(input_file.output_stem, output.page_fields.get("page"))
    old_crops = plan.writer.list_existing_crops(stem) if "crops" in plan.file_formats else []
    try:
        paths = plan.writer.write_files(output.files, superseded_names=old_crops)
    except SaveError as error:
        return replace(output, error=str(error))
    return replace(output, saved_paths=paths)


def _encode_collections(
    plan: ExportPlan, results: Sequence[NamedResult], stem: str
) -> dict[str, bytes]:
    return encode_files(
        exports.export_collection(format, results, stem) for format in plan.collection_formats
    )


@contextmanager
def _interrupt_only_once() -> Iterator[None]:
    """Raise `KeyboardInterrupt` on the first stop signal, and then ignore them in the block."""

    def interrupt(*_: object) -> None:
        for signal_number in _STOP_SIGNALS:
            signal.signal(signal_number, signal.SIG_IGN)
        raise KeyboardInterrupt

    handlers = {number: signal.getsignal(number) for number in _STOP_SIGNALS}
    for signal_number, handler in handlers.items():
        if handler is not signal.SIG_IGN:  # as SIGINT is in a shell's background job
            signal.signal(signal_number, interrupt)
    try:
        yield
    finally:
        for signal_number, handler in handlers.items():
            signal.signal(signal_number, handler)
