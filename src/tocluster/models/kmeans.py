"""k-means, and clusters that are known by their centres."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._kernels.kmeans import hartigan, kmeans_of_stack
from tocluster._kernels.lanes import LANES
from tocluster.models.geometry import feature_major
from tocluster.models.pairwise import squared_distances_between

_ROWS_POLISHED = 50  # to a cell


def kmeans_labels(
    stack: FloatArray, ks: IntArray, starts: int, *rngs: np.random.Generator, alike: bool = False
) -> IntArray:
    """(sets, ks, rows): the partition of least inertia over k-means++ starts; `ks` ascend.

    Several generators each serve an equal part of the sets, in turn. With `alike`, the sets
    of a part all have the draws that one would have alone.
    """
    most = int(ks.max())
    sets, shape = len(stack) // len(rngs), (starts, most, 2 + int(math.log(most)))
    draws = np.concatenate([rng.random((1 if alike else sets, *shape)) for rng in rngs])
    draws = draws.repeat(sets, axis=0) if alike else draws
    return _partitions(feature_major(stack), ks, draws, polished=True)


def kmeans_cells(stack: FloatArray, ks: list[int], starts: int, turn: int = 0) -> IntArray:
    """The same for a centred stack (sets, features, rows), as cells that a search starts from.

    Every set has the same draws, so that no seed is needed; another `turn` has other ones. Large
    cells are not polished, since one row hardly moves their centres.
    """
    sets, _, rows = stack.shape
    draws = _fixed_draws(turn, starts, ks[-1]).repeat(sets, axis=0)
    return _partitions(stack, np.array(ks), draws, polished=rows < _ROWS_POLISHED * ks[-1])


@cache
def _fixed_draws(turn: int, starts: int, k: int) -> FloatArray:
    return np.random.default_rng(k).random((turn + 1, starts, k, 2 + int(math.log(k))))[turn:]


def _partitions(stack: FloatArray, ks: IntArray, draws: FloatArray, *, polished: bool) -> IntArray:
    sets, _, rows = stack.shape
    stack, labels = np.ascontiguousarray(stack), np.empty((sets, len(ks), rows), dtype=np.int64)
    kmeans_of_stack(stack, ks, draws, labels)
    if polished:
        padded = stack if rows >= LANES else np.pad(stack, [(0, 0), (0, 0), (0, LANES - rows)])
        hartigan(np.ascontiguousarray(padded), ks, labels, draws.shape[2])
    return labels


@dataclass(frozen=True, eq=False)
class Centres:
    """A row belongs to the nearest centre.

    Its memberships are those of equal, round normal groups with the SD `spread`; or if `fuzzy`,
    those of c-means, which fall with the squared distance.
    """

    centres: FloatArray
    spread: float
    fuzzy: bool = False

    @classmethod
    def of(cls, values: FloatArray, weights: FloatArray, *, fuzzy: bool = False) -> "Centres":
        """From each cluster's weights for the rows, (clusters, rows). An empty one is dropped."""
        weights = weights[weights.any(axis=1)]
        centres = weights / weights.sum(axis=1, keepdims=True) @ values
        residuals = values - centres[weights.argmax(axis=0)]
        unit = float(np.abs(residuals).max())
        if not unit:
            return cls(centres, 1e-6 * float(np.ptp(centres)) or 1.0, fuzzy)
        return cls(centres, unit * math.sqrt(np.mean(np.square(residuals / unit))), fuzzy)

    def memberships(self, values: FloatArray) -> FloatArray:
        origin = self.centres.mean(axis=0)
        squares = squared_distances_between(
            (values - origin) / self.spread, (self.centres - origin) / self.spread
        )
        least = squares.min(axis=1, keepdims=True)
        near = (least + 1e-12) / (squares + 1e-12) if self.fuzzy else np.exp((least - squares) / 2)
        shares: FloatArray = near / near.sum(axis=1, keepdims=True)
        return shares
