"""Robust mixtures of ever more components, which propose the cells to look between."""

import math
from collections.abc import Iterator
from functools import cache

import numpy as np

from tocluster._core.arrays import BoolArray, FloatArray, IntArray, indicator
from tocluster._core.stacks import some
from tocluster.clusterability.valley import constants
from tocluster.clusterability.valley.cells import Cells
from tocluster.models.kmeans import kmeans_cells
from tocluster.models.mixture import Fits, Form, Stack
from tocluster.pipeline.clusterers.valley_mixture.candidates import (
    Candidate,
    Round,
    penalty,
    scores,
)

FORM = Form("proportional", constants.DEGREES_OF_FREEDOM)
_TRIAL_STEPS, _MOST_STEPS = 6, 60
_TOLERANCE = 2e-4  # of the log-likelihood, for each row
# These save time. Trials are not carried on if so far behind the best, for each row; and the last
# is not made if its starts are so far behind, since its components could have no valley.
_HOPELESS, _BLURRED = 0.02, 0.1
_ALIKE = 0.02  # the share of the rows in which two starts may differ
_STARTS, _MANY = 4, 100  # of k-means; half as many for a few cells of so many rows
_MOST_COMPONENTS = 300


def mixtures(
    values: FloatArray, sides: IntArray | None = None, *, most: int = _MOST_COMPONENTS
) -> list[list[Candidate]]:
    """For each set of a stack, the fits from one component up to two past the best number.

    Two starts are k-means: as the data are, and where the last fit's cells are round, which finds
    groups along a direction of low variance. A set's `sides`, unless all 0, are a start for two.
    """
    stack, (count, n, p) = Stack.of(values), values.shape
    columns = np.subtract(values.mT, stack.centre[:, :, None], order="C")
    flat = columns.reshape(count, -1)
    flat /= np.sqrt(np.vecdot(flat, flat) / n + 1e-300)[:, None]
    cells = Cells(columns, np.zeros((count, n), np.int64), 1)
    ones, sets = np.ones((count, 1, n)), np.arange(count)
    race = _Race(Fits.of(stack, FORM, ones, sets, _TRIAL_STEPS, _TOLERANCE, _shrinkages(cells)))
    bars = np.full(count, -np.inf)  # the crispness that a start needs, two past the best number
    for k in _counts(min(n // 3, most)):
        last, places = race.last, (race.behind < 2).nonzero()[0]
        if not len(places):
            break
        sets, behind = last.fits.owners[places], race.behind[places]
        own = some(columns, sets)
        if last.k > 1:
            cells = Cells(own, some(last.nearest, places), last.k)
        tries = _STARTS // 2 if n >= _MANY * k and k < p / 2 else _STARTS
        starts = [kmeans_cells(x, [k], tries, turn) for turn, x in enumerate((own, cells.white))]
        plain = Cells(own, starts[0][:, 0], k)
        going = _crisp_enough(plain, starts[1][:, 0], np.where(behind, bars[sets], -np.inf))
        if not np.count_nonzero(going):
            break
        if last.k > 1 and np.count_nonzero(behind) < len(sets):
            bars[sets] = _crispness(cells) - _BLURRED * n
        if k == last.k + 1:
            starts.append(_with_worst_rows(last, places)[:, None])
        tried = going[:, None].repeat(len(starts) + (k == 2 and sides is not None), axis=1)
        if k == 2 and sides is not None:
            starts.append(sides[:, None])
            tried[:, -1] = sides.any(axis=1)
        partitions = np.concatenate(starts, axis=1)
        which, _ = at = _different(partitions, k, tried).nonzero()
        given = indicator(partitions[at], k), sets[which], _TRIAL_STEPS, _TOLERANCE
        race.enter(Fits.of(stack, FORM, *given, _shrinkages(plain)[which]).best())
    return race.candidates


class _Race:
    """Each set's mixtures so far, and by how many rounds those of the last are behind the best."""

    def __init__(self, fits: Fits) -> None:
        self.candidates: list[list[Candidate]] = [[] for _ in range(len(fits))]
        self._tops, self._behind = np.full(len(fits), -np.inf), np.zeros(len(fits), np.int64)
        self._note(fits, scores(fits))

    def enter(self, fits: Fits) -> None:
        """Carry on the trials that have a hope."""
        found, bars = scores(fits), self._tops[fits.owners] - _HOPELESS * fits.stack.rows
        if len(hopeful := ((found > bars) & ~fits.converged).nonzero()[0]):
            fits.carry_on(hopeful, _MOST_STEPS, _TOLERANCE)
            found = scores(fits)
        self._note(fits, found)

    def _note(self, fits: Fits, found: FloatArray) -> None:
        self.last, sets = Round(fits), fits.owners
        for place, (own, score) in enumerate(zip(sets.tolist(), found.tolist(), strict=True)):
            self.candidates[own].append(Candidate(self.last, place, self.last.k, score))
            if score > self._tops[own]:
                self._tops[own], self._behind[own] = score, 0
            else:
                self._behind[own] += 1
        self.behind = self._behind[sets]


def _crisp_enough(plain: Cells, other: IntArray, bars: FloatArray) -> BoolArray:
    """Whether the `plain` cells of each set reach its bar, or else its `other` ones do."""
    enough = bars == -np.inf
    if np.count_nonzero(enough) < len(bars):
        enough = _crispness(plain) >= bars
        if len(rest := (~enough).nonzero()[0]):
            cells = Cells(some(plain.columns, rest), some(other, rest), plain.sizes.shape[1])
            enough[rest] = _crispness(cells) >= bars[rest]
    return enough


def _crispness(cells: Cells) -> FloatArray:
    """The score of rows that each belong wholly to one normal cell, up to a constant."""
    (_, p, n), sizes = cells.columns.shape, cells.sizes
    likelihoods: FloatArray = n * np.add.reduce(np.log(cells.root.diagonal(0, 1, 2)), axis=1)
    likelihoods += np.vecdot(sizes, np.log(sizes + 1e-300))
    return likelihoods - (n * math.log(n) + penalty(sizes.shape[1], n, p))


def _shrinkages(cells: Cells) -> FloatArray:
    least = constants.LEAST_SHRINKAGE if cells.columns.shape[1] > 3 else 0.0
    return np.maximum(cells.shrinkage, least)


def _counts(most: int) -> Iterator[int]:
    """Every number of components up to 10, and then a fifth more each time."""
    k = 2
    while k <= most:
        yield k
        k += max(k // 5, 1)


def _with_worst_rows(fewer: Round, places: IntArray) -> IntArray:
    """With a cell of their own for the rows that fit worst, which finds a small group."""
    starts, squares = fewer.nearest[places], some(fewer.squares(fewer.nearest), places)
    count = max(2, starts.shape[1] // 500)
    starts[np.arange(len(starts))[:, None], squares.argpartition(-count)[:, -count:]] = fewer.k
    return starts


def _different(partitions: IntArray, k: int, tried: BoolArray) -> BoolArray:
    """Of (sets, starts, rows), those `tried` but for near repeats of an earlier one, renamed."""
    (sets, _, n), (later, earlier) = partitions.shape, _pairs(partitions.shape[1])
    names = np.empty(sets * len(later) * k, np.int64)
    cells, others = partitions.take(later, axis=1), partitions.take(earlier, axis=1)
    cells += np.arange(0, len(names), k).reshape(sets, -1, 1)
    names[cells] = others
    alike = np.add.reduce(names.take(cells) != others, axis=2) <= _ALIKE * n
    kept = tried.tolist()
    for own, pair in np.argwhere(alike).tolist():
        kept[own][later[pair]] &= not kept[own][earlier[pair]]
    return np.array(kept)


@cache
def _pairs(count: int) -> tuple[IntArray, ...]:
    return np.tril_indices(count, -1)
