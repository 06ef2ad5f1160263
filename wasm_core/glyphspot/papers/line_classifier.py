"""The tuned HOG and SVM line classifier (FASTroke section III-C), which replaces FASText's OCR.

Lines vary in length, but an SVM needs a fixed-size input. So the HOG is convolved with learned
templates along the line, and the SVM receives each template's average-pooled response.
"""

import numpy as np

from ..arrays import FloatArray
from ..errors import ModelError
from ..kernels.layers import Layer
from ..kernels.network import Network
from ..model_io import StateDict, require_array
from .hog import BIN_COUNT, ROW_COUNT, WINDOW_STRIDE, WINDOW_WIDTH, LineHogs


class TemplateBank:
    """Convolution filters over a sliding window of the HOG, followed by a ReLU."""

    def __init__(self, state_dict: StateDict, prefix: str) -> None:
        self.template_count = len(require_array(state_dict, f"{prefix}.templates.biases", None))
        if not self.template_count or self.template_count % 8:  # the C kernel runs 8 at a time
            raise ModelError(
                f"{prefix!r} has {self.template_count} templates, expected a positive multiple of 8"
            )
        layer = Layer("templates", self.template_count, (1, WINDOW_WIDTH), (1, WINDOW_STRIDE))
        self._network = Network([layer], state_dict, prefix, ROW_COUNT * BIN_COUNT)

    def compute_descriptors(self, hogs: LineHogs) -> FloatArray:
        """Return (n, template_count + 2): mean responses, log window count and log energy."""
        if not len(hogs.column_counts):
            return np.empty((0, self.template_count + 2))
        responses = self._network(hogs.histograms.reshape(1, -1, ROW_COUNT * BIN_COUNT))[0]
        starts, counts = hogs.get_window_ranges()
        # The prefix sums may overflow int32, but their differences remain correct.
        prefix_sums = np.cumsum(responses, axis=0, dtype=np.int32)
        sums = prefix_sums[starts + counts - 1] - prefix_sums[starts] + responses[starts]
        return np.column_stack((sums / counts[:, None], np.log(counts), np.log(hogs.energies)))


class LineClassifier:
    def __init__(self, state_dict: StateDict, prefix: str) -> None:
        self._templates = TemplateBank(state_dict, prefix)
        weights = require_array(state_dict, f"{prefix}.weights", self._templates.template_count + 2)
        self._weights = weights.astype(float)
        self._bias = float(require_array(state_dict, f"{prefix}.bias"))

    def __call__(self, hogs: LineHogs) -> FloatArray:
        """Return (n,) the log odds that each line is text."""
        descriptors = self._templates.compute_descriptors(hogs)
        log_odds: FloatArray = descriptors @ self._weights + self._bias
        return log_odds
