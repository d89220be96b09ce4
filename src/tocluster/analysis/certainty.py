"""How clearly each row belongs to its cluster, for a method that has no memberships."""

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import FloatArray, IntArray
from tocluster.models.pairwise import normalised, squared_distances_between
from tocluster.models.sampling import sample_keeping_groups
from tocluster.pipeline.steps import UNASSIGNED

NEIGHBOURS = 10
_CANDIDATES, _BLOCK = 2_000, 1_000


def neighbour_agreement(
    values: FloatArray, labels: IntArray, rng: np.random.Generator
) -> FloatArray:
    """The share of a row's nearest neighbours that are in its cluster.

    Ten count, or as many as the cluster has other members. In large data they are sought among a
    sample of the rows.
    """
    values = normalised(values[None])[0][0]
    sample = sample_keeping_groups(labels, _CANDIDATES, rng)
    anchors, theirs = values[sample], labels[sample]
    most = min(NEIGHBOURS, len(sample) - 1)
    counted = np.clip(np.bincount(labels - UNASSIGNED)[labels - UNASSIGNED] - 1, 1, most)
    agreement = np.empty(len(values))
    with progress.task("Finding neighbours", len(values)) as advance:
        for block in np.array_split(np.arange(len(values)), -(-len(values) // _BLOCK)):
            squares = squared_distances_between(values[block], anchors)
            _, own, position = np.intersect1d(block, sample, True, return_indices=True)
            squares[own, position] = np.inf
            nearest = np.argpartition(squares, most - 1, axis=1)[:, :most]
            order = np.take_along_axis(squares, nearest, axis=1).argsort(axis=1)
            same = theirs[np.take_along_axis(nearest, order, axis=1)] == labels[block, None]
            running = same.cumsum(axis=1)[np.arange(len(block)), counted[block] - 1]
            agreement[block] = running / counted[block]
            advance(len(block))
    return agreement
