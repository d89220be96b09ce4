"""Distances from one point to every row, on feature-major data so that the loops vectorise."""

from tocluster._core.arrays import FloatArray
from tocluster._kernels.jit import helper
from tocluster._kernels.lanes import LANES, load, store


@helper
def squared(x: float) -> float:
    """Of a number or of lanes. numba makes a loop of a power, which would not vectorise."""
    return x * x


@helper
def squared_distances(features: FloatArray, point: FloatArray, out: FloatArray) -> None:
    """Fill `out` (rows,) from `features` (features, rows) and `point` (features,)."""
    p, n = features.shape
    if n < 2 * LANES:
        for i in range(n):
            out[i] = 0
            for f in range(p):
                out[i] += squared(features[f, i] - point[f])
        return
    for first in range(0, n, 2 * LANES):
        i = first if first + 2 * LANES < n else n - 2 * LANES
        front = squared(load(features, (0, i)) - point[0])
        back = squared(load(features, (0, i + LANES)) - point[0])
        for f in range(1, p):
            front += squared(load(features, (f, i)) - point[f])
            back += squared(load(features, (f, i + LANES)) - point[f])
        store(out, i, front)
        store(out, i + LANES, back)
