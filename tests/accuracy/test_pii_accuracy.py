"""Private data that selective redaction leaves readable. Run with -s to see the metrics."""

import json
from collections import Counter
from pathlib import Path

import pytest

import glyphspot
from glyphspot.core.options import PRIVATE_KINDS
from tests.support.data import DATA_DIRECTORY, requires_data, score_redaction
from tests.support.pii_documents import draw_document, draw_screenshot

PATTERN_KINDS, PERSONAL_KINDS = "email,phone,card,iban,ip,key", "name,address,birth-date,id"
SCREENSHOTS_PER_KIND, DOCUMENT_COUNT = 20, 200
# Model-labelled: for each image of forms/val, the kind and the box indices of each item.
FORMS_LABELS_PATH = Path(__file__).with_name("forms_pii.json")


@pytest.mark.parametrize("kind", PRIVATE_KINDS)
def test_item_is_hidden_at_any_width_font_and_container(kind):
    leaks = []
    for seed in range(SCREENSHOTS_PER_KIND):
        canvas = draw_screenshot(seed, kind)
        is_hidden, _ = canvas.score_redaction(glyphspot.detect(canvas.image, hide=kind))
        [(pii, is_item_hidden)] = is_hidden.items()
        leaks += [] if is_item_hidden else [(seed, pii.text)]
    assert leaks == []


@pytest.mark.timeout(1200)
def test_people_are_hidden_in_generated_letters_and_forms():
    totals, hidden_counts, untouched_flags = Counter(), Counter(), []
    for canvas in map(draw_document, range(DOCUMENT_COUNT)):
        is_hidden, words = canvas.score_redaction(glyphspot.detect(canvas.image, hide="private"))
        totals.update(pii.kind for pii in is_hidden)
        hidden_counts.update(pii.kind for pii in is_hidden if is_hidden[pii])
        untouched_flags += [is_untouched for _, is_untouched in words]
    untouched_fraction = sum(untouched_flags) / len(untouched_flags)
    print(f"\nhidden {dict(hidden_counts)} of {dict(totals)}, untouched {untouched_fraction:.4f}")
    for kind in PERSONAL_KINDS.split(","):
        assert hidden_counts[kind] >= 0.9 * totals[kind] > 0, kind
    assert untouched_fraction >= 0.95


@requires_data
def test_wrapped_masked_and_boxed_items_are_hidden(tmp_path):
    directory = DATA_DIRECTORY.parent / "faults" / "private-details" / "val"
    options = ["--hide", PATTERN_KINDS, "--hide-text", "Maren Oakhollow"]
    report = score_redaction(directory, tmp_path, *options)
    assert report["private_items_hidden"] >= 0.99
    assert report["other_words_untouched"] >= 0.97


@requires_data
def test_items_planted_in_screenshots_are_hidden(tmp_path):
    report = score_redaction(DATA_DIRECTORY / "screens" / "val", tmp_path, "--hide", PATTERN_KINDS)
    # Two items are diagonal, and their axis-aligned labels include words that must stay readable.
    assert report["private_items_hidden"] >= round(69 / 71, 4)
    assert report["other_words_untouched"] >= 0.97


@requires_data
def test_people_are_hidden_in_scanned_forms(tmp_path):
    source_directory, directory = DATA_DIRECTORY / "forms" / "val", tmp_path / "forms"
    directory.mkdir()
    items_by_image = json.loads(FORMS_LABELS_PATH.read_text())
    rows = [*map(json.loads, (source_directory / "labels.jsonl").read_text("utf-8").splitlines())]
    for row in rows:
        (directory / row["image"]).write_bytes((source_directory / row["image"]).read_bytes())
        for item, (kind, box_indices) in enumerate(items_by_image.get(row["image"], [])):
            for index in box_indices:
                row["boxes"][index] |= {"kind": kind, "item": item}
    (directory / "labels.jsonl").write_text("\n".join(map(json.dumps, rows)))
    report = score_redaction(directory, tmp_path / "redacted", "--hide", PERSONAL_KINDS)
    assert report["private_items_hidden"] >= 0.7
    assert report["other_words_untouched"] >= 0.88
