"""Renders PDF pages with PDFium as a viewer shows them, with annotations, forms and layers.

web/runtime/decoders/pdf-worker.js makes the same calls to PDFium's WebAssembly build.
"""

import logging
import math
import re
import threading
from contextlib import closing
from io import BytesIO
from typing import BinaryIO

import numpy as np
import pypdfium2
from PIL import Image, ImageChops
from pypdfium2 import raw as pdfium

from ...errors import PictureError
from ...image.pdf_page import PIXELS_PER_INCH, POINTS_PER_INCH, PdfCharacter, PdfPage
from .errors import translate_decode_errors
from .page import Page

_MAX_PAGE_PIXELS = 16_000_000  # a larger page is downscaled, as it must be in a browser
_MIN_PAINTED_DIFFERENCE = 16  # in the green channel
_LINE_END_HYPHEN = 2  # PDFium's code for it
_SCAN_BLOCK_BYTES = 2**20
_USER_UNIT = re.compile(rb"/Type/Page/UserUnit ([\d.]+)[/>]")
_ENCRYPTED_MESSAGE = (
    "The PDF is password-protected. Open it, and save or print a copy without a password."
)
_DAMAGED_MESSAGE = "The PDF is damaged or truncated. Copy or download it again."
_XFA_MESSAGE = (
    "The PDF is an XFA form, whose pages are only a placeholder. "
    "Open it in Adobe Acrobat Reader, and print it to a new PDF."
)
_PDFIUM_LOCK = threading.Lock()  # PDFium is not thread-safe, even across documents

# It advises installing an XFA build even for static XFA forms, whose pages are complete.
logging.getLogger("pypdfium2").addHandler(logging.NullHandler())


class PdfFile:
    def __init__(self, stream: BinaryIO) -> None:
        self._may_have_user_unit = _may_have_user_unit(stream)
        with _PDFIUM_LOCK:
            self._document = _open_document(stream)
            self.page_count = len(self._document)

    def render_page(self, page_number: int) -> Page:
        with (
            _PDFIUM_LOCK,
            translate_decode_errors((0, 0)),
            closing(self._document[page_number - 1]) as pdfium_page,
        ):
            user_unit = self._read_user_unit(page_number - 1)
            width, height = pdfium_page.get_size()
            scale = min(
                user_unit * PIXELS_PER_INCH / POINTS_PER_INCH,
                math.sqrt(_MAX_PAGE_PIXELS / (width * height)),
            )
            image = _render_image(pdfium_page, scale)
            characters = _read_characters(pdfium_page, scale, image)
        page = Page(image, page_number, self.page_count)
        page.pdf_page = PdfPage(size=[width * user_unit, height * user_unit], characters=characters)
        return page

    def close(self) -> None:
        with _PDFIUM_LOCK:
            self._document.close()

    def _read_user_unit(self, page_index: int) -> float:
        """PDFium neither applies nor reports UserUnit, but writes it when it saves the page."""
        if not self._may_have_user_unit:
            return 1
        with closing(pypdfium2.PdfDocument.new()) as copy:
            copy.import_pages(self._document, [page_index])
            copy.save(buffer := BytesIO())
        match = _USER_UNIT.search(buffer.getvalue())
        return (float(match[1]) if match else 0) or 1


def _may_have_user_unit(stream: BinaryIO) -> bool:
    """Whether the key occurs, or an object stream that could hold it in compressed form."""
    stream.seek(0)
    block = b""
    while new_bytes := stream.read(_SCAN_BLOCK_BYTES):
        block = block[-len("/UserUnit") :] + new_bytes
        if b"/UserUnit" in block or b"/ObjStm" in block:
            return True
    return False


def _open_document(stream: BinaryIO) -> pypdfium2.PdfDocument:
    try:
        document = pypdfium2.PdfDocument(stream)
        document.init_forms()
    except pypdfium2.PdfiumError as error:
        is_encrypted = error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY)
        raise PictureError(_ENCRYPTED_MESSAGE if is_encrypted else _DAMAGED_MESSAGE) from error
    if document.get_formtype() == pdfium.FORMTYPE_XFA_FULL:
        document.close()
        raise PictureError(_XFA_MESSAGE)
    return document


def _render_image(page: pypdfium2.PdfPage, scale: float) -> Image.Image:
    # Sizes are rounded up, so floating-point error must not push one above an integer.
    with closing(page.render(scale * (1 - 1e-9), rev_byteorder=True)) as bitmap:
        image: Image.Image = bitmap.to_pil().convert("RGB")
    return image


def _read_characters(
    page: pypdfium2.PdfPage, scale: float, image: Image.Image
) -> list[PdfCharacter]:
    """Measure the page's characters against `image`. This makes the text of `page` invisible."""
    converter = pypdfium2.PdfPosConv(page, (0, 0, *image.size, 0))
    boxes, has_painted_text = [], False
    with closing(page.get_textpage()) as text_page:
        for index in range(text_page.count_chars()):
            code = pdfium.FPDFText_GetUnicode(text_page, index)
            if (text := "-" if code == _LINE_END_HYPHEN else chr(code)).isspace():
                continue
            left, bottom, right, top = text_page.get_charbox(index)
            (x0, y0), (x1, y1) = converter.to_bitmap(left, top), converter.to_bitmap(right, bottom)
            boxes.append((text, min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)))
            has_painted_text |= _hide_text(pdfium.FPDFText_GetTextObject(text_page, index))
    if not has_painted_text:
        return [(*box, 0.0) for box in boxes]
    background = _render_image(page, scale)
    difference = ImageChops.difference(image.getchannel("G"), background.getchannel("G"))
    is_painted = np.asarray(difference) >= _MIN_PAINTED_DIFFERENCE
    characters = []
    for text, left, top, right, bottom in boxes:
        window = is_painted[max(top, 0) : max(bottom, 0), max(left, 0) : max(right, 0)]
        painted_fraction = int(np.count_nonzero(window)) / max((right - left) * (bottom - top), 1)
        characters.append((text, left, top, right, bottom, painted_fraction))
    return characters


def _hide_text(text_object: object) -> bool:
    """Make a text object invisible, and return whether it was not."""
    invisible_mode = pdfium.FPDF_TEXTRENDERMODE_INVISIBLE
    return pdfium.FPDFTextObj_GetTextRenderMode(text_object) != invisible_mode and bool(
        pdfium.FPDFTextObj_SetTextRenderMode(text_object, invisible_mode)
    )
