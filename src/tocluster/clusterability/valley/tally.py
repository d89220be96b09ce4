"""How many rows take each value of a tied column."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import BoolArray, FloatArray, IntArray
from tocluster._core.lazy import lazy
from tocluster.clusterability.ties import Levels
from tocluster.clusterability.valley import constants

_CELLS_AT_ONCE = 200_000
_NARROWEST = 4


@dataclass(frozen=True, eq=False)
class Tally:
    """Of some columns. Past a column's last level, its counts are 0 and its values NaN."""

    counts: IntArray
    """(columns, levels)."""
    values: FloatArray
    """(columns, levels), rising."""
    sizes: IntArray
    """The number of each column's levels."""
    n: int

    @classmethod
    def of(cls, columns: FloatArray, levels: Levels) -> "Tally":
        sizes = np.add(levels.max(axis=1), 1, dtype=np.int64)
        width = max(int(sizes.max()), _NARROWEST)
        places = (levels + np.arange(0, len(levels) * width, width)[:, None]).ravel()
        counts = np.bincount(places, minlength=len(levels) * width)
        values = np.full(len(counts), np.nan)
        values[places] = columns.ravel()
        return cls(counts.reshape(-1, width), values.reshape(-1, width), sizes, levels.shape[1])

    def __getitem__(self, columns: BoolArray | IntArray) -> "Tally":
        return Tally(self.counts[columns], self.values[columns], self.sizes[columns], self.n)

    def column(self, index: int) -> tuple[IntArray, FloatArray]:
        """One column's counts and values."""
        return self.counts[index, : self.sizes[index]], self.values[index, : self.sizes[index]]

    def from_top(self, level: int) -> IntArray:
        """The rows on each column's highest level (0), its next (1), and so on."""
        return self.counts[np.arange(len(self.sizes)), self.sizes - 1 - level]

    @lazy
    def gaps(self) -> FloatArray:
        return self.values[:, 1:] - self.values[:, :-1]

    @lazy
    def narrowest(self) -> FloatArray:
        return np.asarray(np.fmin.reduce(self.gaps, axis=1))

    @lazy
    def widest(self) -> FloatArray:
        return np.asarray(np.fmax.reduce(self.gaps, axis=1))

    @lazy
    def span(self) -> FloatArray:
        return np.asarray(np.fmax.reduce(self.values, axis=1) - self.values[:, 0])

    def coarse(self) -> BoolArray:
        """Whether a column has few levels, and nearly every row shares its own."""
        lone = (self.counts == 1).sum(axis=1)
        return np.asarray((self.sizes <= min(self.n / 2, 100)) & (lone < self.n / 15))

    def piled_ends(self) -> tuple[BoolArray, BoolArray]:
        """Whether the lowest level is a pile, and whether the highest is."""
        lowest = self.counts[:, 0] > 2 * self.counts[:, 1] + 2
        return lowest, self.from_top(0) > 2 * self.from_top(1) + 2

    def irregular(self) -> BoolArray:
        """Whether levels lie neither on a grid nor on one that a smooth function has bent."""
        logs = np.log(self.gaps + 1e-300)
        change = logs[:, 1:] - logs[:, :-1]
        before, after = change[:, :-1], change[:, 1:]
        uneven = np.minimum(np.abs(before), np.abs(after)) > np.log(constants.UNEVEN_GAPS)
        beside = (self.counts[:, 1:-2] + self.counts[:, 2:-1]) * (self.counts[:, 3:] > 0)
        turning = (beside * (uneven & (before * after < 0))).sum(axis=1)
        return np.asarray(turning > constants.UNEVEN_SHARE * beside.sum(axis=1))


def tallies(
    columns: FloatArray, levels: Levels, distinct: IntArray, chosen: BoolArray
) -> Iterator[tuple[IntArray, IntArray, Tally]]:
    """The sets, features and tally of the `chosen` columns of a stack, in parts of like size."""
    sets, features = chosen.nonzero()
    order, step = distinct[chosen].argsort(), max(1, _CELLS_AT_ONCE // columns.shape[2])
    for first in range(0, len(order), step):
        progress.stop_if_cancelled()
        part = sets[order[first : first + step]], features[order[first : first + step]]
        yield *part, Tally.of(columns[part], levels[part])
