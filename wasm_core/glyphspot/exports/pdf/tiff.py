"""Reads the image file directories of a TIFF file or an EXIF block (TIFF 6.0, section 2)."""

import struct
from collections.abc import Iterator, Sequence
from enum import IntEnum

CENTIMETERS_PER_INCH = 2.54

# By field type: the `struct` code of one number, and the numbers per value. A rational has two.
_FIELD_FORMATS = {1: ("B", 1), 3: ("H", 1), 4: ("I", 1), 5: ("I", 2), 7: ("B", 1)}
_ENTRY_BYTES = 12
_INCH, _CENTIMETER = 2, 3

Tags = dict[int, Sequence[int]]


class Tag(IntEnum):
    NEW_SUBFILE_TYPE = 254
    IMAGE_WIDTH = 256
    IMAGE_LENGTH = 257
    COMPRESSION = 259
    PHOTOMETRIC = 262
    FILL_ORDER = 266
    STRIP_OFFSETS = 273
    ORIENTATION = 274
    SAMPLES_PER_PIXEL = 277
    ROWS_PER_STRIP = 278
    STRIP_BYTE_COUNTS = 279
    X_RESOLUTION = 282
    Y_RESOLUTION = 283
    PLANAR = 284
    T4_OPTIONS = 292
    RESOLUTION_UNIT = 296
    JPEG_TABLES = 347
    ICC_PROFILE = 34675


def read_directories(data: bytes) -> Iterator[Tags]:
    """Yield the values of each directory's `Tag`s. Raises `struct.error` if `data` is too short."""
    byte_order = "<" if data.startswith(b"II") else ">"

    def unpack(format: str, offset: int) -> tuple[int, ...]:
        return struct.unpack_from(byte_order + format, data, offset)

    (offset,), visited_offsets = unpack("I", 4), {0}
    while offset not in visited_offsets:
        visited_offsets.add(offset)
        end = offset + 2 + _ENTRY_BYTES * unpack("H", offset)[0]
        tags: Tags = {}
        for entry_offset in range(offset + 2, end, _ENTRY_BYTES):
            tag, field_type, count, value_offset = unpack("HHII", entry_offset)
            if tag in Tag and field_type in _FIELD_FORMATS:
                code, numbers_per_value = _FIELD_FORMATS[field_type]
                format = f"{count * numbers_per_value}{code}"
                is_inline = struct.calcsize(byte_order + format) <= 4
                tags[tag] = unpack(format, entry_offset + 8 if is_inline else value_offset)
        yield tags
        (offset,) = unpack("I", end)


def get_resolution(tags: Tags) -> float:
    """Pixels per inch, or 0 if unknown: the higher of the two, to which pixels are stretched."""
    unit = tags.get(Tag.RESOLUTION_UNIT, [_INCH])[0]
    rationals = (tags.get(tag, (0, 1)) for tag in (Tag.X_RESOLUTION, Tag.Y_RESOLUTION))
    density = max(rational[0] / (rational[1] or 1) for rational in rationals)
    return density * {_INCH: 1, _CENTIMETER: CENTIMETERS_PER_INCH}.get(unit, 0)
