"""From mixtures of each size to one solution for each k."""

from dataclasses import dataclass, replace

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster.clusterability.ties import spread_ties
from tocluster.clusterability.valley import Valley
from tocluster.pipeline.clusterers.kmeans import kmeans
from tocluster.pipeline.clusterers.valley_mixture.merging import merges
from tocluster.pipeline.clusterers.valley_mixture.model import TMixture, mixtures
from tocluster.pipeline.discriminant import indicator
from tocluster.pipeline.narrowing import most_dimensions, narrowed
from tocluster.pipeline.pairwise import normalised, sample_note
from tocluster.pipeline.sampling import sample_keeping_groups
from tocluster.pipeline.steps import Partitions, Request

FITTED_ROWS = 10_000
"""Past this many rows, the mixture is fitted to a sample of this size."""
DEPTH, DEPTH_OF_MERGED = 1.6, 3.0
"""How deep every valley of a solution must be, in standard errors. A mixture whose components
are its clusters has the likelihood behind it; a merged one is the best of many."""

_SPARE_COMPONENTS = 4
_FEWEST_ROWS = 5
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
    labels, certainty, support = (np.array(part) for part in zip(*found, strict=True))
    notes = sample_note("The mixture", rows, FITTED_ROWS, "was assigned by the fitted model")
    if most_dimensions(rows) < features:
        notes += (_NARROW.format(most_dimensions(rows)),)
    return Partitions(labels=labels, certainty=certainty, support=support, notes=notes)


def _cluster(
    values: FloatArray, valley: Valley, request: Request
) -> tuple[IntArray, FloatArray, FloatArray]:
    """Labels and certainty (candidates, rows), and the support of each candidate."""
    seen = narrowed(values, valley.direction, request.rng)
    seen = (seen - seen.mean(axis=0)) / np.sqrt(seen.var(axis=0).mean() or 1.0)
    solutions = _solutions(seen, valley, request)
    supported = [k for k, solution in solutions.items() if solution.support >= 0]
    most = max(supported, default=2 if valley.pvalue <= request.alpha and solutions else 1)
    features = np.ascontiguousarray(seen.T)

    def membership(k: int) -> FloatArray:
        solution = solutions[k]
        return indicator(solution.cluster_of, k) @ solution.mixture.assign(features)

    shape = len(request.ks), len(values)
    labels, certainty = np.empty(shape, dtype=np.int64), np.full(shape, np.nan)
    support = np.array([solutions[k].support if k in solutions else np.nan for k in request.ks])
    modelled = (request.ks <= most) | (np.isfinite(support) & (most > 1))
    for index in np.flatnonzero(modelled):
        shares = membership(int(request.ks[index]))
        labels[index], certainty[index] = shares.argmax(axis=0), shares.max(axis=0)
    if not modelled.all():
        clusters = membership(most).argmax(axis=0) if most > 1 else None
        labels[~modelled] = _segments(values, clusters, replace(request, ks=request.ks[~modelled]))
    return labels, certainty, support


def _solutions(values: FloatArray, valley: Valley, request: Request) -> dict[int, _Solution]:
    """The best supported way to reach each k, from two up."""
    rows = sample_keeping_groups(valley.labels, FITTED_ROWS, request.rng)
    rows = np.setdiff1d(rows, valley.outliers, assume_unique=True)
    fitted = spread_ties(values[rows], request.rng)  # or a repeated value would be a component
    fewest = (request.min_group or 0) * len(rows) / len(values) or _FEWEST_ROWS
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
