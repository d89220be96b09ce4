"""Robust mixtures of ever more components, which propose the cells to look between."""

import math
from collections.abc import Iterator

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray, indicator
from tocluster.clusterability.valley import constants
from tocluster.models.discriminant import Discriminant
from tocluster.models.kmeans import kmeans_labels
from tocluster.models.mixture import Fit, Form, Rows, fit

_TRIAL_STEPS, _MOST_STEPS = 6, 60
_TOLERANCE = 2e-4  # of the log-likelihood, for each row
_STARTS = 4
_MOST_COMPONENTS = 300


def mixtures(values: FloatArray, sides: IntArray | None, rng: np.random.Generator) -> list[Fit]:
    """The fits from one component up to two past the best number; `sides` is a start for two."""
    n = len(values)
    rows, cell = Rows.of(values), np.zeros(n, np.int64)
    lines = Discriminant(values, cell, 1, searching=True)
    fits, best = [fit(rows, _form(lines.shrinkage), np.ones((1, n)), _TRIAL_STEPS)], 0
    for k in _counts(min(n // 3, _MOST_COMPONENTS)):
        if len(fits) > best + 2:
            break
        starts = _starts(values, fits[-1], k, rng)
        form = _form(Discriminant(values, starts[0], k, searching=True).shrinkage)
        starts += [sides] if k == 2 and sides is not None else []
        leader = fit(rows, form, indicator(np.array(starts), k), _TRIAL_STEPS, _TOLERANCE)
        fits.append(leader.continued(_MOST_STEPS, _TOLERANCE))
        best = len(fits) - 1 if score(fits[-1]) > score(fits[best]) else best
    return fits


def _form(shrink: float) -> Form:
    return Form("proportional", df=constants.DEGREES_OF_FREEDOM, shrinkage=shrink)


def _counts(most: int) -> Iterator[int]:
    """Every number of components up to 10, and then a fifth more each time."""
    k = 2
    while k <= most:
        yield k
        k += max(k // 5, 1)


def score(one: Fit) -> float:
    """The log-likelihood, less a share of BIC's penalty, and AIC's for the correlations."""
    n, p = one.rows.values.shape
    correlations = (1 - one.form.shrinkage**2) * p * (p - 1) / 4
    return one.log_likelihood - constants.PENALTY * one.k * (p + 2) / 2 * math.log(n) - correlations


def _starts(values: FloatArray, fewer: Fit, k: int, rng: np.random.Generator) -> list[IntArray]:
    """Partitions into `k` cells, given a fit with fewer components.

    Two are k-means: as the data are, and where `fewer`'s shape is round, which finds groups along
    a direction of low variance. A third adds the rows that fit worst, which finds a small group.
    """
    nearest = fewer.squared_distances.argmin(axis=1)
    white = Discriminant(values, nearest, fewer.k).whitened(values)
    starts = list(kmeans_labels(np.array([values, white]), np.array([k]), _STARTS, rng)[:, 0])
    if k == fewer.k + 1:
        squares, count = fewer.squared_distances, max(2, len(values) // 500)
        nearest[np.argpartition(squares.min(axis=1), -count)[-count:]] = fewer.k
        starts.append(nearest)
    return starts
