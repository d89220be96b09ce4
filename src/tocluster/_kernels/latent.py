"""One step of the stochastic EM that draws the normal values behind items."""

import math

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._kernels.jit import kernel
from tocluster._kernels.mixture.elementary import exp, invert_root, log


@kernel
def draw_between(
    loadings: FloatArray,
    unique: FloatArray,
    factors: FloatArray,
    coarse: IntArray,
    bounds: FloatArray,
    uniforms: FloatArray,
    normal: FloatArray,
) -> None:
    """Draw the `coarse` features of `normal` given the factors, each cell within its `bounds`.

    Arrays are features by rows, and `bounds` is (2, coarse, rows). The normal distribution and its
    inverse are 26.2.17 and 26.2.23 of Abramowitz and Stegun (1964), which vectorise.
    """
    for c in range(len(coarse)):
        f = coarse[c]
        drawn, sd = normal[f], math.sqrt(unique[f])
        for i in range(len(drawn)):
            drawn[i] = 0.0
        for j in range(len(factors)):
            loading = loadings[f, j]
            for i in range(len(drawn)):
                drawn[i] += loading * factors[j, i]
        for i in range(len(drawn)):
            mean, low, high, share = drawn[i], bounds[0, c, i], bounds[1, c, i], uniforms[c, i]
            share = (1 - share) * _below((low - mean) / sd) + share * _below((high - mean) / sd)
            tail = share if share < 0.5 else 1 - share
            t = math.sqrt(-2 * log(tail if tail > 1e-12 else 1e-12))
            t -= (2.515517 + t * (0.802853 + t * 0.010328)) / (
                1 + t * (1.432788 + t * (0.189269 + t * 0.001308))
            )
            value = mean + sd * (-t if share < 0.5 else t)
            drawn[i] = low if value < low else high if value > high else value


@kernel
def _below(z: float) -> float:
    t = 1 / (1 + 0.2316419 * abs(z))
    series = 0.31938153 + t * (
        -0.356563782 + t * (1.781477937 + t * (t * 1.330274429 - 1.821255978))
    )
    tail = exp(-z * z / 2) * t * series / math.sqrt(2 * math.pi)
    return tail if z < 0 else 1 - tail


@kernel
def refit_factors(
    normal: FloatArray,
    loadings: FloatArray,
    unique: FloatArray,
    factors: FloatArray,
    root: FloatArray,
    spare: FloatArray,
) -> None:
    """Draw the `factors`, which come in as normal noise, given `normal`; then refit the rest.

    `root` and `spare` are room for (factors, factors) and (factors + 1, the more of them and rows).
    """
    (p, n), count = normal.shape, len(factors)
    for turn in range(2):
        # First the precision of a row's factors; then their covariance, which is made the identity.
        for j in range(count):
            spare[count, j] = 1e-12
            for h in range(j + 1):
                total = 0.0 if turn or h < j else 1.0
                for i in range(n if turn else 0):
                    total += factors[j, i] * factors[h, i] / n
                for f in range(0 if turn else p):
                    total += loadings[f, j] * loadings[f, h] / unique[f]
                root[j, h] = total
        invert_root(root, count, spare[count])
        for j in range(count):
            for i in range(n):
                spare[j, i], factors[j, i] = factors[j, i], 0.0
            for f in range(0 if turn else p):
                weight = 0.0
                for h in range(j + 1):
                    weight += root[j, h] * loadings[f, h] / unique[f]
                for i in range(n):
                    spare[j, i] += weight * normal[f, i]
        for j in range(count):
            for h in range(j + 1):
                entry, to, source = root[j, h], j if turn else h, h if turn else j
                for i in range(n):
                    factors[to, i] += entry * spare[source, i]
    for f in range(p):
        squares, left = 0.0, 1.0
        for j in range(count):
            total = squares = 0.0
            for i in range(n):
                total, squares = total + normal[f, i] * factors[j, i], squares + normal[f, i] ** 2
            loadings[f, j] = loading = total / math.sqrt(n * squares)
            left -= loading * loading
        unique[f] = max(left, 1e-3)
