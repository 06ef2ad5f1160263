"""What a worker process returns for one page."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any
lazy from base64 import b64encode

import click

from glyphspot import Result
from glyphspot.platforms.pillow import encode_png
from glyphspot.platforms.pillow.detector import describe_unread_lines
lazy from glyphspot.image.row_chunks import ChunkedImage

from .console import print_warning

if TYPE_CHECKING:  # `dataclass` would resolve a lazy import
    from glyphspot.platforms.pillow.documents import DocumentPage


@dataclass(frozen=True)
class PageOutput:
    """A page's result or error, or both if only saving failed.

    `files` are ready to write, by name. `document_pages` are the page's shares, by format, of the
    documents that still wait for other pages. An output that is not `is_reported` has no row.
    """

    page_fields: Mapping[str, int]
    result: Result | None = None
    error: str | None = None
    mask_url: str | None = None
    files: Mapping[str, bytes] = field(default_factory=dict)
    document_pages: Mapping[str, DocumentPage] = field(default_factory=dict)
    saved_paths: Sequence[Path] | None = None
    is_reported: bool = True

    @staticmethod
    def from_result(page_fields: Mapping[str, int], result: Result) -> PageOutput:
        """Encode any `mask` as a data URL, since the array is as large as the image."""
        if "mask" not in result:
            return PageOutput(page_fields, result)
        result = result.copy()
        mask_png = encode_png(ChunkedImage.from_array(result.pop("mask")))
        mask_url = "data:image/png;base64," + b64encode(mask_png).decode()
        return PageOutput(page_fields, result, mask_url=mask_url)

    def to_row(self, path: Path) -> dict[str, Any]:
        row: dict[str, Any] = {"image": str(path), **self.page_fields}
        if self.error or not self.result:
            return row | {"error": self.error}
        row |= self.result
        if self.mask_url:
            row["mask"] = self.mask_url
        if self.saved_paths is not None:
            row["saved"] = [*map(str, self.saved_paths)]
        return row

    def format_location(self, path: Path) -> str:
        page_suffix = f", page {self.page_fields['page']}" if self.page_fields else ""
        return click.format_filename(path) + page_suffix

    def warn_of_unread_lines(self, path: Path) -> None:
        for message in describe_unread_lines(self.result) if self.result else []:
            print_warning(f"{self.format_location(path)}: {message}")
