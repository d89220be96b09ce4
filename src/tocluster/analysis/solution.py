"""The clustering that an analysis judges: the pipeline's own, or one that the user brings."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._core.errors import InputError, option
from tocluster._core.prose import count
from tocluster.files.cells import as_labels
from tocluster.pipeline.pipeline import MOST_CLUSTERS, Pipeline
from tocluster.pipeline.run import Run
from tocluster.pipeline.steps import UNASSIGNED
from tocluster.table.dataset import Dataset


@dataclass(frozen=True)
class Solution:
    labels: IntArray
    """Clusters count from 0, largest first."""
    names: tuple[str, ...]
    membership: FloatArray | None = None
    """Each row's membership of its own cluster, from a method that has one."""


def selected_by(run: Run) -> Solution:
    """The solution that the pipeline selects."""
    partitions, choice = run.partitions, run.choice[0]
    membership = None
    if partitions.membership is not None:
        membership = partitions.membership[0, choice].max(axis=1)
    elif partitions.certainty is not None and np.isfinite(partitions.certainty[0, choice]).all():
        membership = partitions.certainty[0, choice]
    labels, originals = _by_size(run.labels[0])
    return Solution(labels, tuple(map(str, range(len(originals)))), membership)


def given_by(labels: Any, dataset: Dataset) -> Solution:
    """The user's own clusters, from a column or a sequence. Missing or -1 means no cluster."""
    cells = dataset.column(labels) if isinstance(labels, str) else _aligned(labels, dataset)
    assigned = np.array([cell not in (None, "-1") for cell in cells], dtype=np.bool_)
    codes = np.full(len(cells), UNASSIGNED)
    names, codes[assigned] = np.unique(cells[assigned], return_inverse=True)
    most = min(MOST_CLUSTERS, len(cells) // 2)
    if not 2 <= len(names) <= most:
        limit = "at least 2 clusters" if len(names) < 2 else f"at most {count(most, 'cluster')}"
        raise InputError(
            f"{option('labels')} must name {limit} among "
            f"these {len(cells):,} rows, not {len(names):,}.",
            option="labels",
        )
    numbered, originals = _by_size(codes)
    return Solution(numbered, tuple(names[originals]))


def is_fixed(pipeline: Pipeline) -> bool:
    """Whether the user asked for one number of clusters, groups or no groups."""
    return len(pipeline.to_dict()["k"]) == 1 and not pipeline.clusterer.finds_k


def strays(labels: IntArray, outliers: IntArray) -> IntArray:
    """The outliers that were put in a cluster of mostly other rows."""
    theirs = labels[outliers] - UNASSIGNED
    few = 2 * np.bincount(theirs)[theirs] < np.bincount(labels - UNASSIGNED)[theirs]
    found: IntArray = outliers[few]
    return found


def _aligned(labels: Any, dataset: Dataset) -> np.ndarray[Any, np.dtype[np.object_]]:
    """A label for each row that was used, from one for each of those or for each of the table's."""
    import pandas as pd

    if isinstance(labels, pd.Series) and dataset.source == "a data frame":
        index = dataset.table().index
        if not index.equals(labels.index) and set(index) == set(labels.index):
            raise InputError(
                f"{option('labels')} has the index of the data in another order. To match rows by "
                "index, pass labels.reindex(data.index); to match by position, labels.to_numpy().",
                option="labels",
            )
    cells = np.asarray(labels, dtype=object)
    if cells.shape == (len(dataset) + dataset.n_rows_left_out,):
        cells = cells[dataset.rows]
    if cells.shape != (len(dataset),):
        raise InputError(
            f"{option('labels')} must be a column's name, or one label for each of the "
            f"{len(dataset):,} rows, not an array of shape {cells.shape}.",
            option="labels",
        )
    return as_labels(pd.Series(cells).infer_objects())


def _by_size(labels: IntArray) -> tuple[IntArray, IntArray]:
    """Labels renumbered by falling size, then by first row; and the old number of each new one."""
    assigned = labels != UNASSIGNED
    old, first, index, sizes = np.unique(
        labels[assigned], return_index=True, return_inverse=True, return_counts=True
    )
    order = np.lexsort((first, -sizes))
    numbered = labels.copy()
    numbered[assigned] = np.argsort(order)[index]
    return numbered, old[order]
