"""Timings of every interface on stress inputs that nothing was tuned for.

python -m tests.benchmarks.stress_inputs PHOTO FOLIAGE
"""

import tempfile
import time
import tracemalloc
from pathlib import Path

import click
import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps
from playwright.sync_api import sync_playwright

import glyphspot
from build_scripts.assemble import assemble_site
from glyphspot.core.options import METHODS
from tests.benchmarks.timing import time_call_ms, time_command_ms
from tests.e2e.api_fixtures import (
    START_SCRIPT,
    STATIC_PAGE,
    draw_sign,
    encode_base64,
    encode_i420,
    encode_image,
)
from tests.support.servers import run_glyphspot_server, start_chromium

STANDARD_SIZE, TENFOLD_SIZE, HUGE_SIZE = (960, 720), (3036, 2277), (8000, 6000)
BATCH_SIZE = 100

# The median of `repeats` calls, after one warm-up call.
TIME_SOURCE_SCRIPT = """async ([file, source, method, repeats]) => {
  file = base64ToFile(file);
  const bitmap = await createImageBitmap(file);
  const { width, height } = bitmap;
  const createCanvas = () => {
    const canvas = Object.assign(document.createElement("canvas"), { width, height });
    canvas.getContext("2d").drawImage(bitmap, 0, 0);
    return canvas;
  };
  const openCamera = async () => {
    const video = document.createElement("video");
    video.srcObject = await navigator.mediaDevices.getUserMedia({ video: true });
    await video.play();
    video.pause();
    return video;
  };
  const image = await {
    File: () => file,
    ImageData: () => createCanvas().getContext("2d").getImageData(0, 0, width, height),
    ImageBitmap: () => bitmap,
    VideoFrame: async () => new VideoFrame(await openCamera()),
    "<img>": () => Object.assign(new Image(), { src: URL.createObjectURL(file) }),
    "<canvas>": createCanvas,
    "<video>, a camera": openCamera,
  }[source]();
  const times = [];
  for (let i = 0; i <= repeats; i++) {
    const start = performance.now();
    await detector.detect(image, { method });
    times.push(performance.now() - start);
  }
  return [times.slice(1).sort((a, b) => a - b)[repeats >> 1], detector.heapBytes];
}"""
SOURCE_TYPES = [
    "File",
    "ImageData",
    "ImageBitmap",
    "VideoFrame",
    "<img>",
    "<canvas>",
    "<video>, a camera",
]


