"""The default clusterer as a step of a pipeline."""

import numpy as np

from tocluster._core.arrays import FloatArray
from tocluster.models.pairwise import sample_note
from tocluster.pipeline.clusterers.valley_mixture.solutions import FITTED_ROWS, Solutions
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
    sets, rows, features = stack.shape
    shape = sets, request.open_ended + len(request.ks)
    labels, support, solved = np.empty((*shape, rows), np.int64), np.empty(shape), []
    for index, (values, valley) in enumerate(zip(stack, request.valleys, strict=True)):
        found = Solutions(
            values, valley, request.alpha, redraw=request.open_ended, inner=request.classes
        )
        ks = [found.k] * request.open_ended + request.ks.tolist()
        given = {k: found.labels(k) for k in set(ks)}
        labels[index], support[index] = [given[k] for k in ks], [found.support(k) for k in ks]
        solved.append((found, ks))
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
