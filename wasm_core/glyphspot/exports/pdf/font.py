"""The text layer's font: any character at any width, with no ink (ISO 32000-1, 9.7 and 9.10).

Each width has its own CID, because pdf.js breaks a tilted line wherever text scaling changes.
"""

import struct
from collections.abc import Iterable
from itertools import accumulate, batched, groupby
from typing import NamedTuple

from .objects import PdfDictionary, create_flate_stream

# In ems. A glyph's box is one em high, so a selection is as high as the font size.
WIDTH_STEP, DESCENT = 0.1, 0.2

_NAME = "GlyphspotInvisible"
_UNITS_PER_EM = 1000
_UNITS_PER_STEP = round(WIDTH_STEP * _UNITS_PER_EM)
_MAX_OUTLINE_STEPS = 12  # a wider glyph has the outline of this width
_BOX = _, _BOTTOM, _RIGHT, _TOP = 0, -200, _MAX_OUTLINE_STEPS * _UNITS_PER_STEP, 800
_MAX_CMAP_BLOCK_ENTRIES = 100


class Glyph(NamedTuple):
    width_steps: int
    character: str


class InvisibleFont:
    """A composite font with a CID for each of `glyphs`."""

    def __init__(self, glyphs: Iterable[Glyph]) -> None:
        self._cids = {glyph: cid for cid, glyph in enumerate(sorted({*glyphs}), start=1)}

    def encode_glyphs(self, glyphs: Iterable[Glyph]) -> str:
        """Return `glyphs` as a string operand."""
        return f"<{b''.join(self._cids[glyph].to_bytes(2) for glyph in glyphs).hex()}>"

    def to_pdf_dictionary(self) -> PdfDictionary:
        widths = []
        for width_steps, glyphs in groupby(self._cids, lambda glyph: glyph.width_steps):
            cids = [self._cids[glyph] for glyph in glyphs]
            widths += [cids[0], cids[-1], width_steps * _UNITS_PER_STEP]
        outline_ids = (min(max(steps, 1), _MAX_OUTLINE_STEPS) for steps, _ in self._cids)
        descriptor = {
            "Type": "FontDescriptor",
            "FontName": _NAME,
            "Flags": 4,  # symbolic
            "FontBBox": _BOX,
            "ItalicAngle": 0,
            "Ascent": _TOP,
            "Descent": _BOTTOM,
            "CapHeight": _TOP,
            "StemV": 80,
            "FontFile2": create_flate_stream(_build_truetype_font()),
        }
        cid_font = {
            "Type": "Font",
            "Subtype": "CIDFontType2",
            "BaseFont": _NAME,
            "CIDSystemInfo": {"Registry": b"Adobe", "Ordering": b"Identity", "Supplement": 0},
            "FontDescriptor": descriptor,
            "W": widths,
            "CIDToGIDMap": create_flate_stream(
                b"".join(id.to_bytes(2) for id in (0, *outline_ids))
            ),
        }
        return {
            "Type": "Font",
            "Subtype": "Type0",
            "BaseFont": _NAME,
            "Encoding": "Identity-H",
            "DescendantFonts": [cid_font],
            "ToUnicode": create_flate_stream(self._build_unicode_cmap().encode()),
        }

    def _build_unicode_cmap(self) -> str:
        entries = (
            f"<{cid:04x}><{character.encode('utf-16-be', 'replace').hex()}>\n"
            for (_, character), cid in self._cids.items()
        )
        blocks = "".join(
            f"{len(block)} beginbfchar\n{''.join(block)}endbfchar\n"
            for block in batched(entries, _MAX_CMAP_BLOCK_ENTRIES, strict=False)
        )
        return (
            "/CIDInit/ProcSet findresource begin 12 dict begin begincmap\n"
            "/CMapName/Adobe-Identity-UCS def/CMapType 2 def\n"
            f"1 begincodespacerange<0000><ffff>endcodespacerange\n{blocks}"
            "endcmap CMapName currentdict/CMap defineresource pop end end"
        )


def _build_truetype_font() -> bytes:
    """Glyph n is the diagonal of a box of n steps. It has no area, but viewers take its bounds."""
    widths = range(0, _RIGHT + 1, _UNITS_PER_STEP)
    outlines = (
        [b""]
        + [
            struct.pack(
                ">5h2H2B", 1, 0, _BOTTOM, width, _TOP, 1, 0, 1, 1
            )  # one contour of two points
            + struct.pack(">4h", 0, width, _BOTTOM, _TOP - _BOTTOM)
            for width in widths[1:]
        ]
    )
    version, magic_number, count = 0x10000, 0x5F0F3CF5, len(outlines)
    tables = {
        b"glyf": b"".join(outlines),
        b"head": struct.pack(">I8xI2xH16x4h10x", version, magic_number, _UNITS_PER_EM, *_BOX),
        b"hhea": struct.pack(">I2h2xH4x2h14xH", version, _TOP, _BOTTOM, _RIGHT, _RIGHT, 1, count),
        b"hmtx": b"".join(struct.pack(">H2x", width) for width in widths),
        b"loca": b"".join((end // 2).to_bytes(2) for end in accumulate([0, *map(len, outlines)])),
        b"maxp": struct.pack(">I3H4xH16x", version, count, 2, 1, 1),
    }
    directory, body = struct.pack(">I4H", version, len(tables), 64, 2, 32), b""
    for tag, table in tables.items():
        padded_table = table + bytes(-len(table) % 4)
        checksum = sum(word for (word,) in struct.iter_unpack(">I", padded_table)) % 2**32
        offset = 12 + 16 * len(tables) + len(body)
        directory += struct.pack(">4s3I", tag, checksum, offset, len(table))
        body += padded_table
    return directory + body
