"""How far apart two clusters are, with and without the bias of having clustered first."""

import math
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster.pipeline.discriminant import discriminant_scores
from tocluster.pipeline.pairwise import normalised
from tocluster.pipeline.sampling import sample_keeping_groups
from tocluster.pipeline.steps import UNASSIGNED

_ROWS, _STEPS, _BINS = 20_000, 300, 200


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
    seen, _ = discriminant_scores(values, labels, k, leave_out=False)
    unseen, _ = discriminant_scores(values, labels, k)
    rows, pairs = [np.flatnonzero(labels == cluster) for cluster in range(k)], []
    for one, other in combinations(range(k), 2):
        first, second = rows[one], rows[other]
        apparent = corrected = _cohens_d(seen[other, first], 1 - seen[one, second])
        if apparent is not None:
            corrected = min(_unmixed(unseen[other, first], 1 - unseen[one, second]), apparent)
        pairs.append(Pair(one, other, apparent, corrected))
    return tuple(pairs)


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
