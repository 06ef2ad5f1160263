"""Copies the compressed data of a JPEG, PNG or TIFF file into PDF images, without its metadata."""

import struct
import zlib
from collections.abc import Iterator
from itertools import islice

from .objects import (
    PageImage,
    create_color_space,
    create_image,
    create_palette,
    create_png_predictor,
)
from .tiff import CENTIMETERS_PER_INCH, Tag, Tags, get_resolution, read_directories

_APP0, _APP1, _APP2, _APP14, _APP15, _COMMENT = 0xE0, 0xE1, 0xE2, 0xEE, 0xEF, 0xFE
_HUFFMAN_FRAME_MARKERS = (0xC0, 0xC1, 0xC2)  # baseline, extended and progressive
_START_OF_SCAN, _START_OF_IMAGE, _END_OF_IMAGE = 0xDA, b"\xff\xd8", b"\xff\xd9"

_PNG_GRAY, _PNG_RGB, _PNG_PALETTE = 0, 2, 3
_PNG_UNSUPPORTED_CHUNKS = {b"tRNS", b"acTL", b"eXIf"}  # transparency, animation and orientation

_TIFF_GROUP_3, _TIFF_GROUP_4, _TIFF_JPEG = 3, 4, 7
_TIFF_BLACK_IS_ZERO, _TIFF_RGB, _TIFF_YCBCR = 1, 2, 6
_TIFF_THUMBNAIL_OR_MASK_BITS = 0b101
_REVERSED_BITS = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


def extract_page_image(file: bytes, page_number: int) -> PageImage:
    """The result has no `strips` if PDF has no filter for the data, or the file is malformed."""
    try:
        if file.startswith(_START_OF_IMAGE):
            return _extract_jpeg(file)
        if file.startswith(b"\x89PNG"):
            return _extract_png(file)
        if file.startswith((b"II*\0", b"MM\0*")):
            return _extract_tiff(file, page_number)
    except struct.error, zlib.error, LookupError, StopIteration, ValueError:
        pass  # the decoders tolerate faults that these parsers do not
    return PageImage([])


def _extract_jpeg(file: bytes) -> PageImage:
    tags: Tags = {}
    segments, profile, resolution = {}, b"", 0.0
    kept_parts, offset = [_START_OF_IMAGE], 2
    while file[offset + 1] != _START_OF_SCAN:
        marker, length = struct.unpack_from(">xBH", file, offset)
        segments[marker] = payload = file[offset + 4 : offset + 2 + length]
        if marker == _APP0 and payload.startswith(b"JFIF\0"):
            unit, *densities = struct.unpack_from(">BHH", payload, 7)
            resolution = max(densities) * {1: 1, 2: CENTIMETERS_PER_INCH}.get(unit, 0)
        elif marker == _APP1 and payload.startswith(b"Exif\0\0") and not tags:
            tags = next(read_directories(payload[6:]))
        elif marker == _APP2 and payload.startswith(b"ICC_PROFILE\0"):
            profile += payload[14:]
        elif marker == _APP14 or not (_APP0 <= marker <= _APP15 or marker == _COMMENT):
            kept_parts.append(file[offset : offset + 2 + length])
        offset += 2 + length
    if Tag.ORIENTATION not in tags and b"tiff:Orientation" in file[:offset]:
        return PageImage([], resolution=resolution)  # only some decoders apply XMP's orientation
    # Cameras append previews and videos. Scan data cannot contain the end marker.
    kept_parts += [file[offset:].partition(_END_OF_IMAGE)[0], _END_OF_IMAGE]
    frame = next(segments[marker] for marker in _HUFFMAN_FRAME_MARKERS if marker in segments)
    bit_depth, height, width, component_count = struct.unpack_from(">BHHB", frame)
    color_space = create_color_space(component_count, profile)
    image = create_image(
        (width, height), color_space, bit_depth, b"".join(kept_parts), Filter="DCTDecode"
    )
    if component_count == 4:
        image["Decode"] = [1, 0] * 4  # JPEG files store CMYK inverted
    return PageImage([image], _get_orientation(tags), resolution or get_resolution(tags))


