"""Encodes exports to file bytes."""

from collections.abc import Iterable
from io import BytesIO
from typing import TYPE_CHECKING

from PIL import Image

if TYPE_CHECKING:
    from ...exports import ExportedFile
    from ...image.row_chunks import ChunkedImage


def encode_files(files: Iterable[ExportedFile]) -> dict[str, bytes]:
    """Return each file's bytes by name: text as UTF-8, and images as PNG."""
    return {file.name: _encode_content(file.content) for file in files}


def encode_text(text: str) -> bytes:
    """A file name within `text` may hold surrogates, for its bytes that are not UTF-8."""
    return text.encode(errors="backslashreplace")


def _encode_content(content: str | bytes | ChunkedImage) -> bytes:
    if isinstance(content, bytes):
        return content
    return encode_text(content) if isinstance(content, str) else encode_png(content)


def encode_png(chunked_image: ChunkedImage) -> bytes:
    """Return a PNG with no metadata."""
    image = Image.new(
        "L" if chunked_image.is_gray else "RGB", (chunked_image.width, chunked_image.height)
    )
    top = 0
    for chunk in chunked_image:
        image.paste(Image.fromarray(chunk), (0, top))
        top += len(chunk)
    buffer = BytesIO()
    image.save(buffer, "PNG", compress_level=3)
    return buffer.getvalue()
