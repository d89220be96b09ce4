"""The nearest rows in few dimensions, for a stack of data sets.

Up to the ten thousand rows of a density tree, sorting all distances is quicker than a k-d tree.
"""

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray, aligned
from tocluster._kernels.density import distance_keys

_DISTANCES_AT_ONCE = 100_000  # which stay in the cache
_SORTED_WHOLE = 500


def steps_to_nearest(points: FloatArray, probes: FloatArray, ranks: IntArray) -> FloatArray:
    """(sets, features, probes, ranks): from each probe to its nearest point, which has rank 0, on.

    Both are (sets, features, rows). Distances within a thousandth of each other may swap ranks.
    """
    (sets, d, n), m, count = points.shape, probes.shape[2], int(ranks[-1]) + 1
    found, step = np.empty((sets * m, len(ranks)), np.int64), max(_DISTANCES_AT_ONCE // n, 1)
    points, probes = np.ascontiguousarray(points), np.ascontiguousarray(probes)
    room, squares = np.empty((step, n), np.int32), aligned((n,))
    low = (1 << (n - 1).bit_length()) - 1
    for first in range(0, len(found), step):
        keys = room[: len(found) - first]
        distance_keys(points, probes, first, low, keys, squares)
        if n > _SORTED_WHOLE:
            keys.partition(count)
            keys = keys[:, :count]
        keys.sort()
        found[first : first + step] = keys[:, ranks]
    found &= low
    starts = np.arange(0, sets * d * n, n).reshape(sets, d, 1, 1)
    steps: FloatArray = points.take(starts + found.reshape(sets, 1, m, -1)) - probes[..., None]
    return steps


def distances_to_nearest(points: FloatArray, probes: FloatArray, ranks: IntArray) -> FloatArray:
    """(sets, ranks, probes): the lengths of those steps."""
    steps = steps_to_nearest(points, probes, ranks)
    lengths: FloatArray = np.sqrt(np.einsum("sfir,sfir->sri", steps, steps, order="C"))
    return lengths
