"""k-means, and clusters that are known by their centres."""

import math
from dataclasses import dataclass

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._kernels.kmeans import kmeans_of_stack
from tocluster.models.geometry import feature_major
from tocluster.models.pairwise import squared_distances_between


def kmeans_labels(
    stack: FloatArray, ks: IntArray, starts: int, rng: np.random.Generator
) -> IntArray:
    """(sets, ks, rows): the partition of least inertia over k-means++ starts; `ks` ascend."""
    sets, rows, _ = stack.shape
    most = int(ks.max())
    draws = rng.random((sets, starts, most, 2 + int(math.log(most))))
    labels = np.empty((sets, len(ks), rows), dtype=np.int64)
    kmeans_of_stack(feature_major(stack), ks, draws, labels)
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
