"""Draw the values that lie behind ordinal, two-valued and censored features.

Under the null hypothesis, such a feature is a normal variable cut into categories. Drawing it
given the row's other features matters: were each drawn alone, the rows that answer everything
high or low would pile up into groups.
"""

from collections.abc import Iterator

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import FloatArray, IntArray
from tocluster._core.axes import principal_axes
from tocluster._kernels.latent import draw_between, refit_factors
from tocluster.clusterability.ties import Levels
from tocluster.clusterability.valley import constants


def latent_draws(
    columns: FloatArray, coarse: IntArray, levels: Levels, rng: np.random.Generator
) -> Iterator[FloatArray]:
    """Normal values in the order of their `levels`, for the `coarse` ones of features by rows.

    They come from a factor model of all features' normal scores, fitted by stochastic EM. Each
    further draw goes on from the last.
    """
    from scipy.special import ndtri

    (p, n), cells, width = columns.shape, levels.shape, int(levels.max()) + 2
    places = levels + np.arange(0, len(coarse) * width, width)[:, None]
    counts = np.bincount(places.ravel() + 1, minlength=len(coarse) * width)
    cuts = ndtri(counts.reshape(-1, width).cumsum(axis=1).ravel() / n)
    normal, bounds = np.empty((p, n)), np.array([cuts[places], cuts[1:][places]])
    if len(coarse) < p:
        fine = np.delete(np.arange(p), coarse)
        normal[fine[:, None], columns[fine].argsort()] = ndtri((np.arange(n) + 0.5) / n)
    alone = np.empty((p, 0)), np.ones(p), np.empty((0, n)), coarse, bounds
    draw_between(*alone, rng.random(cells), normal)
    while p == 1:
        yield normal.copy()
        draw_between(*alone, rng.random(cells), normal)
    variances, axes = principal_axes(normal.T, min(constants.MOST_FACTORS, p - 1))
    count = max(1, int(np.count_nonzero(variances > 1 + (p / n) ** 0.5)))
    loadings = axes[:, :count] * np.sqrt(np.maximum(variances[:count] - 0.5, 0.01))
    loadings = np.ascontiguousarray(loadings)
    unique = np.maximum(1 - (loadings**2).sum(axis=1), 0.05)
    room = np.empty((count, count)), np.empty((count + 1, max(n, count)))
    sweeps = min(max(constants.MOST_DRAWS // (len(coarse) * n), 1), constants.SWEEPS)
    while True:
        for _ in range(sweeps):
            progress.stop_if_cancelled()
            factors = rng.standard_normal((count, n))
            refit_factors(normal, loadings, unique, factors, *room)
            draw_between(loadings, unique, factors, coarse, bounds, rng.random(cells), normal)
        yield normal[coarse]
        sweeps = min(sweeps, constants.FURTHER_SWEEPS)
