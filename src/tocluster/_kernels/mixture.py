"""EM for Gaussian mixtures (Dempster, Laird and Rubin 1977), on feature-major data.

A covariance is held as `factors[j]`, (features, features), whose lower triangle becomes its
Cholesky factor; without correlations it is (features, 1), and becomes the SDs. The last of the
k + 1 is the pooled one.
"""

import math

import numpy as np

from tocluster._core.arrays import BoolArray, FloatArray
from tocluster._kernels.jit import kernel

FULL, TIED, DIAGONAL, SPHERICAL = range(4)
_TILE = 256  # rows at a time, so that they stay in the cache
_NO_SPREAD = 1e-14  # a pooled variance, of features within ±1


@kernel
def improve_mixtures(
    stack: FloatArray,
    rounding: FloatArray,
    shape: int,
    membership: FloatArray,
    loss: FloatArray,
    done: BoolArray,
    tolerance: FloatArray,
    steps: int,
) -> None:
    """Take up to `steps` steps for each set, until it is `done`: its loss has settled.

    `membership` is (sets, k, rows) and `rounding` (sets, features) is the variance that rounding
    hides. `loss` receives minus the mean log-likelihood, or infinity where there is no fit.
    """
    sets, p, n = stack.shape
    k, width = membership.shape[1], p if shape <= TIED else 1
    sizes, means, factors = np.empty(k), np.empty((k, p)), np.empty((k + 1, p, width))
    tile, scratch = np.empty((width + 1, _TILE)), np.empty((2, max(n, p)))
    for s in range(sets):
        features, shares, hidden = stack[s], membership[s], rounding[s]
        for _ in range(steps):
            if done[s]:
                break
            _moments(features, shares, sizes, means, factors, tile)
            if not _factorise(shape, hidden, sizes, factors):
                loss[s], done[s] = np.inf, True
                break
            _log_densities(features, hidden, sizes, means, factors, tile, scratch, shares)
            now = -_normalise(shares, scratch) / n
            loss[s], done[s] = now, abs(now - loss[s]) < tolerance[s]


