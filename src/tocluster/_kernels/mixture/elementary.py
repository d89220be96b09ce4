"""The positions in a model's row, and arithmetic that the likelihoods share."""

import math

import numpy as np

from tocluster._core.arrays import FloatArray
from tocluster._kernels.jit import exact_helper, helper

SHARE, SIZE, MEANS = range(3)
HELD, SINGULAR, EMPTY, CONVERGED = 1, 2, 4, 8
"""Flags of a fit: a variance is at the guard's floor; the features have no spread in some
direction; a component has under half a row."""
TINY = 1e-100
_LN2 = math.log(2)


@helper
def exp(x: float) -> float:
    """For x up to 0, and never under exp(-100). Unlike the library's, it vectorises."""
    x = x if x > -100.0 else -100.0
    twos = np.floor(x / _LN2 + 0.5)
    x, series = x - twos * _LN2, 1.0
    for term in range(11, 0, -1):
        series = 1 + series * x * (1 / term)
    power: float = np.int64((np.int32(twos) + 1023) << 52).view(np.float64)
    return series * power


@helper
def log(x: float) -> float:
    """For positive x. Unlike the library's, it vectorises."""
    bits = np.float64(x).view(np.int64)
    twos = (bits - 0x3FE6A09E667F3BCD) >> 52  # leaves a factor from the root of 1/2 to that of 2
    rest = np.int64(bits - (twos << 52)).view(np.float64)
    ratio, series = (rest - 1) / (rest + 1), 0.0
    for term in range(17, 0, -2):
        series = 1 / term + series * (ratio * ratio)
    result: float = 2 * ratio * series + np.int32(twos) * _LN2
    return result


@exact_helper
def invert_root(matrix: FloatArray, p: int, floors: FloatArray) -> float:
    """Turn the lower triangle of `matrix[:p, :p]` into the inverse of its Cholesky factor.

    Each variance given the earlier features is raised to its floor, and `floors` receives what
    was added. Returns the log of the factor's determinant. The upper triangle becomes 0.
    """
    level, product = 0.0, 1.0
    for f in range(p):
        variance, floor = matrix[f, f], floors[f]
        floors[f] = 0.0 if variance >= floor else floor - variance
        variance = variance if variance >= floor else floor
        # Gauss's elimination, whose steps vectorise. A row holds the inverse up to `f`, and from
        # there on the covariances given the earlier features.
        matrix[f, f], inverse, root = 1.0, 1 / variance, math.sqrt(variance)
        for later in range(np.uint64(f + 1), np.uint64(p)):
            matrix[f, later], matrix[later, f] = matrix[later, f], 0.0
            slope = matrix[f, later] * inverse
            for g in range(later + np.uint64(1)):
                matrix[later, g] -= slope * matrix[f, g]
        for g in range(p):
            matrix[f, g] *= root * inverse if g <= f else 0.0
        product *= root
        if not TINY < product < 1 / TINY:
            level, product = level + math.log(product), 1.0
    return level + math.log(product)
