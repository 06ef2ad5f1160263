"""Index pairs, connected components and segment reductions, which numpy lacks.

`group_ids` is an (n,) array that gives each item's 0-based group.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import BoolArray, FloatArray, IndexArray


class IndexPairs(NamedTuple):
    """Two index arrays of equal length."""

    first: IndexArray
    second: IndexArray

    def select(self, mask: BoolArray) -> IndexPairs:
        indices = mask.nonzero()[0]  # faster than mask indexing, which mispredicts branches
        return IndexPairs(self.first[indices], self.second[indices])

    def compute_overlaps(self, starts: FloatArray, ends: FloatArray) -> FloatArray:
        """Compute the overlap length of each pair's intervals. A gap is negative."""
        start: FloatArray = np.maximum(starts[self.first], starts[self.second])
        end: FloatArray = np.minimum(ends[self.first], ends[self.second])
        overlaps: FloatArray = end - start
        return overlaps

    def order_by_rank(self, ranks: FloatArray | IndexArray) -> IndexPairs:
        """Put the higher-ranked item of each pair first, or in a tie the lower index."""
        a, b = self
        is_ordered = (ranks[a] > ranks[b]) | ((ranks[a] == ranks[b]) & (a < b))
        return IndexPairs(*np.where(is_ordered, (a, b), (b, a)))


def expand_ranges(starts: IndexArray, counts: IndexArray) -> IndexPairs:
    """Return (i, starts[i] + k) for every i and every k in range(counts[i])."""
    range_indices = np.repeat(np.arange(len(counts)), counts)
    offsets = (starts + counts - np.cumsum(counts))[range_indices]
    return IndexPairs(range_indices, np.arange(len(range_indices)) + offsets)


def label_connected_components(node_count: int, edges: IndexPairs) -> IndexArray:
    """Label each node with its component, numbered from 0 in order of first node (union-find)."""
    roots = np.arange(node_count)
    first, second = edges
    while len(first):
        np.minimum.at(roots, np.maximum(first, second), np.minimum(first, second))
        while ((grandparents := roots[roots]) != roots).any():
            roots = grandparents
        first, second = roots[first], roots[second]
        is_unmerged = first != second
        first, second = first[is_unmerged], second[is_unmerged]
    root_labels: IndexArray = np.cumsum(roots == np.arange(node_count)) - 1
    return root_labels[roots]


def sum_by_group(group_ids: IndexArray, values: FloatArray) -> FloatArray:
    return np.asarray(np.bincount(group_ids, values), np.float64)


def average_by_group(
    group_ids: IndexArray, weights: FloatArray, *columns: FloatArray
) -> list[FloatArray]:
    """Compute each column's weighted mean per group. No group may be empty."""
    weight_sums = np.bincount(group_ids, weights)
    return [np.bincount(group_ids, weights * column) / weight_sums for column in columns]


def get_group_ranges(
    group_ids: IndexArray, group_count: int, starts: FloatArray, ends: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Return the minimum of `starts` and the maximum of `ends` per group."""
    minima = np.full(group_count, np.inf, starts.dtype)
    maxima = np.full(group_count, -np.inf, ends.dtype)
    np.minimum.at(minima, group_ids, starts)
    np.maximum.at(maxima, group_ids, ends)
    return minima, maxima
