"""Array type aliases, and the sigmoid function."""

import numpy as np
from numpy.typing import NDArray

BoolArray = NDArray[np.bool_]
FloatArray = NDArray[np.floating]
IndexArray = NDArray[np.integer]
UInt8Array = NDArray[np.uint8]


def sigmoid(logits: FloatArray) -> FloatArray:
    probabilities: FloatArray = 0.5 + 0.5 * np.tanh(0.5 * logits)
    return probabilities
