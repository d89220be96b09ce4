"""Distances from one point to every row, on feature-major data so that the loops vectorise."""

import numpy as np

from tocluster._core.arrays import FloatArray
from tocluster._kernels.jit import kernel


@kernel
def squared_distances(features: FloatArray, point: FloatArray, out: FloatArray) -> None:
    """Fill `out` (rows,) from `features` (features, rows) and `point` (features,)."""
    p, n = features.shape
    if p % 2:
        a = point[0]
        for i in range(n):
            out[i] = (features[0, i] - a) ** 2
    else:
        a, b = point[0], point[1]
        for i in range(n):
            out[i] = (features[0, i] - a) ** 2 + (features[1, i] - b) ** 2
    done = 2 - p % 2
    if (p - done) % 4:
        a, b = point[done], point[done + 1]
        for i in range(n):
            out[i] += (features[done, i] - a) ** 2 + (features[done + 1, i] - b) ** 2
    for four in range((p - done) // 4):
        f = p - 4 - 4 * four
        w, x, y, z = features[f], features[f + 1], features[f + 2], features[f + 3]
        a, b, c, d = point[f], point[f + 1], point[f + 2], point[f + 3]
        for i in range(n):
            out[i] += (w[i] - a) ** 2 + (x[i] - b) ** 2 + (y[i] - c) ** 2 + (z[i] - d) ** 2


@kernel
def aligned_zeros(count: int) -> FloatArray:
    """Zeros that start on a cache line, from where they are read about a sixth faster."""
    room = np.zeros(count + 8)
    skip = 8 - np.int64(room.ctypes.data) // 8 % 8
    return room[skip : skip + count]