@kernel
def _moments(
    features: FloatArray,
    shares: FloatArray,
    sizes: FloatArray,
    means: FloatArray,
    factors: FloatArray,
    tile: FloatArray,
) -> None:
    """Each component's size, mean and sums of squares and products."""
    p, n = features.shape
    width = factors.shape[2]
    for j in range(len(sizes)):
        size = 0.0
        for i in range(n):
            size += shares[j, i]
        sizes[j] = size
        for f in range(p):
            moment = 0.0
            for i in range(n):
                moment += shares[j, i] * features[f, i]
            means[j, f] = moment / size
            for g in range(width):
                factors[j, f, g] = 0.0
        for start in range(0, n, _TILE):
            # Unsigned indices spare numba its check for negative ones, which stops vectorising.
            first, rows = np.uint64(start), np.uint64(min(_TILE, n - start))
            for f in range(p):
                own, mean = min(f, width - 1), means[j, f]
                for i in range(rows):
                    centred = features[f, first + i] - mean
                    tile[own, i], tile[width, i] = centred, centred * shares[j, first + i]
                for g in range(0, own - 2, 4):  # four at a time, which spares loads
                    a = b = c = d = 0.0
                    for i in range(rows):
                        a += tile[width, i] * tile[g, i]
                        b += tile[width, i] * tile[g + 1, i]
                        c += tile[width, i] * tile[g + 2, i]
                        d += tile[width, i] * tile[g + 3, i]
                    factors[j, f, g] += a
                    factors[j, f, g + 1] += b
                    factors[j, f, g + 2] += c
                    factors[j, f, g + 3] += d
                for g in range((own + 1) // 4 * 4, own + 1):
                    product = 0.0
                    for i in range(rows):
                        product += tile[width, i] * tile[g, i]
                    factors[j, f, g] += product


@kernel
def _factorise(shape: int, hidden: FloatArray, sizes: FloatArray, factors: FloatArray) -> bool:
    """Turn sums of products into factors of covariances; false if the mixture has collapsed.

    The likelihood grows without bound as a component shrinks onto a few rows. So its SD in any
    feature, given the earlier ones, is held to at least the pooled SD over its spare rows.
    """
    k, p, width = len(sizes), factors.shape[1], factors.shape[2]
    total = 0.0
    for j in range(k):
        total += sizes[j]
        if not sizes[j] > 0.5:
            return False
        for f in range(p):
            for g in range(width):
                factors[k, f, g] = factors[j, f, g] + (factors[k, f, g] if j else 0.0)
    for j in range(k, -1, -1):
        size, mean_variance = total if j == k else sizes[j], 0.0
        for f in range(p if shape == SPHERICAL else 0):
            mean_variance += (factors[j, f, 0] / size + hidden[f]) / p
        for f in range(p):
            own = min(f, width - 1)
            if shape == TIED and j < k:
                for g in range(own + 1):
                    factors[j, f, g] = factors[k, f, g]
                continue
            variance = factors[j, f, own] / size + hidden[f]
            for g in range(own):
                covariance = factors[j, f, g] / size
                for h in range(g):
                    covariance -= factors[j, f, h] * factors[j, g, h]
                factors[j, f, g] = covariance / factors[j, g, g]
                variance -= factors[j, f, g] ** 2
            variance = mean_variance if shape == SPHERICAL else variance
            if j < k:
                variance = max(variance, (factors[k, f, own] / max(size - width, 1.0)) ** 2)
            elif not variance > _NO_SPREAD:
                return False
            factors[j, f, own] = math.sqrt(variance)
    return True


@kernel
def _log_densities(
    features: FloatArray,
    hidden: FloatArray,
    sizes: FloatArray,
    means: FloatArray,
    factors: FloatArray,
    tile: FloatArray,
    scratch: FloatArray,
    out: FloatArray,
) -> None:
    """The log of each component's weight and density, averaged over what rounding hides."""
    p, n = features.shape
    width, total, rest = factors.shape[2], 0.0, scratch[1]
    for j in range(len(sizes)):
        total += sizes[j]
    for j in range(len(sizes)):
        level = math.log(sizes[j] / total) - 0.5 * p * math.log(2 * math.pi)
        for f in range(p):
            level -= math.log(factors[j, f, min(f, width - 1)])
            if hidden[f] > 0:  # half of it, times this feature's entry of the inverse covariance
                for g in range(f, p if width > 1 else f + 1):
                    entry = 1.0 if g == f else 0.0
                    for h in range(f, g):
                        entry -= factors[j, g, h] * scratch[0, h]
                    scratch[0, g] = entry / factors[j, g, min(g, width - 1)]
                    level -= 0.5 * hidden[f] * scratch[0, g] ** 2
        for i in range(n):
            out[j, i] = level
        for start in range(0, n, _TILE):
            first, rows = np.uint64(start), np.uint64(min(_TILE, n - start))
            for f in range(p):
                own, mean = min(f, width - 1), means[j, f]
                for i in range(rows):
                    rest[i] = features[f, first + i] - mean
                for g in range(0, own - 3, 4):
                    a, b = factors[j, f, g], factors[j, f, g + 1]
                    c, d = factors[j, f, g + 2], factors[j, f, g + 3]
                    for i in range(rows):
                        known = a * tile[g, i] + b * tile[g + 1, i] + c * tile[g + 2, i]
                        rest[i] -= known + d * tile[g + 3, i]
                for g in range(own // 4 * 4, own):
                    a = factors[j, f, g]
                    for i in range(rows):
                        rest[i] -= a * tile[g, i]
                precision = 1 / factors[j, f, own]
                for i in range(rows):
                    z = rest[i] * precision
                    tile[own, i] = z
                    out[j, first + i] -= 0.5 * z * z


@kernel
def _normalise(shares: FloatArray, scratch: FloatArray) -> float:
    """Turn log densities into posterior probabilities, and return the log-likelihood."""
    k, n = shares.shape
    for i in range(n):
        scratch[0, i], scratch[1, i] = shares[0, i], 0.0
    for j in range(1, k):
        for i in range(n):
            scratch[0, i] = shares[j, i] if shares[j, i] > scratch[0, i] else scratch[0, i]
    for j in range(k):
        for i in range(n):
            # exp(x) as a series for exp(x / 256), squared eight times: within 1e-11, and unlike
            # the library's it vectorises.
            x = shares[j, i] - scratch[0, i]
            x, power = (x if x > -100.0 else -100.0) / 256, 1.0
            for term in range(11, 0, -1):
                power = 1 + power * x * (1 / term)
            for _ in range(8):
                power *= power
            shares[j, i] = power
            scratch[1, i] += power
    likelihood, product = 0.0, 1.0
    for i in range(n):
        likelihood += scratch[0, i]
        product *= scratch[1, i]
        if product > 1e290:
            likelihood += math.log(product)
            product = 1.0
    for i in range(n):
        scratch[1, i] = 1 / scratch[1, i]
    for j in range(k):
        for i in range(n):
            shares[j, i] *= scratch[1, i]
    return likelihood + math.log(product)
