"""Do the clusters come back when the rows are drawn again? Hennig (2007), with a reference."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import chain

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import FloatArray, IntArray
from tocluster._core.intervals import Interval
from tocluster._core.seeds import resolve_seed, stream
from tocluster.analysis.condensing import condensed, is_very_wide
from tocluster.models.agreement import cross_table
from tocluster.models.sampling import sample_keeping_groups
from tocluster.pipeline.classes_instead import classes_in
from tocluster.pipeline.one_group import OneGroup
from tocluster.pipeline.pipeline import Pipeline
from tocluster.pipeline.run import Run, useful_threads
from tocluster.planning.tally import Tally
from tocluster.preparation.prepared import Prepared
from tocluster.simulation.replicates import batches, in_order, workers
from tocluster.table.schema import Column

Features = tuple[Column, ...] | None
Cluster = Callable[[FloatArray, Features, int], IntArray]

STABILITY_ROWS = 5_000
"""Past this many rows, the resamples are drawn from a sample of this size."""
_FEWEST, _ENOUGH, _MOST = 10, 15, 50
_PRECISE = 0.015  # a standard error of every cluster's mean at which `_ENOUGH` resamples are enough
_FEWEST_REFERENCES = 4
_STACK, _STACK_CELLS = 12, 40_000  # the most resamples, and cells of theirs, in one job
_KEY = 100  # streams of the analysis's seed that no stage of the pipeline uses


@dataclass(frozen=True, kw_only=True)
class Stability:
    """Mean Jaccard similarity of each cluster to its best match in a resample; 1 is identical."""

    jaccard: tuple[float | None, ...]
    jaccard_intervals: tuple[Interval | None, ...]
    reference: float | None
    """The same, averaged over the clusters that the pipeline cuts from one normal group."""
    reference_interval: Interval | None
    resamples: int
    rows: int


def stability(
    run: Run, labels: IntArray, resamples: int | None, n_jobs: int, *, classes: bool = False
) -> Stability:
    """Run the whole pipeline, at the k of `labels`, on resamples of the data and of one group.

    Without a number of `resamples` there are up to 50: fewer where each is costly, or they agree.
    Where the labels are `classes`, it is the class model that is fitted again.
    """
    k = int(labels.max()) + 1
    rows = sample_keeping_groups(labels, STABILITY_ROWS, stream(run.seed, _KEY))
    share = None if run.min_group is None else min(run.min_group / run.rows, 0.49)
    pipeline = run.pipeline.replace(k=k, min_group=share, transform=False, rule="valley")
    # Missing cells are drawn once, not for each resample.
    values, features, numbers = run.tables[0].filled, run.features, run.prepared[0]
    if pipeline.clusterer.follows_valley and not classes and is_very_wide(numbers):
        values = numbers = condensed(numbers, labels, stream(run.seed, _KEY, 1))
        features, pipeline = None, pipeline.replace(scale=False)
    cluster = partial(_classes if classes else _clusters, pipeline)
    again = partial(_of_the_data, cluster, values[rows], features, labels[rows])
    one_group = partial(_of_one_group, cluster, OneGroup(numbers[rows]))
    cells = len(rows) * values.shape[1]
    threads = workers(n_jobs, useful_threads(pipeline, cells))
    loop = partial(batches, batch=int(np.clip(_STACK_CELLS // cells, 1, _STACK)), seed=run.seed)

    most = resamples or _affordable(run, len(rows), k)
    found, null, wanted = np.empty((0, k)), np.empty(0), resamples or min(most, _ENOUGH)
    with progress.task("Resampling", most + _references(most)) as advance:
        while wanted > len(found):
            jobs = chain(
                loop(one_group, _references(wanted) - len(null), key=(_KEY + 2, wanted)),
                loop(again, wanted - len(found), key=(_KEY + 1, wanted)),
            )
            with in_order(jobs, threads) as results:
                for result in results:
                    advance(len(result))
                    if result.ndim == 1:
                        null = np.append(null, result)
                    else:
                        found = np.vstack([found, result])
            wanted = min(_needed(found), most)
    clusters, reference = [_mean(column) for column in found.T], _mean(null)
    return Stability(
        jaccard=tuple(mean for mean, _ in clusters),
        jaccard_intervals=tuple(interval for _, interval in clusters),
        reference=reference[0],
        reference_interval=reference[1],
        resamples=len(found),
        rows=len(rows),
    )


def _affordable(run: Run, rows: int, k: int) -> int:
    if run.pipeline.reduce not in (None, "pca"):
        return 2 * _FEWEST
    searching = run.pipeline.clusterer.follows_valley or run.pipeline.cluster == "classes"
    work = rows * run.stack.shape[2] * k * (20 if searching else 1)
    return int(np.clip(10_000_000 // work, _FEWEST, _MOST))


def _needed(similarities: FloatArray) -> int:
    """How many resamples make every cluster's mean precise, by the spread of those so far."""
    spread = float(np.nan_to_num(similarities.std(axis=0), nan=1.0).max())
    return 1 + math.ceil((spread / _PRECISE) ** 2)


