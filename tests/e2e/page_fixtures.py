"""Synthetic images and videos with large text at known positions, for the web app's tests."""

import io
import struct

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from tests.support.synthetic_images import load_font, make_line

POSTER_SIZE = (1280, 720)
# The app's UI does not use this color, so it identifies the text pixels in a screenshot.
INK_COLOR = (0, 0, 150)
BACKGROUND_COLOR = (250, 250, 245)
POSTER_TEXTS = ["HARBOUR MARKET", "Open every morning", "Fresh bread daily"]
LINE_POSITIONS = [(140, 150), (380, 360), (160, 570)]


def render_poster(texts=POSTER_TEXTS, families=("Noto Sans:bold",) * 3, x_offset=0):
    """Return the image, and each line's (left, top, right, bottom)."""
    image = Image.new("RGB", POSTER_SIZE, BACKGROUND_COLOR)
    draw = ImageDraw.Draw(image)
    bounds = []
    for text, family, (x, y) in zip(texts, families, LINE_POSITIONS, strict=False):
        font = load_font(family, 76)
        text_options = {"xy": (x + x_offset, y), "text": text, "font": font, "anchor": "lm"}
        draw.text(fill=INK_COLOR, **text_options)
        bounds.append(draw.textbbox(**text_options))
    return image, bounds


def render_paragraphs(paragraphs):
    """Return an image of `paragraphs`, each a list of its printed lines."""
    image = Image.new("RGB", (720, 400), BACKGROUND_COLOR)
    text = "\n\n".join("\n".join(lines) for lines in paragraphs)
    ImageDraw.Draw(image).text((30, 30), text, INK_COLOR, load_font("Noto Sans", 28))
    return image


def render_fading_words():
    """Return an image of words of decreasing size and sharpness, for a wide range of scores."""
    image = Image.new("RGB", (640, 480), BACKGROUND_COLOR)
    for index in range(48):
        word_image = Image.new("RGB", (160, 40), BACKGROUND_COLOR)
        font = load_font("Noto Sans", 22 - index // 4)
        ImageDraw.Draw(word_image).text((10, 5), "Market"[: 1 + index % 6], INK_COLOR, font)
        position = (index % 4 * 160, index // 4 * 40)
        image.paste(word_image.filter(ImageFilter.GaussianBlur(index / 14)), position)
    return image


def create_image_upload(image, name="poster.png", **options):
    """Encode `image` as a payload for Playwright's `set_input_files`."""
    buffer = io.BytesIO()
    image.save(buffer, options.pop("format", "PNG"), **options)
    return create_upload(name, buffer.getvalue())


def create_upload(name, content, media_type="application/octet-stream"):
    return {"name": name, "mimeType": media_type, "buffer": content}


def compute_ink_mask(image):
    """Return a (height, width) boolean mask of the pixels close to INK_COLOR."""
    return np.abs(np.asarray(image.convert("RGB"), int) - INK_COLOR).max(axis=2) < 60


def write_fake_camera_video(path, frames):
    """Write a Y4M file. Return the flags that make Chromium loop it as a 30 FPS camera."""
    with path.open("wb") as file:
        file.write(b"YUV4MPEG2 W%d H%d F30:1 Ip A1:1 C420jpeg\n" % frames[0].size)
        for frame in frames:
            planes = cv2.cvtColor(np.asarray(frame), cv2.COLOR_RGB2YUV_I420)
            file.write(b"FRAME\n" + planes.tobytes())
    return ["--use-fake-device-for-media-stream", f"--use-file-for-fake-video-capture={path}"]


def write_video(path, frames, frame_rate, codec="VP80"):
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*codec), frame_rate, frames[0].size)
    for frame in frames:
        writer.write(cv2.cvtColor(np.asarray(frame), cv2.COLOR_RGB2BGR))
    writer.release()


def write_rotated_video(path, image):
    """Write frames rotated by 90 degrees, with a `tkhd` matrix that undoes it, as phones do."""
    write_video(path, [image.rotate(90, expand=True)] * 3, 5, "vp09")
    content = bytearray(path.read_bytes())
    fixed_point_one = 1 << 16
    matrix_entries = (0, fixed_point_one, 0, -fixed_point_one, 0)
    struct.pack_into(">5i", content, content.index(b"tkhd") + 44, *matrix_entries)
    path.write_bytes(content)


def create_tiff_upload(pages, name):
    first_page, *remaining_pages = pages
    return create_image_upload(
        first_page,
        name,
        format="TIFF",
        compression="tiff_lzw",
        save_all=True,
        append_images=remaining_pages,
    )


POSTER, POSTER_BOUNDS = render_poster()
POSTER_FILE = create_image_upload(POSTER)
# For tests that count redaction boxes, since the fallback detector may add boxes to real results.
POSTER_LINES = [
    make_line((left + right) / 2, (top + bottom) / 2, right - left, bottom - top)
    for left, top, right, bottom in POSTER_BOUNDS
]
