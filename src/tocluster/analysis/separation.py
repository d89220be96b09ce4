"""How far apart two clusters are, with and without the bias of having clustered first."""

import math
from dataclasses import dataclass
from itertools import combinations, permutations

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster.pipeline.discriminant import Discriminant
from tocluster.pipeline.pairwise import normalised
from tocluster.pipeline.sampling import sample_keeping_groups
from tocluster.pipeline.steps import UNASSIGNED

_ROWS, _SPLITS, _STEPS, _BINS = 20_000, 3, 300, 200


@dataclass(frozen=True)
class Pair:
    """Two clusters, and the Mahalanobis distance between their centres in within-cluster SDs."""

    one: int
    other: int
    apparent: float | None
    """As the labels give it. The two halves of one normal group score 2.7, or more."""
    separation: float | None
    """Corrected for that; None where the clusters are too small or too tight to tell."""


def separations(values: FloatArray, labels: IntArray, rng: np.random.Generator) -> tuple[Pair, ...]:
    """Each pair of clusters, from a sample of at most about 20,000 rows."""
    sample = sample_keeping_groups(labels, _ROWS, rng)
    sample = sample[labels[sample] != UNASSIGNED]
    k = int(labels.max()) + 1
    if k < 2:
        return ()
    values, labels = normalised(values[None, sample])[0][0], labels[sample]
    seen = Discriminant(values, labels, k).places(values, labels)
    unseen = np.hstack([_cross_fitted(values, labels, k, rng) for _ in range(_SPLITS)])
    members, pairs = labels == np.arange(k)[:, None], []
    repeated = np.tile(members, _SPLITS)
    for one, other in combinations(range(k), 2):
        apparent = corrected = _cohens_d(seen[other, members[one]], 1 - seen[one, members[other]])
        if apparent is not None:
            first, second = unseen[other, repeated[one]], 1 - unseen[one, repeated[other]]
            corrected = min(_unmixed(first, second), apparent)
        pairs.append(Pair(one, other, apparent, corrected))
    return tuple(pairs)


def _cross_fitted(
    values: FloatArray, labels: IntArray, k: int, rng: np.random.Generator
) -> FloatArray:
    """Each half of the rows, placed by the other half's lines.

    Leaving out one row is not enough: it helped to decide the labels of all the others.
    """
    order = np.lexsort((rng.random(len(labels)), labels))
    places = np.empty((k, len(labels)))
    for learn, place in permutations((order[::2], order[1::2])):
        lines = Discriminant(values[learn], labels[learn], k)
        places[:, place] = lines.places(values[place], labels[place])
    return places


def _cohens_d(one: FloatArray, other: FloatArray) -> float | None:
    if min(len(one), len(other)) < 2:
        return None
    variance = (len(one) * one.var() + len(other) * other.var()) / (len(one) + len(other) - 2)
    return float((other.mean() - one.mean()) / math.sqrt(variance)) if variance > 1e-12 else None


def _unmixed(one: FloatArray, other: FloatArray) -> float:
    """Cohen's d of two overlapping normal groups, of these sizes, fitted to the pooled places.

    A boundary gives each cluster's tail to the other, which a mixture undoes.
    """
    if np.median(other) <= np.median(one):
        return 0.0
    # Without the limits, one stray row would decide the variance.
    counts, edges = np.histogram(np.concatenate([one, other]).clip(-1.5, 2.5), _BINS)
    places, weights = (edges[1:] + edges[:-1]) / 2, counts / counts.sum()
    odds = math.log(len(other) / len(one))
    low, high = np.median(one), np.median(other)
    second = (places > (low + high) / 2).astype(np.float64)
    for _ in range(_STEPS):
        shares = weights * np.array([1 - second, second]) + 1e-300
        means = shares @ places / shares.sum(axis=1)
        variance = np.sum(shares * (places - means[:, None]) ** 2) + 1e-12
        gap = means[1] - means[0]
        second = 0.5 + 0.5 * np.tanh((odds + gap * (places - means.mean()) / variance) / 2)
    return abs(float(gap)) / math.sqrt(variance)
