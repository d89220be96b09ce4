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
# These save time. Trials are not carried on if so far behind the best, for each row; and the last
# is not made if its starts are so far behind, since its components could have no valley.
_HOPELESS, _BLURRED = 0.02, 0.1
_ALIKE = 0.02  # the share of the rows in which two starts may differ
_STARTS, _MANY = 4, 100  # of k-means; half as many for a few cells of so many rows
_MOST_COMPONENTS = 300


def mixtures(values: FloatArray, sides: IntArray | None, most: int = _MOST_COMPONENTS) -> list[Fit]:
    """The fits from one component up to two past the best number; `sides` is a start for two.

    Two starts are k-means: as the data are, and where the last fit's cells are round, which finds
    groups along a direction of low variance.
    """
    rows, n = Rows.of(values), len(values)
    # As the rows are, and where the cells of the last fit are round.
    both = np.empty((2, *values.shape[::-1]))
    columns = np.subtract(values.T, rows.centre[:, None], out=both[0])
    columns /= math.sqrt(np.vdot(columns, columns) / n) or 1.0
    cells = Cells(both[:1], np.zeros((1, n), np.int64), 1)
    fits = [fit(rows, _form(cells), np.ones((1, n)), _TRIAL_STEPS, _TOLERANCE)]
    best, top, leading = 0, score(fits[0]), cells
    for k in _counts(min(n // 3, most)):
        if len(fits) > best + 2:
            break
        if len(fits) > 1:
            cells = Cells(both[:1], fits[-1].squared_distances.argmin(axis=1)[None], fits[-1].k)
        leading, both[1] = cells if len(fits) == best + 1 else leading, cells.white[0]
        easy = n >= _MANY * k and k < len(columns) / 2
        tries = _STARTS // 2 if easy else _STARTS
        starts = [kmeans_cells(both[[turn]], [k], tries, turn)[0, 0] for turn in (0, 1)]
        plain = Cells(both[:1], starts[0][None], k)
        if best and len(fits) == best + 2:
            crisp = max(_crispness(plain), _crispness(Cells(both[:1], starts[1][None], k)))
            if crisp < _crispness(leading) - _BLURRED * n:
                break
        starts += [_with_worst_rows(fits[-1], cells.cell[0])] if k == fits[-1].k + 1 else []
        starts += [sides] if k == 2 and sides is not None else []
        memberships = indicator(_different(starts), k)
        leader = fit(rows, _form(plain), memberships, _TRIAL_STEPS, _TOLERANCE)
        if not leader.converged and score(leader) > top - _HOPELESS * n:
            leader = leader.continued(_MOST_STEPS, _TOLERANCE)
        fits.append(leader)
        if score(leader) > top:
            best, top = len(fits) - 1, score(leader)
    return fits


def _crispness(cells: Cells) -> float:
    """`score` for rows that each belong wholly to one normal cell, up to a constant."""
    (_, p, n), sizes = cells.columns.shape, cells.sizes[0].tolist()
    likelihood = n * sum(map(math.log, cells.root[0].diagonal().tolist()))
    likelihood += sum(size * math.log(size / n) for size in sizes if size)
    return float(likelihood - _penalty(len(sizes), n, p))


def _penalty(k: int, n: int, p: int) -> float:
    return constants.PENALTY * k * (p + 2) / 2 * math.log(n)


def _form(cells: Cells) -> Form:
    least = constants.LEAST_SHRINKAGE if cells.columns.shape[1] > 3 else 0.0
    return Form("proportional", constants.DEGREES_OF_FREEDOM, max(float(cells.shrinkage[0]), least))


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
    return float(one.log_likelihood - _penalty(one.k, n, p) - correlations)


def _with_worst_rows(fewer: Fit, nearest: IntArray) -> IntArray:
    """With a cell of their own for the rows that fit worst, which finds a small group."""
    count, start = max(2, len(nearest) // 500), nearest.copy()
    squares = fewer.squared_distances[np.arange(len(nearest)), nearest]
    start[squares.argpartition(-count)[-count:]] = fewer.k
    return start


def _different(starts: list[IntArray]) -> IntArray:
    """Without the partitions that all but repeat an earlier one under other names."""
    kept: list[IntArray] = []
    for start in starts:
        names = np.empty(len(start), np.int64)
        for other in kept:
            names[start] = other
            if np.count_nonzero(names[start] != other) <= _ALIKE * len(start):
                break
        else:
            kept.append(start)
    return np.array(kept)
