"""One sign image in every supported file format, and invalid files that must be rejected."""

import io
import struct
import zlib

import numpy as np
from PIL import ExifTags, Image, ImageCms

from glyphspot.platforms.pillow.formats import register_heif_plugin
from tests.e2e.api_fixtures import draw_sign, encode_image
from tests.support.pdfs import make_encrypted_pdf

register_heif_plugin()  # lets Pillow write HEIF

SIGN_IMAGE = draw_sign()
GRAY_IMAGE = SIGN_IMAGE.convert("L")
GRAY_16_BIT_IMAGE = Image.fromarray(np.asarray(GRAY_IMAGE) * np.uint16(257))

# Per EXIF orientation, the transform from the displayed image to the stored one.
_INVERSE_ORIENTATIONS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


def encode_with_orientation(orientation, format="JPEG"):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    exif[ExifTags.Base.Artist] = "Private Person"
    stored = (
        SIGN_IMAGE.transpose(_INVERSE_ORIENTATIONS[orientation])
        if orientation in _INVERSE_ORIENTATIONS
        else SIGN_IMAGE
    )
    return encode_image(stored, format, exif=exif.tobytes(), quality=95)


def encode_multipage(pages, format, **save_options):
    first_page, *other_pages = (page.copy() for page in pages)
    return encode_image(
        first_page, format, save_all=True, append_images=other_pages, **save_options
    )


def make_fax():
    """The sign at the standard fax resolution, in which a pixel is about twice as high as wide."""
    image = GRAY_IMAGE.resize((640, 192)).convert("1", dither=Image.Dither.NONE)
    return encode_image(image, "TIFF", compression="group3", dpi=(204, 98))


def make_red_blue_swapped_profile():
    """Return an ICC profile with an obvious and exactly known effect."""
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    return srgb.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")


def make_valid_files():
    one_bit_image = GRAY_IMAGE.convert("1", dither=Image.Dither.NONE)
    files = {
        "baseline.jpg": encode_image(SIGN_IMAGE, "JPEG", quality=90),
        "progressive.jpeg": encode_image(SIGN_IMAGE, "JPEG", quality=90, progressive=True),
        "cmyk.jpg": encode_image(SIGN_IMAGE.convert("CMYK"), "JPEG", quality=90),
        "palette.png": encode_image(SIGN_IMAGE.quantize(32)),
        "one-bit.png": encode_image(one_bit_image),
        "grey-alpha.png": encode_image(GRAY_IMAGE.convert("LA")),
        "sixteen.png": encode_image(GRAY_16_BIT_IMAGE),
        "lossy.webp": encode_image(SIGN_IMAGE, "WEBP"),
        "sign.avif": encode_image(SIGN_IMAGE, "AVIF", speed=10),
        "sign.gif": encode_image(SIGN_IMAGE, "GIF"),
        "with-gain-map.jpg": encode_multipage(
            [SIGN_IMAGE, GRAY_IMAGE.reduce(2)], "MPO", quality=90
        ),
        "sign.bmp": encode_image(SIGN_IMAGE, "BMP"),
        "lzw.tiff": encode_image(SIGN_IMAGE, "TIFF", compression="tiff_lzw"),
        "fax.tif": encode_image(one_bit_image, "TIFF", compression="group4"),
        "sixteen.tif": encode_image(GRAY_16_BIT_IMAGE, "TIFF"),
        "twelve-in-sixteen.tif": encode_image(
            Image.fromarray(np.asarray(GRAY_IMAGE) * np.uint16(16)), "TIFF"
        ),
        "float.tif": encode_image(
            Image.fromarray(np.asarray(GRAY_IMAGE) / np.float32(255)), "TIFF"
        ),
        "phone.HEIC": encode_image(SIGN_IMAGE, "HEIF", quality=80),
        "really a png.JPG": encode_image(SIGN_IMAGE),
        "تاختا 标志 שלט.png": encode_image(SIGN_IMAGE),
        "black-on-clear.png": encode_image(draw_sign((0, 0, 0), (0, 0, 0, 0))),
        "white-on-clear.png": encode_image(draw_sign((255, 255, 255), (255, 255, 255, 0))),
        "white-on-clear.webp": encode_image(draw_sign((255, 255, 255), (255, 255, 255, 0)), "WEBP"),
    }
    files |= {
        f"orientation-{orientation}.jpg": encode_with_orientation(orientation)
        for orientation in range(1, 9)
    }
    for format in ("PNG", "WEBP", "TIFF", "AVIF", "HEIF"):
        files[f"orientation-6.{format.lower()}"] = encode_with_orientation(6, format)
    return files


def make_blank_png(width, height):
    """Return a valid PNG of any size, without holding its pixels in memory."""

    def encode_chunk(chunk_type, data):
        payload = chunk_type + data
        return struct.pack(">I", len(data)) + payload + struct.pack(">I", zlib.crc32(payload))

    compressor, row = zlib.compressobj(1), bytes(1 + (width + 7) // 8)
    rows = b"".join(compressor.compress(row) for _ in range(height)) + compressor.flush()
    header = struct.pack(">IIBBBBB", width, height, 1, 0, 0, 0, 0)
    return (
        b"\x89PNG\r\n\x1a\n"
        + encode_chunk(b"IHDR", header)
        + encode_chunk(b"IDAT", rows)
        + encode_chunk(b"IEND", b"")
    )


def make_invalid_files():
    """Return {file name: (content, expected substring of the error message)}."""
    svg = b'<svg xmlns="http://www.w3.org/2000/svg"><text>Hello</text></svg>'
    files = {
        "empty.png": (b"", "empty"),
        "notes.jpg": (b"Buy milk.\n" * 50, "not an image"),
        "drawing.png": (svg, "not an image"),
        "scan.png": (encode_image(SIGN_IMAGE, "PDF")[:200], "PDF is damaged"),
        "locked.pdf": (make_encrypted_pdf(), "password"),
        "icon.png": (encode_image(SIGN_IMAGE, "ICO"), "ICO"),
        "huge.png": (make_blank_png(20_000, 10_001), "200 megapixels"),
        "header-only.jpg": (encode_image(SIGN_IMAGE, "JPEG")[:30], "truncated"),
    }
    for format in ("JPEG", "PNG", "WEBP", "AVIF", "GIF", "BMP", "TIFF", "HEIF"):
        content = encode_image(SIGN_IMAGE, format)
        files[f"half.{format.lower()}"] = (content[: len(content) // 2], "truncated")
    return files


def decode_image(content):
    return Image.open(io.BytesIO(content))
