"""The clusters of one data set, and a model for each number of clusters that is asked for."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray, indicator
from tocluster._core.lazy import lazy
from tocluster._core.seeds import stream
from tocluster.clusterability.ties import spread_ties
from tocluster.clusterability.valley import Valley, constants
from tocluster.clusterability.valley.recording import as_measured
from tocluster.models.agreement import cross_table
from tocluster.models.cluster_mixture import ClusterMixture
from tocluster.models.cluster_tree import ClusterTree
from tocluster.models.kmeans import kmeans_labels
from tocluster.models.sampling import sample_keeping_groups
from tocluster.pipeline.clusterers.valley_mixture.choosing import Grouping
from tocluster.pipeline.clusterers.valley_mixture.describing import describe
from tocluster.pipeline.clusterers.valley_mixture.dividing import Division, divide
from tocluster.pipeline.clusterers.valley_mixture.fits import score
from tocluster.pipeline.clusterers.valley_mixture.inner import with_inner_classes
from tocluster.pipeline.narrowing import narrowing
from tocluster.table.schema import is_item

FITTED_ROWS = 10_000
"""Past this many rows, the clusters are found in a sample of this size."""

_STARTS = 10
_MOST_ROWS_REDRAWN = 2000
_FEWEST = 3.5  # rows of a component; a smaller one would give away a row


class Solutions:
    """The clusters between the valleys of one data set, and coarser and finer ones."""

    def __init__(
        self, values: FloatArray, valley: Valley, alpha: float, *, redraw: bool, inner: bool = False
    ) -> None:
        """Where ties leave k in doubt, `redraw` has several draws of them settle it.

        With `inner`, overlapping classes within a cluster count as clusters.
        """
        self.parted: int | None = None
        """Where a cluster was divided into classes: how many clusters the valleys alone made."""
        self._all, self._valley = values, valley
        self._rows = rows = _rows_that_count(valley)
        self._centre = np.add.reduce(values[rows] / len(rows))
        self._unit = float(np.abs(values - self._centre).max()) or 1.0
        values = (values - self._centre) / self._unit
        self._axes = narrowing(values, valley)
        if (piles := valley.recording.piles) is not None:
            labels = np.unique(piles[rows], return_inverse=True)[1]
            found, others = Division(self._seen(values[rows]), labels), list[int]()
        else:
            least = valley.min_group * len(rows) // len(values)
            least = max(least, min(valley.min_group, constants.A_FEW))
            draw = partial(self._draw, values[rows], valley.labels[rows], alpha, least)
            redraw &= valley.ties and len(rows) <= _MOST_ROWS_REDRAWN
            found, others = _middle_draw(draw, redraw)
            # Classes would only cut the shapes that the density tree has followed into slices.
            if inner and valley.pvalue <= alpha and (found.axes is None or valley.straight):
                measured = self._all[rows][:, ~is_item(valley.recording.distinct, len(rows))]
                parted, found = found, with_inner_classes(found, measured, least, self._rng)
                self.parted = None if found is parted else parted.k
        self._found, self._values, self._others = found, found.values, tuple(others)
        self.k = max(found.k, 2)

    @lazy
    def tree(self) -> ClusterTree:
        return ClusterTree.of(self._own.separations(), self._others)

    def labels(self, k: int) -> IntArray:
        """Of all rows, as `model` assigns them."""
        whole = self._found.whole
        as_fitted = len(self._rows) == len(self._all) and not self._valley.ties
        if whole is not None and as_fitted and k == self._found.k == whole.fit.k:
            labels = np.empty(len(self._all), np.int64)
            labels[self._rows] = whole.group_of[whole.fit.memberships.argmax(axis=1)]
            if np.bincount(labels).min() > 2 * _FEWEST:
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
        model = model.without_under(_FEWEST / len(self._values))
        axes = [one for one in (self._axes, model.projection) if one is not None]
        projection = reduce(np.matmul, axes) if axes else None
        return replace(model, centre=self._centre, unit=self._unit, projection=projection)

    @lazy
    def _own(self) -> ClusterMixture:
        found = self._found
        if found.k == 1:
            return self._segments(2)
        if found.axes is not None:
            own = describe(self._values @ found.axes, found.labels)
            return replace(own, projection=found.axes)
        if found.whole is not None:
            return ClusterMixture(found.whole.fit.mixture, found.whole.group_of)
        return describe(self._values, found.labels)

    @lazy
    def _rng(self) -> np.random.Generator:
        """With one stream and one order of rows, neither seed nor order can change the clusters."""
        return stream(0)

    def _draw(self, values: FloatArray, sides: IntArray, alpha: float, least: int) -> Division:
        """The clusters in one draw of the ties, without which a repeated value would be one."""
        valley, seen = self._valley, self._seen(values)
        spread = measured = spread_ties(seen, self._rng) if valley.ties else seen
        if valley.filled or valley.blurred or valley.floors:
            measured = self._seen(as_measured(values, self._rng))
        detected = valley.pvalue <= alpha and 0 < np.count_nonzero(sides) < len(sides)
        as_tested = self._axes is None and values.shape[1] == len(valley.direction)
        found = divide(measured, sides if detected else None, least, valley.items * as_tested)
        if detected and found.k == 1:
            found = _in_two(found, sides, valley.straight)
        if measured is spread:
            return found
        return replace(found, values=spread, fits=[], whole=None, axes=None)

    def _seen(self, values: FloatArray) -> FloatArray:
        return values if self._axes is None else values @ self._axes

    def _segments(self, k: int) -> ClusterMixture:
        """A mixture of `k` components if the data call for one; else k-means within clusters."""
        values, found = self._values, self._found
        if found.k > 1:
            for one in found.fits[: np.argmax([-np.inf, *map(score, found.fits)])]:
                if one.k == k and one.memberships.sum(axis=0).min() >= constants.A_FEW:
                    return ClusterMixture(one.mixture, np.arange(k))
            apart = 100 * np.sqrt(values.var(axis=0).sum())
            values = np.column_stack([values, apart * indicator(found.labels, found.k).T])
        labels = kmeans_labels(values[None], np.array([min(k, len(values))]), _STARTS, stream(0))
        if len(np.unique(labels)) < k:  # there are too few distinct rows
            labels[0, 0, :k] = np.arange(min(k, len(values)))
        return describe(self._values, labels[0, 0])


def straddles(labels: IntArray, valley: Valley) -> bool:
    """Whether the clusters lie across the test's valley, as round ones do with two rings."""
    return _straddle(labels, valley.labels, valley.straight)


