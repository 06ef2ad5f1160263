"""The redaction log: a CSV row for each cover, with its page, kind and box but never its text."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from ..core.options import PRIVATE_KINDS
from ..core.result import Quad, Result, clip_to_image
from ..errors import OptionError
from ..redaction.boxes import LINE_KIND, LOW_CONFIDENCE_KIND, PHRASE_KIND
from .annotations import NamedResult

# Any other value of `cover_kinds` is logged as manual, so that no text can enter the log.
_KINDS = {*PRIVATE_KINDS, LINE_KIND, LOW_CONFIDENCE_KIND, PHRASE_KIND}
_MANUAL_KIND = "manual"


def to_redaction_log(pages: Iterable[NamedResult]) -> Iterator[str]:
    """The header, then a chunk per page. A box is a cover's axis-aligned bounds, in pixels."""
    yield "page,kind,x,y,width,height\r\n"
    for _, result in pages:
        if "covers" not in result:
            raise OptionError('result has no "covers" to log. Pass hide or hide_text to detect.')
        covers, kinds = result["covers"], result.get("cover_kinds", [])
        if len(kinds) != len(covers):
            kinds = [_MANUAL_KIND] * len(covers)
        yield "".join(_format_row(result, *row) for row in zip(kinds, covers, strict=True))


def _format_row(result: Result, kind: str, cover: Quad) -> str:
    x, y = zip(*clip_to_image(np.array(cover), result["width"], result["height"]), strict=True)
    left, top = math.floor(min(x)), math.floor(min(y))
    box = left, top, math.ceil(max(x)) - left, math.ceil(max(y)) - top
    row = int(result.get("page", 1)), kind if kind in _KINDS else _MANUAL_KIND, *box
    return ",".join(map(str, row)) + "\r\n"
