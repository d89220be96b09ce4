"""Clusters that are known only by their rows, as those of a tree or of UMAP are."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import BoolArray, FloatArray, IntArray
from tocluster.models.pairwise import normalised, squared_distances_between
from tocluster.models.sampling import sample_keeping_groups

NEIGHBOURS = 10
_VOTERS, _BLOCK_PAIRS = 2_000, 2_000_000


@dataclass(frozen=True, eq=False)
class Neighbours:
    """A row belongs with the nearest of `rows`, on the features that it has."""

    rows: FloatArray
    drawn: BoolArray
    """The cells of `rows` that were missing."""
    labels: IntArray
    """Counted from 0 without gaps."""
    voters: IntArray
    """The rows among which neighbours are counted: in large data, a sample."""

    @classmethod
    def of(
        cls, rows: FloatArray, drawn: BoolArray, labels: IntArray, rng: np.random.Generator
    ) -> "Neighbours":
        return cls(rows, drawn, labels, sample_keeping_groups(labels, _VOTERS, rng))

    def memberships(self, values: FloatArray) -> FloatArray:
        """The shares of a row's ten nearest neighbours, or as many as its cluster has other rows.

        A row that is outvoted keeps its cluster, which then ties with the one that outvoted it.
        """
        labels = self._nearest_labels(values)
        sizes, theirs = np.bincount(self.labels), self.labels[self.voters]
        most = min(NEIGHBOURS + 1, len(theirs))
        counted = np.clip(sizes[labels] - 1, 1, most - 1)
        votes = np.zeros((len(values), len(sizes)))
        for block, squares in self._distances(values, self.rows[self.voters]):
            nearest = np.argpartition(squares, most - 1, axis=1)[:, :most]
            closest = np.take_along_axis(squares, nearest, axis=1)
            nearest = np.take_along_axis(nearest, closest.argsort(axis=1), axis=1)
            rank = np.arange(most) - (closest.min(axis=1, keepdims=True) == 0)  # not the row itself
            voting = (rank >= 0) & (rank < counted[block, None])
            np.add.at(votes, (block[:, None], theirs[nearest]), voting)
        votes[np.arange(len(votes)), labels] = votes.max(axis=1) * (1 + 1e-9)
        shares: FloatArray = votes / votes.sum(axis=1, keepdims=True)
        return shares

    def _nearest_labels(self, values: FloatArray) -> IntArray:
        # The fitted rows are looked up, which spares large data a search among all pairs.
        recorded = np.where(self.drawn, np.inf, self.rows)
        known = dict(zip(map(np.ndarray.tobytes, recorded), self.labels.tolist(), strict=True))
        asked = np.where(np.isnan(values), np.inf, values)
        labels = np.array([known.get(row.tobytes(), -1) for row in asked], dtype=np.int64)
        new = np.flatnonzero(labels < 0)
        for block, squares in self._distances(values[new], self.rows):
            labels[new[block]] = self.labels[squares.argmin(axis=1)]
        return labels

    def _distances(
        self, values: FloatArray, others: FloatArray
    ) -> Iterator[tuple[IntArray, FloatArray]]:
        """Squared, a block of rows at a time, and rounded so that equal distances tie."""
        scaled, unit = (part[0] for part in normalised(others[None]))
        origin, step = others[0] - scaled[0] * unit[0], max(1, _BLOCK_PAIRS // len(others))
        with progress.task("Finding neighbours", len(values)) as advance:
            for start in range(0, len(values), step):
                block = np.arange(start, min(start + step, len(values)))
                absent = np.isnan(values[block])
                points = np.where(absent, 0, (values[block] - origin) / unit)
                squares = squared_distances_between(points, scaled)
                if absent.any():
                    squares -= absent @ np.square(scaled).T
                yield block, squares.round(12, out=squares)
                advance(len(block))
