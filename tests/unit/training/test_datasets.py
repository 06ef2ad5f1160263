import numpy as np
import pytest
from PIL import Image

from glyphspot_server.training.datasets import load_examples
from glyphspot_server.training.labels import build_labels
from tests.support.synthetic_images import make_boxes

EXIF_ORIENTATION_TAG, ROTATE_90_CW = 0x112, 6


def test_labels_apply_after_exif_rotation(tmp_path):
    image = Image.new("RGB", (200, 100), "white")
    image.paste("black", (120, 10, 180, 30))
    (directory := tmp_path / "photos" / "train").mkdir(parents=True)
    exif = Image.Exif()
    exif[EXIF_ORIENTATION_TAG] = ROTATE_90_CW
    image.rotate(90, expand=True).save(directory / "a.jpg", exif=exif)
    (directory / "gt_a.txt").write_text("120,10,180,10,180,30,120,30,word")

    (example,) = load_examples(tmp_path)

    (left, top), _, (right, bottom), _ = example.labels.lines.to_quads()[0].astype(int)
    assert example.load_pixels().shape == (100, 200, 4)
    assert example.load_pixels()[top:bottom, left:right, 0].mean() < 20


def test_separate_image_and_label_directories_form_one_dataset(tmp_path):
    for subdirectory in ("images", "labels"):
        (tmp_path / subdirectory / "train").mkdir(parents=True)
    Image.new("RGB", (200, 100)).save(tmp_path / "images" / "train" / "a.png")
    (tmp_path / "labels" / "train" / "a.txt").write_text("120,10,180,30,word")
    assert [example.annotation.texts for example in load_examples(tmp_path)] == [("word",)]


@pytest.mark.parametrize(
    ("gap", "line_count", "ignored_count"), [(10, 1, 0), (30, 2, 1), (70, 2, 0)]
)
def test_close_words_merge_and_an_ambiguous_gap_is_ignored(gap, line_count, ignored_count):
    words = make_boxes([50, 20, 60, 20], [110 + gap, 20, 60, 20])
    labels = build_labels(words.to_quads(), ["one", "two"], np.zeros(2, bool), "word")
    assert (len(labels.lines), len(labels.ignored)) == (line_count, ignored_count)
