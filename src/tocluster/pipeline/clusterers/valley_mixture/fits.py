"""Robust mixtures of ever more components, which propose the cells to look between."""

import math
from collections.abc import Iterator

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

_TRIAL_STEPS, _MOST_STEPS = 6, 60
_TOLERANCE = 2e-4  # of the log-likelihood, for each row
# These save time. Trials are not carried on if so far behind the best, for each row; and the last
# is not made if its starts are so far behind, since its components could have no valley.
_HOPELESS, _BLURRED = 0.02, 0.1
_ALIKE = 0.02  # the share of the rows in which two starts may differ
_STARTS, _MANY = 4, 100  # of k-means; half as many for a few cells of so many rows
_MOST_COMPONENTS = 300
_PAIRS = np.transpose(np.tril_indices(4, -1))  # of starts: each with every earlier one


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
    form = Form("proportional", constants.DEGREES_OF_FREEDOM)
    ones, sets = np.ones((count, 1, n)), np.arange(count)
    race = _Race(Fits.of(stack, form, ones, sets, _TRIAL_STEPS, _TOLERANCE, _shrinkages(cells)))
    bars = [-math.inf] * count  # the crispness that a start needs, two past the best number
    for k in _counts(min(n // 3, most)):
        last, places = race.last, [at for at, s in enumerate(race.sets) if race.behind[s] < 2]
        if not places:
            break
        sets = last.fits.owners.take(places)
        own, going = some(columns, sets), sets.tolist()
        if last.k > 1:
            cells = Cells(own, some(last.nearest, places), last.k)
        tries = _STARTS // 2 if n >= _MANY * k and k < p / 2 else _STARTS
        starts = [kmeans_cells(x, [k], tries, turn) for turn, x in enumerate((own, cells.white))]
        plain = Cells(own, starts[0][:, 0], k)
        needed = [bars[s] if race.behind[s] else -math.inf for s in going]
        crisp = _crisp_enough(plain, starts[1][:, 0], needed)
        if not any(crisp):
            break
        if last.k > 1 and not all(race.behind[s] for s in going):
            for s, crispness in zip(going, _crispness(cells), strict=True):
                bars[s] = crispness - _BLURRED * n
        if k == last.k + 1:
            starts.append(_with_worst_rows(last, places)[:, None])
        tried = [[enough] * len(starts) for enough in crisp]
        if k == 2 and sides is not None:
            starts.append(sides[:, None])
            tried = [[*x, y] for x, y in zip(tried, map(bool, sides.max(axis=1)), strict=True)]
        partitions = np.concatenate(starts, axis=1)
        which, _ = at = _different(partitions, k, tried).nonzero()
        given = indicator(partitions[at], k), sets[which], _TRIAL_STEPS, _TOLERANCE
        race.enter(Fits.of(stack, form, *given, _shrinkages(plain)[which]).best())
    return race.candidates


class _Race:
    """Each set's mixtures so far, and by how many rounds its latest is behind its best."""

    def __init__(self, fits: Fits) -> None:
        self.candidates: list[list[Candidate]] = [[] for _ in range(len(fits))]
        self._tops, self.behind = [-math.inf] * len(fits), [0] * len(fits)
        self._note(fits, scores(fits))

    def enter(self, fits: Fits) -> None:
        """Carry on the trials that have a hope."""
        found, lag = scores(fits), _HOPELESS * fits.stack.rows
        trials = enumerate(zip(fits.owners.tolist(), found, fits.converged.tolist(), strict=True))
        hopeful = [
            at for at, (s, score, done) in trials if not done and score > self._tops[s] - lag
        ]
        if hopeful:
            fits.carry_on(np.array(hopeful), _MOST_STEPS, _TOLERANCE)
        self._note(fits, scores(fits) if hopeful else found)

    def _note(self, fits: Fits, found: list[float]) -> None:
        self.last, self.sets = Round(fits), fits.owners.tolist()
        for place, (s, score) in enumerate(zip(self.sets, found, strict=True)):
            self.candidates[s].append(Candidate(self.last, place, self.last.k, score))
            self.behind[s] = 0 if score > self._tops[s] else self.behind[s] + 1
            self._tops[s] = max(self._tops[s], score)


def _crisp_enough(plain: Cells, other: IntArray, bars: list[float]) -> list[bool]:
    """Whether the `plain` cells of each set reach its bar, or else its `other` ones do."""
    if max(bars) == -math.inf:
        return [True] * len(bars)
    enough = [crispness >= bar for crispness, bar in zip(_crispness(plain), bars, strict=True)]
    if rest := [at for at, crisp in enumerate(enough) if not crisp]:
        cells = Cells(some(plain.columns, rest), some(other, rest), plain.sizes.shape[1])
        for at, crispness in zip(rest, _crispness(cells), strict=True):
            enough[at] = crispness >= bars[at]
    return enough


def _crispness(cells: Cells) -> list[float]:
    """The score of rows that each belong wholly to one normal cell, up to a constant."""
    (_, p, n), sizes = cells.columns.shape, cells.sizes
    likelihoods = np.vecdot(sizes, np.log(sizes + 1e-300)) - n * cells.log_volume
    return list((likelihoods - penalty(sizes.shape[1], n, p)).tolist())


def _shrinkages(cells: Cells) -> FloatArray:
    least = constants.LEAST_SHRINKAGE if cells.columns.shape[1] > 3 else 0.0
    return np.maximum(cells.shrinkage, least)


def _counts(most: int) -> Iterator[int]:
    """Every number of components up to 10, and then a fifth more each time."""
    k = 2
    while k <= most:
        yield k
        k += max(k // 5, 1)


def _with_worst_rows(fewer: Round, places: list[int]) -> IntArray:
    """With a cell of their own for the rows that fit worst, which finds a small group."""
    starts, squares = fewer.nearest.take(places, axis=0), some(fewer.squares(fewer.nearest), places)
    count = max(2, starts.shape[1] // 500)
    starts[np.arange(len(starts))[:, None], squares.argpartition(-count)[:, -count:]] = fewer.k
    return starts


def _different(partitions: IntArray, k: int, tried: list[list[bool]]) -> BoolArray:
    """Of (sets, starts, rows), those `tried` but for near repeats of an earlier one, renamed."""
    (sets, _, n), pairs = partitions.shape, _PAIRS[: math.comb(partitions.shape[1], 2)]
    names = np.empty(sets * len(pairs) * k, np.int64)
    cells, others = partitions.take(pairs.T, axis=1).swapaxes(0, 1)
    cells = cells + np.arange(0, len(names), k).reshape(sets, -1, 1)
    names[cells] = others
    unlike = np.add.reduce(names.take(cells) != others, axis=2)
    for kept, counts in zip(tried, unlike.tolist(), strict=True):
        for (later, earlier), count in zip(pairs.tolist(), counts, strict=True):
            if count <= _ALIKE * n and kept[earlier]:
                kept[later] = False
    return np.array(tried)
