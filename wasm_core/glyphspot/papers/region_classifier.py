"""The Gentle AdaBoost classifier of FASText section 3.3.

Its trees split each of the four features only at a few fixed bin edges. Their sum is therefore
constant on each cell of the resulting grid, and is stored as a lookup table.
"""

import numpy as np

from ..arrays import FloatArray, IndexArray
from ..model_io import StateDict, require_array
from .region_features import RegionFeatures

BIN_COUNT = 12  # per feature. More bins allow finer splits, but the table has BIN_COUNT**4 entries


def bin_features(features: RegionFeatures, bin_edges: FloatArray) -> tuple[IndexArray, ...]:
    """Return one (n,) array of bin indices per feature. `bin_edges` is (4, BIN_COUNT - 1)."""
    return tuple(map(np.searchsorted, bin_edges, features, strict=True))


class RegionClassifier:
    def __init__(self, state_dict: StateDict) -> None:
        feature_count = len(RegionFeatures._fields)
        self._bin_edges = require_array(state_dict, "regions.edges", feature_count, BIN_COUNT - 1)
        score_table = require_array(state_dict, "regions.sums", *[BIN_COUNT] * feature_count)
        self._score_table = score_table.astype(np.float32)

    def __call__(self, features: RegionFeatures) -> FloatArray:
        """Return (n,) half the log odds that each region is a text fragment, at equal priors."""
        scores: FloatArray = self._score_table[bin_features(features, self._bin_edges)]
        return scores
