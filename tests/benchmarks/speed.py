"""glyphspot against the neural baseline in one Chromium run, and natively against MSER.

python -m tests.benchmarks.speed DIRECTORY... [--screens DIRECTORY]
"""

import statistics
from collections import Counter
from urllib.parse import urljoin, urlsplit

import click
import numpy as np
from PIL import Image, ImageOps
from playwright.sync_api import sync_playwright

from build_scripts.assemble import assemble_site
from glyphspot.core.options import METHODS
from glyphspot.platforms.pillow import find_images
from glyphspot_server.commands.options import EXISTING_DIRECTORY
from glyphspot_server.serving.site_manifest import load_site
from tests.benchmarks import baseline_detector, mser
from tests.e2e.api_fixtures import STATIC_PAGE, encode_base64, encode_image
from tests.support.servers import fetch_body, run_glyphspot_server, start_chromium

PHOTO_SIZE = (960, 720)

ADD_PHOTO_SCRIPT = """async (png) => {
  const bitmap = await createImageBitmap(new Blob([Uint8Array.fromBase64(png)]));
  const context = new OffscreenCanvas(bitmap.width, bitmap.height).getContext("2d");
  context.drawImage(bitmap, 0, 0);
  (self.photos ??= []).push(context.getImageData(0, 0, bitmap.width, bitmap.height));
}"""
START_SCRIPT = """async () => {
  const start = performance.now();
  self.detector = await (await import("/glyphspot.js")).createDetector();
  await detector.detect(photos[0]);
  return performance.now() - start;
}"""
TIME_PHOTOS_SCRIPT = """async (method) => {
  const timings = [];
  for (const photo of photos) {
    const start = performance.now();
    const { timings_ms } = await detector.detect(photo, { method });
    timings.push([performance.now() - start, timings_ms]);
  }
  return timings;
}"""
TIME_SCREEN_SCRIPT = """async (image) => {
  const bitmap = await createImageBitmap(new Blob([Uint8Array.fromBase64(image)]));
  const timings = [];
  for (const options of [{}, { read: "auto" }]) {
    const start = performance.now();
    const { timings_ms } = await detector.detect(bitmap, options);
    timings.push([performance.now() - start, timings_ms]);
  }
  return [[bitmap.width, bitmap.height], ...timings];
}"""
SAMPLE_HEAP_SCRIPT = """async (count) => {
  const context = new OffscreenCanvas(1280, 720).getContext("2d");
  const frames = [];
  for (const photo of photos) {
    context.drawImage(await createImageBitmap(photo), 0, 0, 1280, 720);
    frames.push(context.getImageData(0, 0, 1280, 720));
  }
  const detector = await (await import("/glyphspot.js")).createDetector();
  const [options, sizes] = [{ steady: "camera", read: "auto" }, []];
  for (let i = 0; i < count; i++) {
    await detector.detect(frames[i % frames.length], options);
    sizes.push(detector.heapBytes / 1e6);
  }
  return sizes;
}"""