def _straddle(labels: IntArray, sides: IntArray, straight: bool) -> bool:
    table = cross_table(labels[None], sides[None])[0, 1:, 1:]
    # A straight cut through two interlocking bands misplaces only their tips.
    share = constants.STRADDLING / (2 if len(table) == 2 and not straight else 1)
    return bool(table.min(axis=1).sum() > share * table.sum(axis=0).min())


def _rows_that_count(valley: Valley) -> IntArray:
    """Those that the test counted, without its outliers; or a sample of them."""
    rows, piles = valley.recording.rows, valley.recording.piles
    if 0 < 4 * len(valley.outliers) < len(rows):
        rows = rows[~np.isin(rows, valley.outliers)]
    if len(rows) <= FITTED_ROWS:
        return rows
    groups = valley.labels if piles is None else piles
    return rows[sample_keeping_groups(groups[rows], FITTED_ROWS, stream(0))]


def _middle_draw(draw: Callable[[], Division], tied: bool) -> tuple[Division, list[int]]:
    """The draw with the middle number of clusters, and the other numbers that are close."""
    draws = [draw()]
    if tied and draws[0].k > 1 and (draws[0].alternatives or not draws[0].margins):
        draws += [draw() for _ in range(constants.DRAWS - 1)]
    k = sorted(one.k for one in draws)[len(draws) // 2]
    found = next(one for one in draws if one.k == k)
    close = [other for one in draws for other in {one.k, *one.alternatives} if other > 1]
    return found, [other for other in sorted({*close} - {k}) if 2 * close.count(other) > len(draws)]


def _in_two(found: Division, sides: IntArray, straight: bool) -> Division:
    """Where only the test saw a valley: the mixture of two if it agrees, or else the two sides."""
    found = replace(found, labels=sides, missed=np.inf, whole=None)
    for two in found.fits[1:2]:
        labels = two.memberships.argmax(axis=1)
        if labels.min() < labels.max() and not _straddle(labels, sides, straight):
            return replace(found, labels=labels, whole=Grouping(two, np.arange(2), []))
    return found
