"""The clusters of one data set, and a model for each number of clusters that is asked for."""

import math
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray, indicator
from tocluster._core.lazy import lazy
from tocluster._core.lockstep import Search, together
from tocluster._core.seeds import stream
from tocluster.clusterability.valley import constants
from tocluster.models.cluster_mixture import ClusterMixture
from tocluster.models.cluster_tree import ClusterTree
from tocluster.models.kmeans import kmeans_labels
from tocluster.pipeline.clusterers.valley_mixture.candidates import likeliest
from tocluster.pipeline.clusterers.valley_mixture.describing import describe
from tocluster.pipeline.clusterers.valley_mixture.dividing import Division
from tocluster.pipeline.clusterers.valley_mixture.seen import FITTED_ROWS, Seen

_STARTS = 10
_FEWEST = 3.5  # rows of a component; a smaller one would give away a row


@dataclass(eq=False)
class Solutions:
    """The clusters between the valleys of one data set, and coarser and finer ones."""

    _all: FloatArray
    _seen: Seen
    _found: Division
    _others: tuple[int, ...]
    """Other numbers of clusters that are close."""
    _spread: bool
    """Whether ties were spread, so that the fitted rows are not quite the data's."""
    parted: int | None
    """Where a cluster was divided into classes: how many clusters the valleys alone made."""

    @property
    def k(self) -> int:
        return max(self._found.k, 2)

    @lazy
    def tree(self) -> ClusterTree:
        return ClusterTree.of(self._own.separations(), self._others)

    def labels(self, k: int) -> Search[IntArray]:
        """Of all rows, as `model` assigns them."""
        whole, seen, n = self._found.whole, self._seen, len(self._all)
        if whole is not None and 1 < k == self._found.k and n <= FITTED_ROWS:
            one, group_of = whole.candidate, np.array(whole.group_of)
            if one.least_share * len(seen.rows) >= _FEWEST:  # so the model is the mixture as fitted
                if len(seen.rows) < n or self._spread or one.k > k:
                    values = seen.narrowed(seen.values)
                    return (yield from together(one.round.assigned, one.place, values, group_of))
                labels = np.empty(n, np.int64)
                labels[seen.rows] = group_of[one.labels]
                return labels
        assigned: IntArray = self.model(k).memberships(self._all).argmax(axis=1)
        return assigned

    def support(self, k: int) -> float:
        """How clearly valleys part `k` clusters: 0 where the weakest only just counts.

        Each unit is a p-value ten times smaller.
        """
        found = self._found
        if k <= found.k:
            return abs(math.log10(max(max(found.margins, default=1.0), 1e-99)))
        close = k == found.k + 1 and found.missed < np.inf
        return -math.log10(max(found.missed, 1.01)) if close else np.nan

    def model(self, k: int) -> ClusterMixture:
        model = self._own if k <= self.k else self._segments(k)
        if k < model.k:
            model = replace(model, cluster_of=self.tree.cut(k)[model.cluster_of])
        model = model.without_under(_FEWEST / len(self._found.values))
        axes = [one for one in (self._seen.axes, model.projection) if one is not None]
        projection = reduce(np.matmul, axes) if axes else None
        return replace(model, centre=self._seen.centre, unit=self._seen.unit, projection=projection)

    @lazy
    def _own(self) -> ClusterMixture:
        found = self._found
        if found.k == 1:
            return self._segments(2)
        if found.axes is not None:
            own = describe(self._found.values @ found.axes, found.labels)
            return replace(own, projection=found.axes)
        if found.whole is not None:
            return ClusterMixture(found.whole.candidate.fit.mixture, np.array(found.whole.group_of))
        return describe(self._found.values, found.labels)

    def _segments(self, k: int) -> ClusterMixture:
        """A mixture of `k` components if the data call for one; else k-means within clusters."""
        values, found = self._found.values, self._found
        if found.k > 1:
            for fit in (x.fit for x in found.fits if x.k == k <= likeliest(found.fits).k):
                if fit.memberships.sum(axis=0).min() >= constants.A_FEW:
                    return ClusterMixture(fit.mixture, np.arange(k))
            apart = 100 * np.sqrt(values.var(axis=0).sum())
            values = np.column_stack([values, apart * indicator(found.labels, found.k).T])
        labels = kmeans_labels(values[None], np.array([min(k, len(values))]), _STARTS, stream(0))
        if len(np.unique(labels)) < k:  # there are too few distinct rows
            labels[0, 0, :k] = np.arange(min(k, len(values)))
        return describe(self._found.values, labels[0, 0])
