"""Exports the pages of one input. A document format joins all of them in one file."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import cast

from ... import exports
from ...core.result import Result
from ...pipeline import add_covers
from .encoding import encode_files
from .inputs import ImageInput, OpenedInput, get_pdf_content, open_file
from .page import Page

# A page's share of a document: its encoded page for a PDF, and its result for a text format.
type DocumentPage = str | Result


def get_document_suffix(format: str, *, is_pdf: bool) -> str | None:
    """Return None if `format` gives separate files for each page of this kind of input."""
    if format in exports.DOCUMENT_FORMATS:
        return exports.DOCUMENT_FORMATS[format].suffix
    return exports.PDF_SUFFIXES.get(format) if is_pdf or format == "pdf" else None


def encode_document_page(
    format: str, file: OpenedInput, page: Page, result: Result
) -> DocumentPage:
    """Do the part of a document's export that needs pixels, so that only one page is in memory."""
    if format == "redaction-log":
        return add_covers(page, result)
    if format in exports.DOCUMENT_FORMATS:
        return result
    from ...exports.pdf import encode_pdf_page

    return encode_pdf_page(format, page, result, None if file.is_pdf else file.content)


def build_document_file(
    format: str,
    pages: Sequence[DocumentPage],
    read_pdf: Callable[[], bytes | None],
    name: str,
    stem: str | None = None,
) -> exports.ExportedFile:
    """Join the `pages` of an input. `read_pdf` returns its content, or None if it is no PDF."""
    if format in exports.DOCUMENT_FORMATS:
        return exports.export_document(format, cast("Sequence[Result]", pages), name, stem)
    from ...exports.pdf import build_pdf

    original = read_pdf() if format == "pdf" else None
    return build_pdf(format, cast("Sequence[str]", pages), original, name, stem)


def export_files(
    format: str, image: ImageInput, results: Sequence[Result], name: str
) -> dict[str, bytes]:
    """Return the exported files by name, for `results` of one or more pages of `image`."""
    if format in exports.TEXT_FORMATS and format in exports.DOCUMENT_FORMATS:  # needs no pixels
        return encode_files([exports.export_document(format, results, name)])
    with open_file(image) as file:
        pages = ((file.load_page(result.get("page")), result) for result in results)
        if get_document_suffix(format, is_pdf=file.is_pdf):
            document_pages = [encode_document_page(format, file, *page) for page in pages]
            read_pdf = partial(get_pdf_content, file)
            return encode_files([build_document_file(format, document_pages, read_pdf, name)])
        return encode_files(
            exported_file
            for page, result in pages
            for exported_file in exports.export_result(format, page, result, name)
        )
