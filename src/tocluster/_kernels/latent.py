"""One step of the stochastic EM that draws the normal values behind items."""

import math

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._kernels.ahead import ahead
from tocluster._kernels.distances import squared
from tocluster._kernels.jit import helper, kernel
from tocluster._kernels.mixture.elementary import exp, invert_root, log


@ahead("f3 f2 i1 f2 i2 f3 f2 f3", rare=True)
@kernel
def draw_between(
    loadings: FloatArray,
    unique: FloatArray,
    counts: IntArray,
    factors: FloatArray,
    coarse: IntArray,
    bounds: FloatArray,
    uniforms: FloatArray,
    normal: FloatArray,
) -> None:
    """Draw some features of `normal` given their sets' `counts` of factors, within `bounds`.

    Each row of `coarse` is a set, its feature, the place of that in `bounds` (2, places, rows), and
    the set's first row of `factors`. The normal distribution and its inverse are 26.2.17 and
    26.2.23 of Abramowitz and Stegun (1964), which vectorise.
    """
    for c in range(len(coarse)):
        s, f, place, first = coarse[c, 0], coarse[c, 1], coarse[c, 2], coarse[c, 3]
        drawn, sd = normal[s, f], math.sqrt(unique[s, f])
        for i in range(len(drawn)):
            drawn[i] = 0.0
        for j in range(counts[s]):
            loading, factor = loadings[s, f, j], factors[first + j]
            for i in range(len(drawn)):
                drawn[i] += loading * factor[i]
        lows, highs = bounds[0, place], bounds[1, place]
        for i in range(len(drawn)):
            mean, low, high, share = drawn[i], lows[i], highs[i], uniforms[c, i]
            share = (1 - share) * _below((low - mean) / sd) + share * _below((high - mean) / sd)
            tail = share if share < 0.5 else 1 - share
            t = math.sqrt(-2 * log(tail if tail > 1e-12 else 1e-12))
            t -= (2.515517 + t * (0.802853 + t * 0.010328)) / (
                1 + t * (1.432788 + t * (0.189269 + t * 0.001308))
            )
            value = mean + sd * (-t if share < 0.5 else t)
            drawn[i] = low if value < low else high if value > high else value


@helper
def _below(z: float) -> float:
    t = 1 / (1 + 0.2316419 * abs(z))
    series = 0.31938153 + t * (
        -0.356563782 + t * (1.781477937 + t * (t * 1.330274429 - 1.821255978))
    )
    tail = exp(-z * z / 2) * t * series / math.sqrt(2 * math.pi)
    return tail if z < 0 else 1 - tail


@ahead("i1 f3 f3 f2 i1 f2 f2 f2", rare=True)
@kernel
def refit_factors(
    sets: IntArray,
    normal: FloatArray,
    loadings: FloatArray,
    unique: FloatArray,
    counts: IntArray,
    noise: FloatArray,
    root: FloatArray,
    spare: FloatArray,
) -> None:
    """Draw the factors of some `sets` given `normal`, (sets, features, rows); then refit the rest.

    The factors take the place of normal `noise`, which has the `counts` of rows for each in turn.
    `root` and `spare` are room for (factors, factors) and (factors + 1, the more of them and rows).
    """
    (_, p, n), first = normal.shape, 0
    for s in sets:
        count = counts[s]
        factors, first = noise[first : first + count], first + count
        for turn in range(2):
            # First the precision of a row's factors; then their covariance, to make it 1.
            for j in range(count):
                spare[count, j] = 1e-12
                for h in range(j + 1):
                    total = 0.0 if turn or h < j else 1.0
                    for i in range(n if turn else 0):
                        total += factors[j, i] * factors[h, i] / n
                    for f in range(0 if turn else p):
                        total += loadings[s, f, j] * loadings[s, f, h] / unique[s, f]
                    root[j, h] = total
            invert_root(root, count, spare[count])
            for j in range(count):
                for i in range(n):
                    spare[j, i], factors[j, i] = factors[j, i], 0.0
                for f in range(0 if turn else p):
                    weight = 0.0
                    for h in range(j + 1):
                        weight += root[j, h] * loadings[s, f, h] / unique[s, f]
                    for i in range(n):
                        spare[j, i] += weight * normal[s, f, i]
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
                    total += normal[s, f, i] * factors[j, i]
                    squares += squared(normal[s, f, i])
                loadings[s, f, j] = loading = total / math.sqrt(n * squares)
                left -= loading * loading
            unique[s, f] = max(left, 1e-3)
