"""Gentle AdaBoost (Friedman, Hastie and Tibshirani, 2000) over FASText's binned features."""

import numpy as np
from sklearn.tree import DecisionTreeRegressor

from glyphspot.arrays import BoolArray, FloatArray
from glyphspot.model_io import StateDict
from glyphspot.papers.region_classifier import BIN_COUNT, bin_features
from glyphspot.papers.region_features import RegionFeatures

TREE_COUNT, MAX_TREE_DEPTH = 80, 3


def fit_region_classifier(features: RegionFeatures, is_text: BoolArray) -> StateDict:
    """Return the state dict of a `RegionClassifier`, fitted with balanced class weights."""
    bin_edges = np.array([_compute_bin_edges(values) for values in features], np.float32)
    shape = (BIN_COUNT,) * len(features)
    cell_indices = np.ravel_multi_index(bin_features(features, bin_edges), shape)
    grid = np.indices(shape).reshape(len(shape), -1).T

    # No tree can distinguish the regions of one cell, so each cell is one weighted sample.
    class_counts = [
        np.bincount(cell_indices[class_mask], minlength=len(grid))
        for class_mask in (is_text, ~is_text)
    ]
    occupied_cells = np.flatnonzero(class_counts[0] + class_counts[1])
    text_fractions, non_text_fractions = (
        counts[occupied_cells] / counts.sum() for counts in class_counts
    )
    scores = np.zeros(len(grid))
    for _ in range(TREE_COUNT):
        positive_weights = text_fractions * np.exp(-scores[occupied_cells])
        negative_weights = non_text_fractions * np.exp(scores[occupied_cells])
        weights = positive_weights + negative_weights
        tree = DecisionTreeRegressor(
            max_depth=MAX_TREE_DEPTH, min_weight_fraction_leaf=0.002, random_state=0
        )
        tree.fit(grid[occupied_cells], (positive_weights - negative_weights) / weights, weights)
        scores += tree.predict(grid)
    score_table = scores.round(2).reshape(shape).astype(np.float16)
    return {"regions.edges": bin_edges, "regions.sums": score_table}


def _compute_bin_edges(values: FloatArray) -> FloatArray:
    """Return one bin for zero, which is most regions' holes ratio, and quantile bins above it."""
    positive_values = values[values > 0] if values.any() else values
    bin_edges: FloatArray = np.quantile(positive_values, np.linspace(0, 1, BIN_COUNT)[:-1])
    bin_edges[0] = 0
    return bin_edges
