"""Assembles encoded pages with pypdf: as a new document, or as an update of the original."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from io import BytesIO
from typing import Any

import pypdf.filters  # noqa: F401 (pypdf imports it late, and the browser's build must see it)
from pypdf import PageObject, PdfReader, PdfWriter, generic
from pypdf.errors import DependencyError, PyPdfError

from ...errors import GlyphspotError, PictureError
from .objects import STREAM, Matrix, PageImage, create_flate_stream, format_numbers
from .page import EncodedPage
from .text_layer import TextRun, create_font, remove_words, write_text_layer

_HEADER = "%PDF-1.7"
_MAX_PAGE_SIDE = 14_400  # in user units (ISO 32000-1, annex C)
_LETTER_BOX = (0.0, 0.0, 612.0, 792.0)  # what viewers assume for a page without a MediaBox
_EDITABLE_SUBTYPES = ("/Widget", "/FreeText")
_ENCRYPTED_MESSAGE = (
    "The PDF is encrypted, so a text layer cannot be added. "
    "Open it, and save or print a copy without a password."
)
_MALFORMED_MESSAGE = (
    "The PDF is too damaged to add a text layer to. Open it, and save or print a new copy."
)

# By EXIF orientation: from the unit square of a stored image to that of the page.
_ORIENTATION_MATRICES: dict[int, Matrix] = {
    1: (1, 0, 0, 1, 0, 0),
    2: (-1, 0, 0, 1, 1, 0),
    3: (-1, 0, 0, -1, 1, 1),
    4: (1, 0, 0, -1, 0, 1),
    5: (0, -1, -1, 0, 1, 1),
    6: (0, -1, 1, 0, 0, 1),
    7: (0, 1, 1, 0, 0, 0),
    8: (0, 1, -1, 0, 1, 0),
}
# By a page's Rotate: from the displayed unit square, with y down, to that of the crop box.
_ROTATION_MATRICES: dict[int, Matrix] = {
    0: (1, 0, 0, -1, 0, 1),
    90: (0, 1, 1, 0, 0, 0),
    180: (-1, 0, 0, 1, 1, 0),
    270: (0, -1, -1, 0, 1, 1),
}

logging.getLogger("pypdf").addHandler(logging.NullHandler())  # it logs each fault that it repairs


def create_document(pages: Sequence[EncodedPage]) -> bytes:
    """A PDF with the image and text layer of each of `pages`, and nothing else."""
    writer = PdfWriter()
    writer.pdf_header, writer.metadata = _HEADER, None
    for page in pages:
        assert page.image
        _add_image_page(writer, page.image, page.size_in_points)
    _add_text_layers(writer, writer.pages, pages)
    return _serialize(writer)


def update_document(original: bytes, pages: Sequence[EncodedPage]) -> bytes:
    """`original` with text layers. Pages not in `pages` are left out."""
    indices, page_count = [(page.number or 1) - 1 for page in pages], pages[0].page_count
    is_complete = indices == [*range(page_count)]
    if is_complete and not any(page.text_runs for page in pages):
        return original
    try:
        reader = PdfReader(BytesIO(original))
        if reader.is_encrypted:
            raise PictureError(_ENCRYPTED_MESSAGE)
        if len(reader.pages) != page_count:
            raise PictureError(_MALFORMED_MESSAGE)
        if is_complete:
            writer = _open_for_update(original, reader)
        else:
            writer = PdfWriter()
            writer.append(reader, pages=indices)
            writer.pdf_header = _HEADER
        _add_text_layers(writer, writer.pages, pages)
        return _serialize(writer)
    except GlyphspotError, MemoryError:
        raise
    except DependencyError as error:  # for AES
        raise PictureError(_ENCRYPTED_MESSAGE) from error
    except Exception as error:  # pypdf raises many built-in types on malformed input
        raise PictureError(_MALFORMED_MESSAGE) from error


def _open_for_update(original: bytes, reader: PdfReader) -> PdfWriter:
    """An incremental update keeps every original byte, but its offsets must need no repair."""
    if original.startswith(b"%PDF-"):
        with suppress(PyPdfError):
            strict_reader = PdfReader(BytesIO(original + b"\n"), strict=True)
            writer = PdfWriter(strict_reader, incremental=True)
            if writer.metadata:  # pypdf's new trailer refers to it only if it has changed
                writer.add_metadata({"/TextLayer": "glyphspot"})
            return writer
    writer = PdfWriter(clone_from=reader)
    writer.pdf_header = _HEADER
    return writer


def _add_image_page(writer: PdfWriter, image: PageImage, size: tuple[float, float]) -> None:
    user_unit = -(-max(size) // _MAX_PAGE_SIDE)
    width, height = (side / user_unit for side in size)
    orientation = format_numbers(*_ORIENTATION_MATRICES[image.orientation])
    operators = [f"{format_numbers(width, 0, 0, height, 0, 0)} cm {orientation} cm"]
    row_count = rows_below = sum(strip["Height"] for strip in image.strips)
    for index, strip in enumerate(image.strips):
        rows_below -= strip["Height"]
        placement = 1, 0, 0, strip["Height"] / row_count, 0, rows_below / row_count
        operators.append(f"q {format_numbers(*placement, decimals=9)} cm /I{index} Do Q")
    entries = {
        "Resources": {"XObject": {f"I{index}": strip for index, strip in enumerate(image.strips)}},
        "Contents": create_flate_stream("\n".join(operators).encode()),
        **({"UserUnit": user_unit} if user_unit > 1 else {}),
    }
    writer.add_blank_page(width, height).update(_to_pdf_object(writer, entries))


def _add_text_layers(
    writer: PdfWriter, targets: Sequence[PageObject], pages: Sequence[EncodedPage]
) -> None:
    layers = []
    for target, page in zip(targets, pages, strict=True):
        matrix = _compute_pixels_to_page(target, *page.size_in_pixels)
        if runs := _remove_editable_text(page.text_runs, target, matrix):
            layers.append((target, runs, matrix))
    if not layers:
        return
    font = create_font(run for _, runs, _ in layers for run in runs)
    font_reference = _to_pdf_object(writer, font.to_pdf_dictionary())
    font_name = f"Glyphspot{font_reference.idnum}"  # differs from that of any earlier layer
    for target, runs, matrix in layers:
        content = write_text_layer(runs, font, font_name, matrix)
        _prepend_content(target, _to_pdf_object(writer, create_flate_stream(content.encode())))
        fonts = _get_or_add_dictionary(_get_or_add_dictionary(target, "/Resources"), "/Font")
        fonts[generic.NameObject(f"/{font_name}")] = font_reference


def _remove_editable_text(runs: list[TextRun], page: PageObject, matrix: Matrix) -> list[TextRun]:
    """A copy of a field's or a note's text in the page would stay after the user has changed it."""
    annotations = (annotation.get_object() for annotation in page.annotations or ())
    rectangles = [
        _normalize_rectangle(annotation["/Rect"])
        for annotation in annotations
        if isinstance(annotation, dict) and annotation.get("/Subtype") in _EDITABLE_SUBTYPES
    ]
    a, b, c, d, e, f = matrix

    def is_in_annotation(x: float, y: float) -> bool:
        return any(
            left <= a * x + c * y + e <= right and bottom <= b * x + d * y + f <= top
            for left, bottom, right, top in rectangles
        )

    return remove_words(runs, is_in_annotation)


def _normalize_rectangle(corners: Any) -> tuple[float, float, float, float]:
    """Return (left, bottom, right, top). A PDF may give any two opposite corners."""
    x0, y0, x1, y1 = (float(number.get_object()) for number in corners[:4])
    return min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)


def _compute_pixels_to_page(page: PageObject, width: int, height: int) -> Matrix:
    """A viewer shows the intersection of the crop box and the media box, rotated."""
    media_box = _normalize_rectangle(page["/MediaBox"]) if "/MediaBox" in page else _LETTER_BOX
    crop_box = _normalize_rectangle(page["/CropBox"]) if "/CropBox" in page else media_box
    left, bottom = max(media_box[0], crop_box[0]), max(media_box[1], crop_box[1])
    right, top = min(media_box[2], crop_box[2]), min(media_box[3], crop_box[3])
    a, b, c, d, e, f = _ROTATION_MATRICES[int(page.rotation / 90) % 4 * 90]
    box_width, box_height = right - left, top - bottom
    return (
        a * box_width / width,
        b * box_height / width,
        c * box_width / height,
        d * box_height / height,
        e * box_width + left,
        f * box_height + bottom,
    )


def _prepend_content(page: PageObject, stream: generic.IndirectObject) -> None:
    """The first stream starts from the default graphics state, whatever the others leave."""
    contents = page["/Contents"] if "/Contents" in page else generic.ArrayObject()
    streams = contents if isinstance(contents, list) else [page.raw_get("/Contents")]
    page[generic.NameObject("/Contents")] = generic.ArrayObject([stream, *streams])


def _get_or_add_dictionary(parent: Any, key: str) -> Any:
    if not (key in parent and isinstance(parent[key], dict)):
        parent[generic.NameObject(key)] = generic.DictionaryObject()
    return parent[key]


def _to_pdf_object(writer: PdfWriter, value: Any) -> Any:
    """Convert a value of the `objects` module. Streams and typed dictionaries become indirect."""
    match value:
        case dict():
            dictionary = generic.StreamObject() if STREAM in value else generic.DictionaryObject()
            for key, entry in value.items():
                if isinstance(dictionary, generic.StreamObject) and key == STREAM:
                    dictionary.set_data(entry)
                else:
                    dictionary[generic.NameObject(f"/{key}")] = _to_pdf_object(writer, entry)
            is_indirect = STREAM in value or "Type" in value
            return writer._add_object(dictionary) if is_indirect else dictionary
        case list() | tuple():
            return generic.ArrayObject(_to_pdf_object(writer, item) for item in value)
        case str():
            return generic.NameObject(f"/{value}")
        case bytes():
            return generic.ByteStringObject(value)
        case bool():
            return generic.BooleanObject(value)
        case int():
            return generic.NumberObject(value)
        case _:
            return generic.FloatObject(value)


def _serialize(writer: PdfWriter) -> bytes:
    writer.write(buffer := BytesIO())
    return buffer.getvalue()