def render_text_page(size, text_height):
    page = Image.new("RGB", size, "white")
    row = "Pack my box with five dozen liquor jugs, then go home. " * 30
    draw, font = ImageDraw.Draw(page), ImageFont.load_default(text_height)
    for row_index, y in enumerate(range(0, size[1], text_height * 3 // 2)):
        draw.text((10, y), row[row_index * 7 % 55 :], "black", font)
    return page


def generate_noise(size):
    return Image.fromarray(np.random.default_rng(0).integers(0, 256, (*size[::-1], 3), np.uint8))


def generate_checkerboard(size):
    y, x = np.indices(size[::-1]) // 8
    return Image.fromarray(((x + y) % 2 * 255).astype(np.uint8)).convert("RGB")


def tile_image(image, size):
    """Repeat `image` to fill `size`, which keeps the detail that upscaling would blur."""
    return Image.fromarray(np.tile(image, (9, 9, 1))[: size[1], : size[0]])


def generate_inputs(photo, foliage):
    yield "icon", draw_sign().resize((48, 30))
    for size in (STANDARD_SIZE, TENFOLD_SIZE):
        yield "photo", tile_image(photo, size)
        yield "foliage", tile_image(foliage, size)
        yield "print, 14 px", render_text_page(size, 14)
        yield "noise", generate_noise(size)
        yield "checkerboard", generate_checkerboard(size)
    yield "print, 44 px", render_text_page(STANDARD_SIZE, 44)  # a tenth of the regions of 14 px
    yield "photo, enlarged", photo.resize(HUGE_SIZE)


def time_upload_ms(page, path):
    page.reload()
    page.wait_for_timeout(4000)  # for the detector to start
    start = time.perf_counter()
    page.set_input_files("input[type=file]", path)
    page.wait_for_function("() => /^[0-9]+ line/.test(document.querySelector('#status').innerText)")
    return 1000 * (time.perf_counter() - start)


def report_inputs(script_page, app_page, images, method, path):
    print(f"{'ms for a JPEG':16} {'MP':>5} {'lines':>6} {'Python':>7} {'(MB)':>6}", end="")
    print(f" {'command':>8} {'File':>7} {'(heap)':>7} {'page':>7}")
    for name, image in images:
        jpeg = encode_image(image, "JPEG", quality=90)
        path.write_bytes(jpeg)
        tracemalloc.start()
        line_count = len(glyphspot.detect(path, method=method)["lines"])
        peak_bytes = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        python_ms = time_call_ms(glyphspot.detect, path, method=method)
        script_ms, heap_bytes = script_page.evaluate(
            TIME_SOURCE_SCRIPT, [encode_base64(jpeg), "File", method, 1]
        )
        command_ms = time_command_ms("detect", path, "--method", method)
        page_ms = time_upload_ms(app_page, path) if method == METHODS[0] else float("nan")
        print(
            f"{name:16} {image.width * image.height / 1e6:5.1f} {line_count:6} {python_ms:7.0f}"
            f" {peak_bytes / 1e6:6.0f} {command_ms:8.0f} {script_ms:7.0f}"
            f" {heap_bytes / 1e6:7.0f} {page_ms:7.0f}"
        )


def encode_y4m(image):
    return b"YUV4MPEG2 W%d H%d F30:1 C420jpeg\nFRAME\n" % image.size + encode_i420(image)


@click.command()
@click.argument("photo", type=click.Path(exists=True))
@click.argument("foliage", type=click.Path(exists=True))
@click.option("--method", type=click.Choice(METHODS), default=METHODS[0])
def main(photo, foliage, method):
    assemble_site()
    photo, foliage = (
        ImageOps.fit(Image.open(path).convert("RGB"), STANDARD_SIZE) for path in (photo, foliage)
    )
    jpeg = encode_image(photo, "JPEG", quality=90)
    with (
        tempfile.TemporaryDirectory() as name,
        run_glyphspot_server() as (url, _),
        sync_playwright() as playwright,
    ):
        directory = Path(name)
        (directory / "camera.y4m").write_bytes(encode_y4m(photo))
        browser = start_chromium(
            playwright,
            "--use-fake-device-for-media-stream",
            "--use-fake-ui-for-media-stream",
            f"--use-file-for-fake-video-capture={directory / 'camera.y4m'}",
        )
        script_page, app_page = browser.new_page(), browser.new_page()
        script_page.goto(url + STATIC_PAGE)
        script_page.evaluate(START_SCRIPT)
        print(f"The photo at {STANDARD_SIZE[0]}x{STANDARD_SIZE[1]}, by {method}")
        for source in SOURCE_TYPES:
            ms, _ = script_page.evaluate(
                TIME_SOURCE_SCRIPT, [encode_base64(jpeg), source, method, 31]
            )
            print(f"  {source:26} {ms:6.1f} ms")
        for index in range(BATCH_SIZE):
            (directory / f"{index}.jpg").write_bytes(jpeg)
        per_image_ms = time_command_ms("detect", directory, "--method", method) / BATCH_SIZE
        print(f"  {f'command, batch of {BATCH_SIZE}':26} {per_image_ms:6.1f} ms each\n")
        app_page.goto(url)
        report_inputs(
            script_page, app_page, generate_inputs(photo, foliage), method, directory / "input.jpg"
        )


if __name__ == "__main__":
    main()
