"""How far apart two clusters are, with and without the bias of having clustered first."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations, permutations

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._core.stacks import some
from tocluster.clusterability.unmixing import unmixed_separation
from tocluster.models.discriminant import Discriminant
from tocluster.models.pairwise import normalised
from tocluster.models.sampling import sample_keeping_groups
from tocluster.pipeline.steps import UNASSIGNED

_ROWS, _SPLITS = 20_000, 3


@dataclass(frozen=True)
class Pair:
    """Two clusters, and the Mahalanobis distance between their centres in within-cluster SDs."""

    one: int
    other: int
    apparent: float | None
    """As the labels give it. The two halves of one normal group score 2.7, or more."""
    separation: float | None
    """Corrected for that; None where the clusters are too small or too tight to tell."""


def closest(pairs: Iterable[Pair]) -> tuple[float, int, int] | None:
    """The least separation that could be told, and its two clusters."""
    known = ((p.separation, p.one, p.other) for p in pairs if p.separation is not None)
    return min(known, default=None)


def separations(values: FloatArray, labels: IntArray, rng: np.random.Generator) -> tuple[Pair, ...]:
    """Each pair of clusters, from a sample of at most about 20,000 rows."""
    sample = sample_keeping_groups(labels, _ROWS, rng)
    sample = sample[labels[sample] != UNASSIGNED]
    k = int(labels.max()) + 1
    if k < 2:
        return ()
    values, labels = normalised(some(values, sample)[None])[0][0], labels[sample]
    seen = Discriminant(values, labels, k).places(values, labels)
    unseen = np.hstack([_cross_fitted(values, labels, k, rng) for _ in range(_SPLITS)])
    members, pairs = labels == np.arange(k)[:, None], []
    repeated = np.tile(members, _SPLITS)
    for one, other in combinations(range(k), 2):
        apparent = corrected = _cohens_d(seen[other, members[one]], 1 - seen[one, members[other]])
        if apparent is not None:
            first, second = unseen[other, repeated[one]], 1 - unseen[one, repeated[other]]
            corrected = min(unmixed_separation(first, second), apparent)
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
