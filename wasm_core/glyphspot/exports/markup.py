"""Escaping for HTML and XML. The `html` module would add its entity table to the download."""

_ESCAPES = str.maketrans(
    # XML 1.0 cannot represent these code points, which a file name may contain.
    dict.fromkeys(map(chr, [*range(9), 11, 12, *range(14, 32), 0xFFFE, 0xFFFF]), "\ufffd")
    | {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}
)


def escape_markup(text: str) -> str:
    """Escape `text` for element content, or for an attribute in double quotes."""
    return text.translate(_ESCAPES)
