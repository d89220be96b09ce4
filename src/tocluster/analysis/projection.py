"""A plane in which to draw the rows."""

from dataclasses import dataclass

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray, indicator
from tocluster._core.scaling import standardize
from tocluster._core.stacks import some
from tocluster.models.discriminant import shrinkage
from tocluster.models.pairwise import normalised
from tocluster.pipeline.narrowing import narrowing
from tocluster.pipeline.reducers.pca import pca
from tocluster.pipeline.run import Run


@dataclass(frozen=True, eq=False)
class Projection:
    kind: str
    """features, reduction, components or discriminants."""
    points: FloatArray
    """One or two coordinates for each row that is drawn."""
    labels: IntArray


def project(
    run: Run, rows: IntArray, labels: IntArray, rng: np.random.Generator, *, parting: bool
) -> Projection:
    """The data as they are or were reduced; else, if `parting`, the best plane for `labels`."""
    labels = labels[rows]
    if run.prepared.shape[2] <= 2 and all(one.kind != "nominal" for one in run.features or ()):
        seen = ~np.isnan(run.stack[0, rows]).any(axis=1)
        if seen.any():
            return Projection("features", run.stack[0, rows[seen]], labels[seen])
    if run.pipeline.reduce is not None and run.reduction.values.shape[2] <= 2:
        return Projection("reduction", run.reduction.values[0, rows], labels)
    values = some(run.prepared[0], rows)
    if run.pipeline.scale:
        values = standardize(values)  # anew, as outliers may have been left out
    if not parting:
        return Projection("components", pca(values[None], 2, rng).values[0], labels)
    values = normalised(values[None])[0][0]
    axes = narrowing(values, run.valleys[0])
    values = standardize(values if axes is None else values @ axes)
    return Projection("discriminants", _discriminants(values, labels), labels)


def _discriminants(values: FloatArray, labels: IntArray) -> FloatArray:
    """Fisher's first two, in within-cluster SDs. Two clusters have one; the other is the rest's
    first principal component."""
    assigned = labels >= 0
    members = indicator(labels[assigned], int(labels.max()) + 1)
    centres = members.T @ (members @ values[assigned] / members.sum(axis=1, keepdims=True))
    residuals, shrink = values[assigned] - centres, shrinkage(*values.shape)
    within = residuals.T @ residuals / len(residuals)
    variances, axes = np.linalg.eigh(within + np.diag(shrink * within.diagonal() + 1e-6))
    whiten = axes / np.sqrt(variances)
    between = (centres - centres.mean(axis=0)) @ whiten
    # The total variance breaks ties among the directions in which no centres differ.
    ranking = between.T @ between / len(between) + 1e-9 * np.diag(variances)
    points: FloatArray = values @ whiten @ np.linalg.eigh(ranking)[1][:, :-3:-1]
    return points
