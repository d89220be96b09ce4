"""Silhouettes: how much nearer each row is to its own cluster than to the next."""

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._core.seeds import sample_rows
from tocluster._kernels.silhouette import widths_of_stack
from tocluster.models.geometry import feature_major
from tocluster.pipeline.steps import UNASSIGNED, Partitions

SILHOUETTE_ROWS = 5_000
"""Past this many rows, silhouettes are those of a random sample of this size."""


def silhouette_widths(stack: FloatArray, labels: IntArray) -> FloatArray:
    """The width of each row in each partition; `labels` is (sets, candidates, rows).

    Rousseeuw (1987). A cluster of one has width 0, and so has an unassigned row.
    """
    widths = np.empty(labels.shape)
    clusters = max(int(labels.max()) + 1, 1)
    widths_of_stack(feature_major(stack), np.ascontiguousarray(labels), clusters, widths)
    return widths


def silhouettes(
    stack: FloatArray, partitions: Partitions, rng: np.random.Generator, *, fuzzy: bool = False
) -> FloatArray:
    """The mean width over assigned rows, (sets, candidates); 0 where none is assigned.

    The fuzzy silhouette (Campello and Hruschka 2006, with α = 1) weights each row by the gap
    between its two largest memberships.
    """
    n = stack.shape[1]
    rows = slice(None) if n <= SILHOUETTE_ROWS else sample_rows(n, SILHOUETTE_ROWS, rng)
    labels = partitions.labels[:, :, rows]
    widths = silhouette_widths(stack[:, rows], labels)
    weights = (labels != UNASSIGNED).astype(np.float64)
    if fuzzy and partitions.membership is not None:
        weights *= _clarity(partitions.membership[:, :, rows])
    total = weights.sum(axis=2)
    scores: FloatArray = (widths * weights).sum(axis=2) / np.where(total > 0, total, 1.0)
    return scores


def _clarity(membership: FloatArray) -> FloatArray:
    """Largest minus second largest along the last axis, which is too short for sorting to pay."""
    best, runner_up = np.zeros((2, *membership.shape[:-1]))
    for column in np.moveaxis(membership, -1, 0):
        runner_up = np.maximum(runner_up, np.minimum(best, column))
        best = np.maximum(best, column)
    gap: FloatArray = best - runner_up
    return gap
