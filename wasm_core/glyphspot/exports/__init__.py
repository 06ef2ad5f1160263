"""Exports a result to file formats. Text is serialized here; the platform encodes images as PNG."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any

from ..core.result import Result, check_result_matches
from ..errors import OptionError
from ..image.row_chunks import ChunkedImage
from ..image.source import PixelSource
from ..pipeline import add_covers
from ..redaction import redact_source, remove_covered_text
from . import images
from .annotations import NamedResult, to_coco, to_icdar, to_label_studio, to_native_json

if TYPE_CHECKING:
    from .plain_text import LaidOut

__all__ = [
    "COLLECTION_FORMATS",
    "DOCUMENT_FORMATS",
    "FORMATS",
    "PDF_SUFFIXES",
    "TEXT_FORMATS",
    "ExportedFile",
    "LaidOut",
    "build_document",
    "build_document_name",
    "build_page_stem",
    "export_collection",
    "export_document",
    "export_result",
    "parse_crop_stem",
    "split_page_stem",
]


@dataclass(frozen=True)
class ExportedFile:
    name: str
    content: str | bytes | ChunkedImage


@dataclass(frozen=True)
class DocumentFormat:
    """One text file for all pages of an input. `serialize` yields it in chunks."""

    suffix: str
    serialize: Callable[[Iterable[NamedResult]], Iterator[str]]
    needs_text: bool = True


def _import_lazily(module_name: str, function_name: str) -> Callable[..., Any]:
    """Defer a format's imports to its first use, since every command imports this registry."""

    def call_function(*arguments: object) -> Any:
        return getattr(import_module(f".{module_name}", __name__), function_name)(*arguments)

    return call_function


build_document: Callable[[Result], LaidOut] = _import_lazily("plain_text", "build_document")

DOCUMENT_FORMATS = {
    "text": DocumentFormat(".text.txt", _import_lazily("plain_text", "to_plain_text")),
    "markdown": DocumentFormat(".md", _import_lazily("markdown", "to_markdown")),
    "csv": DocumentFormat(".csv", _import_lazily("spreadsheet", "to_csv")),
    "hocr": DocumentFormat(".hocr", _import_lazily("hocr", "to_hocr")),
    "redaction-log": DocumentFormat(
        ".redactions.csv", _import_lazily("redaction_log", "to_redaction_log"), needs_text=False
    ),
}
# The formats in which one file describes any number of images.
COLLECTION_FORMATS: dict[str, Callable[[Sequence[NamedResult]], str]] = {
    "coco": to_coco,
    "label-studio": to_label_studio,
    "csv": _import_lazily("spreadsheet", "to_batch_csv"),
}
_IMAGE_FORMATS = {
    "boxes": images.render_boxes,
    "mask": images.render_mask,
    "hidden": images.render_redacted,
}

# The formats of the `pdf` package. `hidden` is a PDF only if its input is.
PDF_SUFFIXES = {"pdf": ".ocr.pdf", "hidden": ".hidden.pdf"}

FORMATS = (
    "json",
    *DOCUMENT_FORMATS,
    "pdf",
    "icdar",
    "coco",
    "label-studio",
    *_IMAGE_FORMATS,
    "crops",
)
# The formats that need a recognized result.
TEXT_FORMATS = ("pdf", *(name for name, format in DOCUMENT_FORMATS.items() if format.needs_text))


def export_result(
    format: str, source: PixelSource, result: Result, name: str, stem: str | None = None
) -> list[ExportedFile]:
    """The files for the image called `name`. Their names start with `stem`, by default its own.

    Here and in the other exports, no format holds the text or pixels under the result's `covers`.
    """
    check_result_matches(source, result)
    if format == "redaction-log":
        result = add_covers(source, result)
    if format in DOCUMENT_FORMATS:
        return [export_document(format, [result], name, stem)]
    if format not in PDF_SUFFIXES:  # which redact the image themselves
        source, result = redact_source(source, result), remove_covered_text(result)
    stem = build_page_stem(stem or _get_stem(name), result.get("page"))
    if format == "json":
        return [ExportedFile(f"{stem}.lines.json", to_native_json(name, result))]
    if format == "pdf":
        from .pdf import export_image

        return [ExportedFile(stem + PDF_SUFFIXES[format], export_image(source, result))]
    if format == "icdar":
        return [ExportedFile(f"{stem}.txt", to_icdar(result))]
    if format in COLLECTION_FORMATS:
        return [export_collection(format, [(name, result)], stem)]
    if format in _IMAGE_FORMATS:
        return [ExportedFile(f"{stem}.{format}.png", _IMAGE_FORMATS[format](source, result))]
    if format == "crops":
        return [
            ExportedFile(f"{stem}.line-{line_number:03}.png", crop)
            for line_number, crop in enumerate(images.render_crops(source, result), start=1)
        ]
    raise OptionError(f"Unknown format {format!r}. Use {', '.join(FORMATS)}.")


def export_document(
    format: str, results: Sequence[Result], name: str, stem: str | None = None
) -> ExportedFile:
    """One file for the pages of the input called `name`, in one of the `DOCUMENT_FORMATS`."""
    document_format, pages = DOCUMENT_FORMATS[format], [result.get("page") for result in results]
    file_name = build_document_name(document_format.suffix, name, stem, pages)
    chunks = document_format.serialize((name, remove_covered_text(result)) for result in results)
    return ExportedFile(file_name, "".join(chunks))


def build_document_name(
    suffix: str, name: str, stem: str | None, pages: Sequence[int | None]
) -> str:
    """`pages` holds each result's `page`. A single page of a longer file is named by its number."""
    if not pages:
        raise OptionError("A document needs the result of at least one page, got 0 results.")
    page = pages[0] if len(pages) == 1 else None
    return build_page_stem(stem or _get_stem(name), page) + suffix


def _get_stem(name: str) -> str:
    return name.rpartition(".")[0] or name


def build_page_stem(stem: str, page: int | None) -> str:
    """The stem of a page's output files. `page` is None for a single-page file."""
    return stem if page is None else f"{stem}.page-{page:03}"


def split_page_stem(stem: str) -> tuple[str, int | None]:
    """The inverse of `build_page_stem`."""
    match = re.fullmatch(r"(.+)\.page-([0-9]{3,})", stem)
    return (match[1], int(match[2])) if match else (stem, None)


def parse_crop_stem(name: str) -> str | None:
    """The STEM of a `name` of the form STEM.line-001.png, otherwise None."""
    match = re.fullmatch(r"(.+)\.line-[0-9]{3,}\.png", name)
    return match[1] if match else None


def export_collection(format: str, results: Sequence[NamedResult], stem: str) -> ExportedFile:
    """One file for several images, in one of the `COLLECTION_FORMATS`."""
    suffix = DOCUMENT_FORMATS[format].suffix if format in DOCUMENT_FORMATS else f".{format}.json"
    redacted_results = [(name, remove_covered_text(result)) for name, result in results]
    return ExportedFile(stem + suffix, COLLECTION_FORMATS[format](redacted_results))
