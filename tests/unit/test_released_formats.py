"""Files written by earlier releases still load.

`released` contains the format 1 model of release 0.1.0 and a result of it. The default detector and
the Greek recognizer are format 2.
"""

import json
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest

import glyphspot
from glyphspot import exports
from glyphspot.detection.cnn.config import PostprocessConfig
from glyphspot.kernels.layers import deserialize_layers, serialize_layers
from glyphspot.model_io import DEFAULT_MODEL_DIRECTORY, load_state_dict, save_state_dict
from glyphspot.pipeline import recognize_text
from glyphspot.platforms.pillow import open_image

FORMAT_1_DIRECTORY = Path(__file__).with_name("released")
IMAGE_PATH = FORMAT_1_DIRECTORY / "sign.png"
SAVED_RESULT = json.loads((FORMAT_1_DIRECTORY / "sign.lines.json").read_text())

FORMAT_2_CONFIG_FIELDS = {
    "settings.least_bulge": "min_relative_sagitta",
    "settings.most_straying": "max_rms_residual",
    "settings.levelling": "max_angle_snap",
    "settings.sparse_edges": "max_sparse_edge_density",
    "settings.end_margin": "end_margin",
    "settings.side_margin": "side_margin",
    "settings.least_margin": "min_margin",
    "settings.least_margin_in_print": "dense_min_margin",
    "settings.word_share": "word_probability_ratio",
    "settings.word_share_in_print": "dense_word_probability_ratio",
    "settings.line_end_margin_in_print": "dense_line_end_margin",
    "settings.line_side_margin_in_print": "dense_line_side_margin",
}
FORMAT_2_LAYER_NAMES = {
    "spotter": "edges4 down8 strokes8 down16 inner16 glyphs16 down32 inner32 words32 wider32 "
    "blocks32 up32 joined16 lines16 rows16 up16 joined8 lines8 cells",
    "inspector": "edges down strokes flatter glyphs columns reach1 reach8 reach4 reach2 reach6 "
    "settled slices",
}
FORMAT_2_LAYER_KEYS = "name channels kernel stride dilation source addend enlarging rectified"


def test_format_1_model_reproduces_saved_result():
    result = glyphspot.detect(IMAGE_PATH, models=FORMAT_1_DIRECTORY, sensitivity=0.9)
    assert result["lines"] == SAVED_RESULT["lines"]


def test_format_1_model_saved_in_current_format_reproduces_saved_result(tmp_path):
    save_state_dict("strokes", tmp_path, load_state_dict("strokes", FORMAT_1_DIRECTORY))
    result = glyphspot.detect(IMAGE_PATH, models=tmp_path, sensitivity=0.9)
    assert result["lines"] == SAVED_RESULT["lines"]


def test_format_2_keys_are_unchanged():
    expected_keys = {"format_version", "method", "score.weights", "score.bias"}
    expected_keys.update(FORMAT_2_CONFIG_FIELDS)
    for prefix, layer_names in FORMAT_2_LAYER_NAMES.items():
        expected_keys.add(f"{prefix}.layers")
        for name in layer_names.split():
            expected_keys.update(
                f"{prefix}.{name}.{key}" for key in ("weights", "scales", "biases")
            )
    with np.load(DEFAULT_MODEL_DIRECTORY / "strokes.npz") as archive:
        assert archive["format_version"] == 2
        assert set(archive) == expected_keys


def test_format_2_config_keys_map_to_their_fields():
    # Distinct values, so that two swapped keys fail.
    state_dict = {key: np.array(float(i)) for i, key in enumerate(FORMAT_2_CONFIG_FIELDS)}
    config = PostprocessConfig.from_state_dict(state_dict)
    assert asdict(config) == {name: state_dict[key] for key, name in FORMAT_2_CONFIG_FIELDS.items()}
    assert config.to_state_dict() == state_dict


@pytest.mark.parametrize("prefix", FORMAT_2_LAYER_NAMES)
def test_format_2_layers_are_saved_with_their_stored_keys(prefix):
    state_dict, key = load_state_dict("strokes", DEFAULT_MODEL_DIRECTORY), f"{prefix}.layers"
    serialized_layers = serialize_layers(deserialize_layers(state_dict, prefix), prefix)
    layer_specs = json.loads(str(serialized_layers[key]))
    assert layer_specs == json.loads(str(state_dict[key]))
    assert all(spec.keys() == set(FORMAT_2_LAYER_KEYS.split()) for spec in layer_specs)


def test_format_2_recognizer_in_a_model_directory_is_used(tmp_path):
    with np.load(DEFAULT_MODEL_DIRECTORY / "greek.npz") as archive:
        assert archive["format_version"] == 2
        # The Greek recognizer reads Latin too, so it stands in for a fine-tuned Latin one.
        np.savez(tmp_path / "latin.npz", **{**archive, "method": "latin", "confidence.bias": -99.0})
    result = recognize_text(open_image(IMAGE_PATH), SAVED_RESULT, "eng", tmp_path)
    assert ("Museum", 0) in [(line["text"], line["confidence"]) for line in result["lines"]]


def test_directory_without_recognizer_falls_back_to_default():
    result = glyphspot.detect(IMAGE_PATH, models=FORMAT_1_DIRECTORY, read="auto")
    assert result["lines"][0]["text"] == "Harbour Road 25"


@pytest.mark.parametrize("format", exports.FORMATS)
def test_saved_result_can_be_exported(format):
    source = open_image(IMAGE_PATH)
    result = (
        recognize_text(source, SAVED_RESULT) if format in exports.TEXT_FORMATS else SAVED_RESULT
    )
    files = exports.export_result(format, source, result, "sign.png")
    assert len(files) == (len(SAVED_RESULT["lines"]) if format == "crops" else 1)


def test_saved_result_can_be_recognized():
    result = recognize_text(open_image(IMAGE_PATH), SAVED_RESULT)
    assert "Museum" in [line["text"] for line in result["lines"]]
