"""Every supported image input gives the same detections as a PNG, or a descriptive error."""

import io

import numpy as np
import pytest
from PIL import ExifTags, Image

import glyphspot
from glyphspot.geometry.transforms import Rectangle
from glyphspot.platforms.pillow import find_images, open_file, open_image
from glyphspot.platforms.pillow.formats import parse_webp_size
from tests.e2e.api_fixtures import assert_same_lines, encode_image
from tests.support.files import (
    GRAY_16_BIT_IMAGE,
    GRAY_IMAGE,
    SIGN_IMAGE,
    decode_image,
    encode_multipage,
    encode_with_orientation,
    make_blank_png,
    make_invalid_files,
    make_red_blue_swapped_profile,
    make_valid_files,
)

VALID_FILES, INVALID_FILES = make_valid_files(), make_invalid_files()
RGB_PIXELS = np.asarray(SIGN_IMAGE)


def load_pixels(image):
    return read_source_pixels(open_image(image))


def read_source_pixels(source):
    return source.read(Rectangle(0, 0, source.width, source.height))[..., :3]


@pytest.fixture(scope="module")
def expected_result():
    return glyphspot.detect(SIGN_IMAGE)


@pytest.mark.parametrize("name", VALID_FILES)
def test_file_gives_same_lines_as_png(name, expected_result, tmp_path):
    (tmp_path / name).write_bytes(VALID_FILES[name])
    assert_same_lines(glyphspot.detect(tmp_path / name), expected_result, tolerance=8)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_pillow_image_is_oriented_without_mutation(orientation):
    image = decode_image(encode_with_orientation(orientation, "PNG"))
    stored_data = image.tobytes()
    for _ in range(2):
        np.testing.assert_array_equal(load_pixels(image), RGB_PIXELS)
    assert image.tobytes() == stored_data


@pytest.mark.parametrize("format", ["TIFF", "GIF", "PNG", "WEBP", "AVIF", "HEIF"])
def test_page_option_selects_page_or_frame(format, expected_result, tmp_path):
    blank_page, path = Image.new("RGB", SIGN_IMAGE.size, "white"), tmp_path / "multipage"
    path.write_bytes(
        encode_multipage([blank_page, SIGN_IMAGE, blank_page], format, quality=90, speed=10)
    )

    results = [glyphspot.detect(path), *(glyphspot.detect(path, page=page) for page in (2, 3))]

    assert [(result["page"], result["pages"]) for result in results] == [(1, 3), (2, 3), (3, 3)]
    assert results[0]["lines"] == results[2]["lines"] == []
    assert_same_lines(results[1], expected_result, tolerance=8)
    with pytest.raises(glyphspot.OptionError, match="at most 3"):
        glyphspot.detect(path, page=4)


@pytest.mark.parametrize("format", ["TIFF", "PNG", "WEBP"])
def test_every_frame_is_oriented_and_converted_to_srgb(format, tmp_path):
    frames = [RGB_PIXELS, np.concatenate((RGB_PIXELS[:200], 255 - RGB_PIXELS[200:])), RGB_PIXELS]
    stored_data = [Image.fromarray(np.rot90(frame)[..., ::-1]) for frame in frames]
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    settings = {"exif": exif, "icc_profile": make_red_blue_swapped_profile(), "lossless": True}
    (tmp_path / "multipage").write_bytes(encode_multipage(stored_data, format, **settings))
    with open_file(tmp_path / "multipage") as file:
        pages = [file.load_page(page_number) for page_number in (1, 2, 3)]
    np.testing.assert_allclose(list(map(read_source_pixels, pages)), frames, atol=1)


def test_tiff_thumbnail_is_not_a_page(tmp_path):
    thumbnail = SIGN_IMAGE.reduce(4)
    thumbnail.encoderinfo = {"tiffinfo": {ExifTags.Base.NewSubfileType: 1}}
    SIGN_IMAGE.copy().save(
        tmp_path / "a.tif", save_all=True, append_images=[thumbnail, GRAY_IMAGE.copy()]
    )
    second_page = open_image(tmp_path / "a.tif", 2)
    assert (second_page.page_count, second_page.width) == (2, SIGN_IMAGE.width)


def test_heif_primary_image_is_first_page(tmp_path):
    (tmp_path / "a.heic").write_bytes(
        encode_multipage([SIGN_IMAGE.reduce(4), SIGN_IMAGE], "HEIF", primary_index=1)
    )
    assert [open_image(tmp_path / "a.heic", page).width for page in (1, 2)] == [640, 160]


def test_pillow_image_uses_current_frame():
    image = decode_image(encode_multipage([GRAY_IMAGE, SIGN_IMAGE], "TIFF"))
    image.seek(1)
    np.testing.assert_array_equal(load_pixels(image), RGB_PIXELS)
    assert glyphspot.detect(image, page=2)["lines"]
    with pytest.raises(glyphspot.OptionError, match=r"page=1 requires a file, but .* page 2"):
        glyphspot.detect(image, page=1)


def test_fax_is_stretched_to_square_pixels():
    content = encode_image(GRAY_IMAGE.resize((640, 200)), "TIFF", dpi=(200, 100))
    pages = [open_image(content), open_image(Image.open(io.BytesIO(content)))]
    assert [(page.width, page.height) for page in pages] == [(640, 400)] * 2


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "P"])
def test_icc_profile_is_applied_and_transparency_preserved(mode):
    original = SIGN_IMAGE.quantize(32).convert(mode)
    if mode == "RGBA":
        original.putalpha(GRAY_IMAGE)
    color_key = {} if mode == "RGBA" else {"transparency": original.getpixel((0, 0))}
    image = decode_image(
        encode_image(original, icc_profile=make_red_blue_swapped_profile(), **color_key)
    )
    stored_data = np.array(image.convert("RGBA"))

    actual_pixels = open_image(image).crop(Rectangle(0, 0, *SIGN_IMAGE.size))

    np.testing.assert_allclose(actual_pixels, stored_data[..., [2, 1, 0, 3]], atol=1)
    np.testing.assert_array_equal(image.convert("RGBA"), stored_data)


