"""Distances from one point to every row, on feature-major data so that the loops vectorise."""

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
    for pair in range((p - 1) // 2):
        f, g = p - 2 - 2 * pair, p - 1 - 2 * pair
        a, b = point[f], point[g]
        for i in range(n):
            out[i] += (features[f, i] - a) ** 2 + (features[g, i] - b) ** 2
