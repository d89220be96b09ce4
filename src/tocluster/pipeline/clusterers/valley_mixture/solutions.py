"""The clusters of one data set, and a model for each number of clusters that is asked for."""

import math
from dataclasses import dataclass, field, replace
from functools import reduce

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray, indicator
from tocluster._core.lazy import lazy
from tocluster._core.lockstep import Search, in_lockstep, together
from tocluster.clusterability.valley import constants
from tocluster.models.cluster_mixture import ClusterMixture
from tocluster.models.cluster_tree import ClusterTree
from tocluster.pipeline.clusterers.valley_mixture.candidates import Grouping, likeliest
from tocluster.pipeline.clusterers.valley_mixture.describing import describe, segments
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
    _groupings: dict[int, Grouping] = field(default_factory=dict)

    @property
    def k(self) -> int:
        return max(self._found.k, 2)

    @lazy
    def tree(self) -> ClusterTree:
        (own,) = in_lockstep([self._grouping(self.k)])
        return ClusterTree.of(own.model.separations(), self._others)

    def labels(self, ks: list[int]) -> Search[list[IntArray]]:
        """Of all rows, as `model` assigns them."""
        given = {}
        for k in dict.fromkeys(ks):
            given[k] = yield from self._labels(k)
        return [given[k] for k in ks]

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
        (grouping,) = in_lockstep([self._grouping(k)])
        model = grouping.model.without_under(_FEWEST / len(self._seen.rows))
        axes = self._axes(k)
        return replace(model, centre=self._seen.centre, unit=self._seen.unit, projection=axes)

    def _labels(self, k: int) -> Search[IntArray]:
        grouping, seen, n = (yield from self._grouping(k)), self._seen, len(self._all)
        one, group_of = grouping.candidate, np.array(grouping.group_of)
        if n > FITTED_ROWS or one.least_share < _FEWEST / len(seen.rows):
            assigned: IntArray = self.model(k).memberships(self._all).argmax(axis=1)
            return assigned
        # The model is then the mixture as it was fitted.
        if len(seen.rows) < n or self._spread or one.k > k:
            values, axes = (self._all - seen.centre) / seen.unit, self._axes(k)
            values = values if axes is None else values @ axes
            return (yield from together(one.round.assigned, one.place, values, group_of))
        labels = np.empty(n, np.int64)
        labels[seen.rows] = group_of[one.labels]
        return labels

    def _axes(self, k: int) -> FloatArray | None:
        """The way to the dimensions of the mixture, where those are fewer than the features."""
        axes = [self._seen.axes, self._found.axes if k <= self._found.k else None]
        each = [one for one in axes if one is not None]
        return reduce(np.matmul, each) if each else None

    def _grouping(self, k: int) -> Search[Grouping]:
        found = self._found
        if k in self._groupings:
            return self._groupings[k]
        if k < self.k:
            own = yield from self._grouping(self.k)
            grouping = Grouping(own.candidate, self.tree.cut(k)[own.group_of].tolist())
        elif k > found.k:
            grouping = yield from self._segments(k)
        elif found.axes is not None:
            grouping = yield from describe(found.values @ found.axes, found.labels)
        else:
            grouping = found.whole or (yield from describe(found.values, found.labels))
        self._groupings[k] = grouping
        return grouping

    def _segments(self, k: int) -> Search[Grouping]:
        """A mixture of `k` components if the data call for one; else k-means within clusters."""
        found, values = self._found, self._found.values
        if found.k > 1:
            for one in (x for x in found.fits if x.k == k <= likeliest(found.fits).k):
                if one.fit.memberships.sum(axis=0).min() >= constants.A_FEW:
                    return Grouping(one, list(range(k)))
            apart = 100 * np.sqrt(values.var(axis=0).sum())
            values = np.column_stack([values, apart * indicator(found.labels, found.k).T])
        labels = yield from together(segments, values, k=min(k, len(values)), starts=_STARTS)
        if np.count_nonzero(np.bincount(labels)) < k:  # there are too few distinct rows
            labels[:k] = np.arange(min(k, len(values)))
        return (yield from describe(found.values, labels))
