"""Overlapping classes within a cluster, which a valley elsewhere in the data must not hide."""

from dataclasses import replace

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._core.seeds import stream
from tocluster.clusterability.continuum import find_classes
from tocluster.clusterability.valley import Valley
from tocluster.pipeline.clusterers.valley_mixture.candidates import likeliest
from tocluster.pipeline.clusterers.valley_mixture.dividing import Division
from tocluster.table.schema import Column, is_item

_FEWEST_FEATURES = 4  # with fewer, a cluster that is no single group is mostly a bent one


def with_inner_classes(
    found: Division, values: FloatArray, rows: IntArray, valley: Valley, least: int
) -> Division:
    """Each cluster of these `rows` divided into its classes, where those beat one group."""
    if found.k < 2 or (found.fits and likeliest(found.fits).k <= found.k):
        return found
    measurements = ~is_item(valley.recording.distinct, len(rows))
    if np.count_nonzero(measurements) < _FEWEST_FEATURES:
        return found
    measured, rng = values[np.ix_(rows, measurements)], stream(0)
    labels, features = found.labels.copy(), [Column("", "continuous")] * measured.shape[1]
    for cluster in range(found.k):
        own = np.flatnonzero(found.labels == cluster)
        if classes := find_classes(measured[own], features, rng, min_group=least):
            labels[own] = np.where(classes.labels, labels.max() + classes.labels, cluster)
    if labels.max() < found.k:
        return found
    # The valley may have cut off the tail of a class, which classes of all the rows keep whole.
    overall = find_classes(measured, features, rng, min_group=least)
    if overall and found.k < overall.k <= labels.max() + 1:
        labels = overall.labels
    return replace(found, labels=labels, whole=None, axes=None)
