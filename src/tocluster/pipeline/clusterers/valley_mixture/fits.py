"""Robust mixtures of ever more components, which propose the cells to look between."""

import math
from collections.abc import Iterator

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray, indicator
from tocluster.clusterability.valley import constants
from tocluster.clusterability.valley.cells import Cells
from tocluster.models.kmeans import kmeans_cells
from tocluster.models.mixture import Fit, Form, Rows, fit

_TRIAL_STEPS, _MOST_STEPS = 6, 60
_TOLERANCE = 2e-4  # of the log-likelihood, for each row
_HOPELESS = 0.02  # so far behind the best, for each row, a trial is not carried on
_STARTS = 4
_MOST_COMPONENTS = 300


def mixtures(values: FloatArray, sides: IntArray | None) -> list[Fit]:
    """The fits from one component up to two past the best number; `sides` is a start for two."""
    rows, n = Rows.of(values), len(values)
    # As the rows are, and where the cells of the last fit are round.
    both = np.empty((2, *values.shape[::-1]))
    columns = np.subtract(values.T, rows.centre[:, None], out=both[0])
    columns /= math.sqrt(np.vdot(columns, columns) / n) or 1.0
    cells = Cells(columns, np.zeros(n, np.int64), 1)
    fits = [fit(rows, _form(cells.shrinkage), np.ones((1, n)), _TRIAL_STEPS, _TOLERANCE)]
    best, top = 0, score(fits[0])
    for k in _counts(min(n // 3, _MOST_COMPONENTS)):
        if len(fits) > best + 2:
            break
        starts = _starts(both, fits[-1], k)
        form = _form(Cells(columns, starts[0], k).shrinkage)
        starts += [sides] if k == 2 and sides is not None else []
        leader = fit(rows, form, indicator(_different(starts), k), _TRIAL_STEPS, _TOLERANCE)
        if not leader.converged and score(leader) > top - _HOPELESS * n:
            leader = leader.continued(_MOST_STEPS, _TOLERANCE)
        fits.append(leader)
        if score(leader) > top:
            best, top = len(fits) - 1, score(leader)
    return fits


def _form(shrink: float) -> Form:
    return Form(
        "proportional", constants.DEGREES_OF_FREEDOM, max(shrink, constants.LEAST_SHRINKAGE)
    )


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


def _starts(both: FloatArray, fewer: Fit, k: int) -> list[IntArray]:
    """Partitions into `k` cells, given a fit with fewer components.

    Two are k-means: as the data are, and where `fewer`'s shape is round, which finds groups along
    a direction of low variance. A third adds the rows that fit worst, which finds a small group.
    """
    squares = fewer.squared_distances
    nearest = squares.argmin(axis=1)
    both[1] = Cells(both[0], nearest, fewer.k).white
    starts = list(kmeans_cells(both, [k], _STARTS)[:, 0])
    if k == fewer.k + 1:
        count = max(2, len(squares) // 500)
        nearest[squares[np.arange(len(squares)), nearest].argpartition(-count)[-count:]] = fewer.k
        starts.append(nearest)
    return starts


def _different(starts: list[IntArray]) -> IntArray:
    """Without the partitions that repeat an earlier one under other names."""
    kept: list[IntArray] = []
    for start in starts:
        names = np.empty(len(start), np.int64)
        for other in kept:
            names[start] = other
            if (names[start] == other).all():
                break
        else:
            kept.append(start)
    return np.array(kept)
