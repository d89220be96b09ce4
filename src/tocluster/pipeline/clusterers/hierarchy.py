"""Running a method that builds a tree from all pairwise distances, at any number of rows."""

from collections.abc import Callable

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import FloatArray, IntArray
from tocluster._core.seeds import sample_rows
from tocluster.models import pairwise
from tocluster.pipeline.steps import Partitions

TREE_ROWS = 5_000
"""Past this many rows, the tree is that of a random sample of this size."""


def from_distances(
    method: str,
    stack: FloatArray,
    rng: np.random.Generator,
    cut: Callable[[FloatArray], IntArray],
) -> Partitions:
    """Cluster each set by `cut`, which may overwrite the squared distances that it is given.

    `cut` returns labels, (candidates, rows).
    """
    stack, _ = pairwise.normalised(stack)
    _, rows, features = stack.shape
    # Tied distances go to the earlier row. Rows often come sorted by group, which must not help,
    # so they are taken in an order that only their values decide.
    keys = stack @ np.sqrt(np.arange(features) + np.pi)
    found = []
    for values, key in zip(stack, keys, strict=True):
        progress.stop_if_cancelled()
        sample = sample_rows(rows, TREE_ROWS, rng)
        sample = sample[key[sample].argsort()]
        chosen = values[sample]
        known = cut(pairwise.squared_distances_between(chosen, chosen))
        labels = np.empty((len(known), rows), dtype=np.int64)
        labels[:, sample] = known
        for block, distances in pairwise.blocks_of_others(values, sample):
            labels[:, block] = known[:, distances.argmin(axis=1)]
        found.append(labels)
    notes = pairwise.sample_note(method, rows, TREE_ROWS, "has the label of its nearest among them")
    return Partitions(labels=np.array(found), notes=notes)
