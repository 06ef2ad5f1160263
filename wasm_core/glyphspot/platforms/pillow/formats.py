"""The supported image formats."""

from functools import cache

# Pillow preloads the first four, and imports all of its plugins on reaching any other.
_EXTENSIONS_BY_FORMAT = {
    "JPEG": (".jpg", ".jpeg", ".jpe", ".jfif"),
    "PNG": (".png", ".apng"),
    "GIF": (".gif",),
    "BMP": (".bmp",),
    "WEBP": (".webp",),
    "AVIF": (".avif",),
    "TIFF": (".tif", ".tiff"),
    "HEIF": (".heic", ".heif", ".hif"),
}
EXTENSIONS = frozenset({".pdf"}).union(*_EXTENSIONS_BY_FORMAT.values())


def select_decoders(header: bytes) -> list[str]:
    """Return the Pillow formats to try on a file that starts with `header`, whatever its name.

    Some of Pillow's other decoders run external programs.
    """
    if header[4:8] == b"ftyp":  # the container of both HEIF and AVIF
        register_heif_plugin()
        return [*_EXTENSIONS_BY_FORMAT]
    return [format for format in _EXTENSIONS_BY_FORMAT if format != "HEIF"]


@cache
def register_heif_plugin() -> None:
    from pillow_heif import register_heif_opener

    register_heif_opener(thumbnails=False)


def parse_webp_size(header: bytes) -> tuple[int, int]:
    """Return (width, height) from a WebP's first 30 bytes (RFC 9649), or (0, 0) if not WebP."""

    def read_bits(offset: int, bit_count: int, shift: int = 0) -> int:
        return int.from_bytes(header[offset : offset + 4], "little") >> shift & (1 << bit_count) - 1

    return {
        b"WEBPVP8 ": (read_bits(26, 14), read_bits(28, 14)),
        b"WEBPVP8L": (read_bits(21, 14) + 1, read_bits(21, 14, shift=14) + 1),
        b"WEBPVP8X": (read_bits(24, 24) + 1, read_bits(27, 24) + 1),
    }.get(header[8:16], (0, 0))
