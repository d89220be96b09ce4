"""The default clusterer as a step of a pipeline."""

from functools import partial

import numpy as np

from tocluster._core.arrays import FloatArray
from tocluster._core.lockstep import in_lockstep
from tocluster.models.pairwise import sample_note
from tocluster.pipeline.clusterers.valley_mixture.searching import solve
from tocluster.pipeline.clusterers.valley_mixture.seen import FITTED_ROWS
from tocluster.pipeline.narrowing import most_dimensions
from tocluster.pipeline.steps import Partitions, Request

_NARROW = "The mixture saw {} dimensions: the valley test's direction and principal components."
_INNER = (
    "Not all of these clusters have a valley between them: one part of the data is divided into "
    "overlapping classes, which describe it far better than one group does."
)


def valley_mixture(stack: FloatArray, request: Request) -> Partitions:
    """The clusters between the valleys; for a smaller k they join, and for a larger they divide."""
    assert request.valleys is not None
    _, rows, features = stack.shape
    search = partial(solve, alpha=request.alpha, redraw=request.open_ended, inner=request.classes)
    asked = request.ks.tolist()
    solved = [
        (found, [found.k] * request.open_ended + asked)
        for found in in_lockstep(map(search, stack, request.valleys))
    ]
    labels = np.array(in_lockstep(found.labels(ks) for found, ks in solved))
    support = np.array([[found.support(k) for k in ks] for found, ks in solved])
    notes = sample_note("The mixture", rows, FITTED_ROWS, "was assigned by the fitted model")
    if most_dimensions(rows) < features:
        notes += (_NARROW.format(most_dimensions(rows)),)
    if any(found.parted and max(ks) > found.parted for found, ks in solved):
        notes += (_INNER,)
    return Partitions(
        labels=labels,
        tree=lambda index: solved[index][0].tree,
        support=support,
        parted=lambda index: solved[index][0].parted,
        model=lambda index, candidate: solved[index][0].model(solved[index][1][candidate]),
        notes=notes,
    )
