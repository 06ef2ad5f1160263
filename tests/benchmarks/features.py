"""Timings of every feature through every interface, on a small input and a large one.

python -m tests.benchmarks.features PHOTO
"""

import tempfile
from pathlib import Path

import click
from PIL import Image, ImageOps
from playwright.sync_api import sync_playwright

import glyphspot
from build_scripts.assemble import assemble_site
from glyphspot import exports, redaction
from tests.benchmarks.stress_inputs import STANDARD_SIZE, render_text_page
from tests.benchmarks.timing import time_call_ms, time_command_ms
from tests.e2e.api_fixtures import encode_base64, encode_image, start_detector
from tests.support.servers import run_glyphspot_server, start_chromium

DENSE_PAGE_SIZE = (2900, 3800)
# Feature name -> (detection options, export format).
FEATURES = {
    "detection": ({}, None),
    "fastext": ({"method": "fastext"}, None),
    "fastroke": ({"method": "fastroke"}, None),
    "recognition": ({"read": "auto"}, None),
    **{name: ({}, name) for name in exports.FORMATS},
    "text": ({"read": "auto"}, "text"),
    "hidden": ({"sensitivity": redaction.SENSITIVITY}, "hidden"),
    "hidden, private": ({"sensitivity": redaction.SENSITIVITY, "hide": "private"}, "hidden"),
}
TIME_FEATURE_SCRIPT = """async ([content, options, format]) => {
  const [file, start] = [base64ToFile(content), performance.now()];
  const result = await detector.detect(file, options);
  if (format) await detector.export(format, file, result);
  return performance.now() - start;
}"""


def run_python_feature(path, options, format):
    result = glyphspot.detect(path, **options)
    if format:
        glyphspot.export(format, path, result)


def time_command_feature_ms(path, options, format):
    arguments = [f"--{name}={value}" for name, value in options.items()]
    with tempfile.TemporaryDirectory() as output_directory:
        arguments += [f"--save={format}", f"--out={output_directory}"] if format else []
        return time_command_ms("detect", path, *arguments)


@click.command()
@click.argument("photo", type=click.Path(exists=True))
def main(photo):
    assemble_site()
    photo = ImageOps.fit(Image.open(photo).convert("RGB"), STANDARD_SIZE)
    files = {
        "photo.jpg": encode_image(photo, "JPEG", quality=90),
        "dense.png": encode_image(render_text_page(DENSE_PAGE_SIZE, 28)),
        "page.pdf": encode_image(render_text_page((1654, 2339), 28), "PDF", resolution=200),
    }
    with (
        tempfile.TemporaryDirectory() as directory,
        run_glyphspot_server() as (url, _),
        sync_playwright() as playwright,
    ):
        page = start_detector(start_chromium(playwright).new_page(), url)
        for name, content in files.items():
            (path := Path(directory, name)).write_bytes(content)
            print(f"{name:18} {'Python':>8} {'command':>8} {'browser':>8}")
            for feature, (options, format) in FEATURES.items():
                if name == "page.pdf" and format not in ("text", "hidden"):
                    continue
                if name == "photo.jpg":  # a feature's first use loads it
                    run_python_feature(path, options, format)
                    page.evaluate(TIME_FEATURE_SCRIPT, [encode_base64(content), options, format])
                times = [
                    time_call_ms(run_python_feature, path, options, format),
                    time_command_feature_ms(path, options, format),
                ]
                times.append(
                    page.evaluate(TIME_FEATURE_SCRIPT, [encode_base64(content), options, format])
                )
                print(f"  {feature:16}", *(f"{ms:8.0f}" for ms in times), flush=True)


if __name__ == "__main__":
    main()
