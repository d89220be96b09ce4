"""A mixture with enough components to give clusters of any shape their rows."""

import numpy as np

from tocluster._core.arrays import BoolArray, FloatArray, IntArray, indicator
from tocluster._core.lockstep import Search, together
from tocluster._core.seeds import stream
from tocluster.clusterability.valley import constants
from tocluster.models.discriminant import shrinkage
from tocluster.models.kmeans import kmeans_labels
from tocluster.models.mixture import Fits, Form, Stack
from tocluster.models.pairwise import squared_distances_between
from tocluster.pipeline.clusterers.valley_mixture.candidates import (
    Candidate,
    Grouping,
    Round,
    scores,
)

_NEIGHBOURS = 8
_MOST_EXAMINED = 1000
_ROWS_A_COMPONENT = 8
_PATIENCE = 3
_GOOD = 0.1  # a model that misplaces more of the rows has not begun to follow a winding shape
_MOST_ROUNDS = 12
_INSIDE = 0.9
_SURE, _MOST_UNSURE = 0.8, 0.15  # two normal groups 3 SDs apart leave 0.12 of the rows unsure


def describe(values: FloatArray, labels: IntArray) -> Search[Grouping]:
    """Start with a component for each cluster, and add more to those that lose or gain rows."""
    (n, p), sizes, cell = values.shape, np.bincount(labels).tolist(), labels
    k, most = len(sizes), [max(size // max(_ROWS_A_COMPONENT, 2 * p), 1) for size in sizes]
    counts, within = [1] * k, np.zeros(n, np.int64)
    tried: list[tuple[float, Grouping]] = []
    for _ in range(_MOST_ROUNDS):
        for covariance in ("proportional", "full") if sum(counts) == k else ("full",):
            one, given, unsure = yield from together(
                _fitted, values, cell, counts=tuple(counts), covariance=covariance
            )
            wrong = _deep_inside(values, labels, (given != labels).nonzero()[0])
            if _needlessly(values, labels, unsure.nonzero()[0]):
                wrong = np.union1d(wrong, unsure.nonzero()[0])
            cost = len(wrong) + (sum(counts) - k) / 2 + (covariance == "full")
            tried.append((cost, one))
            if not len(wrong):
                break
        best = min(range(len(tried)), key=lambda turn: tried[turn][0])
        involved = {*labels[wrong].tolist(), *given[wrong].tolist()}
        growing = [cluster for cluster in involved if counts[cluster] < most[cluster]]
        if not growing or (len(tried) - best > _PATIENCE and tried[best][0] < _GOOD * n):
            break
        for cluster in growing:
            counts[cluster], own = min(2 * counts[cluster], most[cluster]), labels == cluster
            within[own] = yield from together(segments, values[own], k=counts[cluster], starts=1)
        cell = (np.cumsum(counts) - counts)[labels] + within
    return tried[best][1]


def segments(values: FloatArray, *, k: int, starts: int) -> list[IntArray]:
    """k-means of a stack, from the same draws for every set."""
    return list(kmeans_labels(values, np.array([k]), starts, stream(0), alike=True)[:, 0])


def _fitted(
    values: FloatArray, cell: IntArray, *, counts: tuple[int, ...], covariance: str
) -> list[tuple[Grouping, IntArray, BoolArray]]:
    """For each set: a component for each cell, each row's cluster by those, and which are unsure.

    The clusters have so many cells each, in order.
    """
    (sets, n, p), total, stack = values.shape, sum(counts), Stack.of(values)
    form = Form(covariance, constants.DEGREES_OF_FREEDOM, shrinkage(n, p))
    fits = Fits.of(stack, form, indicator(cell, total), np.arange(sets), 0)
    cluster_of, made = np.arange(len(counts)).repeat(counts), Round(fits)
    memberships = stack.applied(form, fits.models.copy())[:, :, :total]
    shares = indicator(cluster_of, len(counts)) @ memberships.mT
    found = [
        Grouping(Candidate(made, place, total, score), cluster_of.tolist())
        for place, score in enumerate(scores(fits))
    ]
    return list(zip(found, shares.argmax(axis=1), shares.max(axis=1) < _SURE, strict=True))


def _needlessly(values: FloatArray, labels: IntArray, unsure: IntArray) -> bool:
    """Whether the `unsure` rows are many, and nearly none lies on a boundary.

    A narrow blob within a wide one labels two rings rightly, but is sure of few of their rows.
    """
    if len(unsure) <= _MOST_UNSURE * len(values) or len(values) <= 4 * _NEIGHBOURS:
        return False
    some = unsure[:: len(unsure) // _MOST_EXAMINED + 1]
    return len(_deep_inside(values, labels, some)) > _INSIDE * len(some)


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
