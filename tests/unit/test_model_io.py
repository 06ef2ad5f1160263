import shutil

import numpy as np
import pytest

from glyphspot import ModelError
from glyphspot.methods import load_method
from glyphspot.model_io import (
    DEFAULT_MODEL_DIRECTORY,
    FORMAT_VERSION,
    load_state_dict,
    save_state_dict,
)

VALID_MODEL_PATH = DEFAULT_MODEL_DIRECTORY / "strokes.npz"


def make_model_writer(**overrides):
    """Return a function that writes the valid model with `overrides`. None removes a key."""

    def write_model(path):
        with np.load(VALID_MODEL_PATH) as archive:
            arrays = {**archive, **overrides}
        np.savez(path, **{key: array for key, array in arrays.items() if array is not None})

    return write_model


def write_with_flipped_byte(path):
    content = bytearray(VALID_MODEL_PATH.read_bytes())
    content[len(content) // 2] ^= 0xFF
    path.write_bytes(content)


@pytest.mark.parametrize(
    ("write_model", "message"),
    [
        (lambda path: None, "is missing"),
        (lambda path: path.write_bytes(b""), "is damaged"),
        (lambda path: path.write_bytes(VALID_MODEL_PATH.read_bytes()[:5000]), "is damaged"),
        (write_with_flipped_byte, "is damaged"),
        (make_model_writer(extra=np.array([print], object)), "is damaged"),
        (make_model_writer(format_version=FORMAT_VERSION + 1), "needs a newer glyphspot"),
        (make_model_writer(method="fastext"), "contains a fastext model, expected strokes"),
        (make_model_writer(**{"score.bias": None}), "array 'score.bias' is missing"),
        (make_model_writer(**{"score.bias": np.nan}), "finite numbers, got NaN"),
        (make_model_writer(**{"score.bias": "0"}), "finite numbers, got dtype <U1"),
        (make_model_writer(**{"spotter.cells.scales": np.ones(3)}), r"has shape \(3,\)"),
    ],
)
def test_invalid_model_error_names_file_and_cause(tmp_path, write_model, message):
    write_model(tmp_path / "strokes.npz")
    with pytest.raises(ModelError, match=f"strokes.npz .*{message}"):
        load_method("strokes", tmp_path)


def test_state_dict_round_trips(tmp_path):
    shutil.copy(VALID_MODEL_PATH, tmp_path)
    state_dict = load_state_dict("strokes", tmp_path)
    save_state_dict("strokes", tmp_path, state_dict)
    np.testing.assert_equal(load_state_dict("strokes", tmp_path), state_dict)


def test_default_detector_weights_are_under_one_megabyte():
    state_dict = load_state_dict("strokes", DEFAULT_MODEL_DIRECTORY)
    assert sum(array.nbytes for array in state_dict.values()) < 1_000_000
