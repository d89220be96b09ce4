"""A mixture with enough components to give clusters of any shape their rows."""

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray, indicator
from tocluster._core.seeds import stream
from tocluster.clusterability.valley import constants
from tocluster.models.cluster_mixture import ClusterMixture
from tocluster.models.discriminant import shrinkage
from tocluster.models.kmeans import kmeans_labels
from tocluster.models.mixture import Form, Rows, fit
from tocluster.models.pairwise import squared_distances_between

_NEIGHBOURS = 8
_MOST_EXAMINED = 1000
_ROWS_A_COMPONENT = 8
_PATIENCE = 3
_GOOD = 0.1  # a model that misplaces more of the rows has not begun to follow a winding shape
_MOST_ROUNDS = 12
_INSIDE = 0.9
_SURE, _MOST_UNSURE = 0.8, 0.15  # two normal groups 3 SDs apart leave 0.12 of the rows unsure


def describe(values: FloatArray, labels: IntArray) -> ClusterMixture:
    """Start with a component for each cluster, and add more to those that lose or gain rows."""
    (n, p), k = values.shape, int(labels.max()) + 1
    members = [np.flatnonzero(labels == cluster) for cluster in range(k)]
    most = np.maximum(np.bincount(labels) // max(_ROWS_A_COMPONENT, 2 * p), 1)
    rows, counts, cell = Rows.of(values), np.ones(k, np.int64), np.zeros(n, np.int64)
    tried: list[tuple[float, ClusterMixture]] = []
    for _ in range(_MOST_ROUNDS):
        total = int(counts.sum())
        memberships = indicator((counts.cumsum() - counts)[labels] + cell, total)
        for covariance in ("proportional", "full") if total == k else ("full",):
            form = Form(covariance, constants.DEGREES_OF_FREEDOM, shrinkage(n, p))
            mixture = fit(rows, form, memberships, 0).mixture
            model = ClusterMixture(mixture, np.repeat(np.arange(k), counts))
            shares = model.memberships(values)
            given = shares.argmax(axis=1)
            wrong = _deep_inside(values, labels, np.flatnonzero(given != labels))
            wrong = np.union1d(wrong, _needlessly_unsure(values, labels, shares))
            tried.append((len(wrong) + (total - k) / 2 + (covariance == "full"), model))
            if not len(wrong):
                break
        best = int(np.argmin([cost for cost, _ in tried]))
        growing = [c for c in np.union1d(labels[wrong], given[wrong]) if counts[c] < most[c]]
        if not growing or (len(tried) - best > _PATIENCE and tried[best][0] < _GOOD * n):
            break
        for cluster in growing:
            counts[cluster] = min(2 * counts[cluster], most[cluster])
            own = values[None, members[cluster]]
            cell[members[cluster]] = kmeans_labels(own, counts[cluster, None], 1, stream(0))[0, 0]
    return tried[best][1]


def _needlessly_unsure(values: FloatArray, labels: IntArray, shares: FloatArray) -> IntArray:
    """The doubtful rows, where there are many and nearly none lies on a boundary.

    A narrow blob within a wide one labels two rings rightly, but is sure of few of their rows.
    """
    unsure = np.flatnonzero(shares.max(axis=1) < _SURE)
    if len(unsure) <= _MOST_UNSURE * len(values) or len(values) <= 4 * _NEIGHBOURS:
        return unsure[:0]
    some = unsure[:: len(unsure) // _MOST_EXAMINED + 1]
    return unsure if len(_deep_inside(values, labels, some)) > _INSIDE * len(some) else unsure[:0]


def _deep_inside(values: FloatArray, labels: IntArray, wrong: IntArray) -> IntArray:
    """Those of the `wrong` rows whose neighbours all share their label.

    On a boundary, the model knows better than the labels.
    """
    if not 0 < len(wrong) <= _MOST_EXAMINED or len(values) <= 4 * _NEIGHBOURS:
        return wrong
    squares = squared_distances_between(values[wrong], values)
    nearest = np.argpartition(squares, _NEIGHBOURS, axis=1)[:, :_NEIGHBOURS]
    inside: IntArray = wrong[(labels[nearest] == labels[wrong, None]).all(axis=1)]
    return inside
