"""Parallel against serial processing of a batch and of a PDF, in the command and the web app.

python -m tests.benchmarks.batch DIRECTORY
"""

import tempfile
import time
from pathlib import Path

import click
from PIL import Image
from playwright.sync_api import sync_playwright

from build_scripts.assemble import assemble_site
from glyphspot.platforms.pillow import find_images
from glyphspot_server.commands.options import EXISTING_DIRECTORY
from tests.benchmarks.timing import time_command_ms
from tests.support.servers import run_glyphspot_server, start_chromium

SINGLE_CORE_SCRIPT = "Object.defineProperty(navigator, 'hardwareConcurrency', { value: 1 })"
WAIT_FOR_DETECTOR_SCRIPT = """async () => {
  await (await import("./app/detector-loader.js")).detectorLoader.getDetector();
}"""
WAIT_FOR_QUEUE_SCRIPT = """async (count) => {
  const { imageQueue } = await import("./app/photo/image-queue.js");
  while (imageQueue.photos.length < count || imageQueue.pendingPhotos.length)
    await new Promise((resolve) => imageQueue.addEventListener("change", resolve, { once: true }));
}"""


def time_command_batch_s(paths, *, serial):
    job_flags = ["--jobs=1"] if serial else []
    return time_command_ms("detect", "--read=auto", *job_flags, *paths) / 1000


def time_page_batch_s(browser, url, paths, page_count, *, serial):
    with browser.new_page() as page:
        if serial:
            page.add_init_script(SINGLE_CORE_SCRIPT)
        page.goto(url)
        page.evaluate(WAIT_FOR_DETECTOR_SCRIPT)
        start = time.perf_counter()
        page.locator("input[type=file]").first.set_input_files(paths)
        page.evaluate(WAIT_FOR_QUEUE_SCRIPT, page_count)
        return time.perf_counter() - start


def print_speedup(name, serial_s, parallel_s):
    speedup = serial_s / parallel_s
    print(f"{name:22} {serial_s:5.1f} s serial, {parallel_s:5.1f} s parallel, {speedup:.2f}x")


@click.command()
@click.argument("directory", type=EXISTING_DIRECTORY)
def main(directory):
    assemble_site()
    paths = find_images(directory)
    with (
        tempfile.TemporaryDirectory() as temporary_directory,
        run_glyphspot_server() as (url, _),
        sync_playwright() as playwright,
    ):
        first_page, *other_pages = (Image.open(path).convert("RGB") for path in paths)
        pdf_path, browser = Path(temporary_directory, "pages.pdf"), start_chromium(playwright)
        first_page.save(pdf_path, save_all=True, append_images=other_pages, resolution=200)
        for name, files in (("images", paths), ("a PDF", [pdf_path])):
            times = (time_command_batch_s(files, serial=mode) for mode in (True, False))
            print_speedup(f"The command, {name}", *times)
            times = (
                time_page_batch_s(browser, url, files, len(paths), serial=mode)
                for mode in (True, False)
            )
            print_speedup(f"The page, {name}", *times)


if __name__ == "__main__":
    main()
