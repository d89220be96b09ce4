"""How clusters nest: which lie close together, and so make one cluster at a coarser level."""

from dataclasses import dataclass

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray

_NESTED = 1.5  # times as far apart as the clusters within it, at which a level stands out


@dataclass(frozen=True, eq=False)
class ClusterTree:
    """The order in which clusters join, the nearest first."""

    joins: IntArray
    """(k - 1, 2): the clusters count from 0, and the i-th join makes number k + i, as in scipy."""
    separations: FloatArray
    """At each join, between the nearest parts of its two sides, in within-cluster SDs; rising."""
    alternatives: tuple[int, ...] = ()
    """Other numbers of clusters that the data support about as well."""

    @classmethod
    def of(cls, separations: FloatArray, alternatives: tuple[int, ...] = ()) -> "ClusterTree":
        """Single linkage of the separations (k, k) between every two clusters."""
        from scipy.cluster.hierarchy import linkage

        steps = linkage(separations[np.triu_indices(len(separations), 1)], "single")
        return cls(steps[:, :2].astype(np.int64), steps[:, 2], alternatives)

    @property
    def k(self) -> int:
        return len(self.joins) + 1

    @property
    def levels(self) -> tuple[int, ...]:
        """The smaller numbers of clusters that stand out, in rising order."""
        jumps = np.flatnonzero(self.separations[1:] > _NESTED * self.separations[:-1])
        return tuple((self.k - 1 - jumps[::-1]).tolist())

    def cut(self, k: int) -> IntArray:
        """For each cluster, the one that it belongs to where there are `k`."""
        above = np.arange(self.k)
        for step, pair in enumerate(self.joins[: self.k - k].tolist()):
            above[(above == pair[0]) | (above == pair[1])] = self.k + step
        return np.unique(above, return_inverse=True)[1]
