"""A plane in which to draw the rows."""

from dataclasses import dataclass

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster.data.scaling import standardize
from tocluster.pipeline.discriminant import indicator, shrinkage
from tocluster.pipeline.narrowing import narrowed
from tocluster.pipeline.pairwise import normalised
from tocluster.pipeline.reducers.pca import pca
from tocluster.pipeline.run import Run


@dataclass(frozen=True, eq=False)
class Projection:
    kind: str
    """features, reduction, components or discriminants."""
    points: FloatArray
    """One or two coordinates for each row that is drawn."""


def project(
    run: Run, rows: IntArray, labels: IntArray | None, rng: np.random.Generator
) -> Projection:
    """The data as they are or were reduced; else the plane that best shows `labels`, if any."""
    if run.stack.shape[2] <= 2:
        return Projection("features", run.stack[0, rows])
    if run.pipeline.reduce is not None and run.reduction.values.shape[2] <= 2:
        return Projection("reduction", run.reduction.values[0, rows])
    values = normalised(run.prepared[:, rows])[0][0]
    if labels is None:
        return Projection("components", pca(run.prepared[:, rows], 2, rng).values[0])
    seen = standardize(narrowed(values, run.valleys[0].direction, rng))
    return Projection("discriminants", _discriminants(seen, labels[rows]))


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
