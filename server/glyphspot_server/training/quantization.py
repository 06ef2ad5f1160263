"""Per-channel symmetric int8 quantization of a layer, in the format that the C kernel runs."""

import numpy as np

from glyphspot.arrays import FloatArray
from glyphspot.kernels.network import ACTIVATION_SCALE
from glyphspot.model_io import StateDict


def quantize_layer(
    name: str, weights: FloatArray, biases: FloatArray, input_mean: float, input_scale: float
) -> StateDict:
    """Quantize a layer that was trained on `(inputs - input_mean) / input_scale`.

    `weights` has shape (output channels, rows, columns, input channels).
    """
    filters = weights.reshape(len(weights), -1)
    step_sizes = np.maximum(np.abs(filters).max(axis=1), 1e-12) / 127
    integer_weights = np.rint(filters / step_sizes[:, None])
    scales = step_sizes * ACTIVATION_SCALE / input_scale
    return {
        f"{name}.weights": integer_weights.reshape(weights.shape).astype(np.int8),
        f"{name}.scales": scales.astype(np.float32),
        f"{name}.biases": (
            biases * ACTIVATION_SCALE - scales * integer_weights.sum(axis=1) * input_mean
        ).astype(np.float32),
    }


def dequantize_layer(
    state_dict: StateDict, name: str, input_mean: float, input_scale: float
) -> tuple[FloatArray, FloatArray]:
    """Invert `quantize_layer`, up to rounding: return the float weights and biases."""
    integer_weights, scales, biases = (
        state_dict[f"{name}.{key}"].astype(np.float32) for key in ("weights", "scales", "biases")
    )
    weights = integer_weights * scales[:, None, None, None] * input_scale / ACTIVATION_SCALE
    return weights, (
        biases + scales * integer_weights.sum(axis=(1, 2, 3)) * input_mean
    ) / ACTIVATION_SCALE
