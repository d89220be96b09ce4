"""How well labels match other labels, for stacks of them, shaped (sets, rows)."""

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray, indicator


def cross_table(first: IntArray, second: IntArray) -> IntArray:
    """Counts (sets, 1 + clusters of `first`, 1 + clusters of `second`); index 0 is unassigned."""
    shape = len(first), int(first.max()) + 2, int(second.max()) + 2
    cells = (np.arange(shape[0])[:, None] * shape[1] + first + 1) * shape[2] + second + 1
    return np.bincount(cells.ravel(), minlength=np.prod(shape)).reshape(shape)


def adjusted_rand(first: IntArray, second: IntArray) -> FloatArray:
    """Hubert and Arabie (1985). An unassigned row shares a cluster with no other row."""
    table = cross_table(first, second).astype(np.float64)
    both = _pairs(table[:, 1:, 1:]).sum(axis=(1, 2))
    in_first = _pairs(table.sum(axis=2)[:, 1:]).sum(axis=1)
    in_second = _pairs(table.sum(axis=1)[:, 1:]).sum(axis=1)
    expected = in_first * in_second / _pairs(table.sum(axis=(1, 2)))
    room = (in_first + in_second) / 2 - expected
    index: FloatArray = np.divide(both - expected, room, out=np.ones_like(room), where=room > 0)
    return index


def accuracy(truth: IntArray, labels: IntArray) -> FloatArray:
    """The share of rows in the right group, under the best one-to-one matching of labels.

    An unassigned row counts as wrong.
    """
    from scipy.optimize import linear_sum_assignment

    tables = cross_table(truth, labels)[:, 1:, 1:]
    matched = [table[linear_sum_assignment(table, maximize=True)].sum() for table in tables]
    return np.array(matched, dtype=np.float64) / int(truth.shape[1])


def centroid_separation(stack: FloatArray, truth: IntArray) -> FloatArray:
    """The smallest distance between two groups' centroids; NaN without two groups."""
    members = indicator(truth, truth.max() + 1)
    sizes = members.sum(axis=2, keepdims=True)
    centroids = members @ stack / np.where(sizes > 0, sizes, np.nan)
    one, other = np.triu_indices(members.shape[1], 1)
    distances = np.linalg.norm(centroids[:, one] - centroids[:, other], axis=2)
    smallest: FloatArray = np.fmin.reduce(distances, axis=1, initial=np.nan)
    return smallest


def _pairs(counts: FloatArray) -> FloatArray:
    return counts * (counts - 1) / 2
