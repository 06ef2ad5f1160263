"""Fixed-point inference of small convolutional networks, on the C kernel."""

from collections.abc import Sequence
from itertools import accumulate, count

import numpy as np
from numpy.typing import NDArray

from ..arrays import BoolArray, UInt8Array
from ..errors import ModelError
from ..model_io import StateDict, require_array
from . import native, threads
from .layers import INPUT_NAME, Layer, resolve_layer_inputs

ACTIVATION_SCALE = 256  # an int16 activation is its real value times this
BLOCK_SIZE = 32  # input pixels per side of a compute mask element; also a masked net's max stride
_MAX_INSTRUCTION_SET = 2  # GS_VNNI: the kernel uses the newest that the CPU supports, up to this
_FILTER_GROUP_SIZE = 32  # GS_FILTER_GROUP_SIZE
_CACHE_LINE_BYTES = 64

Activations = NDArray[np.int16]


class Network:
    """A quantized network, whose arrays in `state_dict` are `PREFIX.LAYER.{weights,scales,biases}`.

    Weights are int8, of shape (output channels, rows, columns, input channels). The per-channel
    scales and biases include ACTIVATION_SCALE.
    """

    def __init__(
        self,
        layers: Sequence[Layer],
        state_dict: StateDict,
        prefix: str,
        input_channels: int = 4,
    ) -> None:
        map_indices: dict[str | None, int] = {None: 0, INPUT_NAME: 0}
        map_indices |= {layer.name: index for index, layer in enumerate(layers, 1)}
        self._layers, self._input_indices, self._packed_layers = layers, [], []
        total_strides = [1]
        for layer, source, source_channels in resolve_layer_inputs(layers, input_channels):
            input_indices = map_indices[source], map_indices[layer.residual]
            packed = _pack_layer(layer, source_channels, input_indices, state_dict, prefix)
            total_strides.append(total_strides[map_indices[source]] * min(layer.stride))
            packed.mask_shift = (BLOCK_SIZE // total_strides[-1]).bit_length() - 1
            self._input_indices.append(input_indices)
            self._packed_layers.append(packed)
        self._layer_array = (native.ConvLayer * len(layers))(*self._packed_layers)
        self._buffer_indices = _assign_buffers(self._input_indices)
        arrays = (array for packed in self._packed_layers for array in packed.owner)
        self._unshared_buffers = [self._layer_array, *map(native.wrap_buffer, arrays)]

    def __call__(
        self, image: UInt8Array | Activations, compute_mask: BoolArray | None = None
    ) -> Activations:
        """Return the last layer's (rows, columns, channels) output.

        `image` is (height, width, channels), and no smaller than the first layer's kernel.
        `compute_mask` has one element per BLOCK_SIZE x BLOCK_SIZE input pixels. Every layer skips
        the blocks where it is false, and outputs its minimum activation there.
        """
        *hidden_shapes, output_shape = shapes = self._compute_output_shapes(*image.shape[:2])
        buffer_sizes = [0] * len(hidden_shapes)
        for index, (height, width, depth) in zip(self._buffer_indices, hidden_shapes, strict=True):
            buffer_sizes[index] = max(buffer_sizes[index], 2 * height * width * depth)
        arena = _align_to_cache_line(np.empty(sum(buffer_sizes) + _CACHE_LINE_BYTES, np.uint8))
        output = np.empty(output_shape, np.int16)
        addresses = [*accumulate(buffer_sizes, initial=arena.ctypes.data)]
        hidden_maps = [
            native.Image(addresses[index], *shape, 2, 2 * shape[1] * shape[2])
            for index, shape in zip(self._buffer_indices, hidden_shapes, strict=True)
        ]
        mask = () if compute_mask is None else self._wrap_mask(compute_mask, shapes)
        images = [native.wrap_image(image), *hidden_maps, native.wrap_image(output)]
        feature_maps = (native.Image * len(images))(*images)
        forward_pass = native.ForwardPass(self._layer_array, feature_maps, None, len(shapes), mask)
        if threads.convolve(forward_pass, self._unshared_buffers):
            self._unshared_buffers = []
        return output

    def _wrap_mask(self, mask: BoolArray, shapes: list[tuple[int, int, int]]) -> native.Image:
        """Return `mask` as a gs_image, after checking that it covers every layer's output."""
        for layer, packed, shape in zip(self._layers, self._packed_layers, shapes, strict=True):
            shift = packed.mask_shift
            if shift < 0 or len(mask) << shift < shape[0] or mask.shape[1] << shift < shape[1]:
                raise ModelError(
                    f"layer {layer.name!r}: output size {shape[:2]} does not fit a compute_mask "
                    f"of {mask.shape} blocks of {BLOCK_SIZE} pixels"
                )
        return native.wrap_image(np.ascontiguousarray(mask))

    def _compute_output_shapes(self, height: int, width: int) -> list[tuple[int, int, int]]:
        shapes = [(height, width, 0)]
        for layer, (source, residual) in zip(self._layers, self._input_indices, strict=True):
            (input_height, input_width, _), (pad_y, pad_x) = shapes[source], layer.padding
            dilated_width = (layer.kernel[1] - 1) * layer.dilation + 1
            height = (input_height + 2 * pad_y - layer.kernel[0]) // layer.stride[0] + 1
            width = (input_width + 2 * pad_x - dilated_width) // layer.stride[1] + 1
            if height < 1 or width < 1:
                raise ModelError(
                    f"layer {layer.name!r}: kernel {layer.kernel} does not fit "
                    f"input size {shapes[source][:2]}"
                )
            (residual_height, residual_width, _), shift = shapes[residual], layer.upsample_residual
            if residual and (residual_height << shift < height or residual_width << shift < width):
                raise ModelError(
                    f"layer {layer.name!r}: residual size {shapes[residual][:2]} does not fit "
                    f"output size {(height, width)}"
                )
            shapes.append((height, width, layer.channels))
        return shapes[1:]


def _assign_buffers(input_indices: list[tuple[int, int]]) -> list[int]:
    """Return each hidden layer's buffer index: the lowest whose content is not read again.

    Allocating a new buffer would take longer than some layers do.
    """
    buffer_indices: list[int] = []
    for layer_index in range(len(input_indices) - 1):
        live_buffers = {
            buffer_indices[map_index - 1]
            for layer_inputs in input_indices[layer_index:]
            for map_index in layer_inputs
            if 0 < map_index <= layer_index
        }
        buffer_indices.append(next(index for index in count() if index not in live_buffers))
    return buffer_indices


def _align_to_cache_line(buffer: UInt8Array) -> UInt8Array:
    return buffer[-buffer.ctypes.data % _CACHE_LINE_BYTES :]


def _pack_layer(
    layer: Layer,
    input_channels: int,
    input_indices: tuple[int, int],
    state_dict: StateDict,
    prefix: str,
) -> native.ConvLayer:
    """Build a layer's gs_conv_layer. `input_indices` are its source's and residual's maps."""
    key = f"{prefix}.{layer.name}"
    weight_shape = layer.channels, *layer.kernel, input_channels
    weights = require_array(state_dict, f"{key}.weights", *weight_shape)
    weights = np.ascontiguousarray(weights, np.int8)
    padded_channels = layer.channels + -layer.channels % _FILTER_GROUP_SIZE
    scales_and_biases = np.zeros((2, padded_channels), np.float32)
    for values, name in zip(scales_and_biases, ("scales", "biases"), strict=True):
        values[: layer.channels] = require_array(state_dict, f"{key}.{name}", layer.channels)
    packed_bytes = 2 * 3 * padded_channels * weights[0].size
    packed_weights = _align_to_cache_line(np.zeros(packed_bytes + _CACHE_LINE_BYTES, np.uint8))
    arrays = packed_weights, *scales_and_biases
    packed = native.ConvLayer(
        *(array.ctypes.data for array in arrays),
        *layer.kernel,
        *layer.stride,
        *layer.padding,
        layer.dilation,
        *input_indices,
        residual_shift=layer.upsample_residual,
        activation_min=0 if layer.relu else -(1 << 15),
        max_instruction_set=_MAX_INSTRUCTION_SET,
    )
    packed.owner = arrays
    native.pack_weights(weights.ctypes.data, layer.channels, input_channels, packed)
    return packed