@pytest.mark.parametrize(
    ("image", "profile"),
    [(SIGN_IMAGE, b"damaged"), (GRAY_IMAGE, make_red_blue_swapped_profile())],
    ids=["damaged", "for-other-channels"],
)
def test_unusable_icc_profile_is_ignored(image, profile):
    tagged_image = decode_image(encode_image(image, icc_profile=profile))
    np.testing.assert_array_equal(load_pixels(tagged_image), image.convert("RGB"))


@pytest.mark.parametrize("settings", [{}, {"lossless": True}, {"xmp": b"makes it extended"}])
def test_webp_size_is_parsed_from_header(settings):
    assert parse_webp_size(encode_image(SIGN_IMAGE, "WEBP", **settings)[:30]) == SIGN_IMAGE.size


def test_16_bit_image_is_rescaled_and_keeps_transparency():
    np.testing.assert_array_equal(load_pixels(GRAY_16_BIT_IMAGE)[..., 0], GRAY_IMAGE)
    keyed_image = decode_image(
        encode_image(GRAY_16_BIT_IMAGE, transparency=GRAY_16_BIT_IMAGE.getpixel((0, 0)))
    )
    alpha = open_image(keyed_image).crop(Rectangle(0, 0, *SIGN_IMAGE.size))[..., 3]
    np.testing.assert_array_equal(alpha == 0, np.asarray(GRAY_IMAGE) == GRAY_IMAGE.getpixel((0, 0)))


@pytest.mark.parametrize(
    ("array", "expected_pixels"),
    [
        (RGB_PIXELS, RGB_PIXELS),  # read-only, like every array view of a Pillow image
        (np.asarray(SIGN_IMAGE.convert("RGBA")), RGB_PIXELS),
        (np.asarray(GRAY_IMAGE), np.asarray(GRAY_IMAGE.convert("RGB"))),
        (np.asarray(GRAY_IMAGE)[..., None], np.asarray(GRAY_IMAGE.convert("RGB"))),
        (np.asfortranarray(RGB_PIXELS), RGB_PIXELS),
        (RGB_PIXELS[::-2, ::3, ::-1], RGB_PIXELS[::-2, ::3, ::-1]),
    ],
    ids=["rgb", "rgba", "gray", "one-channel", "column-major", "strided"],
)
def test_array_layouts_give_expected_pixels(array, expected_pixels):
    np.testing.assert_array_equal(load_pixels(array), expected_pixels)


@pytest.mark.parametrize(
    ("image", "message"),
    [
        (RGB_PIXELS / 255, "uint8, not float64"),
        (RGB_PIXELS.astype(np.uint16), "uint8, not uint16"),
        (RGB_PIXELS.transpose(2, 0, 1), r"\(height, width, 3\).*not \(3, 400, 640\)"),
        (RGB_PIXELS[None], "not \\(1, 400"),
        (RGB_PIXELS[:0], "empty"),
        (np.broadcast_to(np.uint8(0), (20_000, 10_001)), "200 megapixels"),
        (b"\x89PNG", "truncated"),
        (b"", "empty"),
        (io.StringIO("text"), 'mode "rb"'),
        (None, "a binary file object, .* not NoneType"),
        ("no such file.png", "No such file"),
    ],
    ids=[
        "float",
        "deep",
        "channels-first",
        "batch",
        "empty",
        "huge",
        "bytes",
        "no-bytes",
        "text-file",
        "none",
        "missing",
    ],
)
def test_invalid_input_is_rejected(image, message):
    with pytest.raises(glyphspot.PictureError, match=message):
        glyphspot.detect(image)


@pytest.mark.parametrize("name", INVALID_FILES)
def test_invalid_file_is_rejected_with_cause(name, tmp_path):
    content, expected_message = INVALID_FILES[name]
    (tmp_path / name).write_bytes(content)
    with pytest.raises(glyphspot.PictureError, match=expected_message):
        glyphspot.detect(tmp_path / name)


@pytest.mark.filterwarnings("error")
def test_image_at_pixel_limit_opens_without_warning(tmp_path):
    (tmp_path / "largest.png").write_bytes(make_blank_png(20_000, 10_000))
    assert open_image(tmp_path / "largest.png").width == 20_000


def test_find_images_filters_by_extension_and_sorts(tmp_path):
    (tmp_path / "b.jpg").mkdir()
    for name in ("c.PNG", "a.heic", "b.jpg/z.webp", "._c.PNG", "notes.txt"):
        (tmp_path / name).touch()
    image_names = [path.relative_to(tmp_path).as_posix() for path in find_images(tmp_path)]
    assert image_names == ["a.heic", "b.jpg/z.webp", "c.PNG"]


@pytest.mark.parametrize("size", [(1, 1), (1, 900), (900, 1), (640, 480)])
@pytest.mark.parametrize("color", [(255, 255, 255, 255), (0, 0, 0, 0)])
def test_blank_image_has_no_lines(size, color):
    result = glyphspot.detect(Image.new("RGBA", size, color), mask=True)
    assert result["lines"] == []
    assert result["mask"].shape == size[::-1]
