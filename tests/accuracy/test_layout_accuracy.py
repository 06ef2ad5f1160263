"""Accuracy of table layout and of PII redaction. Run with -s to see the metrics."""

import io
import json
import random
import subprocess
import sys

import numpy as np
from PIL import Image, ImageDraw

import glyphspot
from glyphspot_server.annotations import load_annotations
from glyphspot_server.training.synthetic.random_strings import fill_template
from tests.benchmarks.layout.metrics import score_pages
from tests.benchmarks.layout.pages import HELD_OUT_SEEDS
from tests.support.data import DATA_DIRECTORY, requires_data
from tests.support.servers import ENVIRONMENT, GLYPHSPOT_COMMAND
from tests.support.synthetic_images import load_font


def test_generated_pages_have_whole_paragraphs_and_correct_cells():
    scores = [score for _, score in score_pages(HELD_OUT_SEEDS)]
    paragraph_accuracy = np.mean([value for score in scores for value in score.paragraphs.values()])
    cell_accuracy = np.mean([value for score in scores for value in score.cells.values()])
    print(f"\n{paragraph_accuracy:.4f} of paragraphs, {cell_accuracy:.4f} of cells")
    assert paragraph_accuracy >= 0.97
    assert cell_accuracy >= 0.98


def iterate_expected_rows(annotation):
    """Yield each row's cell texts. A gap above 1.5 word heights separates two cells."""
    (left, top), (right, bottom) = annotation.quads.min(axis=1).T, annotation.quads.max(axis=1).T
    height, center_y = np.median(bottom - top), (top + bottom) / 2
    order = np.argsort(center_y)
    for row in np.split(order, np.flatnonzero(np.diff(center_y[order]) > height) + 1):
        row = row[np.argsort(left[row])]
        cells = np.split(row, np.flatnonzero(left[row[1:]] - right[row[:-1]] > 1.5 * height) + 1)
        yield [" ".join(annotation.texts[word_index] for word_index in cell) for cell in cells]


@requires_data
def test_table_cells_have_correct_text_and_position():
    is_correct = []
    for annotation in load_annotations(DATA_DIRECTORY / "tables" / "val"):
        text = glyphspot.lay_out(glyphspot.detect(annotation.path, read="auto"))["text"]
        actual_cells = {
            (y, x): cell
            for y, row in enumerate(text.splitlines())
            for x, cell in enumerate(row.split("\t"))
        }
        for y, row in enumerate(iterate_expected_rows(annotation)):
            is_correct += [actual_cells.get((y, x)) == cell for x, cell in enumerate(row)]
    print(f"\n{np.mean(is_correct):.4f} of {len(is_correct)} cells")
    assert np.mean(is_correct) >= 0.98


@requires_data
def test_pii_is_redacted_and_other_words_are_preserved(tmp_path):
    """Two items are rotated, so their axis-aligned labels also contain other words.

    The pages' names and street addresses are unlabeled, so "private" counts them as other words.
    test_pii_accuracy.py has the stricter limit for the labeled kinds alone.
    """
    directory = DATA_DIRECTORY / "screens" / "val"
    arguments = ["detect", directory, "--save=hidden", "--hide=private", "--out", tmp_path]
    subprocess.run(
        [*GLYPHSPOT_COMMAND, *arguments], env=ENVIRONMENT, check=True, stdout=subprocess.DEVNULL
    )
    scorer_path = DATA_DIRECTORY.parent / "tools" / "score_hiding.py"
    report = json.loads(subprocess.check_output([sys.executable, scorer_path, directory, tmp_path]))
    print(f"\n{report}")
    assert report["private_items_hidden"] >= 0.97
    assert report["other_words_untouched"] >= 0.91


PII_TEMPLATES = [
    "#### #### #### ####",
    "+## #### ######",
    "(###) ###-####",
    "1##.##.#.1##",
    "~~~~~.~~~~§example.org",
    "GB## @@@@ #### #### #### ##",
    "????????????????????????",
]
FONT_FAMILIES = [
    "Roboto",
    "Inter",
    "Liberation Serif",
    "DejaVu Sans Mono",
    "Lato",
    "Open Sans:bold",
]
SENTENCES = ["Please send it to {} before noon", "Saved as {}.", "{} was changed", "Contact: {}"]


def render_pii_screenshot(rng):
    """Return a JPEG-compressed screenshot, and a foreground mask for each PII string in it."""
    size, is_dark = rng.randint(12, 22), rng.random() < 0.3
    font, image = load_font(rng.choice(FONT_FAMILIES), size), Image.new("L", (900, 20 * size), 255)
    masks = {}
    for line_index, template in enumerate(rng.sample(PII_TEMPLATES, len(PII_TEMPLATES))):
        (prefix, suffix), pii = rng.choice(SENTENCES).split("{}"), fill_template(rng, template)
        y, mask_image = (1 + 2.5 * line_index) * size, Image.new("L", image.size)
        ImageDraw.Draw(image).text((20, y), prefix + pii + suffix, 40, font)
        ImageDraw.Draw(mask_image).text((20 + font.getlength(prefix), y), pii, 255, font)
        masks[pii] = np.asarray(mask_image) > 127
    buffer = io.BytesIO()
    image.point(lambda value: 280 - value if is_dark else value).save(buffer, "JPEG", quality=70)
    return Image.open(buffer), masks


def test_synthetic_pii_is_fully_redacted():
    rng, exposed_pii, image_count = random.Random(0), [], 40
    for image, masks in (render_pii_screenshot(rng) for _ in range(image_count)):
        result = glyphspot.detect(image, hide="private")
        [redacted_bytes] = glyphspot.export("hidden", image, result).values()
        is_visible = np.asarray(Image.open(io.BytesIO(redacted_bytes))).any(axis=2)
        exposed_pii += [pii for pii, mask in masks.items() if is_visible[mask].mean() > 0.02]
    pii_count = image_count * len(PII_TEMPLATES)
    print(f"\n{len(exposed_pii)} of {pii_count} synthetic PII strings are exposed: {exposed_pii}")
    assert exposed_pii == []