def _references(resamples: int) -> int:
    return max(resamples // 4, _FEWEST_REFERENCES)


def jaccard(labels: IntArray, found: IntArray, k: int) -> FloatArray:
    """(sets, k): each cluster's share of rows in common with its best match; NaN if absent."""
    table = cross_table(labels, found)
    unions = table.sum(axis=2, keepdims=True) + table.sum(axis=1, keepdims=True) - table
    best = (table / np.maximum(unions, 1))[:, 1:, 1:].max(axis=2, initial=0)
    similarity = np.full((len(table), k), np.nan)
    similarity[:, : best.shape[1]] = np.where(table[:, 1:].any(axis=2), best, np.nan)
    return similarity


def _clusters(pipeline: Pipeline, stack: FloatArray, features: Features, seed: int) -> IntArray:
    return Run(pipeline, stack, seed, features=features).labels


def _classes(pipeline: Pipeline, stack: FloatArray, features: Features, seed: int) -> IntArray:
    labels, rng = np.empty(stack.shape[:2], np.int64), stream(seed)
    for own, values in zip(labels, stack, strict=True):
        table = Prepared(values, features, seed, transform=False)
        found = classes_in(table, rng, k=pipeline.candidates[0])
        own[:] = found.labels if found else _clusters(pipeline, values[None], features, seed)[0]
    return labels


def _recovered(
    cluster: Cluster,
    stack: FloatArray,
    features: Features,
    labels: IntArray,
    rng: np.random.Generator,
) -> FloatArray:
    """(sets, clusters), from one resample of each set.

    A bootstrap's copies of a row would look like tight clusters. So a resample has each row once,
    and as many rows as a bootstrap has different ones on average.
    """
    (sets, n), k = labels.shape, int(labels.max()) + 1
    if (size := round(n * (1 - (1 - 1 / n) ** n))) <= k + 1:
        return np.full((sets, k), np.nan)
    rows = np.arange(sets)[:, None], np.sort(rng.random((sets, n)).argsort(axis=1)[:, :size])
    return jaccard(labels[rows], cluster(stack[rows], features, resolve_seed(rng)), k)


def _of_the_data(
    cluster: Cluster,
    values: FloatArray,
    features: Features,
    labels: IntArray,
    rng: np.random.Generator,
    count: int,
) -> FloatArray:
    stack = np.broadcast_to(values, (count, *values.shape))
    return _recovered(cluster, stack, features, np.tile(labels, (count, 1)), rng)


def _of_one_group(
    cluster: Cluster, one_group: OneGroup, rng: np.random.Generator, count: int
) -> FloatArray:
    """The mean over the clusters, in one resample of each of `count` one-group data sets."""
    stack = one_group.draw(count, rng)
    labels = cluster(stack, None, resolve_seed(rng))
    similarities = _recovered(cluster, stack, None, labels, rng)
    present = np.isfinite(similarities).sum(axis=1)
    return np.asarray(np.nansum(similarities, axis=1) / np.where(present, present, np.nan))


def _mean(similarities: FloatArray) -> tuple[float | None, Interval | None]:
    tally = Tally()
    tally.add(similarities)
    return (tally.mean, tally.mean_interval(0.0, 1.0)) if tally.count else (None, None)
