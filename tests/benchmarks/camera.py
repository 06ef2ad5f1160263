"""Detections per second in the web app, with a 720p file as a fake camera at 30 FPS.

    python -m tests.benchmarks.camera [IMAGE]

The camera pans over the image, by default one of the app's samples.
"""

import math
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps
from playwright.sync_api import expect, sync_playwright

from build_scripts.assemble import assemble_site
from build_scripts.paths import WEB
from tests.e2e.page_fixtures import POSTER_SIZE, write_fake_camera_video
from tests.support.servers import run_glyphspot_server, start_chromium

WARMUP_S, MEASUREMENT_S = 5, 10
FRAME_COUNT, PAN_RADIUS = 60, 40

# Records each detection, and the intervals between paints, which bound the input latency.
MEASURE_SCRIPT = """async seconds => {
  const detector = await (await import("./app/detector-loader.js")).detectorLoader.getDetector();
  const {detect} = detector;
  const durationsMs = [], maxSides = [], lineCounts = [], paintTimes = [];
  detector.detect = async (source, options) => {
    const start = performance.now();
    const result = await detect(source, options);
    durationsMs.push(performance.now() - start);
    maxSides.push(options.max_side);
    lineCounts.push(result.lines.length);
    return result;
  };
  const end = performance.now() + 1000 * seconds;
  while (performance.now() < end) paintTimes.push(await new Promise(requestAnimationFrame));
  return {durationsMs, maxSides, lineCounts, paintTimes};
}"""


def generate_panning_frames(image):
    width, height = POSTER_SIZE
    scene = ImageOps.fit(image.convert("RGB"), (width + 2 * PAN_RADIUS, height + 2 * PAN_RADIUS))
    for frame_index in range(FRAME_COUNT):
        phase = 2 * math.pi * frame_index / FRAME_COUNT
        x, y = round(PAN_RADIUS * (1 + math.cos(phase))), round(PAN_RADIUS * (1 + math.sin(phase)))
        yield scene.crop((x, y, x + width, y + height))


def measure_camera_mode(image):
    assemble_site()
    with tempfile.TemporaryDirectory() as directory, run_glyphspot_server() as (url, _):
        camera_flags = write_fake_camera_video(
            Path(directory) / "pan.y4m", [*generate_panning_frames(image)]
        )
        with sync_playwright() as playwright:
            page = start_chromium(playwright, *camera_flags).new_page(permissions=["camera"])
            page.goto(url)
            page.get_by_role("button", name="Camera").click()
            expect(page.get_by_role("status")).to_contain_text("fps", timeout=60_000)
            page.wait_for_timeout(1000 * WARMUP_S)
            samples = page.evaluate(MEASURE_SCRIPT, MEASUREMENT_S)
            return samples, page.get_by_role("status").inner_text()


def main(path=WEB / "app" / "samples" / "menu.webp"):
    samples, status = measure_camera_mode(Image.open(path))
    paint_intervals = np.diff(samples["paintTimes"])
    detection_rate = len(samples["durationsMs"]) / MEASUREMENT_S
    print(f"Detections per second {detection_rate:.1f} (status bar: {status})")
    print(f"Median detection      {np.median(samples['durationsMs']):.1f} ms")
    print(f"Median working size   {np.median(samples['maxSides']):.0f} px")
    print(f"Median lines          {np.median(samples['lineCounts']):.0f}")
    p95_ms, max_ms = np.percentile(paint_intervals, 95), paint_intervals.max()
    print(f"Between paints        {p95_ms:.0f} ms at p95, {max_ms:.0f} at most")


if __name__ == "__main__":
    main(*sys.argv[1:])
