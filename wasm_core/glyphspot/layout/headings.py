"""Marks the paragraphs that are headings, by their size and weight relative to the body text."""

from .deskew import compute_median
from .fonts import Font, estimate_font
from .model import Block, Item
from .tokens import is_alphabetic

_MIN_SIZE_RATIOS = (1.45, 1.15)  # of levels 1 and 2. A smaller, bold heading has level 3.
_MAX_ROW_COUNT, _MAX_WORD_COUNT = 3, 16


def mark_headings(blocks: list[Block]) -> list[Block]:
    body_font = _estimate_body_font(blocks)
    return [_mark_heading(block, body_font) for block in blocks] if body_font else blocks


def _estimate_body_font(blocks: list[Block]) -> Font | None:
    """The median font over words. Code is excluded, since its font is wider."""
    segments = [s for block in blocks if block.kind != "code" for s in block.iterate_segments()]
    sample = segments[:: len(segments) // 200 + 1]
    fonts = [font for segment in sample for font in [estimate_font([segment])] * len(segment.words)]
    return Font(*map(compute_median, zip(*fonts, strict=True))) if fonts else None


def _mark_heading(block: Block, body_font: Font) -> Block:
    """A numbered heading, such as "2. Methods", was parsed as a list of one item."""
    is_numbered = (
        block.kind == "list" and len(block.items) == 1 and block.items[0].marker[0].isdigit()
    )
    if not (block.kind == "paragraph" or is_numbered) or len(block.rows) > _MAX_ROW_COUNT:
        return block
    text = " ".join(
        filter(None, (part for item in block.items for part in (item.marker, item.text)))
    )
    if len(text.split()) > _MAX_WORD_COUNT or not is_alphabetic(text) or text[0].islower():
        return block
    font = estimate_font(block.iterate_segments())
    size_ratio = font.size / body_font.size
    level = 1 + sum(size_ratio < min_ratio for min_ratio in _MIN_SIZE_RATIOS)
    is_bold = font.is_bolder_than(body_font) and size_ratio > 0.9 and len(block.items) == 1
    if level == 1 or (not text.endswith((".", ",", "-")) and (level == 2 or is_bold)):
        return Block("heading", block.rows, [Item(text, range(len(block.rows)))], level)
    return block
