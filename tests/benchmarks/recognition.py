"""Recognition latency in the browser, and the character error rate by language.

python -m tests.benchmarks.recognition added DIRECTORY...
python -m tests.benchmarks.recognition languages [--beside SITE]
"""

import contextlib
import unicodedata
from functools import partial
from unittest import mock

import click
import numpy as np
from PIL import Image
from playwright.sync_api import sync_playwright
from rapidfuzz.distance import Levenshtein

from build_scripts.assemble import assemble_site
from glyphspot.pipeline import recognize_text
from glyphspot.platforms.pillow import find_images, open_image
from glyphspot_server.commands.options import EXISTING_DIRECTORY
from glyphspot_server.training.synthetic.scenes import (
    SCRIPT_LANGUAGES,
    BackgroundSampler,
    SceneConfig,
    SceneGenerator,
)
from tests.e2e.api_fixtures import encode_base64, encode_image, start_detector
from tests.support.servers import run_glyphspot_server, run_static_server, start_chromium

BASELINE_LANGUAGES = {"eng": "en", "uig": "ug", "ara": "ar", "heb": "he", "chi_sim": "zh"}
SCENE_LANGUAGES = BASELINE_LANGUAGES | {
    "rus": "ru",
    "ell": "el",
    "fas": "fa",
    "urd": "ur",
    "hin": "hi",
    "chi_tra": "zh_Hant",
    "jpn": "ja",
    "kor": "ko",
}

# The milliseconds of a detection from the file, without and with recognition.
TIME_RECOGNITION_SCRIPT = """async ([image, read]) => {
  const file = base64ToFile(image), times = [];
  for (const options of [{}, { read }]) {
    const start = performance.now();
    await detector.detect(file, options);
    times.push(performance.now() - start);
  }
  return times;
}"""
RECOGNIZE_LINES_SCRIPT = """async ([scene, result, languages]) =>
  (await detector.read(base64ToFile(scene), result, { languages })).lines"""


@contextlib.contextmanager
def open_detector_page():
    assemble_site()
    with run_glyphspot_server() as (url, _), sync_playwright() as playwright:
        yield start_detector(start_chromium(playwright).new_page(), url)


@click.group()
def main():
    pass


@main.command("added")
@click.argument("directories", nargs=-1, required=True, type=EXISTING_DIRECTORY)
@click.option(
    "--beside", "baseline_site", type=EXISTING_DIRECTORY, help="Another release's exported site."
)
def report_added_latency(directories, baseline_site):
    """The time that recognition adds to a detection in Chromium, averaged per directory."""
    with open_detector_page() as page, contextlib.ExitStack() as servers:
        pages = {"this site": (page, "auto")}
        if baseline_site:
            url = servers.enter_context(run_static_server(baseline_site))
            pages[str(baseline_site)] = start_detector(page.context.browser.new_page(), url), "eng"
        for directory in directories:
            images = [encode_base64(path.read_bytes()) for path in find_images(directory)]
            times = [
                [
                    site_page.evaluate(TIME_RECOGNITION_SCRIPT, [image, codes])
                    for site_page, codes in pages.values()
                ]
                for image in [images[0], *images]
            ]
            for name, (detection_ms, total_ms) in zip(
                pages, np.mean(times[1:], axis=0), strict=True
            ):
                added_ms = total_ms - detection_ms
                click.echo(
                    f"{directory}, {name}: {detection_ms:.0f} ms, and {added_ms:.0f} to recognize"
                )


def compute_error_rate(scenes, recognize_lines):
    """Return the character error rate on the labeled lines, ignoring spaces."""
    pairs = []
    for scene in scenes:
        height, width = scene.pixels.shape[:2]
        lines = [
            {"quad": quad, "angle": 0, "score": 1, "words": [], "id": index}
            for index, quad in enumerate(scene.labels.lines.to_quads().tolist())
        ]
        result = {"width": width, "height": height, "lines": lines}
        for line in recognize_lines(Image.fromarray(scene.pixels), result):
            texts = scene.texts[line["id"]], line["text"]
            pairs.append([unicodedata.normalize("NFKC", text).replace(" ", "") for text in texts])
    edit_count = sum(Levenshtein.distance(*pair) for pair in pairs)
    return edit_count / sum(len(reference) for reference, _ in pairs)


def generate_hard_scenes(language, count):
    config = SceneConfig(
        640,
        480,
        {"one": 1},
        font_size_range=(22, 60),
        block_count_range=(3, 5),
        rotation_probability=0,
        held_out=True,
    )
    with mock.patch.dict(SCRIPT_LANGUAGES, one=(language,)):
        return [*map(SceneGenerator(BackgroundSampler(), config), range(1000, 1000 + count))]


def recognize_with_auto_language(image, result):
    return recognize_text(open_image(image), result)["lines"]


def recognize_in_browser(page, code, image, result):
    return page.evaluate(RECOGNIZE_LINES_SCRIPT, [encode_base64(encode_image(image)), result, code])


@main.command("languages")
@click.option("--scenes", "scene_count", default=60, help="The number of scenes per language.")
@click.option(
    "--beside",
    "baseline_site",
    type=EXISTING_DIRECTORY,
    help="Another release's site. It is given the language.",
)
def report_error_rates(scene_count, baseline_site):
    """The character error rate of each language, on the labeled lines of generated scenes."""
    with contextlib.ExitStack() as stack:
        if baseline_site:
            browser = start_chromium(stack.enter_context(sync_playwright()))
            page = start_detector(
                browser.new_page(), stack.enter_context(run_static_server(baseline_site))
            )
        for code, language in SCENE_LANGUAGES.items():
            scenes = generate_hard_scenes(language, scene_count)
            row = f"{code:8} {compute_error_rate(scenes, recognize_with_auto_language):.3f}"
            if baseline_site and code in BASELINE_LANGUAGES:
                error_rate = compute_error_rate(scenes, partial(recognize_in_browser, page, code))
                row += f"  baseline {error_rate:.3f}"
            click.echo(row)


if __name__ == "__main__":
    main()
