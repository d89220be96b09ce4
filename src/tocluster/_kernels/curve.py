"""The two steps of a principal curve: smoothing along it, and projecting onto it."""

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._kernels.jit import exact_kernel


@exact_kernel
def solve_spline(places: FloatArray, roughness: float, columns: FloatArray) -> float:
    """Overwrite `columns` with V⁻¹ `columns`, and return the trace of V⁻¹.

    V is the covariance, at the ascending `places`, of unit noise on an integrated Wiener process
    of variance `roughness`: the model whose best prediction is a cubic smoothing spline (Wahba
    1978). The Kalman filter and smoother (de Jong 1989) take linear time, and bear tied places.
    """
    n, width = columns.shape
    gains, state = np.empty((n, 4)), np.empty((2, width))
    for c in range(width):
        state[0, c] = state[1, c] = 0.0
    p00 = p01 = p11 = 0.0
    for i in range(n):
        step = places[i + 1] - places[i] if i + 1 < n else 0.0
        precision = 1 / (p00 + 1)
        slope_gain = p01 * precision
        level_gain = p00 * precision + step * slope_gain
        gains[i, 0], gains[i, 1], gains[i, 2], gains[i, 3] = step, precision, level_gain, slope_gain
        for c in range(width):
            surprise = columns[i, c] - state[0, c]
            state[0, c] += step * state[1, c] + level_gain * surprise
            state[1, c] += slope_gain * surprise
            columns[i, c] = surprise
        p00, p01, p11 = p00 * precision, slope_gain, p11 - p01 * slope_gain
        p00 += step * (2 * p01 + step * (p11 + step * roughness / 3))
        p01 += step * (p11 + step * roughness / 2)
        p11 += step * roughness

    for c in range(width):
        state[0, c] = state[1, c] = 0.0
    trace = n00 = n01 = n11 = 0.0
    for i in range(n - 1, -1, -1):
        step, precision, level_gain, slope_gain = gains[i, 0], gains[i, 1], gains[i, 2], gains[i, 3]
        for c in range(width):
            solved = columns[i, c] * precision - level_gain * state[0, c] - slope_gain * state[1, c]
            state[1, c] += step * state[0, c]
            state[0, c] += solved
            columns[i, c] = solved
        a, b = n00 * level_gain + n01 * slope_gain, n01 * level_gain + n11 * slope_gain
        diagonal = precision + level_gain * a + slope_gain * b
        trace += diagonal
        n11 += step * (2 * n01 + step * n00)
        n01 += step * (n00 - a) - b
        n00 += diagonal - 2 * a
    return trace


@exact_kernel
def nearest_segments(
    products: FloatArray, segments: FloatArray, nearest: IntArray, along: FloatArray
) -> None:
    """For each row, find the `nearest` segment of a polygonal line, and how far `along` it.

    `products` (corners, rows) holds the inner products of the line's corners with the rows. A row
    of `segments` holds |start|², start · (end − start) and |end − start|².
    """
    n = nearest.size
    best = np.empty(n)
    for i in range(n):
        best[i] = np.inf
    for j in range(segments.shape[0]):
        start, offset, length = segments[j, 0], segments[j, 1], segments[j, 2]
        inverse = 1 / length if length > 0 else 0.0
        for i in range(n):
            dot = products[j + 1, i] - products[j, i] - offset
            t = dot * inverse
            t = t if t > 0 else 0.0
            t = t if t < 1 else 1.0
            square = start - 2 * products[j, i] + t * (t * length - 2 * dot)  # less |row|²
            closer = square < best[i]
            best[i] = square if closer else best[i]
            nearest[i] = j if closer else nearest[i]
            along[i] = t if closer else along[i]
