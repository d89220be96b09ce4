"""Fuzzy c-means."""

import math
from functools import partial

from tocluster._core import progress
from tocluster._core.arrays import FloatArray
from tocluster._core.seeds import sample_rows
from tocluster._kernels.cmeans import improve_memberships
from tocluster.models.geometry import feature_major
from tocluster.models.kmeans import Centres, kmeans_labels
from tocluster.pipeline.clusterers import soft
from tocluster.pipeline.steps import Partitions, Request

TOLERANCE = 0.005
"""Of the norm of a step's change in all memberships, for each 1,000 rows or fewer."""
_MOST_STEPS = 1_000
_FLAT = (
    "Fuzzy c-means gave every row nearly the same membership of every cluster, as it does when "
    "there are many features for the separation. Reduce the features first, or use k-means."
)


def cmeans(stack: FloatArray, request: Request, *, starts: int = 10) -> Partitions:
    """Dunn (1973) and Bezdek (1981), with fuzziness m = 2.

    It runs from the best k-means partition and from random memberships, and keeps the lower
    objective.
    """
    sets, rows, _ = stack.shape
    features = feature_major(stack)
    sample = sample_rows(rows, soft.START_ROWS, request.rng)
    sampled = features.take(sample, axis=2)
    hard = kmeans_labels(sampled.transpose(0, 2, 1), request.ks, starts, request.rng)
    solutions = []
    with progress.task("Fuzzy c-means", len(request.ks)) as advance:
        for candidate, k in enumerate(request.ks):
            chance = request.rng.random((sets, k, len(sample)))
            guided = converge(sampled, soft.Fits.at_labels(hard[:, candidate], k))
            blind = converge(sampled, soft.Fits.at(chance / chance.sum(axis=1, keepdims=True)))
            # Where memberships flatten the two tie, and only the guided labels mean anything.
            blind.loss[:] *= 1.0001
            best = soft.best_of([guided, blind])
            if len(sample) < rows:
                best = converge(features, best.widened(sample, rows))
            solutions.append(best.membership)
            advance(1)
    flat = (solutions[0].max(axis=(1, 2)) < 1.05 / request.ks[0]).any()
    return Partitions(
        labels=soft.hardened(solutions),
        membership=soft.padded(solutions),
        model=lambda index, at: Centres.of(stack[index], solutions[at][index] ** 2, fuzzy=True),
        notes=(_FLAT,) if flat else (),
    )


def converge(features: FloatArray, fits: soft.Fits) -> soft.Fits:
    """Iterate on a feature-major stack until the memberships settle."""
    _, width, rows = features.shape
    tolerance = TOLERANCE * math.sqrt(max(1, rows / 1_000))
    return fits.improve(partial(_step, features, tolerance), _MOST_STEPS, 2 * width)


def _step(features: FloatArray, tolerance: float, fits: soft.Fits, steps: int) -> None:
    improve_memberships(features, fits.membership, fits.loss, fits.done, tolerance, steps)
