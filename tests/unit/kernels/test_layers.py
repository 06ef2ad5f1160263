"""Layer serialization and validation: no model file may cause an out-of-bounds access."""

import json
import re

import numpy as np
import pytest

from build_scripts.paths import C_SOURCES
from glyphspot import ModelError
from glyphspot.kernels import native
from glyphspot.kernels.layers import (
    INPUT_NAME,
    MAX_PATCH_SIZE,
    Layer,
    deserialize_layers,
    resolve_layer_inputs,
    serialize_layers,
)
from glyphspot.model_io import DEFAULT_MODEL_DIRECTORY
from glyphspot_server.training.detector.architecture import PROPOSAL_LAYERS

HEADER = (C_SOURCES / "glyphspot.h").read_text()


def test_max_patch_size_matches_header():
    assert f"#define GS_MAX_PATCH_SIZE {MAX_PATCH_SIZE} " in HEADER


def test_every_header_function_is_bound():
    assert set(re.findall(r"\bgs_(\w+)\(", HEADER)) <= set(vars(native))


@pytest.mark.parametrize(
    ("second_layer", "message"),
    [
        (Layer("b", 8), "at most 1024, got 1152"),
        (Layer("b", 12, (1, 1)), "multiple of 8, got 12"),
        (Layer("b", 8, (0, 1)), "must be positive integers"),
        (Layer("b", 8, (1, 1.5)), "must be positive integers"),
        (Layer("b", 8, (1, 3), dilation=2**30), "stride and dilation must be at most 64"),
        (Layer("a", 8, (1, 1)), "name is already in use"),
        (Layer("b", 8, (1, 1), source="later"), "source must be an earlier layer, got 'later'"),
        (Layer("b", 8, (1, 1), residual="a"), "residual must be an earlier layer with 8 channels"),
    ],
)
def test_unsupported_layer_is_rejected(second_layer, message):
    with pytest.raises(ModelError, match=message):
        resolve_layer_inputs([Layer("a", 128), second_layer])


def test_serialization_round_trips():
    assert deserialize_layers(serialize_layers(PROPOSAL_LAYERS, "net"), "net") == list(
        PROPOSAL_LAYERS
    )


@pytest.mark.parametrize("text", ["", "[]", "7", "[{}]", '[{"name": "a", "channels": 8, "x": 1}]'])
def test_malformed_layer_list_is_rejected(text):
    with pytest.raises(ModelError, match="must be a non-empty JSON list of layers"):
        deserialize_layers({"net.layers": np.array(text)}, "net")


def test_files_use_the_released_keys_and_input_name():
    layer = Layer("b", 8, source=INPUT_NAME, residual="a", upsample_residual=True, relu=False)
    stored = (
        '[{"name": "b", "channels": 8, "kernel": [3, 3], "stride": [1, 1], "dilation": 1, '
        '"source": "picture", "addend": "a", "enlarging": true, "rectified": false}]'
    )
    assert str(serialize_layers([layer], "net")["net.layers"]) == stored
    assert deserialize_layers({"net.layers": np.array(stored)}, "net") == [layer]


@pytest.mark.parametrize("field", ["residual", "upsample_residual", "relu"])
def test_field_names_are_not_accepted_as_stored_keys(field):
    stored = json.dumps([{"name": "a", "channels": 8, field: None}])
    with pytest.raises(ModelError, match=field):
        deserialize_layers({"net.layers": np.array(stored)}, "net")


def test_stored_input_name_is_reserved():
    stored = json.dumps([{"name": "picture", "channels": 8}])
    with pytest.raises(ModelError, match="name is already in use"):
        resolve_layer_inputs(deserialize_layers({"net.layers": np.array(stored)}, "net"))


@pytest.mark.parametrize(
    ("model_name", "prefix"),
    [("strokes", "spotter"), ("strokes", "inspector"), ("latin", "reader"), ("han", "reader")],
)
def test_bundled_layers_serialize_to_the_stored_json(model_name, prefix):
    key = f"{prefix}.layers"
    with np.load(DEFAULT_MODEL_DIRECTORY / f"{model_name}.npz") as archive:
        stored = archive[key]
    layers = deserialize_layers({key: stored}, prefix)
    assert str(serialize_layers(layers, prefix)[key]) == str(stored)
