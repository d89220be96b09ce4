"""Fitting a method that improves memberships step by step, from several starts, at any size."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import BoolArray, FloatArray, IntArray, indicator

START_ROWS = 5_000
"""Past this many rows, starts compete on a random sample; the best then runs on all rows."""
_WORK_AT_A_TIME = 1_000_000_000  # multiplications between two looks at the cancel switch


@dataclass(frozen=True)
class Fits:
    """One solution for each data set. Kernels change the arrays in place."""

    membership: FloatArray
    """(sets, k, rows)."""
    loss: FloatArray
    """(sets,); infinite before the first step, and where a fit has failed."""
    done: BoolArray

    @classmethod
    def at(cls, membership: FloatArray) -> "Fits":
        sets = len(membership)
        return cls(membership, np.full(sets, np.inf), np.zeros(sets, dtype=np.bool_))

    @classmethod
    def at_labels(cls, labels: IntArray, k: int) -> "Fits":
        return cls.at(indicator(labels, k))

    def improve(self, step: Callable[["Fits", int], None], most: int, work: int) -> "Fits":
        """Take up to `most` steps, each of `work` multiplications for a row and a cluster."""
        steps = max(1, _WORK_AT_A_TIME // (work * self.membership.size))
        for taken in range(0, most, steps):
            if self.done.all():
                break
            progress.stop_if_cancelled()
            step(self, min(steps, most - taken))
        return self

    def widened(self, sample: IntArray, rows: int) -> "Fits":
        """A start on all rows: those outside the sample have no say in the first step."""
        membership = np.zeros((*self.membership.shape[:2], rows))
        membership[:, :, sample] = self.membership
        return Fits.at(membership)


def best_of(attempts: Iterable[Fits]) -> Fits:
    """For each data set, the attempt of least loss."""
    attempts = iter(attempts)
    best = next(attempts)
    for attempt in attempts:
        better = attempt.loss < best.loss
        best.membership[better] = attempt.membership[better]
        best.loss[better] = attempt.loss[better]
    return best


def padded(solutions: list[FloatArray]) -> FloatArray:
    """Each candidate's (sets, k, rows) as `Partitions.membership`."""
    sets, most, rows = solutions[-1].shape
    membership = np.zeros((sets, len(solutions), most, rows))
    for candidate, solution in enumerate(solutions):
        membership[:, candidate, : solution.shape[1]] = solution
    return membership.transpose(0, 1, 3, 2)


def hardened(solutions: list[FloatArray]) -> IntArray:
    """Each row's cluster of greatest membership, (sets, candidates, rows)."""
    return np.stack([solution.argmax(axis=1) for solution in solutions], axis=1)
