"""The default clusterer as a step of a pipeline."""

import numpy as np

from tocluster._core.arrays import FloatArray
from tocluster.models.cluster_mixture import ClusterMixture
from tocluster.models.pairwise import sample_note
from tocluster.pipeline.clusterers.valley_mixture.solutions import FITTED_ROWS, Solutions
from tocluster.pipeline.narrowing import most_dimensions
from tocluster.pipeline.steps import Partitions, Request

_NARROW = "The mixture saw {} dimensions: the valley test's direction and principal components."


def valley_mixture(stack: FloatArray, request: Request) -> Partitions:
    """The clusters between the valleys; for a smaller k they join, and for a larger they divide."""
    assert request.valleys is not None
    sets, rows, features = stack.shape
    shape = sets, request.open_ended + len(request.ks)
    labels, support, trees = np.empty((*shape, rows), np.int64), np.empty(shape), []
    models: list[list[ClusterMixture]] = []
    for index, (values, valley) in enumerate(zip(stack, request.valleys, strict=True)):
        found = Solutions(values, valley, request.alpha)
        ks = [found.tree.k] * request.open_ended + request.ks.tolist()
        trees.append(found.tree)
        fitted = {k: found.model(k) for k in ks}
        given = {k: model.memberships(values).argmax(axis=1) for k, model in fitted.items()}
        models.append([fitted[k] for k in ks])
        labels[index], support[index] = [given[k] for k in ks], [found.support(k) for k in ks]
    notes = sample_note("The mixture", rows, FITTED_ROWS, "was assigned by the fitted model")
    if most_dimensions(rows) < features:
        notes += (_NARROW.format(most_dimensions(rows)),)
    return Partitions(
        labels=labels,
        trees=tuple(trees),
        support=support,
        model=lambda index, candidate: models[index][candidate],
        notes=notes,
    )
