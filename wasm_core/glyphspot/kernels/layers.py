"""A network's architecture as data: its validation for the C kernel, and its serialization."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..errors import ModelError
from ..model_io import StateDict

INPUT_NAME = "input"  # the `source` of a layer that reads the network's input
MAX_PATCH_SIZE = 1024  # GS_MAX_PATCH_SIZE: the kernel's im2col buffer is on its stack
_MAX_STEP = 64  # for strides and dilations: keeps the kernel's offsets within 32 bits

# The model file format, which must not change: each Layer field's JSON key, and the input's name.
_STORED_KEYS = {
    "name": "name",
    "channels": "channels",
    "kernel": "kernel",
    "stride": "stride",
    "dilation": "dilation",
    "source": "source",
    "residual": "addend",
    "upsample_residual": "enlarging",
    "relu": "rectified",
}
_STORED_INPUT_NAME = "picture"
_FIELD_NAMES = {key: field for field, key in _STORED_KEYS.items()}


class Layer(NamedTuple):
    """A convolution of the layer `source` (default: the previous one), plus the layer `residual`.

    `kernel` and `stride` are (rows, columns); `dilation` is horizontal. Odd kernel sizes get "same"
    padding and even ones none. With `upsample_residual`, the residual has half the output's size
    and is upsampled 2x by nearest neighbor.
    """

    name: str
    channels: int
    kernel: tuple[int, int] = (3, 3)
    stride: tuple[int, int] = (1, 1)
    dilation: int = 1
    source: str | None = None
    residual: str | None = None
    upsample_residual: bool = False
    relu: bool = True

    @property
    def padding(self) -> tuple[int, int]:
        pad_y, pad_x = (size // 2 if size % 2 else 0 for size in self.kernel)
        return pad_y, pad_x * self.dilation


def resolve_layer_inputs(
    layers: Sequence[Layer], input_channels: int = 4
) -> list[tuple[Layer, str, int]]:
    """Return (layer, source name, source channels) for each layer.

    Raises ModelError for a layer that the C kernel cannot run.
    """
    channels_by_name, previous_name, resolved = {INPUT_NAME: input_channels}, INPUT_NAME, []
    for layer in layers:
        source = layer.source or previous_name
        if error := _get_validation_error(layer, source, channels_by_name):
            raise ModelError(f"layer {layer.name!r}: {error}")
        resolved.append((layer, source, channels_by_name[source]))
        channels_by_name[layer.name], previous_name = layer.channels, layer.name
    return resolved


def _get_validation_error(
    layer: Layer, source: str, channels_by_name: dict[str, int]
) -> str | None:
    steps = (*layer.stride, layer.dilation)
    if not all(type(size) is int and size > 0 for size in (layer.channels, *layer.kernel, *steps)):
        return (
            "channels, kernel, stride and dilation must be positive integers, "
            f"got {layer.channels!r}, {layer.kernel}, {layer.stride} and {layer.dilation!r}"
        )
    if max(steps) > _MAX_STEP:
        return f"stride and dilation must be at most {_MAX_STEP}, got {max(steps)}"
    if layer.name in channels_by_name:
        return "name is already in use"
    if source not in channels_by_name:
        return f"source must be an earlier layer, got {source!r}"
    if layer.channels % 8:
        return f"channels must be a multiple of 8, got {layer.channels}"
    if layer.residual and (
        layer.residual == INPUT_NAME or channels_by_name.get(layer.residual) != layer.channels
    ):
        return (
            f"residual must be an earlier layer with {layer.channels} channels, "
            f"got {layer.residual!r}"
        )
    patch_size = layer.kernel[0] * layer.kernel[1] * channels_by_name[source]
    if patch_size > MAX_PATCH_SIZE:
        return f"kernel area * input channels must be at most {MAX_PATCH_SIZE}, got {patch_size}"
    return None


def serialize_layers(layers: Sequence[Layer], prefix: str) -> StateDict:
    """Return the state dict entry `PREFIX.layers`: the layers as a JSON string."""
    return {f"{prefix}.layers": np.array(json.dumps([*map(_serialize_layer, layers)]))}


def deserialize_layers(state_dict: StateDict, prefix: str) -> list[Layer]:
    """Parse the entry `PREFIX.layers`, which must list at least one layer."""
    try:
        first_record, *other_records = json.loads(str(state_dict[f"{prefix}.layers"]))
        return [_deserialize_layer(record) for record in (first_record, *other_records)]
    except (LookupError, TypeError, ValueError, RecursionError) as error:
        raise ModelError(
            f"array '{prefix}.layers' must be a non-empty JSON list of layers ({error!r})"
        ) from error


def _serialize_layer(layer: Layer) -> dict[str, Any]:
    if layer.source == INPUT_NAME:
        layer = layer._replace(source=_STORED_INPUT_NAME)
    return {_STORED_KEYS[field]: value for field, value in layer._asdict().items()}


def _deserialize_layer(record: dict[str, Any]) -> Layer:
    layer = Layer(**{_FIELD_NAMES[key]: record[key] for key in record})
    (kernel_height, kernel_width), (stride_y, stride_x) = layer.kernel, layer.stride
    return layer._replace(
        name=_deserialize_name(layer.name),
        kernel=(kernel_height, kernel_width),
        stride=(stride_y, stride_x),
        source=_deserialize_name(layer.source) if layer.source else None,
        residual=_deserialize_name(layer.residual) if layer.residual else None,
        upsample_residual=bool(layer.upsample_residual),
        relu=bool(layer.relu),
    )


def _deserialize_name(stored_name: object) -> str:
    return INPUT_NAME if stored_name == _STORED_INPUT_NAME else str(stored_name)
