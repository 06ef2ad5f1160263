"""One encoded page of an output PDF, in a form that can pass between processes and workers."""

import json
from base64 import b64decode, b64encode
from typing import Any, NamedTuple

from .objects import PageImage
from .text_layer import TextRun


class EncodedPage(NamedTuple):
    """`number` is the result's `page`. Without an `image`, the original PDF's page is kept."""

    number: int | None
    page_count: int
    size_in_pixels: tuple[int, int]
    size_in_points: tuple[float, float]
    text_runs: list[TextRun]
    image: PageImage | None

    def to_json(self) -> str:
        return json.dumps(self, default=lambda data: {"base64": b64encode(data).decode()})

    @staticmethod
    def from_json(text: str) -> EncodedPage:
        page = EncodedPage(*json.loads(text, object_hook=_decode_bytes))
        return page._replace(
            text_runs=[*map(TextRun._make, page.text_runs)],
            image=page.image and PageImage._make(page.image),
        )


def _decode_bytes(value: dict[str, Any]) -> object:
    return b64decode(value["base64"]) if "base64" in value else value
