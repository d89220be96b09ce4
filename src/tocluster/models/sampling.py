"""A sample of rows in which no small group is lost."""

import numpy as np

from tocluster._core.arrays import IntArray
from tocluster._core.seeds import sample_rows

_OF_EACH = 100


def sample_keeping_groups(labels: IntArray, most: int, rng: np.random.Generator) -> IntArray:
    """All rows, or a random `most` of them topped up to 100 from each group, ascending."""
    rows = sample_rows(len(labels), most, rng)
    if len(rows) < len(labels):
        for group in np.unique(labels):
            if missing := max(_OF_EACH - np.count_nonzero(labels[rows] == group), 0):
                others = np.setdiff1d(np.flatnonzero(labels == group), rows, assume_unique=True)
                rows = np.union1d(rows, rng.permutation(others)[:missing])
    return rows
