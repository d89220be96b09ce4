"""The clustering that an analysis judges: the pipeline's own, or one that the user brings."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._core.errors import InputError, option
from tocluster._core.prose import count
from tocluster.models.cluster_tree import ClusterTree
from tocluster.pipeline.assigned import by_size
from tocluster.pipeline.model import Model
from tocluster.pipeline.pipeline import MOST_CLUSTERS
from tocluster.pipeline.rules import FINDING
from tocluster.pipeline.run import Run
from tocluster.pipeline.steps import UNASSIGNED
from tocluster.table.dataset import Dataset


class Given(NamedTuple):
    labels: IntArray
    """Clusters count from 0, largest first."""
    names: tuple[str, ...]
    notes: tuple[str, ...]


def given_by(labels: Any, dataset: Dataset) -> Given:
    """The user's own clusters, from a column or a sequence."""
    given = dataset.labels(labels)
    most = min(MOST_CLUSTERS, len(dataset) // 2)
    if not 2 <= len(given.names) <= most:
        limit = (
            "at least 2 clusters" if len(given.names) < 2 else f"at most {count(most, 'cluster')}"
        )
        raise InputError(
            f"{option('labels')} must name {limit} among "
            f"these {len(dataset):,} rows, not {len(given.names):,}.",
            option="labels",
        )
    order, numbers = by_size(given.codes, dataset.values), np.full(len(given.names) + 1, UNASSIGNED)
    numbers[order] = np.arange(len(order))
    return Given(numbers[given.codes], tuple(given.names[i] for i in order), tuple(given.notes))


def fitted(run: Run, dataset: Dataset, given: Given | None) -> tuple[Model, IntArray, FloatArray]:
    """The model, and the rows' labels and memberships."""
    if given is not None:
        placing = run.placing_by_rows(0, given.labels)
        model, _, memberships = Model.fit(dataset, placing, "given", given.names)
        return model, given.labels, memberships
    detected = bool(run.decisions.detected[0])
    if not (detected or run.pipeline.fixed):
        return Model.of_one_group(dataset)
    placing = run.placing(0, int(run.choice[0]))
    standing = "clusters" if detected else "segments"
    if run.pipeline.rule == FINDING and detected and run.valleys[0].pvalue > run.alpha:
        standing = "classes"
    model, labels, memberships = Model.fit(dataset, placing, standing)
    return replace(model, settings=run.pipeline.settings), labels, memberships


def tree_of(run: Run, model: Model) -> ClusterTree | None:
    """How the model's clusters nest, if they are the clusterer's own choice."""
    if run.partitions.tree is None or model.standing != "clusters":
        return None
    tree = run.partitions.tree(0)
    if tree.k != model.k or model.order.max() >= model.k:
        return None
    numbers = np.concatenate([model.order.argsort(), np.arange(model.k, 2 * model.k)])
    others = [k for k in tree.alternatives if k in run.pipeline.candidates]
    return replace(tree, joins=numbers[tree.joins], alternatives=tuple(others))


def strays(labels: IntArray, outliers: IntArray) -> IntArray:
    """The outliers that were put in a cluster of mostly other rows."""
    theirs = labels[outliers] - UNASSIGNED
    few = 2 * np.bincount(theirs)[theirs] < np.bincount(labels - UNASSIGNED)[theirs]
    found: IntArray = outliers[few]
    return found
