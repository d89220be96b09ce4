"""From mixtures of each size to one solution for each k."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from math import isfinite

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray, indicator
from tocluster.clusterability.ties import spread_ties
from tocluster.clusterability.valley import Valley
from tocluster.models.agreement import cross_table
from tocluster.models.pairwise import normalised, sample_note
from tocluster.models.sampling import sample_keeping_groups
from tocluster.pipeline.clusterers.kmeans import kmeans
from tocluster.pipeline.clusterers.valley_mixture.merging import merges
from tocluster.pipeline.clusterers.valley_mixture.model import TMixture, mixtures
from tocluster.pipeline.narrowing import most_dimensions, narrowed
from tocluster.pipeline.steps import Partitions, Request

FITTED_ROWS = 10_000
"""Past this many rows, the mixture is fitted to a sample of this size."""
DEPTH, DEPTH_OF_MERGED = 1.6, 3.0
"""How deep every valley of a solution must be, in standard errors. A mixture whose components
are its clusters has the likelihood behind it; a merged one is the best of many."""

_SPARE_COMPONENTS = 4
_STRADDLING = 0.3  # of the rows on the valley's smaller side
_SIDES = "Where the mixture cut across the test's valley, the clusters are that valley's two sides."
_NARROW = "The mixture saw {} dimensions: the valley test's direction and principal components."


@dataclass(frozen=True)
class _Solution:
    support: float
    """The shallowest valley, less the depth that it needs."""
    mixture: TMixture
    cluster_of: IntArray


def valley_mixture(stack: FloatArray, request: Request) -> Partitions:
    """For each k, the merged mixture with the deepest valleys; k-means where there is none."""
    assert request.valleys is not None
    _, rows, features = stack.shape
    stack = normalised(stack)[0]
    sets = zip(stack, request.valleys, strict=True)
    found = [_cluster(values, valley, request) for values, valley in sets]
    labels, certainty, support, overruled = (np.array(part) for part in zip(*found, strict=True))
    notes = sample_note("The mixture", rows, FITTED_ROWS, "was assigned by the fitted model")
    if most_dimensions(rows) < features:
        notes += (_NARROW.format(most_dimensions(rows)),)
    if overruled.any():
        notes += (_SIDES,)
    return Partitions(labels=labels, certainty=certainty, support=support, notes=notes)


def _cluster(
    values: FloatArray, valley: Valley, request: Request
) -> tuple[IntArray, FloatArray, FloatArray, bool]:
    """Labels and certainty (candidates, rows), their support, and whether the valley overruled."""
    seen = narrowed(values, valley.direction, request.rng)
    seen = (seen - seen.mean(axis=0)) / np.sqrt(seen.var(axis=0).mean() or 1.0)
    solutions = _solutions(seen, valley, request)
    support = {k: solution.support for k, solution in solutions.items()}
    detected, features = valley.pvalue <= request.alpha, np.ascontiguousarray(seen.T)
    most = max((k for k in support if support[k] >= 0), default=2 if detected else 1)

    @cache
    def assigned(k: int) -> tuple[IntArray, FloatArray | float]:
        shares = indicator(solutions[k].cluster_of, k) @ solutions[k].mixture.assign(features)
        return shares.argmax(axis=0), shares.max(axis=0)

    found: dict[int, Callable[[], tuple[IntArray, FloatArray | float]]]
    found = {k: partial(assigned, k) for k in solutions if k <= most or isfinite(support[k])}
    # Clusters with valleys of their own stand against a straight cut, which may run through one.
    yielding = detected and (support[most] < 0 or not valley.straight)
    overruled = bool(yielding and straddles(assigned(most)[0], valley))
    if overruled:
        most, support, found = 2, {}, {2: lambda: (valley.labels, np.nan)}

    shape = len(request.ks), len(values)
    labels, certainty = np.empty(shape, dtype=np.int64), np.full(shape, np.nan)
    modelled = np.isin(request.ks, list(found)) & (most > 1)
    for index in np.flatnonzero(modelled):
        labels[index], certainty[index] = found[request.ks[index]]()
    if not modelled.all():
        clusters = found[most]()[0] if most > 1 else None
        labels[~modelled] = _segments(values, clusters, replace(request, ks=request.ks[~modelled]))
    return labels, certainty, np.array([support.get(k, np.nan) for k in request.ks]), overruled


def straddles(labels: IntArray, valley: Valley) -> bool:
    """Whether the clusters lie across the test's valley, as round ones do with two rings."""
    table = cross_table(labels[None], valley.labels[None])[0, 1:, 1:]
    # A straight cut through two interlocking bands misplaces only their tips.
    share = _STRADDLING / 2 if len(table) == 2 and not valley.straight else _STRADDLING
    return bool(table.min(axis=1).sum() > share * table.sum(axis=0).min())


def _solutions(values: FloatArray, valley: Valley, request: Request) -> dict[int, _Solution]:
    """The best supported way to reach each k, from two up."""
    rows = sample_keeping_groups(valley.labels, FITTED_ROWS, request.rng)
    rows = np.setdiff1d(rows, valley.outliers, assume_unique=True)
    fitted = spread_ties(values[rows], request.rng)  # or a repeated value would be a component
    fewest = valley.min_group * len(rows) / len(values)
    most = min(int(request.ks.max()) + _SPARE_COMPONENTS, len(rows) // 2)
    best: dict[int, _Solution] = {}
    for mixture in mixtures(fitted, valley.labels[rows], most, request.rng):
        count, components = len(mixture.means), mixture.membership.argmax(axis=0)
        for merged, (cluster_of, depth) in enumerate(merges(fitted, components, count, fewest)):
            support, k = depth - (DEPTH_OF_MERGED if merged else DEPTH), count - merged
            if k not in best or support > best[k].support:
                best[k] = _Solution(support, mixture, cluster_of)
    return best


def _segments(values: FloatArray, clusters: IntArray | None, request: Request) -> IntArray:
    """k-means for each k, which divides the clusters that were found and never mixes them."""
    if clusters is not None:
        radius = np.sqrt(values.var(axis=0).sum())
        values = np.column_stack([values, 100 * radius * indicator(clusters, clusters.max() + 1).T])
    labels: IntArray = kmeans(values[None], request).labels[0]
    return labels
