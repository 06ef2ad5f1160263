"""The searchable PDF and the redacted PDF, in two steps.

`encode_pdf_page` needs a page's pixels, and may run in any process. `build_pdf` joins its outputs.
"""

from collections.abc import Sequence

from ...core.result import Result, check_result_matches
from ...errors import OptionError
from ...image.pdf_page import PIXELS_PER_INCH, POINTS_PER_INCH
from ...image.row_chunks import ChunkedImage
from ...image.source import PixelSource
from .. import PDF_SUFFIXES, ExportedFile, build_document_name, images
from .image_encoding import encode_compact, encode_lossless
from .image_files import extract_page_image
from .objects import PageImage
from .page import EncodedPage
from .text_layer import build_text_runs, remove_existing_text
from .visible_text import find_visible_lines

__all__ = ["build_pdf", "encode_pdf_page", "export_image"]

# Cameras and screens record 72 or 96 pixels per inch, which is not a physical size.
_MIN_SCAN_RESOLUTION = 97


def encode_pdf_page(
    format: str, source: PixelSource, result: Result, original: bytes | None = None
) -> str:
    """Encode one page of `format`, for `build_pdf`.

    `original` is the image file that `source` was decoded from. A PDF's content is not needed.
    """
    return _encode_page(format, source, result, original, keeps_pdf_page=True).to_json()


def build_pdf(
    format: str, pages: Sequence[str], original: bytes | None, name: str, stem: str | None = None
) -> ExportedFile:
    """Join the `pages` of the input called `name`. `original` is its content, if it is a PDF."""
    from .document import create_document, update_document

    encoded_pages = [*map(EncodedPage.from_json, pages)]
    numbers = [page.number for page in encoded_pages]
    file_name = build_document_name(PDF_SUFFIXES[format], name, stem, numbers)
    if all(page.image for page in encoded_pages):
        return ExportedFile(file_name, create_document(encoded_pages))
    # A kept page may share objects with a redacted one, and so hold what was covered.
    if any(page.image for page in encoded_pages):
        raise OptionError('Either all of a PDF\'s results must have "covers", or none.')
    if original is None:
        raise OptionError("The format pdf needs the PDF file itself, not an image of its page.")
    return ExportedFile(file_name, update_document(original, encoded_pages))


def export_image(source: PixelSource, result: Result) -> bytes:
    """A searchable PDF of one page, from its pixels alone."""
    from .document import create_document

    return create_document([_encode_page("pdf", source, result, None, keeps_pdf_page=False)])


def _encode_page(
    format: str, source: PixelSource, result: Result, original: bytes | None, keeps_pdf_page: bool
) -> EncodedPage:
    check_result_matches(source, result)
    lines = result["lines"]
    if format == "pdf" and any("text" not in line for line in lines):
        raise OptionError('result has lines without "text", which pdf needs. Pass read="auto".')
    stored_image = extract_page_image(original or b"", result.get("page", 1))
    image: PageImage | None
    if format == "hidden" or "covers" in result:
        image = PageImage([encode_compact(images.render_redacted(source, result))])
        lines = find_visible_lines(result)
    elif source.pdf_page and keeps_pdf_page:
        image, lines = None, remove_existing_text(lines, source.pdf_page["characters"])
    elif stored_image.strips:
        image = stored_image
    else:
        image = PageImage([encode_lossless(ChunkedImage(source.width, source.height, source.read))])
    return EncodedPage(
        number=result.get("page"),
        page_count=result.get("pages", 1),
        size_in_pixels=(source.width, source.height),
        size_in_points=_compute_physical_size(source, stored_image.resolution),
        text_runs=[*build_text_runs(lines)],
        image=image,
    )


def _compute_physical_size(source: PixelSource, resolution: float) -> tuple[float, float]:
    if source.pdf_page:
        width, height = source.pdf_page["size"]
        return width, height
    scale = POINTS_PER_INCH / (
        resolution if resolution >= _MIN_SCAN_RESOLUTION else PIXELS_PER_INCH
    )
    return source.width * scale, source.height * scale
