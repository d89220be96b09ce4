"""Where classes assign the rows better than the clusterer does, they take its place."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tocluster.clusterability.continuum import Overlap, find_classes
from tocluster.clusterability.valley.recording import find_recording
from tocluster.models.assigner import Assigner
from tocluster.pipeline.placing import Placing
from tocluster.pipeline.steps import Partitions
from tocluster.preparation.encoding import Encoding
from tocluster.preparation.prepared import Prepared


def classes_in(table: Prepared, rng: np.random.Generator, **options: Any) -> Overlap | None:
    """`find_classes` of a prepared table."""
    recording = find_recording(table.numbers, rng)
    return find_classes(table.cells, table.features, rng, recording=recording, **options)


def with_classes(
    tables: Sequence[Prepared],
    overlaps: Sequence[Overlap | None],
    ks: Sequence[int],
    cluster: Callable[[list[int]], Partitions],
    rng: np.random.Generator,
) -> Partitions:
    """Each set's solution for each of `ks`, where 0 is the number that the data call for.

    `cluster` gives those of some of the sets, and is asked only for the ones without classes.
    """
    classes = {}
    for index, (table, overlap) in enumerate(zip(tables, overlaps, strict=True)):
        if overlap is not None:
            each = [overlap if k in (0, overlap.k) else classes_in(table, rng, k=k) for k in ks]
            if None not in each:
                classes[index] = overlap.k, [one for one in each if one is not None]
    others = [index for index in range(len(tables)) if index not in classes]
    found = cluster(others) if others else Partitions(labels=np.empty(0, np.int64))
    if not classes:
        return found

    labels = np.empty((len(tables), len(ks), len(tables[0].values)), np.int64)
    support = np.full(labels.shape[:2], np.nan)
    if others:
        labels[others], support[others] = found.labels, found.support
    for index, (best, solutions) in classes.items():
        labels[index] = [one.labels for one in solutions]
        support[index, np.array(ks) <= best] = 0

    def model(index: int, solution: int) -> Assigner:
        if index in classes:
            return Placing(tables[index].logarithms, Encoding(), classes[index][1][solution].model)
        assert found.model is not None
        return found.model(others.index(index), solution)

    return replace(found, labels=labels, support=support, model=model, tree=None, parted=None)
