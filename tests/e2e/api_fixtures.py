"""Synthetic test images, and helpers that pass them to glyphspot.js in a page."""

import base64
import io
import json

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from tests.support.synthetic_images import BACKGROUND_COLOR, draw_text, load_font

HELPERS_SCRIPT = """
  self.base64ToFile = (base64) =>
    new File([Uint8Array.from(atob(base64), (c) => c.charCodeAt(0))], "a.JPG");
  self.catchError = (promise) =>
    promise.catch(({ name, code, message }) => ({ name, code, message }));
"""
# Defines the globals `glyphspot`, `detector`, `base64ToFile` and `catchError`.
START_SCRIPT = f"""async () => {{
  self.glyphspot = await import(new URL("glyphspot.js", location.href));
  {HELPERS_SCRIPT}
  self.detector = await catchError(glyphspot.createDetector());
  return detector.code;
}}"""
# Exposes an image in the page as the globals `file`, `canvas` and `getImageData()`.
LOAD_IMAGE_SCRIPT = """async (base64) => {
  self.file = base64ToFile(base64);
  const bitmap = await createImageBitmap(file);
  const { width, height } = bitmap;
  self.canvas = Object.assign(document.createElement("canvas"), { width, height });
  canvas.getContext("2d").drawImage(bitmap, 0, 0);
  self.getImageData = () => canvas.getContext("2d").getImageData(0, 0, width, height);
}"""
# A page of the site that does not start a detector.
STATIC_PAGE = "NOTICES.txt"


def start_detector(page, site_url):
    page.goto(site_url + STATIC_PAGE)
    assert page.evaluate(START_SCRIPT) is None
    return page


def get_python_worker(page):
    """Return the latest worker that is not a compute thread."""
    return [worker for worker in page.workers if "#compute-thread" not in worker.url][-1]


def draw_sign(text_color=(20, 30, 70), background=(245, 240, 225), size=(640, 400)):
    """Draw two lines asymmetrically, so that every rotation or flip of the image moves them."""
    image = Image.new("RGBA" if len(background) == 4 else "RGB", size, background)
    draw = ImageDraw.Draw(image)
    for position, text in [((40, 50), "Harbour Road"), ((90, 170), "Museum 250")]:
        draw.text(position, text, text_color, ImageFont.load_default(56), stroke_width=1)
    return image


def draw_lines(*lines):
    image = Image.new("RGB", (800, 100 * len(lines) + 40), BACKGROUND_COLOR)
    for line_index, (text, family) in enumerate(lines):
        draw_text(image, text, (400, 70 + 100 * line_index), font=load_font(family, 44))
    return image


def encode_image(image, format="PNG", **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def encode_base64(content):
    return base64.b64encode(content).decode()


def encode_i420(image):
    y, *chroma = image.convert("YCbCr").split()
    return y.tobytes() + b"".join(plane.reduce(2).tobytes() for plane in chroma)


def build_yuv_frame_script(image, **init):
    """Return a JavaScript expression that creates an I420 VideoFrame of `image`."""
    init |= {"format": "I420", "codedWidth": image.width, "codedHeight": image.height}
    planes = f"await base64ToFile('{encode_base64(encode_i420(image))}').arrayBuffer()"
    return f"new VideoFrame({planes}, {json.dumps(init | {'timestamp': 0})})"


def assert_same_lines(result, expected, tolerance=1):
    assert "lines" in result, result
    assert (result["width"], result["height"]) == (expected["width"], expected["height"])
    actual_quads = [line["quad"] for line in result["lines"]]
    expected_quads = [line["quad"] for line in expected["lines"]]
    assert expected_quads, "expected must contain at least one line"
    np.testing.assert_allclose(actual_quads, expected_quads, atol=tolerance, rtol=0)
