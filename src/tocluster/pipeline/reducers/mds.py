"""Metric multidimensional scaling."""

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import FloatArray
from tocluster._core.seeds import sample_rows
from tocluster._kernels.embedding import guttman_transform
from tocluster.models import pairwise
from tocluster.pipeline.reducers.pca import pca
from tocluster.pipeline.steps import Reduction

MDS_ROWS = 2_000
"""Past this many rows, a random sample of this size is scaled and the rest are placed in it."""
TOLERANCE = 1e-6
"""Of a step's fall in stress, relative to the sum of squared distances."""
_MOST_STEPS = 300
_PLACING_STEPS = 15


def mds(stack: FloatArray, dimensions: int, rng: np.random.Generator) -> Reduction:
    """Coordinates of least raw stress, from the classical solution, which is that of PCA."""
    _, rows, features = stack.shape
    if dimensions >= min(features, rows - 1):
        return pca(stack, dimensions, rng)  # every distance is kept exactly
    stack, unit = pairwise.normalised(stack)
    reduced = pca(stack, dimensions, rng).values
    for values, points in zip(stack, reduced, strict=True):
        sample = sample_rows(rows, MDS_ROWS, rng)
        chosen = values[sample]
        targets = np.sqrt(pairwise.squared_distances_between(chosen, chosen))
        anchors = smacof(targets, points[sample].T.copy())
        points[sample] = anchors.T
        for block, squares in pairwise.blocks_of_others(values, sample):
            points[block] = _place(np.sqrt(squares), anchors, points[block].T.copy()).T
    rest = "was placed to keep its distances to them"
    return Reduction(reduced * unit, pairwise.sample_note("MDS", rows, MDS_ROWS, rest))


def smacof(targets: FloatArray, start: FloatArray) -> FloatArray:
    """Lower the stress of `start` (dimensions, rows) by majorisation (de Leeuw 1977).

    Steps gather momentum (Nesterov 1983), which is dropped whenever the stress rises.
    """
    enough = TOLERANCE * np.vdot(targets, targets)
    safe, trial, lowest, run = start, start, np.inf, 0
    for _ in range(_MOST_STEPS):
        progress.stop_if_cancelled()
        moved = np.empty_like(trial)
        stress = guttman_transform(trial, trial, targets, moved)
        if stress > lowest and run > 1:
            trial, lowest, run = safe, np.inf, 0
            continue
        if lowest - stress <= enough:
            return moved
        trial = moved + run / (run + 3) * (moved - safe)
        safe, lowest, run = moved, stress, run + 1
    return safe


def _place(targets: FloatArray, anchors: FloatArray, points: FloatArray) -> FloatArray:
    """Move `points` to keep their distances to anchors that stay where they are."""
    centre, moved, last = anchors.mean(axis=1, keepdims=True), np.empty_like(points), points
    for step in range(_PLACING_STEPS):
        guttman_transform(points, anchors, targets, moved)
        now = centre + moved
        points, last = now + step / (step + 3) * (now - last), now
    return last