def _extract_png(file: bytes) -> PageImage:
    chunks: dict[bytes, bytearray] = {}
    for chunk_type, payload in _read_png_chunks(file):
        chunks.setdefault(chunk_type, bytearray()).extend(payload)
    width, height, bit_depth, color_type, is_interlaced = struct.unpack(">IIBBxx?", chunks[b"IHDR"])
    *densities, is_per_meter = struct.unpack(">II?", chunks.get(b"pHYs", bytes(9)))
    resolution = round(max(densities) * is_per_meter * CENTIMETERS_PER_INCH / 100)
    if (
        color_type not in (_PNG_GRAY, _PNG_RGB, _PNG_PALETTE)
        or bit_depth > 8
        or is_interlaced
        or _PNG_UNSUPPORTED_CHUNKS & chunks.keys()
    ):
        return PageImage([], resolution=resolution)
    profile = zlib.decompress(chunks[b"iCCP"].partition(b"\0\0")[2]) if b"iCCP" in chunks else b""
    component_count = 3 if color_type == _PNG_RGB else 1
    color_space = (
        create_palette(bytes(chunks[b"PLTE"]), profile)
        if color_type == _PNG_PALETTE
        else create_color_space(component_count, profile)
    )
    predictor = create_png_predictor(width, component_count, bit_depth)
    data = bytes(chunks[b"IDAT"])
    image = create_image((width, height), color_space, bit_depth, data, DecodeParms=predictor)
    return PageImage([image], resolution=resolution)


def _read_png_chunks(file: bytes) -> Iterator[tuple[bytes, bytes]]:
    offset, chunk_type = 8, b""
    while chunk_type != b"IEND":
        length, chunk_type = struct.unpack_from(">I4s", file, offset)
        yield chunk_type, file[offset + 8 : offset + 8 + length]
        offset += 12 + length


def _extract_tiff(file: bytes, page_number: int) -> PageImage:
    pages = (
        tags
        for tags in read_directories(file)
        if not tags.get(Tag.NEW_SUBFILE_TYPE, [0])[0] & _TIFF_THUMBNAIL_OR_MASK_BITS
    )
    tags = next(islice(pages, page_number - 1, None))
    create_strip = {
        _TIFF_GROUP_3: _create_fax_strip,
        _TIFF_GROUP_4: _create_fax_strip,
        _TIFF_JPEG: _create_jpeg_strip,
    }.get(tags.get(Tag.COMPRESSION, [1])[0])
    if not create_strip or Tag.STRIP_OFFSETS not in tags or tags.get(Tag.PLANAR) == (2,):
        return PageImage([], resolution=get_resolution(tags))
    (width,), (height,) = tags[Tag.IMAGE_WIDTH], tags[Tag.IMAGE_LENGTH]
    (strip_height,) = tags.get(Tag.ROWS_PER_STRIP, [height])
    strips = []
    for index, top in enumerate(range(0, height, strip_height or height)):
        offset, length = tags[Tag.STRIP_OFFSETS][index], tags[Tag.STRIP_BYTE_COUNTS][index]
        size = width, min(strip_height or height, height - top)
        strips.append(create_strip(tags, size, file[offset : offset + length]))
    return PageImage(strips, _get_orientation(tags), get_resolution(tags))


def _create_fax_strip(tags: Tags, size: tuple[int, int], data: bytes) -> dict[str, object]:
    is_two_dimensional = tags.get(Tag.T4_OPTIONS, [0])[0] & 1
    is_group_4 = tags[Tag.COMPRESSION] == (_TIFF_GROUP_4,)
    parameters = {
        "K": -1 if is_group_4 else is_two_dimensional,
        "EndOfLine": not is_group_4,
        "Columns": size[0],
        "Rows": size[1],
        "BlackIs1": tags.get(Tag.PHOTOMETRIC) == (_TIFF_BLACK_IS_ZERO,),
    }
    data = data.translate(_REVERSED_BITS) if tags.get(Tag.FILL_ORDER) == (2,) else data
    return create_image(
        size, create_color_space(1), 1, data, Filter="CCITTFaxDecode", DecodeParms=parameters
    )


def _create_jpeg_strip(tags: Tags, size: tuple[int, int], data: bytes) -> dict[str, object]:
    (photometric,) = tags[Tag.PHOTOMETRIC]
    component_count = {_TIFF_BLACK_IS_ZERO: 1, _TIFF_RGB: 3, _TIFF_YCBCR: 3}[photometric]
    if tags.get(Tag.SAMPLES_PER_PIXEL, (1,)) != (component_count,):
        raise ValueError("A PDF image cannot hold extra samples, such as alpha.")
    tables = bytes(tags.get(Tag.JPEG_TABLES, b"")).removesuffix(_END_OF_IMAGE) or _START_OF_IMAGE
    return create_image(
        size,
        create_color_space(component_count, bytes(tags.get(Tag.ICC_PROFILE, b""))),
        8,
        tables + data.removeprefix(_START_OF_IMAGE),
        Filter="DCTDecode",
        DecodeParms={"ColorTransform": int(photometric == _TIFF_YCBCR)},
    )


def _get_orientation(tags: Tags) -> int:
    orientation = tags.get(Tag.ORIENTATION, [1])[0]
    return orientation if 1 <= orientation <= 8 else 1
