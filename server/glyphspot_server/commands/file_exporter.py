"""Encodes the formats of `detect --save` for one input file, without writing them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from glyphspot import Result, exports
from glyphspot.platforms.pillow import Page, encode_files
from glyphspot.platforms.pillow.documents import (
    DocumentPage,
    build_document_file,
    encode_document_page,
    get_document_suffix,
)
from glyphspot.platforms.pillow.inputs import OpenedInput

from .batch import RECOVERABLE_ERRORS, Failure
from .output_names import InputFile
from .output_writer import OutputWriter
from .page_output import PageOutput

_REDACTION_FORMATS = {"hidden", "redaction-log"}


@dataclass(frozen=True)
class ExportPlan:
    """`file_formats` are saved for each input, and `collection_formats` once for all inputs."""

    file_formats: Sequence[str]
    collection_formats: Sequence[str]
    writer: OutputWriter

    @staticmethod
    def from_formats(formats: Iterable[str], writer: OutputWriter, *, is_batch: bool) -> ExportPlan:
        collection_formats = exports.COLLECTION_FORMATS.keys() & formats
        if not is_batch:
            collection_formats -= exports.DOCUMENT_FORMATS.keys()
        file_formats = sorted(set(formats) - collection_formats)
        return ExportPlan(file_formats, sorted(collection_formats), writer)

    @property
    def needs_covers(self) -> bool:
        return not _REDACTION_FORMATS.isdisjoint(self.file_formats)


class FileExporter:
    def __init__(self, plan: ExportPlan, input_file: InputFile, file: OpenedInput) -> None:
        self.plan, self._file = plan, file
        self._name, self._stem = input_file.relative_name, input_file.output_stem
        self._document_suffixes = {
            format: suffix
            for format in plan.file_formats
            if (suffix := get_document_suffix(format, is_pdf=file.is_pdf))
        }

    def check_documents_writable(self, page_numbers: Sequence[int]) -> None:
        """Raise `SaveError` now for a file that is otherwise written only after the last page."""
        pages = page_numbers if self._file.page_count > 1 else [None]
        for suffix in self._document_suffixes.values():
            name = exports.build_document_name(suffix, self._name, self._stem, pages)
            self.plan.writer.check_writable(name)

    def export_page(self, output: PageOutput, page: Page, redaction_result: Result) -> PageOutput:
        """Return `output` with the page's own `files` and its `document_pages`."""
        assert output.result
        files: dict[str, bytes] = {}
        document_pages: dict[str, DocumentPage] = {}
        for format in self.plan.file_formats:
            result = redaction_result if format in _REDACTION_FORMATS else output.result
            if format in self._document_suffixes:
                document_pages[format] = encode_document_page(format, self._file, page, result)
            else:
                files |= encode_files(
                    exports.export_result(format, page, result, self._name, self._stem)
                )
        return replace(output, files=files, document_pages=document_pages)


class DocumentCollector:
    """Joins one file's `document_pages`. `read_pdf` returns that file's content, if it is a PDF.

    A file with a failed page gets no documents, since a missing page could go unnoticed.
    """

    def __init__(self, input_file: InputFile, read_pdf: Callable[[], bytes | None]) -> None:
        self._input_file, self._read_pdf = input_file, read_pdf
        self._pages: list[Mapping[str, DocumentPage]] = []

    def add_page(self, output: PageOutput, page_count: int) -> PageOutput:
        """Return `output` without `document_pages`. The last one gains the documents as `files`."""
        if not output.document_pages:
            return output
        self._pages.append(output.document_pages)
        output = replace(output, document_pages={})
        if len(self._pages) < page_count:
            return output
        try:
            documents = encode_files(map(self._build_document, self._pages[0]))
        except RECOVERABLE_ERRORS as error:
            return replace(output, error=Failure.from_error(error).message)
        return replace(output, files={**output.files, **documents})

    def _build_document(self, format: str) -> exports.ExportedFile:
        pages, file = [page[format] for page in self._pages], self._input_file
        return build_document_file(
            format, pages, self._read_pdf, file.relative_name, file.output_stem
        )
