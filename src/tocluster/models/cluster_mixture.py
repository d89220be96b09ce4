"""Clusters of any shape, each described by as many components of one mixture as it needs."""

from dataclasses import dataclass, replace

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray, indicator
from tocluster.models.mixture import Mixture

_CELLS_AT_A_TIME = 4_000_000


@dataclass(frozen=True, eq=False)
class ClusterMixture:
    """A row's membership of a cluster is the sum of its memberships of the cluster's components."""

    mixture: Mixture
    cluster_of: IntArray
    """Each component's cluster."""
    centre: FloatArray | None = None
    unit: float = 1.0
    projection: FloatArray | None = None
    """(features, dimensions). The mixture is of `(values - centre) / unit @ projection`."""

    @property
    def k(self) -> int:
        return int(self.cluster_of.max()) + 1

    def without_under(self, share: float) -> "ClusterMixture":
        """Without the components that are smaller than this, but for each cluster's largest."""
        shares = self.mixture.shares
        kept = shares >= share
        if kept.all():
            return self
        kept[(indicator(self.cluster_of, self.k) * (1 + shares)).argmax(axis=1)] = True
        mixture = replace(self.mixture, shares=shares / shares[kept].sum())
        return replace(
            self, mixture=mixture.reordered(np.flatnonzero(kept)), cluster_of=self.cluster_of[kept]
        )

    def seen(self, values: FloatArray) -> FloatArray:
        """The rows as the mixture takes them."""
        seen = values if self.centre is None else (values - self.centre) / self.unit
        return seen if self.projection is None else seen @ self.projection

    def memberships(self, values: FloatArray) -> FloatArray:
        """(rows, k)."""
        seen = self.seen(values)
        summing = indicator(self.cluster_of, self.k).T
        parts = np.array_split(seen, len(seen) * len(summing) // _CELLS_AT_A_TIME + 1)
        return np.concatenate([self.mixture.memberships(part) @ summing for part in parts])

    def separations(self) -> FloatArray:
        """(k, k): the least Mahalanobis distance between two clusters' components."""
        means, covariances = self.mixture.means, self.mixture.covariances
        if self.mixture.df:
            covariances = covariances * self.mixture.df / (self.mixture.df - 2)
        least = np.full((self.k, self.k), np.inf)
        for j in range(1, len(means)):
            steps = (means[:j] - means[j])[..., None]
            squares = (steps * np.linalg.solve(covariances[:j] + covariances[j], steps)).sum((1, 2))
            np.minimum.at(least[self.cluster_of[j]], self.cluster_of[:j], 2 * squares)
        return np.asarray(np.sqrt(np.minimum(least, least.T)))
