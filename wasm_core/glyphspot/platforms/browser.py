"""The tasks that JavaScript can call, through `bridge`."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ..core.languages import AUTO
from ..core.options import METHODS, REDACTION_SENSITIVITY, Options, compute_min_score
from ..core.result import Line, Result
from ..errors import DownloadError, OptionError
from ..image.source import PixelSource
from ..methods import load_method
from ..on_demand import DOWNLOAD_PENDING, download_in_background, run_once
from ..pipeline import add_covers, recognize_text, run_pipeline

if TYPE_CHECKING:
    from ..exports import ExportedFile
    from ..video import StreamState


class Tasks:
    """All but detection import lazily, for a fast startup.

    A task that waits for a download runs again from its start: see `on_demand`.
    """

    def __init__(self) -> None:
        self._streams: dict[str, StreamState] = {}

    def initialize(self) -> dict[str, object]:
        load_method(Options().method)
        return {"methods": METHODS, "redactionSensitivity": REDACTION_SENSITIVITY}

    def detect(
        self,
        source: PixelSource,
        options: dict[str, Any],
        stream_name: str | None = None,
        incremental: bool = False,
        reuse_text: bool = False,
    ) -> Result:
        parsed_options = Options.parse(options)
        if stream_name is None:
            return run_pipeline(source, parsed_options)
        recognizes_tracks = (incremental or reuse_text) and bool(parsed_options.read)
        result = run_pipeline(
            source, replace(parsed_options, read=None) if recognizes_tracks else parsed_options
        )
        stream = self._get_stream(stream_name, (source.width, source.height))
        lines = run_once("tracking", lambda: stream.track_lines(source, result["lines"]))
        if recognizes_tracks:
            recognize = _recognize_without_waiting if incremental else _recognize
            lines = stream.recognizer.update(
                lines,
                lambda batch: recognize(source, {**result, "lines": batch}, parsed_options),
                is_gradual=incremental,
            )
        return {**result, "lines": [*lines]}

    def recognize_text(
        self,
        source: PixelSource,
        result: Result,
        options: dict[str, Any],
        reusable_lines: list[Line],
    ) -> list[Line]:
        """Recognize the lines of `result` that are not among `reusable_lines`."""
        from ..layout import sort_by_reading_order

        recognized_lines = {
            _get_line_key(line): line
            for line in reusable_lines
            if "text" in line and "unread" not in line
        }
        for line in result["lines"]:
            line.pop("unread", None)
        keys = [*map(_get_line_key, result["lines"])]
        reused_lines = [recognized_lines[key] for key in keys if key in recognized_lines]
        pending_lines = [
            line
            for line, key in zip(result["lines"], keys, strict=True)
            if key not in recognized_lines
        ]
        new_lines = _recognize(source, {**result, "lines": pending_lines}, Options.parse(options))
        if not reused_lines:
            return new_lines
        return sort_by_reading_order({**result, "lines": reused_lines + new_lines})["lines"]

    def get_score_thresholds(self, sensitivities: list[float]) -> list[float]:
        return [
            compute_min_score(Options(sensitivity=sensitivity).sensitivity)
            for sensitivity in sensitivities
        ]

    def end_stream(self, stream_name: str) -> None:
        self._streams.pop(stream_name, None)

    def summarize_tracks(self, tracks: list[Any]) -> object:
        from ..video.summary import summarize_tracks

        return summarize_tracks(tracks)

    def select_redaction_boxes(self, result: Result, options: dict[str, Any]) -> object:
        from ..redaction.pii import select_redaction_boxes

        return select_redaction_boxes(result, Options.parse(options))

    def find_pii_matches(self, result: Result, options: dict[str, Any]) -> object:
        from ..redaction.pii import find_pii_matches

        return find_pii_matches(result, Options.parse(options))

    def add_covers(self, source: PixelSource, result: Result) -> Result:
        return add_covers(source, result)

    def search_text(self, results: list[Result], query: str) -> object:
        from ..redaction.search import search_text

        return [search_text(result, query) for result in results]

    def build_document(self, result: Result) -> object:
        from ..exports import build_document

        return build_document(result)

    def export_result(
        self, source: PixelSource, format: str, result: Result, name: str, stem: str | None = None
    ) -> object:
        from ..exports import export_result

        return [*map(_encode_file, export_result(format, source, result, name, stem))]

    def export_document(
        self, format: str, results: list[Result], name: str, stem: str | None = None
    ) -> object:
        from ..exports import export_document

        return _encode_file(export_document(format, results, name, stem))

    def export_collection(self, format: str, images: list[Any], stem: str) -> object:
        from ..exports import COLLECTION_FORMATS, export_collection

        if format not in COLLECTION_FORMATS:
            expected = " or ".join(COLLECTION_FORMATS)
            raise OptionError(f"format must be {expected} for a collection, got {format!r}.")
        return _encode_file(export_collection(format, images, stem))

    def encode_pdf_page(
        self, source: PixelSource, format: str, result: Result, original: bytes | None = None
    ) -> bytes:
        from ..exports.pdf import encode_pdf_page

        return encode_pdf_page(format, source, result, original).encode()

    def build_pdf(
        self,
        format: str,
        pages: list[bytes],
        name: str,
        stem: str | None = None,
        original: bytes | None = None,
    ) -> object:
        from ..exports.pdf import build_pdf

        return _encode_file(build_pdf(format, [*map(bytes.decode, pages)], original, name, stem))

    def _get_stream(self, name: str, frame_size: tuple[int, int]) -> StreamState:
        """Return a stream's state, reset if the frame size changed, as when a phone is rotated."""
        from ..video import StreamState

        if name not in self._streams or self._streams[name].frame_size != frame_size:
            self._streams[name] = StreamState(frame_size)
        return self._streams[name]


def _recognize(source: PixelSource, result: Result, options: Options) -> list[Line]:
    return recognize_text(source, result, options.read or AUTO, lexicon=options.lexicon)["lines"]


def _recognize_without_waiting(source: PixelSource, result: Result, options: Options) -> list[Line]:
    """Leave out the lines whose model is still downloading, so that it does not block detection."""
    try:
        with download_in_background():
            lines = _recognize(source, result, options)
    except DownloadError as error:
        lines = [
            {**line, "text": "", "confidence": 0, "unread": error.reason}
            for line in result["lines"]
        ]
    return [line for line in lines if line.get("unread") != DOWNLOAD_PENDING]


def _get_line_key(line: Line) -> frozenset[tuple[float, ...]]:
    """Identify a line by its corners, whose order changes when recognition rotates it."""
    return frozenset(map(tuple, line["quad"]))


def _encode_file(file: ExportedFile) -> tuple[str, object]:
    """Return the file's name, and the parts of a JavaScript Blob."""
    from ..image.png import encode_png

    content = file.content
    return file.name, [content] if isinstance(content, str | bytes) else encode_png(content)
