import shutil

import cv2
import numpy as np
import pytest

from glyphspot_server.training.synthetic import font_files
from glyphspot_server.training.synthetic.fonts import find_font_families
from glyphspot_server.training.synthetic.scenes import (
    SCRIPT_LANGUAGES,
    BackgroundSampler,
    SceneConfig,
    SceneGenerator,
)
from tests.support.synthetic_images import load_font


@pytest.fixture(scope="module")
def backgrounds():
    return BackgroundSampler()


@pytest.mark.parametrize("script", SCRIPT_LANGUAGES)
@pytest.mark.parametrize("signage_probability", [0, 1])
def test_labels_enclose_the_glyph_mask_tightly(backgrounds, script, signage_probability):
    config = SceneConfig(
        script_weights={script: 1},
        font_size_range=(20, 50),
        rotation_probability=0.5,
        signage_probability=signage_probability,
    )
    scene = SceneGenerator(backgrounds, config)(1)
    labels = scene.labels
    assert len(labels.lines) == len(scene.texts) > 0
    for boxes in (labels.lines, labels.words):
        label_mask = np.zeros_like(scene.glyph_mask)
        for outline in boxes.to_outlines():
            cv2.fillPoly(label_mask, [outline.round().astype(np.int32)], 1)
        assert (label_mask[scene.glyph_mask > 0]).mean() > (0.98 if signage_probability else 0.99)
        assert (scene.glyph_mask[label_mask > 0] > 0).mean() > 0.04


def test_scenes_are_deterministic_for_a_seed(backgrounds):
    generator = SceneGenerator(backgrounds)
    np.testing.assert_array_equal(generator(3).pixels, generator(3).pixels)
    assert (generator(3).pixels != generator(4).pixels).any()


def test_held_out_and_training_fonts_are_disjoint():
    training_paths, held_out_paths = (
        {face.path for family in find_font_families("ug", held_out=held_out) for face in family}
        for held_out in (False, True)
    )
    assert training_paths
    assert held_out_paths
    assert not training_paths & held_out_paths


def test_font_directories_are_scanned_without_fontconfig(tmp_path, monkeypatch):
    path = shutil.copy(load_font("DejaVu Sans", 12).path, tmp_path)
    (tmp_path / "damaged.ttf").write_text("no font")
    monkeypatch.setattr(font_files, "FONT_DIRECTORIES", [tmp_path, tmp_path / "absent"])
    monkeypatch.setenv("PATH", str(tmp_path))

    (font_file,) = font_files.find_font_files()

    assert (font_file.path, font_file.family) == (str(path), "DejaVu Sans")
    assert {"a", "Ж", "北"} & font_file.characters == {"a", "Ж"}
