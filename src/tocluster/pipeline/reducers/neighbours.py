"""Running a method that keeps neighbours together, at any number of rows."""

from collections.abc import Callable

import numpy as np

from tocluster._core.arrays import FloatArray
from tocluster._core.seeds import sample_rows
from tocluster.models import pairwise
from tocluster.pipeline.reducers.pca import pca
from tocluster.pipeline.steps import Reduction

_NEAREST = 3


def embed_each(
    method: str,
    embed: Callable[[FloatArray, int, np.random.Generator], FloatArray],
    most: int,
    stack: FloatArray,
    dimensions: int,
    rng: np.random.Generator,
) -> Reduction:
    """Embed each set, or a sample of `most` rows among which the rest are then placed."""
    sets, rows, features = stack.shape
    dimensions = min(dimensions, features, rows)
    reduced = np.zeros((sets, rows, dimensions))
    rest = f"was placed among its {_NEAREST} nearest of them"
    notes = list(pairwise.sample_note(method, rows, most, rest))
    for values, points in zip(pairwise.normalised(stack)[0], reduced, strict=True):
        sample = sample_rows(rows, most, rng)
        # These methods would scatter identical rows, or make an island of each value.
        as_bytes = np.ascontiguousarray(values[sample] + 0.0).view(f"V{8 * features}").ravel()
        _, first, copy_of = np.unique(as_bytes, return_index=True, return_inverse=True)
        distinct = values[sample[first]]
        if len(distinct) <= dimensions + 2:
            notes.append(f"Too few rows differ for {method}, so principal components were used.")
            points[:] = pca(values[None], dimensions, rng).values[0]
            continue
        if len(distinct) < len(sample):
            notes.append(f"{method} counted identical rows once, and gave them one place.")
        anchors = embed(distinct, dimensions, rng)[copy_of]
        points[sample] = anchors
        for block, squares in pairwise.blocks_of_others(values, sample):
            nearest = np.argpartition(squares, _NEAREST, axis=1)[:, :_NEAREST]
            # Their mean could fall in the gap between two clusters.
            points[block] = np.median(anchors[nearest], axis=1)
    return Reduction(reduced, tuple(dict.fromkeys(notes)))
