"""EM for a mixture of Student distributions that share one shape and differ in size.

Peel and McLachlan (2000), with the proportional covariances of Celeux and Govaert (1995). Data
are feature-major, (features, rows).
"""

import math

import numpy as np

from tocluster._core.arrays import FloatArray
from tocluster._kernels.jit import kernel

_SIZE_PRIOR = 20.0  # values' worth of belief that a component has the common size


@kernel
def fit(
    features: FloatArray,
    df: float,
    shrinkage: float,
    steps: int,
    tolerance: float,
    membership: FloatArray,
    shares: FloatArray,
    means: FloatArray,
    sizes: FloatArray,
    root: FloatArray,
) -> float:
    """Iterate from `membership` (k, rows), fill the other arrays, and return the log-likelihood.

    `root` is the lower Cholesky factor of the shape, whose correlations shrink by `shrinkage`.
    """
    (p, n), k = features.shape, len(membership)
    weights, squares = np.ones((k, n)), np.empty((k, n))
    white, combined = np.empty((p, n)), np.empty(n)
    mass = np.empty(k)
    for j in range(k):
        sizes[j] = 1.0
    likelihood = -np.inf
    for _ in range(steps):
        for i in range(n):
            combined[i] = 0.0
        for j in range(k):
            count = total = 1e-12
            for i in range(n):
                weights[j, i] *= membership[j, i]
                count += membership[j, i]
                total += weights[j, i]
                combined[i] += weights[j, i] / sizes[j]
            shares[j], mass[j] = count / n, total / sizes[j]
            for f in range(p):
                moment = 0.0
                for i in range(n):
                    moment += weights[j, i] * features[f, i]
                means[j, f] = moment / total
        for f in range(p):
            for i in range(n):
                white[0, i] = combined[i] * features[f, i]
            for g in range(f + 1):
                scatter = 0.0
                for i in range(n):
                    scatter += white[0, i] * features[g, i]
                for j in range(k):
                    scatter -= mass[j] * means[j, f] * means[j, g]
                entry = max(scatter / n, 0.0) + 1e-9 if f == g else scatter / n * (1 - shrinkage)
                for h in range(g):
                    entry -= root[f, h] * root[g, h]
                root[f, g] = math.sqrt(max(entry, 1e-10)) if f == g else entry / root[g, g]
        mahalanobis(features, means, root, white, squares)
        for j in range(k):
            spread = 0.0
            for i in range(n):
                spread += weights[j, i] * squares[j, i]
            sizes[j] = (spread + _SIZE_PRIOR) / (shares[j] * n * p + _SIZE_PRIOR)
        previous = likelihood
        likelihood = posterior(squares, df, shares, sizes, root, membership)
        if likelihood - previous < tolerance:
            break
        for j in range(k):
            for i in range(n):
                weights[j, i] = (df + p) / (df + squares[j, i] / sizes[j])
    return likelihood


@kernel
def mahalanobis(
    features: FloatArray, means: FloatArray, root: FloatArray, white: FloatArray, out: FloatArray
) -> None:
    """Fill `white` with the whitened features and `out` (k, rows) with squared distances."""
    (p, n), k = features.shape, len(means)
    centres = np.empty((k, p))
    for f in range(p):
        inverse = 1 / root[f, f]
        for i in range(n):
            white[f, i] = features[f, i] * inverse
        for g in range(f):
            factor = root[f, g] * inverse
            for i in range(n):
                white[f, i] -= factor * white[g, i]
        for j in range(k):
            centre = means[j, f]
            for g in range(f):
                centre -= root[f, g] * centres[j, g]
            centres[j, f] = centre = centre * inverse
            for i in range(n):
                out[j, i] = (out[j, i] if f else 0.0) + (white[f, i] - centre) ** 2


@kernel
def posterior(
    squares: FloatArray,
    df: float,
    shares: FloatArray,
    sizes: FloatArray,
    root: FloatArray,
    membership: FloatArray,
) -> float:
    """Fill `membership`, and return the log-likelihood up to a constant; `df` is whole."""
    (k, n), p = squares.shape, len(root)
    power, nearest, total = int(df) + p, np.empty(n), np.zeros(n)
    base = np.empty(n)
    # A density is c·(df + d²/size)^(-power/2). With c taken inside the bracket, ratios to the
    # smallest bracket are at most 1, and a whole power of them needs no exp or log.
    for j in range(k):
        factor = (shares[j] * sizes[j] ** (-p / 2)) ** (-2 / power)
        for i in range(n):
            bracket = factor * (df + squares[j, i] / sizes[j])
            membership[j, i] = bracket
            nearest[i] = bracket if j == 0 or bracket < nearest[i] else nearest[i]
    floor = 1e-100 ** (1 / power)  # subnormal numbers are slow
    for j in range(k):
        for i in range(n):
            ratio = math.sqrt(nearest[i] / membership[j, i])
            base[i], membership[j, i] = ratio if ratio > floor else floor, 1.0
        bits = power
        while bits:
            for i in range(n):
                membership[j, i] *= base[i] if bits & 1 else 1.0
                base[i] *= base[i]
            bits >>= 1
        for i in range(n):
            total[i] += membership[j, i]
    likelihood = 0.0
    for i in range(n):
        likelihood += math.log(total[i]) - power / 2 * math.log(nearest[i])
    for j in range(k):
        for i in range(n):
            membership[j, i] /= total[i]
    for f in range(p):
        likelihood -= n * math.log(root[f, f])
    return likelihood