def sample_photos(directory, count):
    """Yield `count` evenly spaced photos, cropped and scaled to `PHOTO_SIZE`, as PNG bytes."""
    paths = find_images(directory)
    for path in paths[:: max(1, len(paths) // count)][:count]:
        with Image.open(path) as photo:
            yield encode_image(ImageOps.fit(photo.convert("RGB"), PHOTO_SIZE), compress_level=1)


def open_page(browser, url, photos=()):
    """Open a page in a new browser context, so that its cache is empty."""
    page = browser.new_page()
    page.goto(url)
    for photo in photos:
        page.evaluate(ADD_PHOTO_SCRIPT, encode_base64(photo))
    return page


def report_startup(browser, url, baseline_url, baseline_bytes, photos, rounds):
    glyphspot_times, baseline_times = [], []
    for _ in range(rounds):
        with open_page(browser, url, photos[:1]) as page:
            glyphspot_times.append(page.evaluate(START_SCRIPT))
        with open_page(browser, baseline_url) as page:
            baseline_times.append(page.evaluate(baseline_detector.START_SCRIPT))
    with open_page(browser, url, photos[:1]) as page:
        requested_urls = []
        page.context.on("request", lambda request: requested_urls.append(request.url))
        page.evaluate(START_SCRIPT)
        detection_request_count = len(requested_urls)
        page.evaluate("detector.detect(photos[0], { read: 'auto' })")
    paths, recognition_paths = (
        [urlsplit(request_url).path[1:] for request_url in group if "favicon" not in request_url]
        for group in (requested_urls[:detection_request_count], requested_urls)
    )
    glyphspot_bytes, recognition_bytes = (
        sum(len(fetch_body(urljoin(url, path))) for path in group)
        for group in (paths, recognition_paths)
    )
    exported_files = {
        path.removesuffix(".bin"): file for path, file in load_site(gzip_assets=True).items()
    }
    exported_bytes = sum(len(exported_files[path].content) for path in paths)
    glyphspot_ms, baseline_ms = (
        statistics.median(glyphspot_times),
        statistics.median(baseline_times),
    )
    print(f"First result on a cold page, median of {rounds}")
    print(f"  glyphspot {glyphspot_ms:6.0f} ms {glyphspot_bytes / 1e6:6.2f} MB")
    print(f"  baseline  {baseline_ms:6.0f} ms {baseline_bytes / 1e6:6.2f} MB")
    print(f"  glyphspot takes {glyphspot_ms / baseline_ms:.2f} of the baseline's time")
    print(f"  the first recognition downloads {recognition_bytes / 1e6:.2f} MB in all")
    print(f"  from a host without HTTP compression it is {exported_bytes / 1e6:.2f} MB")


def report_speed(page, baseline_page, rounds):
    page.evaluate(START_SCRIPT)
    baseline_page.evaluate(baseline_detector.START_SCRIPT)
    for method in METHODS:
        page.evaluate(TIME_PHOTOS_SCRIPT, method)  # warms up the JIT
    baseline_ms, timings = [], {method: [] for method in METHODS}
    for _ in range(rounds):  # interleaved, so that background load affects both
        baseline_ms += [baseline_page.evaluate("timeBaseline(960, 720)") for _ in range(4)][1:]
        for method in METHODS:
            timings[method] += page.evaluate(TIME_PHOTOS_SCRIPT, method)

    print(f"\nDetection, mean of {rounds} rounds")
    report_calls(timings, baseline_ms)


def report_screens(page, baseline_page, directory, rounds):
    images = [encode_base64(path.read_bytes()) for path in find_images(directory)]
    for image in images[:3]:
        page.evaluate(TIME_SCREEN_SCRIPT, image)
    baseline_ms, detection_calls, recognition_calls = [], [], []
    for image in images * rounds:
        size, detection_call, recognition_call = page.evaluate(TIME_SCREEN_SCRIPT, image)
        baseline_ms.append(baseline_page.evaluate("size => timeBaseline(...size)", size))
        detection_calls.append(detection_call)
        recognition_calls.append(recognition_call)
    print(f"\n{directory}, from bitmaps")
    report_calls({"detection": detection_calls, "with text": recognition_calls}, baseline_ms)


def report_calls(timings, baseline_ms):
    print(f"  baseline  {np.mean(baseline_ms):6.1f} ms on 2 threads")
    for name, calls in timings.items():
        totals = [total for total, _ in calls]
        mean, p95 = np.mean(totals), np.percentile(totals, 95)
        speedup = np.mean(baseline_ms) / mean
        print(f"  {name:9} {mean:6.1f} ms, {speedup:.1f}x as fast; p95 {p95:.1f} ms", end="")
        print(f", {p95 / mean:.2f}x the mean")
        stages = sum((Counter(stages) for _, stages in calls), Counter())
        stages["RPC and other"] = sum(totals) - stages.total()
        for stage, ms in stages.items():
            print(f"    {stage:20} {ms / len(calls):6.2f} ms {ms / sum(totals):4.0%}")


@click.command()
@click.argument("directories", nargs=-1, required=True, type=EXISTING_DIRECTORY)
@click.option("--photos", "count", default=25, help="The number of photos from each directory.")
@click.option(
    "--screens", type=EXISTING_DIRECTORY, help="Images to detect and recognize at full size."
)
@click.option("--rounds", default=5)
@click.option(
    "--frames", "frame_count", default=10_000, help="The number of 720p frames for the heap test."
)
def main(directories, count, screens, rounds, frame_count):
    assemble_site()
    photos = [photo for directory in directories for photo in sample_photos(directory, count)]
    with (
        run_glyphspot_server() as (site_url, _),
        baseline_detector.run_baseline_server() as (baseline_url, baseline_bytes),
        sync_playwright() as playwright,
    ):
        browser, url = start_chromium(playwright), site_url + STATIC_PAGE
        print(
            f"Chromium {browser.version}, {len(photos)} photos of {PHOTO_SIZE[0]}x{PHOTO_SIZE[1]}\n"
        )
        report_startup(browser, url, baseline_url, baseline_bytes, photos, rounds)
        page = open_page(browser, url, photos)
        with open_page(browser, baseline_url) as baseline_page:
            report_speed(page, baseline_page, rounds)
            if screens:
                report_screens(page, baseline_page, screens, rounds)
        heap_sizes_mb = page.evaluate(SAMPLE_HEAP_SCRIPT, frame_count)
    first_pass_heap_mb = heap_sizes_mb[: len(photos)][-1]
    print(f"\nHeap at 720p: {first_pass_heap_mb:.0f} MB after one pass of the photos, ", end="")
    print(f"at most {max(heap_sizes_mb):.0f} MB over {frame_count} frames")
    print("\nNatively, on the first directory: ", end="")
    click.get_current_context().invoke(mser.main, directory=directories[0])


if __name__ == "__main__":
    main()
