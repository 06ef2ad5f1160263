"""OCR for images and documents: text detection, recognition and redaction.

It handles text in any script and at any angle. `read_text` returns a file's text. `detect` and
`detect_pages` run the pipeline, `lay_out` arranges recognized lines as a document, and `export`
encodes a result in a file format.

A `picture` is a path, bytes, a binary file object, a Pillow image or a uint8 array.
"""

# Annotations with type-checking-only imports stay quoted, since `inspect.signature` evaluates them.
# ruff: noqa: UP037

import warnings
from collections.abc import Iterable, Iterator, Mapping
from os import PathLike
from typing import TYPE_CHECKING, Any, cast

from .core.languages import AUTO
from .core.options import Options
from .core.result import Line, Result, Word
from .errors import GlyphspotError, ModelError, OptionError, PictureError

if TYPE_CHECKING:
    from .exports import LaidOut
    from .platforms.pillow import ImageInput

__all__ = [
    "GlyphspotError",
    "Line",
    "ModelError",
    "OptionError",
    "Options",
    "PictureError",
    "Result",
    "Word",
    "detect",
    "detect_pages",
    "export",
    "lay_out",
    "read_text",
]


def read_text(
    picture: "ImageInput", *, models: str | PathLike[str] | None = None, **options: Any
) -> str:
    """Return the laid-out text of every page, or of `page`, as `glyphspot read` prints it.

    `read` defaults to "auto". With `hide` or `hide_text`, the text omits what they cover.
    """
    from .exports import DOCUMENT_FORMATS
    from .platforms.pillow.detector import Detector, describe_unread_lines, iterate_pages

    detector = Detector.from_arguments(options | {"read": options.get("read") or AUTO}, models)
    pages = iterate_pages(picture, options.get("page"))
    results = [detector.detect_page(page)[0] for page in pages]
    for result in results:
        for message in describe_unread_lines(result):
            warnings.warn(f"Page {result.get('page', 1)}: {message}", stacklevel=2)
    return "".join(DOCUMENT_FORMATS["text"].serialize(("", result) for result in results))


def detect(
    picture: "ImageInput", *, models: str | PathLike[str] | None = None, **options: Any
) -> Result:
    """Detect the text lines in one page of `picture`.

    `options` are the fields of `Options`: `read` adds recognition, and `hide` or `hide_text`
    selects what to redact. `models` is a directory of custom model files.
    """
    from .platforms.pillow import open_image
    from .platforms.pillow.detector import detect_page, resolve_model_directory

    parsed_options = Options.parse(options)
    page = open_image(picture, options.get("page"))
    return detect_page(page, parsed_options, resolve_model_directory(models))


def detect_pages(
    picture: "ImageInput", *, models: str | PathLike[str] | None = None, **options: Any
) -> Iterator[Result]:
    """Iterate over what `detect` returns for every page, or for `page`, decoding one at a time."""
    from .platforms.pillow.detector import detect_page, iterate_pages, resolve_model_directory

    parsed_options, model_directory = Options.parse(options), resolve_model_directory(models)
    pages = iterate_pages(picture, options.get("page"))
    return (detect_page(page, parsed_options, model_directory) for page in pages)


def lay_out(result: Result) -> "LaidOut":
    """Return the `text` of a recognized result in reading order, with its `blocks` and `links`."""
    from .exports import build_document

    return build_document(result)


def export(
    format: str, picture: "ImageInput", result: Result | Iterable[Result], name: str | None = None
) -> dict[str, bytes]:
    """Encode the result of one page, or of several, in `format`. Return {file name: content}.

    `name` is the image's name, from which the file names derive. It defaults to its file name.
    """
    from .platforms.pillow.documents import export_files
    from .platforms.pillow.inputs import get_input_name

    results = [cast("Result", result)] if isinstance(result, Mapping) else [*result]
    return export_files(format, picture, results, name or get_input_name(picture))
