"""Draw the values that lie behind ordinal, two-valued and censored features.

Under the null hypothesis, such a feature is a normal variable cut into categories. Drawing it
given the row's other features matters: were each drawn alone, the rows that answer everything
high or low would pile up into groups.
"""

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import FloatArray, IntArray
from tocluster._core.axes import principal_axes
from tocluster.clusterability.valley.recording_constants import MOST_DRAWS, MOST_FACTORS, SWEEPS


def draw_latent(
    columns: FloatArray,
    coarse: IntArray,
    low: FloatArray,
    high: FloatArray,
    rng: np.random.Generator,
) -> FloatArray:
    """Normal values between `low` and `high`, for the `coarse` ones of features by rows.

    They come from a factor model of all features' normal scores, fitted by stochastic EM.
    """
    from scipy.special import ndtr, ndtri

    def draw(mean: FloatArray | float, sd: FloatArray | float) -> FloatArray:
        below, upto = ndtr((low - mean) / sd), ndtr((high - mean) / sd)
        share = np.clip(below + (upto - below) * rng.random(low.shape), 1e-12, 1 - 1e-12)
        drawn: FloatArray = np.clip(mean + sd * ndtri(share), low, high)
        return drawn

    p, n = columns.shape
    normal, fine = np.empty((p, n)), np.setdiff1d(np.arange(p), coarse)
    normal[fine[:, None], np.argsort(columns[fine], axis=1)] = ndtri((np.arange(n) + 0.5) / n)
    normal[coarse] = draw(0.0, 1.0)
    if p == 1:
        return normal
    variances, axes = principal_axes(normal.T, min(MOST_FACTORS, p - 1))
    count = max(1, int(np.count_nonzero(variances > 1 + np.sqrt(p / n))))
    loadings = axes[:, :count] * np.sqrt(np.maximum(variances[:count] - 0.5, 0.01))
    unique = np.maximum(1 - (loadings**2).sum(axis=1), 0.05)
    for _ in range(min(max(MOST_DRAWS // low.size, 1), SWEEPS)):
        progress.stop_if_cancelled()
        weights = loadings / unique[:, None]
        doubt = np.linalg.inv(np.eye(count) + loadings.T @ weights)
        factors = doubt @ (weights.T @ normal)
        factors += np.linalg.cholesky(doubt) @ rng.standard_normal((count, n))
        factors = np.linalg.solve(np.linalg.cholesky(factors @ factors.T / n), factors)
        loadings, total = normal @ factors.T / n, np.einsum("ji,ji->j", normal, normal) / n
        loadings /= np.sqrt(total)[:, None]
        unique = np.maximum(1 - (loadings**2).sum(axis=1), 1e-3)
        normal[coarse] = draw(loadings[coarse] @ factors, np.sqrt(unique[coarse])[:, None])
    return normal[coarse]
