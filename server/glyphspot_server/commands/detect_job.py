"""The work of `detect` and `read` on one file. It writes nothing, so it is safe to retry."""

from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from itertools import batched, groupby
from typing import TYPE_CHECKING

from glyphspot.platforms.pillow import Page, open_file
from glyphspot.platforms.pillow.detector import Detector
from glyphspot.platforms.pillow.inputs import OpenedInput, get_pdf_content
from glyphspot.platforms.pillow.page import build_page_fields

from ..files import SaveError
from .batch import RECOVERABLE_ERRORS, Failure, run_batch
from .output_names import InputFile
from .page_output import PageOutput
lazy from .file_exporter import DocumentCollector, FileExporter

if TYPE_CHECKING:  # `dataclass` would resolve a lazy import
    from .file_exporter import ExportPlan

_MAX_RANGES_PER_PDF = 32  # each range opens the file and loads its fonts again


@dataclass(frozen=True)
class PageRange:
    """Some pages of a file that is split among processes. None means that it is not split."""

    input_file: InputFile
    page_numbers: Sequence[int] | None = None


@dataclass(frozen=True)
class DetectJob:
    detector: Detector
    selected_page: int | None
    export_plan: ExportPlan | None = None

    def run(
        self, input_files: Sequence[InputFile], job_count: int | None
    ) -> Generator[tuple[InputFile, PageOutput]]:
        """Yield each page's output in order, and one failure for a file that fails as a whole."""
        page_ranges = self._split_into_ranges(input_files, job_count)
        with closing(run_batch(self._process_range, page_ranges, job_count)) as outputs:
            for _, file_outputs in groupby(outputs, lambda pair: id(pair[0].input_file)):
                yield from _merge_ranges(file_outputs)

    def _split_into_ranges(
        self, input_files: Sequence[InputFile], job_count: int | None
    ) -> list[PageRange]:
        """Return one range per file, but several per PDF, so that its pages run in parallel."""
        page_counts: dict[InputFile, int] = {}
        pdf_files = [file for file in input_files if _is_reopenable_pdf(file)]
        if pdf_files and job_count != 1 and not self.selected_page:
            outputs = run_batch(_count_pages, pdf_files, job_count)
            # An error recurs, and is reported, later.
            page_counts = {file: count for file, count in outputs if isinstance(count, int)}
        return [
            page_range
            for file in input_files
            for page_range in _split_file(file, page_counts.get(file, 1))
        ]

    def _process_range(self, page_range: PageRange) -> Iterator[PageOutput]:
        with open_file(page_range.input_file.source) as file:
            all_pages = range(1, file.page_count + 1)
            selection = [self.selected_page] if self.selected_page else all_pages
            page_numbers = page_range.page_numbers or selection
            if not self.export_plan:
                yield from (self._process_page(file, number, None) for number in page_numbers)
                return
            exporter = FileExporter(self.export_plan, page_range.input_file, file)
            try:
                exporter.check_documents_writable(selection)
            except SaveError as error:
                yield PageOutput({}, error=str(error))
                if self.export_plan.collection_formats:  # a rerun's collection must be complete
                    outputs = (self._process_page(file, number, None) for number in page_numbers)
                    yield from (replace(output, is_reported=False) for output in outputs)
                return
            outputs = (self._process_page(file, number, exporter) for number in page_numbers)
            if page_range.page_numbers:  # the parent process joins the ranges
                yield from outputs
                return
            collector = DocumentCollector(page_range.input_file, lambda: get_pdf_content(file))
            yield from (collector.add_page(output, len(selection)) for output in outputs)

    def _process_page(
        self, file: OpenedInput, page_number: int, exporter: FileExporter | None
    ) -> PageOutput:
        page_fields = build_page_fields(page_number, file.page_count)
        try:
            return self._detect_and_export(file.load_page(page_number), page_fields, exporter)
        except RECOVERABLE_ERRORS as error:
            return PageOutput(page_fields, error=Failure.from_error(error).message)

    def _detect_and_export(
        self, page: Page, page_fields: Mapping[str, int], exporter: FileExporter | None
    ) -> PageOutput:
        needs_covers = exporter is not None and exporter.plan.needs_covers
        result, redaction_result = self.detector.detect_page(page, needs_covers=needs_covers)
        output = PageOutput.from_result(page_fields, result)
        return exporter.export_page(output, page, redaction_result) if exporter else output


def _merge_ranges(
    outputs: Iterable[tuple[PageRange, PageOutput | Failure]],
) -> Iterator[tuple[InputFile, PageOutput]]:
    """Finish the documents of one file, and report once an error that all of its ranges have."""
    collector, file_errors = None, set[str]()
    for page_range, item in outputs:
        input_file = page_range.input_file
        output = PageOutput({}, error=item.message) if isinstance(item, Failure) else item
        if output.document_pages:
            collector = collector or DocumentCollector(input_file, partial(_read_pdf, input_file))
            output = collector.add_page(output, output.page_fields["pages"])
        elif output.error and not output.page_fields:
            if output.error in file_errors:
                continue
            file_errors.add(output.error)
        yield input_file, output


def _read_pdf(input_file: InputFile) -> bytes | None:
    with open_file(input_file.source) as file:
        return get_pdf_content(file)


def _is_reopenable_pdf(file: InputFile) -> bool:
    if file.content is not None:
        return file.content.startswith(b"%PDF-")
    return file.path.suffix.lower() == ".pdf" and file.path.is_file()  # not a pipe


def _count_pages(input_file: InputFile) -> list[int]:
    with open_file(input_file.source) as file:
        return [file.page_count]


def _split_file(input_file: InputFile, page_count: int) -> list[PageRange]:
    if page_count == 1:
        return [PageRange(input_file)]
    range_size = -(-page_count // _MAX_RANGES_PER_PDF)
    chunks = batched(range(1, page_count + 1), range_size, strict=False)
    return [PageRange(input_file, page_numbers) for page_numbers in chunks]
