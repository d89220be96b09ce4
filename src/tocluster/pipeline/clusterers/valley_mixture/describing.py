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
            given = model.memberships(values).argmax(axis=1)
            wrong = _misplaced(values, labels, given)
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


def _misplaced(values: FloatArray, labels: IntArray, given: IntArray) -> IntArray:
    """The rows that were `given` another cluster, although all their neighbours share theirs.

    On a boundary, the model knows better than the labels.
    """
    wrong = np.flatnonzero(given != labels)
    if not 0 < len(wrong) <= _MOST_EXAMINED or len(values) <= 4 * _NEIGHBOURS:
        return wrong
    squares = squared_distances_between(values[wrong], values)
    nearest = np.argpartition(squares, _NEIGHBOURS, axis=1)[:, :_NEIGHBOURS]
    inside: IntArray = wrong[(labels[nearest] == labels[wrong, None]).all(axis=1)]
    return inside
