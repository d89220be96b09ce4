"""Overlapping classes within a cluster, which a valley elsewhere in the data must not hide."""

from dataclasses import replace

import numpy as np

from tocluster._core.arrays import FloatArray
from tocluster.clusterability.continuum import find_classes
from tocluster.pipeline.clusterers.valley_mixture.dividing import Division
from tocluster.pipeline.clusterers.valley_mixture.fits import score
from tocluster.table.schema import Column

_FEWEST_FEATURES = 4  # with fewer, a cluster that is no single group is mostly a bent one


def with_inner_classes(
    found: Division, measured: FloatArray, least: int, rng: np.random.Generator
) -> Division:
    """Each cluster divided into its classes, where those beat one group in the `measured` cells."""
    accounted_for = found.fits and max(found.fits, key=score).k <= found.k
    if accounted_for or found.k < 2 or measured.shape[1] < _FEWEST_FEATURES:
        return found
    labels, features = found.labels.copy(), [Column("", "continuous")] * measured.shape[1]
    for cluster in range(found.k):
        rows = np.flatnonzero(found.labels == cluster)
        if classes := find_classes(measured[rows], features, rng, min_group=least):
            labels[rows] = np.where(classes.labels, labels.max() + classes.labels, cluster)
    if labels.max() < found.k:
        return found
    # The valley may have cut off the tail of a class, which classes of all the rows keep whole.
    overall = find_classes(measured, features, rng, min_group=least)
    if overall and found.k < overall.k <= labels.max() + 1:
        labels = overall.labels
    return replace(found, labels=labels, whole=None, axes=None)
