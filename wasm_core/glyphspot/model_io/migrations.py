"""Migration of older model files to the current format. Every string here is a stored key."""

import json
from typing import Any

import numpy as np
from numpy.typing import NDArray

_MutableStateDict = dict[str, NDArray[Any]]

_POINTWISE, _STRIDE_2, _HORIZONTAL = {"kernel": (1, 1)}, {"stride": (2, 2)}, {"kernel": (1, 3)}
_LINEAR = _POINTWISE | {"rectified": False}

# Format 1 stored neither the layer graphs nor the post-processing thresholds.
_FORMAT_1_LAYERS: dict[str, list[tuple[str, int, dict[str, Any]]]] = {
    "spotter": [
        ("edges4", 24, {"kernel": (4, 4), "stride": (4, 4)}),
        ("down8", 32, _STRIDE_2),
        ("strokes8", 32, {"addend": "down8"}),
        ("down16", 48, _STRIDE_2),
        ("inner16", 48, {}),
        ("glyphs16", 48, {"addend": "down16"}),
        ("down32", 80, _STRIDE_2),
        ("inner32", 80, {}),
        ("words32", 80, {"addend": "down32"}),
        ("up32", 48, _LINEAR),
        ("joined16", 48, _POINTWISE | {"source": "glyphs16", "addend": "up32", "enlarging": True}),
        ("lines16", 48, {"addend": "joined16"}),
        ("up16", 32, _LINEAR),
        ("joined8", 32, _POINTWISE | {"source": "strokes8", "addend": "up16", "enlarging": True}),
        ("lines8", 32, {"addend": "joined8"}),
        ("cells", 32, _LINEAR),
    ],
    "inspector": [
        ("edges", 16, _STRIDE_2),
        ("down", 32, _STRIDE_2),
        ("strokes", 32, {"addend": "down"}),
        ("flatter", 48, {"stride": (2, 1)}),
        ("glyphs", 48, {"addend": "flatter"}),
        ("columns", 96, {"kernel": (4, 1)}),
        ("reach1", 96, _HORIZONTAL | {"addend": "columns"}),
        ("reach8", 96, _HORIZONTAL | {"dilation": 8, "addend": "reach1"}),
        ("reach4", 96, _HORIZONTAL | {"dilation": 4, "addend": "reach8"}),
        ("reach2", 96, _HORIZONTAL | {"dilation": 2, "addend": "reach4"}),
        ("slices", 16, _LINEAR),
    ],
}
_FORMAT_1_SETTINGS = {
    "least_bulge": 1e9,  # format 1 networks were not trained on curved text
    "most_straying": 1e9,
    "levelling": 0.0,
    "sparse_edges": 0.0,
    "end_margin": 0.06,
    "side_margin": 0.04,
    "least_margin": 1.6,
    "least_margin_in_print": 1.6,
    "word_share": 0.4,
    "word_share_in_print": 0.4,
    "line_end_margin_in_print": 0.0,
    "line_side_margin_in_print": 0.0,
}
# In format 2, a recognizer's name implied its width scale.
_FORMAT_2_WIDTH_SCALES = (
    dict.fromkeys(("latin", "cyrillic", "greek", "hebrew"), 0.88)
    | dict.fromkeys(("han", "hangul"), 1.0)
    | dict.fromkeys(("arabic", "devanagari"), 1.15)
)


def migrate_state_dict(state_dict: _MutableStateDict, name: str, version: int) -> _MutableStateDict:
    """Convert a state dict of format `version` to the current format, preserving its results."""
    if version == 1 and name == "strokes":
        return _migrate_format_1_detector(state_dict)
    if version == 2 and name in _FORMAT_2_WIDTH_SCALES:
        return state_dict | {"width_scale": np.array(_FORMAT_2_WIDTH_SCALES[name])}
    return state_dict


def _migrate_format_1_detector(state_dict: _MutableStateDict) -> _MutableStateDict:
    updates: _MutableStateDict = {
        f"settings.{key}": np.array(value) for key, value in _FORMAT_1_SETTINGS.items()
    }
    for prefix, layers in _FORMAT_1_LAYERS.items():
        layer_specs = [
            {"name": layer_name, "channels": channels, **attributes}
            for layer_name, channels, attributes in layers
        ]
        updates[f"{prefix}.layers"] = np.array(json.dumps(layer_specs))
    if (weights := state_dict.get("score.weights")) is not None and weights.shape == (6,):
        updates["score.weights"] = np.append(weights, np.zeros(7))  # features added in format 2
    return state_dict | updates
