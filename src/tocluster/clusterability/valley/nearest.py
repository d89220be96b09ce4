"""The nearest rows in few dimensions, for a stack of data sets.

Up to the ten thousand rows of a density tree, sorting all distances is quicker than a k-d tree.
"""

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray

_DISTANCES_AT_ONCE = 100_000  # which stay in the cache
_SORTED_WHOLE = 500


def steps_to_nearest(points: FloatArray, probes: FloatArray, ranks: IntArray) -> FloatArray:
    """(sets, features, probes, ranks): from each probe to its nearest point, which has rank 0, on.

    Both are (sets, features, rows). Distances within a thousandth of each other may swap ranks.
    """
    (sets, d, n), m, count = points.shape, probes.shape[2], int(ranks[-1]) + 1
    left, right = np.ones((sets, m, d + 2)), np.ones((sets, d + 2, n))
    left[:, :, :d], left[:, :, d] = -2 * probes.mT, np.einsum("sfi,sfi->si", probes, probes)
    right[:, :d], right[:, d + 1] = points, np.einsum("sfi,sfi->si", points, points)
    # A row's number takes the place of its distance's last digits, and so is sorted with it.
    numbers, low = np.arange(n, dtype=np.int32), (1 << (n - 1).bit_length()) - 1
    found, at_once = np.empty((sets, m, len(ranks)), np.int64), max(_DISTANCES_AT_ONCE // n, 1)
    for s in range(0, sets, step := max(at_once // m, 1)):
        for i in range(0, m, at_once):
            part = slice(s, s + step), slice(i, i + at_once)
            keys = (left[part] @ right[part[0]]).astype(np.float32).view(np.int32)
            keys &= 0x7FFFFFFF - low
            keys |= numbers
            if n > _SORTED_WHOLE:
                keys.partition(count)
                keys = keys[:, :, :count]
            keys.sort()
            found[part] = keys[:, :, ranks] & low
    starts = np.arange(0, sets * d * n, n).reshape(sets, d, 1, 1)
    steps: FloatArray = points.take(starts + found[:, None]) - probes[..., None]
    return steps


def distances_to_nearest(points: FloatArray, probes: FloatArray, ranks: IntArray) -> FloatArray:
    """(sets, ranks, probes): the lengths of those steps."""
    steps = steps_to_nearest(points, probes, ranks)
    lengths: FloatArray = np.sqrt(np.einsum("sfir,sfir->sri", steps, steps, order="C"))
    return lengths
